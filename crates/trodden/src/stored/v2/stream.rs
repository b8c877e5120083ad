//! Segments and micro-clusters.

use serde::{Deserialize, Serialize};

use super::{Activity, Dropped, Line, Segment, SegmentTrack, StreamRules, Tally, TrackId};

/// The online phase.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stream {
    pub rules: StreamRules,
    pub feed: Feed,
    pub clusters: MicroClusters,
    pub rows: u64,
    pub has_untimed: bool,
}

/// The open tracks in their order, and the segments that wait for them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Feed {
    pub tracks: Vec<(TrackId, SegmentTrack)>,
    pub waiting: Vec<Segment>,
    pub now_us: Option<i64>,
    pub dropped: Dropped,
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

/// Who travelled somewhere, when, and how fast.
#[derive(Debug, Serialize, Deserialize)]
pub struct Traffic {
    pub objects: Objects,
    pub activity: Activity,
    pub timed_m: f64,
    pub speed_sum: f64,
}

/// A count of distinct objects.
#[derive(Debug, Serialize, Deserialize)]
pub enum Objects {
    /// The lowest of their hashes, in order.
    Lowest(Vec<u32>),
    /// 128 registers of four bits.
    Registers([[u8; 32]; 2]),
}
