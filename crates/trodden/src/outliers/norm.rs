//! What is normal in one group, learned from a bounded sample of its trips.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::Signals;
use crate::{
    Trips,
    detectors::{Neighbour, NeighbourSearch},
    features::{Layout, Profile, SHAPE_COLUMNS},
    groups::{Group, Member},
    hash,
    stats::{mean_and_sd, median, quantile},
};

/// A group is represented by at most this many of its trips.
const REFERENCE_TRIPS: usize = 1024;
/// A route is rare if under one trip in this many takes it. Outliers come in small crowds, so one
/// close neighbour must not clear a trip.
const RARE_ONE_IN: usize = 32;
const NEIGHBOURS: (usize, usize) = (3, 10);

/// Differences in a MiPo column below this share of the usual length are noise.
const COLUMN_NOISE: f64 = 0.002;
/// Keeps the route signal finite in a group of identical trips, in standard deviations.
const ROUTE_NOISE: f32 = 0.05;

/// How a signal counts beside the route, and the least spread that it is measured in, as a share of
/// the usual length or duration. `docs/outliers.md` says how these were chosen.
struct Tuning {
    weight: f64,
    least_spread: f64,
}

const LENGTH: Tuning = Tuning { weight: 0.1, least_spread: 0.025 };
const DOUBLING_BACK: Tuning = Tuning { weight: 0.1, least_spread: 0.002 };
const DURATION: Tuning = Tuning { weight: 0.6, least_spread: 0.05 };

/// A group's fitted model. It scores any trip that is routed to the group.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Norm {
    layout: Layout,
    column_weights: [f32; SHAPE_COLUMNS],
    shapes: NeighbourSearch<SHAPE_COLUMNS>,
    neighbours: usize,
    usual_isolation: f32,
    excess: Yardstick,
    looping: Yardstick,
    duration: Option<Yardstick>,
}

/// Turns a measurement into evidence: how far above the usual it is, in units of spread.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Yardstick {
    usual: f32,
    per_unit: f32,
}

impl Yardstick {
    fn new(usual: f64, spread: f64, size: f64, tuning: &Tuning) -> Self {
        let unit = (spread + tuning.least_spread * size).max(1e-6);
        Self { usual: usual as f32, per_unit: (tuning.weight / unit) as f32 }
    }

    /// Centred on the median, and measured in the median deviation from it.
    fn around_median(values: impl Iterator<Item = f64> + Clone, size: Option<f64>, tuning: &Tuning) -> Self {
        let usual = median(values.clone());
        Self::new(usual, median(values.map(|value| (value - usual).abs())), size.unwrap_or(usual), tuning)
    }

    fn evidence(self, value: f32) -> f32 {
        (value - self.usual).max(0.0) * self.per_unit
    }
}

impl Norm {
    /// Also returns the signals of the reference trips, by their place among the group's members.
    /// None of them is compared with itself.
    pub fn fit(trips: &Trips, group: Group<'_>) -> (Self, Vec<(usize, Signals)>) {
        let hash_of = |place: usize| trips.get(group.members[place].trip as usize).stable_hash();
        let picked = hash::sample(0..group.members.len(), REFERENCE_TRIPS, hash_of);
        let references: Vec<Member> = picked.iter().map(|&place| group.members[place]).collect();
        let layout = Layout::of(trips, &references, group.round);
        let profiles = Profile::of_all(trips, &references, &layout);

        let mut norm = Self::of_profiles(layout, &profiles);
        let isolations = norm.isolations(&profiles, true);
        norm.usual_isolation = median(isolations.iter().copied().map(f64::from)) as f32;
        let signals = picked.into_iter().zip(norm.weigh(&profiles, &isolations)).collect();
        (norm, signals)
    }

    /// The signals of trips that are not among the references.
    pub fn signals(&self, trips: &Trips, members: &[Member]) -> Vec<Signals> {
        let profiles = Profile::of_all(trips, members, &self.layout);
        self.weigh(&profiles, &self.isolations(&profiles, false)).collect()
    }

    fn of_profiles(layout: Layout, profiles: &[Profile]) -> Self {
        let each = |field: fn(&Profile) -> f32| profiles.iter().map(move |profile| f64::from(field(profile)));
        let length_m = median(each(|profile| profile.length_m));
        let column_weights = std::array::from_fn(|column| {
            let (_, sd) = mean_and_sd(profiles.iter().map(|profile| f64::from(profile.shape[column])));
            (sd + COLUMN_NOISE * length_m).recip() as f32
        });
        // Most trips do not loop at all, so the median and its deviation would both be zero.
        let common_loop_m = quantile(&mut each(|profile| profile.loop_m).collect::<Vec<_>>(), 0.75);
        let durations = profiles.iter().filter_map(|profile| profile.duration_s.map(f64::from));
        Self {
            layout,
            shapes: NeighbourSearch::new(profiles.iter().map(|profile| weighted(profile, &column_weights))),
            column_weights,
            neighbours: (profiles.len() / RARE_ONE_IN).clamp(NEIGHBOURS.0, NEIGHBOURS.1),
            usual_isolation: 0.0,
            excess: Yardstick::around_median(each(|profile| profile.excess_m), Some(length_m), &LENGTH),
            looping: Yardstick::new(0.0, common_loop_m.unwrap_or(0.0), length_m, &DOUBLING_BACK),
            duration: durations.clone().next().map(|_| Yardstick::around_median(durations, None, &DURATION)),
        }
    }

    /// Each trip's mean distance to its nearest references in MiPo's feature space.
    fn isolations(&self, profiles: &[Profile], are_references: bool) -> Vec<f32> {
        let mut isolations = Vec::with_capacity(profiles.len());
        let mut nearest: Vec<Neighbour> = Vec::new();
        dispatch!(Level::new(), _simd => for (row, profile) in profiles.iter().enumerate() {
            let query = weighted(profile, &self.column_weights);
            self.shapes.find(&query, self.neighbours, are_references.then_some(row), &mut nearest);
            let total: f32 = nearest.iter().map(|neighbour| neighbour.distance).sum();
            isolations.push(total / nearest.len().max(1) as f32);
        });
        isolations
    }

    fn weigh(&self, profiles: &[Profile], isolations: &[f32]) -> impl Iterator<Item = Signals> {
        profiles.iter().zip(isolations).map(|(profile, isolation)| Signals {
            route: (isolation + ROUTE_NOISE) / (self.usual_isolation + ROUTE_NOISE),
            length: self.excess.evidence(profile.excess_m),
            doubling_back: self.looping.evidence(profile.loop_m),
            duration: self
                .duration
                .zip(profile.duration_s)
                .map_or(0.0, |(usual, seconds)| usual.evidence(seconds)),
        })
    }
}

#[inline(always)]
fn weighted(profile: &Profile, weights: &[f32; SHAPE_COLUMNS]) -> [f32; SHAPE_COLUMNS] {
    std::array::from_fn(|column| profile.shape[column] * weights[column])
}
