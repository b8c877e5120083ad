//! From raw fixes to trips: derive the rules, clean each track, and cut it.

pub(crate) mod clean;
mod cutter;
mod marked;
mod origin;
mod rules;
pub(crate) mod sample;
mod split;
mod table;

use std::ops::Range;

use rayon::prelude::*;
pub use rules::{SpeedLimit, Stop, TripOptions, TripRules};
pub use table::{Trip, Trips};

pub(crate) use self::cutter::{Cutter, Limits};
use self::{
    clean::Cleaner,
    split::{Marking, Splitter},
};
use crate::{
    base::{Progress, Result},
    tracks::fixes::Fixes,
};

/// Fixes in one unit of parallel work.
const CHUNK_FIXES: usize = 1 << 16;

/// Cleans `fixes` and cuts them into trips, with rules derived from them where `options` is silent.
///
/// Every row ends up in a trip or in [`Trips::dropped`].
///
/// # Errors
/// If `progress` cancels.
pub fn find_trips(fixes: &Fixes, options: &TripOptions, progress: &dyn Progress) -> Result<Trips> {
    cut_trips(fixes, TripRules::derive(fixes, options), progress)
}

/// Cleans `fixes` and cuts them into trips by rules that are already settled.
///
/// # Errors
/// If `progress` cancels.
pub fn cut_trips(fixes: &Fixes, rules: TripRules, progress: &dyn Progress) -> Result<Trips> {
    progress.begin("Cutting trips", fixes.len() as u64);
    let mut trips = Trips::empty(fixes, rules, fixes.len());
    trips.dropped = fixes.dropped();
    // Working in waves keeps only a few chunks in memory twice; each is copied during the next wave.
    let mut finished: Vec<Trips> = Vec::new();
    for wave in fixes.chunks(CHUNK_FIXES).chunks(8 * rayon::current_num_threads()) {
        let cut =
            || wave.par_iter().map(|tracks| cut_chunk(fixes, tracks.clone(), rules, progress)).collect();
        let (next, ()): (Result<_>, _) = rayon::join(cut, || trips.extend(&finished));
        finished = next?;
    }
    trips.extend(&finished);
    Ok(trips)
}

fn cut_chunk(
    fixes: &Fixes,
    tracks: Range<usize>,
    rules: TripRules,
    progress: &dyn Progress,
) -> Result<Trips> {
    let size = tracks.clone().map(|track| fixes.track_len(track)).sum();
    let mut trips = Trips::empty(fixes, rules, size);
    let mut raw = Vec::new();
    let mut cleaned = Vec::new();
    let mut dropped = trips.dropped;
    let mut cleaner = Cleaner::new(fixes.space(), rules.speed_limit);
    for track in tracks {
        fixes.load_track(track, &mut raw, &mut dropped);
        cleaner.clean_track(&raw, &mut cleaned, &mut dropped);
        let mut splitter =
            Splitter::new(fixes.space(), &rules, Marking::of(&fixes.tracks[track], &raw, &rules));
        let mut keep = |trip: &[_]| trips.push(track, trip);
        for &fix in &cleaned {
            splitter.push(fix, &mut keep, &mut dropped);
        }
        splitter.finish(&mut keep, &mut dropped);
    }
    trips.dropped += dropped;
    progress.advance(size as u64)?;
    Ok(trips)
}

#[cfg(test)]
mod tests;
