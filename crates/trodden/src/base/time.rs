use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::stored::{Damaged, Recorded, checked};

/// An instant, in microseconds since 1970-01-01T00:00:00Z, or [`Time::UNKNOWN`].
///
/// The missing value lives inside the type because an `Option` would double a column of times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(i64);

impl Time {
    /// The time of a fix that has none. It sorts before every instant.
    pub const UNKNOWN: Self = Self(i64::MIN);

    /// Later than any real instant.
    pub(crate) const END: Self = Self(i64::MAX / 2);
    /// Where the clock of untimed tracks starts: long before any real instant.
    pub(crate) const INVENTED: Self = Self(-1 << 58);
    /// What a stored time may be, if it is known. No difference of two such times overflows.
    pub(crate) const STORED_US: RangeInclusive<i64> = -1 << 61..=Self::END.0;

    /// The instant this many microseconds after the Unix epoch.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// The instant this many seconds after the Unix epoch, to the nearest microsecond.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e6).round() as i64)
    }

    /// Microseconds since the Unix epoch, if the time is known.
    pub fn micros(self) -> Option<i64> {
        self.is_known().then_some(self.0)
    }

    /// Whether this is a real instant.
    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    /// Whether this is unknown, or only stands for a fix's place in its track.
    pub(crate) fn is_invented(self) -> bool {
        self.0 < Self::INVENTED.0 / 2
    }

    /// This many seconds later. An unknown time stays unknown.
    pub fn plus_seconds(self, seconds: f64) -> Self {
        if self.is_known() { Self(self.0.saturating_add((seconds * 1e6) as i64)) } else { self }
    }

    /// A microsecond later.
    pub(crate) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// Seconds from `earlier` to this time. It is 0 between two unknown times.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        self.0.saturating_sub(earlier.0) as f64 / 1e6
    }
}

impl Recorded for Time {
    type Record = i64;

    fn to_record(&self) -> Self::Record {
        self.0
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        checked(Self(record), |time| !time.is_known() || Self::STORED_US.contains(&record))
    }
}
