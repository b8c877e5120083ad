//! What travels between workers. Parcels are small, since a caller may hold thousands at a time.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::subtotal::Subtotal;
use crate::{
    base::Time,
    corridors::{micro::MicroCluster, segments::Segment},
    tracks::{Batch, Trips},
};

/// Objects are spread over this many keys.
pub(super) const SHARDS: u64 = 1024;
const PARCEL_FIXES: usize = 128;

/// Some data, with where it must go.
#[derive(Debug)]
pub struct Parcel {
    /// All parcels of one key must reach one worker, one after another.
    pub key: i64,
    /// They must come in this order, and otherwise in the order of the rows that they were made from.
    pub order: i64,
    /// The data.
    pub content: Content,
}

/// It can be serialised, for this release alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct Content(pub(super) Load);

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Load {
    Fixes(Box<Batch>),
    Trips(Box<Trips>),
    Segments(Vec<Segment>),
    Clusters(Vec<MicroCluster>),
    Subtotal(Box<Subtotal>),
}

impl Parcel {
    pub(super) fn new(key: i64, order: i64, load: Load) -> Self {
        Self { key, order, content: Content(load) }
    }
}

/// Time is ordered in slots of about 19 hours, and what has none comes last.
pub(super) fn slot(time: Time) -> i64 {
    time.micros().map_or(UNTIMED, |micros| micros >> 36)
}

pub(super) const UNTIMED: i64 = i64::MAX;

/// Sends the rows of each object to one key.
pub fn scatter(batches: &[Batch]) -> Vec<Parcel> {
    let Some(rows) = Batch::joined(batches) else { return Vec::new() };
    let shards: Vec<i64> = rows.tracks().map(|track| (track.object_hash() % SHARDS) as i64).collect();
    let mut places = HashMap::<_, Vec<_>>::default();
    for (track, fix) in rows.rows() {
        places.entry((shards[track as usize], slot(fix.time))).or_default().push((track, fix));
    }
    let mut places: Vec<_> = places.into_iter().collect();
    places.sort_unstable_by_key(|&(place, _)| place);

    let mut dropped = Batch::new(rows.space(), 0);
    dropped.drop_rows(rows.dropped());
    let mut parcels = vec![Parcel::new(0, UNTIMED, Load::Fixes(dropped.into()))];
    for ((key, order), fixes) in places {
        parcels.extend(
            fixes
                .chunks(PARCEL_FIXES)
                .map(|chunk| Parcel::new(key, order, Load::Fixes(rows.select(chunk).into()))),
        );
    }
    parcels
}
