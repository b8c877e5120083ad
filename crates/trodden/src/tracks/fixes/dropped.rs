use std::{fmt, ops::AddAssign};

use serde::{Deserialize, Serialize};

use crate::stored::{Damaged, Recorded, checked, is_count, v2};

/// Why a row is not part of the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DropReason {
    /// The row could not be parsed.
    Unreadable,
    /// A filter that the user set, or the file's own mark, excludes it.
    Filtered,
    /// The position is empty.
    NoPosition,
    /// The position is off the globe, or a lone 0, 0.
    ImpossiblePosition,
    /// The time is empty, in a track whose other fixes have one.
    NoTime,
    /// The local time came twice, on the night that the clocks went back.
    AmbiguousTime,
    /// It came after the stream had moved past its time.
    Late,
    /// Its time lies far ahead of the stream, which went on without it.
    Future,
    /// Another fix of the track has the same time.
    RepeatedTime,
    /// The object could not have got there and back in time.
    Jump,
    /// The meter was off.
    Inactive,
    /// The object was standing between two trips.
    Stationary,
    /// No other fix is near enough in time to make a trip with it.
    LoneFix,
}

impl DropReason {
    const ALL: [Self; 13] = [
        Self::Unreadable,
        Self::Filtered,
        Self::NoPosition,
        Self::ImpossiblePosition,
        Self::NoTime,
        Self::AmbiguousTime,
        Self::Late,
        Self::Future,
        Self::RepeatedTime,
        Self::Jump,
        Self::Inactive,
        Self::Stationary,
        Self::LoneFix,
    ];

    /// The name that summaries and checkpoints use. To change one takes a migration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::Filtered => "filtered",
            Self::NoPosition => "no_position",
            Self::ImpossiblePosition => "impossible_position",
            Self::NoTime => "no_time",
            Self::AmbiguousTime => "ambiguous_local_time",
            Self::Late => "late",
            Self::Future => "far_future",
            Self::RepeatedTime => "repeated_time",
            Self::Jump => "impossible_speed",
            Self::Inactive => "inactive",
            Self::Stationary => "stationary",
            Self::LoneFix => "lone_fix",
        }
    }
}

/// How many rows were dropped, by reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Dropped([u64; DropReason::ALL.len()]);

impl Dropped {
    /// Some rows that were dropped for one reason.
    pub fn of(reason: DropReason, rows: usize) -> Self {
        let mut dropped = Self::default();
        dropped.add(reason, rows);
        dropped
    }

    /// Counts `rows` more.
    pub fn add(&mut self, reason: DropReason, rows: usize) {
        self.0[reason as usize] += rows as u64;
    }

    /// The rows dropped for one reason.
    pub fn count(&self, reason: DropReason) -> u64 {
        self.0[reason as usize]
    }

    /// The rows dropped for any reason.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// The reasons that occurred, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (DropReason, u64)> {
        DropReason::ALL.into_iter().zip(self.0).filter(|&(_, rows)| rows > 0)
    }
}

impl AddAssign for Dropped {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count += more;
        }
    }
}

impl std::iter::Sum for Dropped {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.iter().map(|(reason, rows)| format!("{rows} {}", reason.name().replace('_', " ")));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

impl Recorded for Dropped {
    type Record = v2::Dropped;

    fn to_record(&self) -> Self::Record {
        v2::Dropped { rows: self.iter().map(|(reason, rows)| (reason.name().to_owned(), rows)).collect() }
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        let mut dropped = Self::default();
        for (name, rows) in record.rows {
            let reason = DropReason::ALL.into_iter().find(|reason| reason.name() == name).ok_or(Damaged)?;
            dropped.0[reason as usize] = checked(rows, |&rows| is_count(rows) && dropped.count(reason) == 0)?;
        }
        Ok(dropped)
    }
}
