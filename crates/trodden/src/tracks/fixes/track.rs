use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::{base::hash, record, stored::v2};

/// Names a track: the fixes that are cleaned and cut together. An empty name is a missing one.
///
/// Tracks sort as people count, with `9` before `10`.
#[derive(Debug, Clone, Copy, Hash, Default, Serialize, Deserialize)]
pub struct TrackId<Text = Box<str>> {
    /// The vehicle, vessel or animal.
    pub object: Text,
    /// The trip, where the input names it.
    pub trip: Text,
    /// Not 0 where the input itself says that this is one whole trip, such as a line in a row of
    /// its own. It keeps trips with equal names apart.
    pub part: u64,
}

impl<'a> TrackId<&'a str> {
    /// All the fixes of one object, to be cut into trips.
    pub fn object(object: &'a str) -> Self {
        Self { object, trip: "", part: 0 }
    }

    /// One trip, of an unknown object.
    pub fn trip(trip: &'a str) -> Self {
        Self { object: "", trip, part: 0 }
    }

    pub(crate) fn to_owned(self) -> TrackId {
        TrackId { object: self.object.into(), trip: self.trip.into(), part: self.part }
    }
}

impl TrackId {
    pub(crate) fn borrowed(&self) -> TrackId<&str> {
        TrackId { object: &self.object, trip: &self.trip, part: self.part }
    }

    /// Whether the input has already said where the trip starts and ends.
    pub(crate) fn is_whole_trip(&self) -> bool {
        !self.trip.is_empty() || self.part != 0
    }

    /// A hash that all tracks of one object share. A trip of no known object counts as an object.
    pub(crate) fn object_hash(&self) -> u64 {
        if self.object.is_empty() { self.stable_hash() } else { hash::text(0, &self.object) }
    }

    pub(crate) fn stable_hash(&self) -> u64 {
        hash::text(hash::text(self.part, &self.object), &self.trip)
    }
}

/// An empty name has no memory behind it, and comparing there sends some processors into slow microcode.
#[inline]
fn compare(one: &str, other: &str) -> Ordering {
    one.len().cmp(&other.len()).then_with(|| if one.is_empty() { Ordering::Equal } else { one.cmp(other) })
}

impl<Text: AsRef<str>> TrackId<Text> {
    #[inline]
    fn order(&self, other: &TrackId<impl AsRef<str>>) -> Ordering {
        let by_trip = || compare(self.trip.as_ref(), other.trip.as_ref()).then(self.part.cmp(&other.part));
        compare(self.object.as_ref(), other.object.as_ref()).then_with(by_trip)
    }
}

impl<Text: AsRef<str>, Other: AsRef<str>> PartialEq<TrackId<Other>> for TrackId<Text> {
    #[inline]
    fn eq(&self, other: &TrackId<Other>) -> bool {
        self.order(other).is_eq()
    }
}

impl<Text: AsRef<str>> Eq for TrackId<Text> {}

impl Ord for TrackId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order(other)
    }
}

impl PartialOrd for TrackId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

record!(TrackId => v2::TrackId { object, trip, part });
