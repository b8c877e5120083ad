//! A live feed.

use serde::{Deserialize, Serialize};

use super::{
    Batch, Fix, Point, Segment, Space, Stream, StreamOptions, TrackId, TripCutter, TripRules, Waypoint,
};

/// The state of a live feed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Watch {
    pub options: WatchOptions,
    pub phase: Phase,
}

/// What the user asked of a live feed.
#[derive(Debug, Serialize, Deserialize)]
pub struct WatchOptions {
    pub stream: StreamOptions,
    pub lateness_s: Option<f64>,
    pub warm_up_s: f64,
    pub strayings: bool,
    pub trips: Option<TripRules>,
}

/// Whether the parameters are settled.
#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a file has only one")]
pub enum Phase {
    WarmingUp(WarmUp),
    Running(Engines),
}

/// The first rows of each channel.
#[derive(Debug, Serialize, Deserialize)]
pub struct WarmUp {
    pub space: Option<Space>,
    pub channels: Vec<Batch>,
    pub span_s: f64,
    pub doublings: u8,
}

/// A feed past its warm-up. The last three fields count fixes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Engines {
    pub reorder: Reorder,
    pub stream: Stream,
    pub segments: Vec<Segment>,
    pub strayings: StrayingDetector,
    pub cutter: Option<TripCutter>,
    pub own_trip_rules: TripRules,
    pub released: u64,
    pub relearn_at: u64,
    pub calibrate_at: u64,
}

/// The fixes that wait for their turn, and a clock for each channel.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reorder {
    pub lateness_s: f64,
    pub clocks: Vec<Clock>,
    pub waiting: Batch,
    pub passed_us: i64,
}

/// The event time of one channel. The times within `last_track` and `pace` are in microseconds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Clock {
    pub lateness_s: f64,
    pub front_us: i64,
    pub ahead: Vec<FixAhead>,
    pub has_one_track: bool,
    pub last_track: (u64, i64),
    pub pace: (i64, u64, u64),
    pub early_us: Vec<i64>,
    pub marks_us: [i64; 2],
    pub admitted: u64,
}

/// A fix that lies too far ahead to move the clock.
#[derive(Debug, Serialize, Deserialize)]
pub struct FixAhead {
    pub track: TrackId,
    pub fix: Fix,
    pub attributes: Vec<String>,
}

/// The known corridors, a histogram of usual excursions, and the trips under way.
#[derive(Debug, Serialize, Deserialize)]
pub struct StrayingDetector {
    pub corridors: Option<Corridors>,
    pub usual: Vec<f64>,
    pub limit_scales: Option<f64>,
    pub trips: Vec<(TrackId, TripProgress)>,
}

/// How one trip has kept to the corridors.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripProgress {
    pub last: Waypoint,
    pub last_heard_us: i64,
    pub leg_m: f64,
    pub along_m: f64,
    pub has_joined: bool,
    pub excursion: Option<Excursion>,
    pub longest_m: f64,
    pub is_reported: bool,
}

/// A stretch off the corridors, or against one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Excursion {
    pub since_us: i64,
    pub steps: u32,
    pub length_m: f64,
    pub against_m: f64,
}

/// Some corridors, and the thresholds that they were drawn with.
#[derive(Debug, Serialize, Deserialize)]
pub struct Corridors {
    pub all: Vec<Corridor>,
    pub scale_m: f64,
    pub min_objects: u64,
    pub min_traffic: u64,
}

/// A corridor. Its timeline has the first and last microsecond of each slot, and its share of the traffic.
#[derive(Debug, Serialize, Deserialize)]
pub struct Corridor {
    pub line: Vec<Point>,
    pub traffic: f64,
    pub objects: u64,
    pub segments: u64,
    pub length_m: f64,
    pub width_m: f64,
    pub speed_mps: Option<f64>,
    pub first_seen_us: i64,
    pub last_seen_us: i64,
    pub timeline: Vec<((i64, i64), f64)>,
}
