//! The offline phase: from micro-clusters to corridors.

mod density;
mod identity;
mod map;
mod ridges;
mod usage;

use std::{num::NonZeroUsize, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

pub(crate) use self::map::CorridorMap;
pub use self::{
    density::{TraclusOptions, traclus},
    identity::CorridorIds,
    usage::{Passage, find_passages},
};
use crate::{
    base::{Length, Point, Progress, Result, Space, Time, geo::Vec3},
    corridors::{
        engine::StreamRules,
        micro::MicroCluster,
        segments::Line,
        traffic::{Activity, Objects, Traffic},
    },
    record,
    stored::v2,
};

/// The width of traffic that is spread evenly, over its standard deviation: the root of 12.
const WIDTH_PER_SD: f64 = 3.464_101_615_137_754_5;

/// How micro-clusters become corridors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Method {
    /// Follow the ridges of traffic in place and heading, from junction to junction.
    #[default]
    Ridges,
    /// As in the CC_TRS paper: DBSCAN over the micro-clusters, and a swept line for each cluster.
    Paper,
}

/// What is asked of the offline phase. The default is all time, with thresholds derived.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct CorridorOptions {
    /// How micro-clusters become corridors.
    pub method: Method,
    /// Use only movement from this time on.
    pub from: Option<Time>,
    /// Use only movement before this time.
    pub until: Option<Time>,
    /// The fewest distinct objects that make a corridor.
    pub min_objects: Option<NonZeroUsize>,
    /// The fewest passes that make a corridor: the `MinLns` of the density methods.
    pub min_traffic: Option<NonZeroUsize>,
}

/// A way that many have gone, in one direction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Corridor {
    /// Its centre line, in the direction of travel.
    pub line: Vec<Point>,
    /// How many passes a typical cross-section has seen.
    pub traffic: f64,
    /// The distinct objects on any part of it: exact up to 127, and then within about 9%.
    pub objects: usize,
    /// The segments along it.
    pub segments: u64,
    /// The length of its line.
    pub length_m: f64,
    /// The width that its traffic would fill if spread evenly.
    pub width_m: f64,
    /// The mean over the distance travelled, where there are times.
    pub speed_mps: Option<f64>,
    /// When it was first used.
    pub first_seen: Time,
    /// When it was last used.
    pub last_seen: Time,
    /// Up to 64 stretches of time in which it was used, each with its share of the traffic. Empty for a
    /// micro-cluster.
    pub timeline: Vec<(RangeInclusive<Time>, f64)>,
}

/// The corridors found, and the thresholds that found them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Corridors {
    /// The busiest first.
    pub all: Vec<Corridor>,
    /// The finest detail. It is the radius, unless the data covers too much ground for that.
    pub scale: Length,
    /// The fewest distinct objects that made a corridor.
    pub min_objects: usize,
    /// The fewest passes that made a corridor.
    pub min_traffic: usize,
}

impl Corridor {
    /// A corridor along `places`, made of these shares of some clusters.
    fn new(
        space: Space,
        places: &[Vec3],
        passes: f64,
        variance_m2: f64,
        members: &[(&MicroCluster, f64)],
    ) -> Self {
        let mut traffic = Traffic::default();
        let mut segments = 0.0;
        for &(cluster, share) in members {
            traffic.merge(&cluster.traffic, share);
            segments += share * cluster.count;
        }
        let line: Vec<Point> = places.iter().map(|&place| space.surface(place)).collect();
        Self {
            length_m: line.array_windows().map(|&[from, to]| space.distance_m(from, to)).sum(),
            line,
            traffic: passes,
            objects: traffic.objects.count(),
            segments: segments.round() as u64,
            width_m: WIDTH_PER_SD * variance_m2.sqrt(),
            speed_mps: traffic.speed_mps(),
            first_seen: traffic.activity.first(),
            last_seen: traffic.activity.last(),
            timeline: Vec::new(),
        }
    }

    fn with_timeline(mut self, members: &[(&MicroCluster, f64)]) -> Self {
        let parts =
            members.iter().map(|&(cluster, share)| (cluster.traffic.activity, share * cluster.travelled_m()));
        self.timeline = Activity::timeline(parts);
        self
    }

    fn pieces(&self, space: Space) -> impl Iterator<Item = Line> {
        self.line
            .array_windows()
            .filter_map(move |&[from, to]| Line::between(space.embed(from), space.embed(to)))
    }

    pub(crate) fn of_cluster(cluster: &MicroCluster, space: Space) -> Self {
        Self::new(space, &cluster.line.ends(), cluster.count, cluster.across_variance_m2(), &[(cluster, 1.0)])
    }
}

impl Corridors {
    /// Keeps the corridors that have enough objects.
    fn new(mut all: Vec<Corridor>, scale_m: f64, min_objects: usize, min_traffic: usize) -> Self {
        all.retain(|corridor| corridor.objects >= min_objects);
        all.sort_by(|a, b| b.traffic.total_cmp(&a.traffic));
        Self { all, scale: Length::derived(scale_m), min_objects, min_traffic }
    }
}

pub(crate) fn find(
    clusters: &[MicroCluster],
    rules: &StreamRules,
    options: &CorridorOptions,
    progress: &dyn Progress,
) -> Result<Corridors> {
    let min_objects = options.min_objects.map_or_else(|| usual_min_objects(clusters), NonZeroUsize::get);
    let min_traffic = options.min_traffic.map(NonZeroUsize::get);
    match options.method {
        Method::Ridges => ridges::trace(clusters, rules, min_objects, min_traffic, progress),
        Method::Paper => density::macro_clusters(clusters, rules, min_objects, min_traffic, progress),
    }
}

/// Three, or two where the data has only a handful. One that paces to and fro makes no corridor.
fn usual_min_objects(clusters: &[MicroCluster]) -> usize {
    let mut objects = Objects::default();
    let is_herd = clusters.iter().any(|cluster| {
        objects.merge(&cluster.traffic.objects);
        objects.count() > 4
    });
    if is_herd { 3 } else { 2 }
}

record!(Corridors => v2::Corridors { all, scale as scale_m, min_objects, min_traffic });

record!(Corridor => v2::Corridor {
    line, traffic, objects, segments, length_m, width_m, speed_mps, first_seen as first_seen_us,
    last_seen as last_seen_us, timeline,
});

#[cfg(test)]
mod tests;
