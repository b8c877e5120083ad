use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::hash;

/// Names a track: the fixes that are cleaned and cut together. An empty name is a missing one.
///
/// Tracks sort as people count, with `9` before `10`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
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

    /// The same for all tracks of one object. A trip of no known object counts as an object.
    pub(crate) fn object_hash(&self) -> u64 {
        if self.object.is_empty() { self.stable_hash() } else { hash::text(0, &self.object) }
    }

    pub(crate) fn stable_hash(&self) -> u64 {
        hash::text(hash::text(self.part, &self.object), &self.trip)
    }
}

impl Ord for TrackId {
    fn cmp(&self, other: &Self) -> Ordering {
        fn key(id: &TrackId) -> (usize, &str, usize, &str, u64) {
            (id.object.len(), &id.object, id.trip.len(), &id.trip, id.part)
        }
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for TrackId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
