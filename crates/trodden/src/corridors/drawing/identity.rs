//! Lets a corridor keep its id while the traffic that it is drawn from changes.

use std::collections::BTreeMap;

use super::{Corridor, CorridorMap, Corridors};
use crate::base::Space;

/// A corridor that has vanished is remembered while there are fewer than this many.
const REMEMBERED: usize = 20_000;

/// The ids that corridors had before.
#[derive(Debug, Default)]
pub struct CorridorIds {
    of_all_times: Vec<(u64, Corridor)>,
    /// The corridors found only in some range of time. A query for a range must not change the ids of the whole.
    of_ranges: Vec<(u64, Corridor)>,
    last_id: u64,
}

impl CorridorIds {
    /// An id from 1 for each of `found`: that of the known corridor which it shares the most length with,
    /// if that is over half of either, and else a new one.
    pub fn assign(&mut self, found: &Corridors, space: Space, is_of_all_times: bool) -> Vec<u64> {
        let mut ids = vec![None; found.all.len()];
        let mut overlapped = inherit(&self.of_all_times, found, space, &mut ids);
        let mut are_own = vec![true; ids.len()];
        if !is_of_all_times {
            are_own = ids.iter().map(Option::is_none).collect();
            overlapped = inherit(&self.of_ranges, found, space, &mut ids);
        }
        let new_id = |id: Option<u64>| {
            self.last_id += u64::from(id.is_none());
            id.unwrap_or(self.last_id)
        };
        let ids: Vec<u64> = ids.into_iter().map(new_id).collect();

        let known = if is_of_all_times { &mut self.of_all_times } else { &mut self.of_ranges };
        let present = ids.iter().zip(&found.all).zip(are_own).filter(|(_, is_own)| *is_own);
        let vanished =
            std::mem::take(known).into_iter().zip(overlapped).filter(|(_, is_overlapped)| !is_overlapped);
        known.extend(present.map(|((&id, corridor), _)| (id, corridor.clone())));
        known.extend(vanished.map(|(old, _)| old).take(REMEMBERED.saturating_sub(known.len())));
        ids
    }
}

/// Fills in the missing `ids` from `known`, and says which of those are mostly covered or have passed theirs on.
fn inherit(known: &[(u64, Corridor)], found: &Corridors, space: Space, ids: &mut [Option<u64>]) -> Vec<bool> {
    let map = CorridorMap::new(known.iter().map(|(_, corridor)| corridor), found.scale, space);
    let mut shared_m = BTreeMap::<(usize, usize), f64>::new();
    for (new, corridor) in found.all.iter().enumerate().filter(|&(new, _)| ids[new].is_none()) {
        for piece in corridor.pieces(space) {
            if let Some(old) = map.corridor_at(piece.centre, piece.heading) {
                *shared_m.entry((new, old)).or_default() += piece.length_m;
            }
        }
    }
    let mut pairs: Vec<_> = shared_m.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut are_taken = vec![false; known.len()];
    let mut covered_m = vec![0.0; known.len()];
    for ((new, old), length_m) in pairs {
        covered_m[old] += length_m;
        if ids[new].is_none()
            && !are_taken[old]
            && 2.0 * length_m > found.all[new].length_m.min(known[old].1.length_m)
        {
            (ids[new], are_taken[old]) = (Some(known[old].0), true);
        }
    }
    (0..known.len()).map(|old| are_taken[old] || 2.0 * covered_m[old] > known[old].1.length_m).collect()
}
