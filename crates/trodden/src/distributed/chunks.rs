//! Joins parcels of trips into chunks, and cuts chunks into parcels.

use std::ops::Range;

use super::parcel::{Load, Parcel, SHARDS};
use crate::{groups::Groups, outliers::scores::REFERENCE_TRIPS, tracks::Trips};

const PARCEL_FIXES: usize = 256;

pub(super) struct Chunks {
    chunk_fixes: usize,
    parts: Vec<Trips>,
    fixes: usize,
    /// The key of the last parcel, and the trips that have come with it.
    run: (i64, usize),
}

impl Chunks {
    pub fn new(chunk_fixes: usize) -> Self {
        Self { chunk_fixes, parts: Vec::new(), fixes: 0, run: (0, 0) }
    }

    /// A group is not parted before its reference trips are all in one chunk.
    pub fn push(&mut self, key: i64, trips: Trips) -> Option<Trips> {
        let earlier = if key == self.run.0 { self.run.1 } else { 0 };
        let may_part = earlier == 0 || earlier >= REFERENCE_TRIPS;
        let chunk = (may_part && self.fixes >= self.chunk_fixes).then(|| self.take()).flatten();
        self.run = (key, earlier + trips.len());
        self.fixes += trips.fixes_used();
        self.parts.push(trips);
        chunk
    }

    pub fn take(&mut self) -> Option<Trips> {
        let parts = std::mem::take(&mut self.parts);
        let _ = std::mem::take(&mut self.fixes);
        let all = parts.iter().flat_map(|part| (0..part.len()).map(move |index| (part, index)));
        let mut chunk = Trips::gather(parts.first()?.space(), *parts[0].rules(), all);
        chunk.dropped = parts.iter().map(Trips::dropped).sum();
        Some(chunk)
    }
}

fn part(trips: &Trips, indices: Range<usize>) -> Trips {
    Trips::gather(trips.space(), *trips.rules(), indices.map(|index| (trips, index)))
}

/// Parcels that need not go anywhere. The last one counts the dropped rows.
pub(super) fn packed(trips: &Trips) -> Vec<Parcel> {
    let mut parts = Vec::new();
    let mut first = 0;
    let mut fixes = 0;
    for (index, trip) in trips.iter().enumerate() {
        if fixes >= PARCEL_FIXES {
            parts.push(part(trips, std::mem::replace(&mut first, index)..index));
            fixes = 0;
        }
        fixes += trip.positions.len();
    }
    let mut last = part(trips, first..trips.len());
    last.dropped = trips.dropped();
    parts.into_iter().chain([last]).map(|part| Parcel::new(0, 0, Load::Trips(part.into()))).collect()
}

/// A parcel for each trip. A group's trips come in the order of their hashes, so its references are the first.
pub(super) fn by_group(trips: &Trips, groups: &Groups) -> Vec<Parcel> {
    let parcel = |index: usize| {
        let hash = trips.get(index).stable_hash();
        let key = groups.placements[index].map_or(-1 - (hash % SHARDS) as i64, i64::from);
        Parcel::new(key, (hash ^ (1 << 63)).cast_signed(), Load::Trips(part(trips, index..index + 1).into()))
    };
    (0..trips.len()).map(parcel).collect()
}
