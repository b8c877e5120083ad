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
