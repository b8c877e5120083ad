//! What is normal in one group, learned from a bounded sample of its trips.

use super::Signals;
use crate::{
    base::stats::{mean_and_sd, median, quantile},
    groups::{Group, Member},
    mipo::{
        features::{GroupFrame, Profile, SHAPE_COLUMNS},
        tabular::Scanner,
    },
    record,
    stored::v2,
    tracks::{Trip, Trips},
};

/// A group is represented by at most this many of its trips.
pub(crate) const REFERENCE_TRIPS: usize = 1024;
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
#[derive(Debug, Clone)]
pub(crate) struct Norm {
    pub usual: Usual,
    column_weights: [f32; SHAPE_COLUMNS],
    shapes: Scanner,
    /// The fingerprint of each reference trip, rising, with its row in `shapes`.
    references: Vec<(u64, u32)>,
    neighbours: usize,
    usual_isolation: f32,
    excess: Yardstick,
    looping: Yardstick,
    duration: Option<Yardstick>,
}

/// The usual trip of a group.
#[derive(Debug, Clone)]
pub(crate) struct Usual {
    pub layout: GroupFrame,
    pub round: bool,
    /// The index of a trip along the most travelled route.
    pub trip: u32,
    pub length_m: f64,
    /// The length beyond the straight line between its ends.
    pub excess_m: f64,
    pub duration_s: Option<f64>,
}

/// Turns a measurement into evidence: how far above the usual it is, in units of spread.
#[derive(Debug, Clone, Copy)]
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

    #[expect(clippy::trivially_copy_pass_by_ref, reason = "`record!` passes a reference")]
    fn is_sound(&self) -> bool {
        self.per_unit >= 0.0
    }
}

impl Norm {
    /// Also returns the signals of the reference trips, by their place among the group's members.
    /// None of them is compared with itself.
    pub fn fit(trips: &Trips, group: Group<'_>) -> (Self, Vec<(usize, Signals)>) {
        let picked = group.pick(trips, REFERENCE_TRIPS);
        let references: Vec<Member> = picked.iter().map(|&place| group.members[place]).collect();
        let layout = GroupFrame::of(trips, &references, group.round);
        let profiles = Profile::of_all(trips, &references, &layout);

        let mut norm = Self::of_profiles(layout, group.round, &profiles);
        norm.references =
            references.iter().map(|member| trips.get(member.trip as usize).fingerprint()).zip(0..).collect();
        norm.references.sort_unstable();
        let isolations = norm.isolations(&profiles, &(0..profiles.len()).map(Some).collect::<Vec<_>>());
        norm.usual_isolation = median(isolations.iter().copied().map(f64::from)) as f32;
        let oddness = |row: usize| {
            let off_length =
                f64::from((profiles[row].excess_m - norm.excess.usual).abs()) / norm.usual.length_m.max(1e-9);
            f64::from(isolations[row]) / f64::from(norm.usual_isolation + ROUTE_NOISE) + 5.0 * off_length
        };
        let usual_row = (0..profiles.len()).min_by(|&a, &b| oddness(a).total_cmp(&oddness(b)));
        norm.usual.trip = references[usual_row.unwrap_or(0)].trip;
        let signals = picked.into_iter().zip(norm.weigh(&profiles, &isolations)).collect();
        (norm, signals)
    }

    /// The signals of any trips.
    pub fn signals(&self, trips: &Trips, members: &[Member]) -> Vec<Signals> {
        let profiles = Profile::of_all(trips, members, &self.usual.layout);
        let own_rows: Vec<_> =
            members.iter().map(|member| self.row_of(&trips.get(member.trip as usize))).collect();
        self.weigh(&profiles, &self.isolations(&profiles, &own_rows)).collect()
    }

    fn row_of(&self, trip: &Trip<'_>) -> Option<usize> {
        let place =
            self.references.binary_search_by_key(&trip.fingerprint(), |&(fingerprint, _)| fingerprint);
        place.ok().map(|place| self.references[place].1 as usize)
    }

    pub fn has_reference(&self, trip: &Trip<'_>) -> bool {
        self.row_of(trip).is_some()
    }

    /// The [`Profile::shape`] of each reference.
    pub fn reference_shapes(&self) -> impl Iterator<Item = [f32; SHAPE_COLUMNS]> {
        (0..self.references.len()).map(|row| {
            std::array::from_fn(|column| self.shapes.value(row, column) / self.column_weights[column])
        })
    }

    fn of_profiles(layout: GroupFrame, round: bool, profiles: &[Profile]) -> Self {
        let each = |field: fn(&Profile) -> f32| profiles.iter().map(move |profile| f64::from(field(profile)));
        let length_m = median(each(|profile| profile.length_m));
        let column_weights = std::array::from_fn(|column| {
            let (_, sd) = mean_and_sd(profiles.iter().map(|profile| f64::from(profile.shape[column])));
            (sd + COLUMN_NOISE * length_m).recip() as f32
        });
        // Most trips do not loop at all, so the median and its deviation would both be zero.
        let common_loop_m = quantile(&mut each(|profile| profile.loop_m).collect::<Vec<_>>(), 0.75);
        let durations = profiles.iter().filter_map(|profile| profile.duration_s.map(f64::from));
        let duration = durations.clone().next().map(|_| Yardstick::around_median(durations, None, &DURATION));
        let excess = Yardstick::around_median(each(|profile| profile.excess_m), Some(length_m), &LENGTH);
        let duration_s = duration.map(|duration| duration.usual.into());
        Self {
            usual: Usual { layout, round, trip: 0, length_m, excess_m: excess.usual.into(), duration_s },
            shapes: Scanner::new(SHAPE_COLUMNS, &weighted(profiles, &column_weights)),
            column_weights,
            references: Vec::new(),
            neighbours: (profiles.len() / RARE_ONE_IN).clamp(NEIGHBOURS.0, NEIGHBOURS.1),
            usual_isolation: 0.0,
            excess,
            looping: Yardstick::new(0.0, common_loop_m.unwrap_or(0.0), length_m, &DOUBLING_BACK),
            duration,
        }
    }

    /// Each trip's mean distance to its nearest references in MiPo's feature space, other than its own row.
    fn isolations(&self, profiles: &[Profile], own_rows: &[Option<usize>]) -> Vec<f32> {
        let mut isolations = Vec::with_capacity(profiles.len());
        let queries = weighted(profiles, &self.column_weights);
        self.shapes.find(
            &queries,
            self.neighbours,
            |query| own_rows[query],
            |nearest| {
                isolations.push(
                    nearest.iter().map(|hit| hit.squared.sqrt()).sum::<f32>() / nearest.len().max(1) as f32,
                );
            },
        );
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

    fn is_sound(&self) -> bool {
        let rows = self.references.len();
        (1..=REFERENCE_TRIPS).contains(&rows)
            && self.shapes.has_size(rows, SHAPE_COLUMNS)
            && self.references.is_sorted()
            && self.references.iter().all(|&(_, row)| (row as usize) < rows)
            && (NEIGHBOURS.0..=NEIGHBOURS.1).contains(&self.neighbours)
            && self.column_weights.iter().all(|&weight| weight > 0.0)
            && self.usual_isolation >= 0.0
    }
}

fn weighted(profiles: &[Profile], weights: &[f32; SHAPE_COLUMNS]) -> Vec<f32> {
    let rows =
        profiles.iter().map(|profile| std::array::from_fn(|column| profile.shape[column] * weights[column]));
    rows.collect::<Vec<[f32; SHAPE_COLUMNS]>>().into_flattened()
}

record!(Norm => v2::Norm {
    usual, column_weights, shapes, references, neighbours, usual_isolation, excess, looping, duration,
} if Self::is_sound);

impl Usual {
    fn is_sound(&self) -> bool {
        self.length_m >= 0.0 && self.duration_s.is_none_or(|seconds| seconds >= 0.0)
    }
}

record!(Usual => v2::UsualTrip { layout, round, trip, length_m, excess_m, duration_s } if Self::is_sound);

record!(Yardstick => v2::SignalScale { usual, per_unit } if Self::is_sound);
