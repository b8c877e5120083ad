use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Length, Period, Setting, Space, Speed,
        geo::Vec3,
        stats::{few_of, median, quantile, two_digits, weighted_quantile},
    },
    corridors::{
        micro::{Merging, Policy},
        segments::Partition,
    },
    record,
    stored::v2,
    tracks::{Fixes, SpeedLimit, trips::sample::Sample},
};

/// About 200 MiB of micro-clusters.
const MAX_CLUSTERS: NonZeroUsize = NonZeroUsize::new(1_000_000).expect("it is not zero");
/// The scatter of a receiver, and the width of a road.
const LEAST_RADIUS_M: f64 = 20.0;
const LEAST_GAP_S: f64 = 60.0;
/// A derived life is the longest of these that fits [`LIVES`] times into the data.
const ROUND_LIVES_S: [f64; 11] =
    [1.0, 10.0, 60.0, 300.0, 900.0, 3600.0, 10_800.0, 21_600.0, 86_400.0, 604_800.0, 2_592_000.0];
const LIVES: f64 = 20.0;
/// No track counts for more than this many times the travel of the busiest, a few left aside.
const HEAVIEST_TRACK: f64 = 4.0;

/// The user's wishes for the online phase. The default derives everything.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StreamOptions {
    /// See [`StreamRules::radius`].
    pub radius: Option<Length>,
    /// See [`StreamRules::life`].
    pub life: Option<Period>,
    /// See [`StreamRules::gap`].
    pub gap: Option<Period>,
    /// Fixes that imply a higher speed are dropped.
    pub max_speed: Setting<Speed>,
    /// How tracks are cut into segments.
    pub partition: Partition,
    /// See [`StreamRules::resolution`].
    pub resolution: Option<Length>,
    /// How long a micro-cluster takes in segments.
    pub policy: Policy,
    /// The most micro-clusters to keep.
    pub max_clusters: NonZeroUsize,
    /// How room is made beyond that.
    pub merging: Merging,
}

impl Default for StreamOptions {
    fn default() -> Self {
        Self {
            radius: None,
            life: None,
            gap: None,
            max_speed: Setting::Auto,
            partition: Partition::default(),
            resolution: None,
            policy: Policy::default(),
            max_clusters: MAX_CLUSTERS,
            merging: Merging::default(),
        }
    }
}

/// The settled parameters of the online phase.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StreamRules {
    /// What the coordinates mean.
    pub space: Space,
    /// A segment joins a micro-cluster that is nearer than this: the paper's `d_max`.
    pub radius: Length,
    /// How long a micro-cluster takes in segments. An untimed fix lasts a second.
    pub life: Period,
    /// No segment bridges a longer silence.
    pub gap: Period,
    /// What counts as a jump.
    pub speed_limit: Option<SpeedLimit>,
    /// How tracks are cut into segments.
    pub partition: Partition,
    /// The detail that [`Partition::Mdl`] ignores.
    pub resolution: Length,
    /// How long a micro-cluster takes in segments.
    pub policy: Policy,
    /// The most micro-clusters to keep.
    pub max_clusters: NonZeroUsize,
    /// How room is made beyond that.
    pub merging: Merging,
}

impl StreamRules {
    /// Fills what `options` leaves open from a bounded sample of `fixes`.
    pub fn derive(fixes: &Fixes, options: &StreamOptions) -> Self {
        Self::of_sample(&Sample::of(fixes), options)
    }

    pub(crate) fn of_sample(sample: &Sample, options: &StreamOptions) -> Self {
        let (usual_s, slow_s) = sample.pace_s().unwrap_or((1.0, 1.0));
        // A chord across a few missed fixes would cut through blocks and bays.
        let gap = options
            .gap
            .unwrap_or_else(|| Period::rounded_up(LEAST_GAP_S.max(3.0 * usual_s).max(2.0 * slow_s)));
        let radius = options.radius.unwrap_or_else(|| radius_for(sample, gap));
        let life = || {
            let wanted_s = (sample.span_s / LIVES).max(10.0 * usual_s);
            Period::derived(ROUND_LIVES_S.into_iter().rfind(|&life_s| life_s <= wanted_s).unwrap_or(1.0))
        };
        // TRACLUS's authors work in whole units at a radius of 30.
        let resolution = || Length::derived(format!("{:.0e}", radius.metres() / 30.0).parse().unwrap_or(1.0));
        Self {
            space: sample.space,
            radius,
            life: options.life.unwrap_or_else(life),
            gap,
            speed_limit: SpeedLimit::derive(sample, options.max_speed),
            partition: options.partition,
            resolution: options.resolution.unwrap_or_else(resolution),
            policy: options.policy,
            max_clusters: options.max_clusters,
            merging: options.merging,
        }
    }
}

/// A small share of how far one object roams, so that two distant cities each keep their streets.
/// It is never much finer than the steps, whose chords cut corners.
fn radius_for(sample: &Sample, gap: Period) -> Length {
    let mut ranges = Vec::new();
    let mut steps_by_track = Vec::new();
    let mut movers_m = Vec::new();
    for stretches in &sample.tracks {
        let mut moves: Vec<(Vec3, f64)> = Vec::new();
        for [from, to] in stretches.iter().flat_map(|stretch| stretch.array_windows()) {
            if to.time.seconds_since(from.time) <= gap.seconds() {
                moves.push((
                    sample.space.embed(to.position),
                    sample.space.distance_m(from.position, to.position),
                ));
            }
        }
        // Weights are capped, so that a wild fix does not outweigh its track.
        let cap_m = quantile(&mut moves.iter().map(|step| step.1).collect::<Vec<_>>(), 0.9).unwrap_or(0.0);
        let travelled_m: f64 = moves.iter().map(|step| step.1.min(cap_m)).sum();
        if travelled_m > 0.0 {
            let centre = moves.iter().fold(Vec3::default(), |sum, step| sum + step.0 * step.1.min(cap_m))
                / travelled_m;
            let mut away: Vec<_> =
                moves.iter().map(|step| ((step.0 - centre).norm(), step.1.min(cap_m))).collect();
            ranges.push((weighted_quantile(&mut away, 0.5), travelled_m));
            steps_by_track.push(moves.iter().map(|step| (step.1, step.1.min(cap_m))).collect::<Vec<_>>());
            movers_m.extend(sample.has_moved(stretches).then_some(travelled_m));
        }
    }
    // Nor may a few tracks outweigh the fleet.
    movers_m.sort_unstable_by(|a, b| b.total_cmp(a));
    let heaviest_m =
        movers_m.get(few_of(movers_m.len())).map_or(f64::INFINITY, |&usual_m| HEAVIEST_TRACK * usual_m);
    for ((_, travelled_m), steps) in ranges.iter_mut().zip(&mut steps_by_track) {
        let share = (heaviest_m / *travelled_m).min(1.0);
        *travelled_m *= share;
        for (_, weight) in steps {
            *weight *= share;
        }
    }
    let mut steps = steps_by_track.concat();
    let range_m = weighted_quantile(&mut ranges, 0.5);
    let step_m = weighted_quantile(&mut steps, 0.5);
    let mean_step_m = steps.iter().map(|step| step.1).sum::<f64>() / steps.len().max(1) as f64;
    // As with any density estimate, more data bears finer detail.
    let detail =
        (4.5 * (mean_step_m * sample.census.fixes as f64 / range_m).powf(1.0 / 6.0)).clamp(15.0, 30.0);
    let least_m = if sample.space == Space::Geographic || range_m == 0.0 { LEAST_RADIUS_M } else { 0.0 };
    Length::derived(two_digits(
        (range_m / detail).max(step_m / 6.0).max(scatter_radius_m(sample)).max(least_m),
    ))
}

/// Where fixes scatter more than the object moves between them, as for a walker at a fix a second, a
/// radius within the scatter would make segments of it.
fn scatter_radius_m(sample: &Sample) -> f64 {
    let triples = sample.tracks.iter().flatten().flat_map(|stretch| stretch.array_windows()).step_by(4);
    let places = triples.map(|triple: &[_; 3]| triple.map(|fix| sample.space.embed(fix.position)));
    let (steps_m, kinks_m): (Vec<_>, Vec<_>) =
        places.map(|[a, b, c]| ((b - a).norm(), (a + c - b * 2.0).norm())).unzip();
    let step_m = median(steps_m);
    let kink_m = median(kinks_m);
    // Longer kinks are the real turns of an animal with a fix an hour.
    if kink_m > step_m && kink_m < 30.0 && sample.pace_s().is_some() { 5.0 * kink_m } else { 0.0 }
}

record!(StreamOptions => v2::StreamOptions {
    radius as radius_m, life as life_s, gap as gap_s, max_speed, partition, resolution as resolution_m,
    policy, max_clusters, merging,
});

record!(StreamRules => v2::StreamRules {
    space, radius as radius_m, life as life_s, gap as gap_s, speed_limit, partition,
    resolution as resolution_m, policy, max_clusters, merging,
});
