//! Segments and micro-clusters.

use serde::{Deserialize, Serialize};

use super::{Cleaner, Dropped, Space, SpeedLimit, TrackId, Vector};

/// The online phase.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stream {
    pub rules: StreamRules,
    pub feed: Feed,
    pub clusters: MicroClusters,
    pub rows: u64,
    pub has_untimed: bool,
}

/// What the user asked of the online phase.
#[derive(Debug, Serialize, Deserialize)]
pub struct StreamOptions {
    pub radius_m: Option<f64>,
    pub life_s: Option<f64>,
    pub gap_s: Option<f64>,
    pub max_speed: SpeedSetting,
    pub partition: Partition,
    pub resolution_m: Option<f64>,
    pub policy: Policy,
    pub max_clusters: u64,
    pub merging: Merging,
}

/// A speed that is derived, unused, or given in metres a second.
#[derive(Debug, Serialize, Deserialize)]
pub enum SpeedSetting {
    Auto,
    Off,
    Fixed(f64),
}

/// The settled parameters of the online phase.
#[derive(Debug, Serialize, Deserialize)]
pub struct StreamRules {
    pub space: Space,
    pub radius_m: f64,
    pub life_s: f64,
    pub gap_s: f64,
    pub speed_limit: Option<SpeedLimit>,
    pub partition: Partition,
    pub resolution_m: f64,
    pub policy: Policy,
    pub max_clusters: u64,
    pub merging: Merging,
}

/// How tracks are cut into segments.
#[derive(Debug, Serialize, Deserialize)]
pub enum Partition {
    Mdl,
    Steps,
}

/// How long a micro-cluster takes in segments.
#[derive(Debug, Serialize, Deserialize)]
pub enum Policy {
    Life,
    Window,
    Forever,
}

/// How room is made among micro-clusters.
#[derive(Debug, Serialize, Deserialize)]
pub enum Merging {
    Place,
    Time,
}

/// The open tracks in their order, and the segments that wait for them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Feed {
    pub tracks: Vec<(TrackId, SegmentTrack)>,
    pub waiting: Vec<Segment>,
    pub now_us: Option<i64>,
    pub dropped: Dropped,
}

/// A track that is being cut into segments.
#[derive(Debug, Serialize, Deserialize)]
pub struct SegmentTrack {
    pub cleaner: Cleaner,
    pub segmenter: Segmenter,
    pub last_heard_us: i64,
}

/// The segmenting state of one track.
#[derive(Debug, Serialize, Deserialize)]
pub struct Segmenter {
    pub owner: Owner,
    pub last: Option<Waypoint>,
    pub since_last_cut: Vec<Waypoint>,
    pub unmoved: u64,
}

/// The hashes of a track and of its object.
#[derive(Debug, Serialize, Deserialize)]
pub struct Owner {
    pub track: u64,
    pub object: u32,
}

/// A place at a time.
#[derive(Debug, Serialize, Deserialize)]
pub struct Waypoint {
    pub place: Vector,
    pub time_us: i64,
}

/// A straight piece of a track, with the hashes of its owner.
#[derive(Debug, Serialize, Deserialize)]
pub struct Segment {
    pub line: Line,
    pub time_us: i64,
    pub track: u64,
    pub object: u32,
    pub speed_mps: f32,
}

/// A directed line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub centre: Vector,
    pub heading: Vector,
    pub length_m: f64,
}

/// All micro-clusters, oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct MicroClusters {
    pub all: Vec<MicroCluster>,
    pub expired: u64,
    pub apart: u64,
    pub first_time_us: Option<i64>,
    pub tally: Tally,
}

/// What the online phase has done.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tally {
    pub segments: u64,
    pub length_m: f64,
    pub ssq_m2: f64,
    pub merged: u64,
    pub evicted: u64,
    pub evicted_segments: u64,
}

/// The mean of similar segments, and their summed squared deviations.
#[derive(Debug, Serialize, Deserialize)]
pub struct MicroCluster {
    pub line: Line,
    pub count: f64,
    pub resultant: f64,
    pub centre_m2: f64,
    pub across_m2: f64,
    pub length_m2: f64,
    pub born_us: i64,
    pub traffic: Traffic,
}

/// Who travelled somewhere, when, and how fast. `objects` are their lowest hashes, in order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Traffic {
    pub objects: Vec<u32>,
    pub activity: Activity,
    pub timed_m: f64,
    pub speed_sum: f64,
}

/// The first and the last sighting, and a bit for each slot of time between them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Activity {
    pub first_us: i64,
    pub last_us: i64,
    pub slots: u64,
}
