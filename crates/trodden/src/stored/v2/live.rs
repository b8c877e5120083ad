//! A live feed.

use serde::{Deserialize, Serialize};

use super::{
    Batch, FixAhead, Segment, Space, StrayingDetector, Stream, StreamOptions, TripCutter, TripRules,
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
    pub review: Option<Review>,
    pub segments: Vec<Segment>,
    pub strayings: StrayingDetector,
    pub cutter: Option<TripCutter>,
    pub own_trip_rules: TripRules,
    pub released: u64,
    pub relearn_at: u64,
    pub calibrate_at: u64,
}

/// What it takes to derive the parameters again, while only a few objects have set them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Review {
    pub sampled: Batch,
    pub objects: Vec<u64>,
    pub rows_since: u64,
    pub warm_up: Option<WarmUp>,
}

/// The fixes that wait for their turn, and a clock for each channel.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reorder {
    pub lateness_s: f64,
    pub clocks: Vec<Clock>,
    pub waiting: Batch,
    pub passed_us: i64,
}

/// The event time of one channel. The times within `votes` are in microseconds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Clock {
    pub lateness_s: f64,
    pub now_us: i64,
    pub votes: Vec<(u64, i64)>,
    pub roster: Roster,
    pub dissents: [Dissent; 4],
    pub verdict: Option<Side>,
    pub postponed: Vec<FixAhead>,
    pub skipped_us: Vec<(i64, i64)>,
    pub early_us: Vec<i64>,
    pub marks_us: [i64; 2],
    pub admitted: u64,
}

/// The objects that a channel has heard from, by their hashes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Roster {
    pub objects: Vec<(u64, Heard)>,
    pub period: u64,
    pub period_start_us: Option<i64>,
    pub counts: [u64; 3],
    pub day_start_us: Option<i64>,
    pub peaks: [u64; 2],
    pub is_complete: bool,
}

/// When an object was last heard.
#[derive(Debug, Serialize, Deserialize)]
pub struct Heard {
    pub latest_us: i64,
    pub period: u64,
    pub is_suspect: bool,
}

/// The fixes on one side of a clock.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Dissent {
    pub fixes: Vec<FixAhead>,
    pub witnesses: Vec<(u64, u32)>,
    pub defectors: u64,
    pub opponents: Vec<u64>,
    pub since_us: Option<i64>,
    pub persisted_s: f64,
    pub newest_us: Option<i64>,
}

/// Those sides, in their order.
#[derive(Debug, Serialize, Deserialize)]
pub enum Side {
    Ahead,
    FarAhead,
    Behind,
    FarBehind,
}
