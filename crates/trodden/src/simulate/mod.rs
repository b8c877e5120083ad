//! A seeded taxi fleet in an invented city, with known busy roads and known unusual fares.
//!
//! ```
//! use trodden::simulate::{Scenario, Simulation};
//!
//! let scenario = Scenario { fares: 100, ..Scenario::default() };
//! let hours: Vec<_> = Simulation::new(&scenario)?.collect();
//! assert_eq!(hours.iter().map(|hour| hour.fares.len()).sum::<usize>(), 100);
//! # Ok::<(), trodden::Error>(())
//! ```

mod cab;
mod city;
mod mischief;

use std::num::NonZeroUsize;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub use self::mischief::Oddity;
use self::{cab::Cab, city::City};
use crate::{
    base::{Error, Period, Point, Result, Space, Time, hash},
    tracks::{Batch, Fix, Fixes, TrackId},
};

/// 2025-06-02T00:00:00Z, a Monday.
const START_S: f64 = 1_748_822_400.0;
/// The fleet is advanced in slices of time that hold about this many fixes at most.
const SLICE_FIXES: f64 = 500_000.0;

/// What to simulate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scenario {
    /// Fares of the whole fleet.
    pub fares: usize,
    /// Cabs that share them, up to a million.
    pub cabs: usize,
    /// Places that fares run between, from 2 to 40.
    pub stands: usize,
    /// The share of fares that are unusual.
    pub unusual_share: f64,
    /// The time between two fixes of a cab, from 1 s to 2 min.
    pub interval: Period,
    /// After this many fares, a cab leaves and one of a new name takes its place.
    pub shift_fares: Option<NonZeroUsize>,
    /// The same seed gives the same city and the same fixes.
    pub seed: u64,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            fares: 10_000,
            cabs: 100,
            stands: 12,
            unusual_share: 0.02,
            interval: Period::derived(15.0),
            shift_fares: None,
            seed: 1,
        }
    }
}

/// The truth about one fare.
#[derive(Debug, Clone, PartialEq)]
pub struct Fare {
    /// The cab that drove it.
    pub cab: u32,
    /// The time of its first fix.
    pub start_time: Time,
    /// What is unusual about it, if anything.
    pub oddity: Option<Oddity>,
}

/// All that the fleet reported in some stretch of time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Slice {
    /// Cabs and their lon/lat fixes, in time order.
    pub fixes: Vec<(u32, Fix)>,
    /// The fares that were begun.
    pub fares: Vec<Fare>,
}

/// A running fleet. It yields [`Slice`]s in time order, so any size fits in memory.
#[derive(Debug)]
pub struct Simulation {
    city: City,
    scenario: Scenario,
    cabs: Vec<Cab>,
    now_s: f64,
}

impl Simulation {
    /// Builds the city and places the cabs.
    ///
    /// # Errors
    /// If a figure of the scenario is out of its range.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let check =
            |holds: bool, value: f64, expected| holds.then_some(()).ok_or(Error::invalid(value, expected));
        let Scenario { fares, cabs, stands, unusual_share, interval, seed, .. } = *scenario;
        check((1..=1_000_000).contains(&cabs), cabs as f64, "a number of cabs from 1 to 1000000")?;
        check((2..=40).contains(&stands), stands as f64, "a number of stands from 2 to 40")?;
        check((0.0..=1.0).contains(&unusual_share), unusual_share, "a share from 0 to 1")?;
        check(
            (1.0..=120.0).contains(&interval.seconds()),
            interval.seconds(),
            "a number of seconds from 1 to 120",
        )?;

        let random = |stream: u64| ChaCha8Rng::seed_from_u64(hash::mix(seed) ^ stream);
        let city = City::new(stands, &mut random(0));
        let cab = |cab: usize| {
            let own_fares = fares / cabs + usize::from(cab < fares % cabs);
            Cab::new(cab as u32, own_fares, &city, random(cab as u64 + 1))
        };
        Ok(Self { cabs: (0..cabs).map(cab).collect(), city, scenario: *scenario, now_s: START_S })
    }

    /// The stretches of road, one for each direction, that usual routes run along.
    pub fn busy_roads(&self) -> Vec<Vec<Point>> {
        self.city.busy_roads()
    }

    /// Runs to the end, and keeps all fixes and the truth about all fares.
    #[expect(clippy::missing_panics_doc, reason = "all batches are lon/lat")]
    pub fn into_fixes(self) -> (Fixes, Vec<Fare>) {
        let mut batches = Vec::new();
        let mut fares = Vec::new();
        let mut names: Vec<String> = Vec::new();
        for slice in self {
            let mut batch = Batch::new(Space::Geographic, slice.fixes.len());
            for (cab, fix) in slice.fixes {
                names.extend((names.len() as u32..=cab).map(cab_name));
                let track = batch.track(TrackId::object(&names[cab as usize]));
                batch.push(track, fix);
            }
            batches.push(batch);
            fares.extend(slice.fares);
        }
        (Fixes::new(batches, true).expect("all batches are lon/lat"), fares)
    }
}

/// What a cab is called.
pub fn cab_name(cab: u32) -> String {
    format!("cab-{}", cab + 1)
}

impl Iterator for Simulation {
    type Item = Slice;

    fn next(&mut self) -> Option<Slice> {
        self.cabs.retain(|cab| !cab.is_done());
        if self.cabs.is_empty() {
            return None;
        }
        self.now_s += self.scenario.interval.seconds() * SLICE_FIXES / self.cabs.len() as f64;
        let drive = |cab: &mut Cab| cab.drive_until(self.now_s, &self.city, &self.scenario);
        let mut all = Slice::default();
        for slice in self.cabs.par_iter_mut().map(drive).collect::<Vec<_>>() {
            all.fixes.extend(slice.fixes);
            all.fares.extend(slice.fares);
        }
        all.fixes.par_sort_unstable_by_key(|(cab, fix)| (fix.time, *cab));
        Some(all)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::{
        base::Silent,
        outliers::{OutlierOptions, find_outliers},
        testing::default_trips,
    };

    #[test]
    fn the_seed_alone_decides_the_fixes() -> Result<()> {
        let run =
            |seed| Simulation::new(&Scenario { fares: 50, seed, ..Scenario::default() }).map(Vec::from_iter);
        assert_eq!(run(1)?, run(1)?);
        assert_ne!(run(1)?, run(2)?);
        Ok(())
    }

    #[test]
    fn the_default_pipeline_finds_the_fares_and_flags_the_unusual_ones() -> Result<()> {
        for seed in 1..=3 {
            let (fixes, fares) = Simulation::new(&Scenario { seed, ..Scenario::default() })?.into_fixes();
            let truth: HashMap<_, _> = fares
                .iter()
                .map(|fare| ((cab_name(fare.cab), fare.start_time), fare.oddity.is_some()))
                .collect();
            let trips = default_trips(&fixes);
            assert_eq!(trips.len(), fares.len());

            let outliers = find_outliers(&trips, &OutlierOptions::default(), &Silent)?;
            let mut counts = [[0.0; 2]; 2];
            for (trip, verdict) in trips.iter().zip(outliers.verdicts()) {
                let unusual = truth[&(trip.track.object.to_string(), trip.start_time())];
                counts[usize::from(unusual)][usize::from(verdict.is_ok_and(|scored| scored.flagged))] += 1.0;
            }
            let [false_alarms, recall] = counts.map(|[passed, flagged]| flagged / (passed + flagged));
            assert!(recall > 0.9 && false_alarms < 0.01, "seed {seed}: {counts:?}");
        }
        Ok(())
    }
}
