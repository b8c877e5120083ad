//! Which trips used which corridor.

use rayon::prelude::*;

use super::CorridorMap;
use crate::{
    base::{Progress, Result, Time},
    corridors::{
        drawing::Corridors,
        segments::{Line, Waypoint},
    },
    tracks::{Trip, Trips},
};

/// A passage covers this many scales, or half its corridor. Less is only a crossing.
const LEAST_LENGTH: f64 = 3.0;
/// A passage survives a stretch of this many scales off its corridor.
const MOST_ABSENCE: f64 = 2.0;
/// A longer step is sampled more thinly.
const MOST_SAMPLES: f64 = 1024.0;

/// One trip's run along one corridor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Passage {
    /// The index of the trip.
    pub trip: usize,
    /// The index of the corridor.
    pub corridor: usize,
    /// When the trip came onto the corridor.
    pub entered: Time,
    /// When it left.
    pub left: Time,
    /// How far it went along it.
    pub length_m: f64,
}

/// Every passage of `trips` along `corridors`, by trip and then by time. A trip is on a corridor while
/// it heads its way, within its width or the scale.
///
/// # Errors
/// If `progress` cancels.
pub fn find_passages(trips: &Trips, corridors: &Corridors, progress: &dyn Progress) -> Result<Vec<Passage>> {
    progress.begin("Matching trips", trips.len() as u64);
    let map = CorridorMap::new(&corridors.all, corridors.scale, trips.space());
    let of_trip = |trip: usize| {
        let mut passages = map.runs(trip, &trips.get(trip));
        let scale_m = corridors.scale.metres();
        passages.retain(|run| {
            run.length_m >= (LEAST_LENGTH * scale_m).min(corridors.all[run.corridor].length_m / 2.0)
        });
        progress.advance(1).map(|()| passages)
    };
    Ok((0..trips.len()).into_par_iter().map(of_trip).collect::<Result<Vec<_>>>()?.concat())
}

impl CorridorMap {
    fn runs(&self, index: usize, trip: &Trip<'_>) -> Vec<Passage> {
        // Each run, with the distance along the trip at which it was last on its corridor.
        let mut runs: Vec<(Passage, f64)> = Vec::new();
        let mut along_m: f64 = 0.0;
        let mut points = trip
            .positions
            .iter()
            .zip(trip.times)
            .map(|(&at, &time)| Waypoint { place: self.space.embed(at), time });
        let Some(mut from) = points.next() else { return Vec::new() };
        for to in points {
            // A shorter step has no heading to speak of.
            let Some(step) =
                Line::between(from.place, to.place).filter(|step| step.length_m >= self.scale_m / 2.0)
            else {
                continue;
            };
            let samples = (step.length_m / self.scale_m).min(MOST_SAMPLES) as usize + 1;
            let length_m = step.length_m / samples as f64;
            for sample in 0..samples {
                let at =
                    |offset: f64| from.towards(to, (sample as f64 + offset) / samples as f64, self.space);
                along_m += length_m;
                let Some(corridor) = self.corridor_at(at(0.5).place, step.heading) else { continue };
                let is_open = |run: &&mut (Passage, f64)| {
                    run.0.corridor == corridor && along_m - length_m - run.1 <= MOST_ABSENCE * self.scale_m
                };
                if let Some((run, last_m)) = runs.iter_mut().rev().take(3).find(is_open) {
                    run.left = at(1.0).time;
                    run.length_m += length_m;
                    *last_m = along_m;
                } else {
                    runs.push((
                        Passage {
                            trip: index,
                            corridor,
                            entered: at(0.0).time,
                            left: at(1.0).time,
                            length_m,
                        },
                        along_m,
                    ));
                }
            }
            from = to;
        }
        runs.into_iter().map(|(run, _)| run).collect()
    }
}
