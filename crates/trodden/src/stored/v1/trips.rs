//! Cleaning tracks, and cutting them into trips.

use serde::{Deserialize, Serialize};

use super::{Fix, Space, TrackId};

/// How tracks are cleaned and cut into trips.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripRules {
    pub speed_limit: Option<SpeedLimit>,
    pub by_flag: bool,
    pub unmarked: bool,
    pub gap_s: Option<f64>,
    pub stop: Option<Stop>,
}

/// The speed above which a step is a jump.
#[derive(Debug, Serialize, Deserialize)]
pub struct SpeedLimit {
    pub speed_mps: f64,
    pub yields: bool,
}

/// A stay that ends a trip.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stop {
    pub duration_s: f64,
    pub radius_m: f64,
}

/// A fix at 0, 0 that waits for a neighbour.
#[derive(Debug, Serialize, Deserialize)]
pub struct OriginFilter {
    pub came_from_nearby: bool,
    pub held: Option<Fix>,
}

/// A fix that passed the cleaner.
#[derive(Debug, Serialize, Deserialize)]
pub struct CleanFix {
    pub fix: Fix,
    pub step_m: f64,
    pub relocated: bool,
}

/// A fix in the cleaner's window.
#[derive(Debug, Serialize, Deserialize)]
pub struct HeldFix {
    pub fix: Fix,
    pub here_since_us: i64,
}

/// The cleaning state of one track.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cleaner {
    pub space: Space,
    pub speed_limit: Option<SpeedLimit>,
    pub origin: OriginFilter,
    pub last_kept: Option<HeldFix>,
    pub window: Vec<HeldFix>,
}

/// The trip that one track has under way.
#[derive(Debug, Serialize, Deserialize)]
pub struct Splitter {
    pub space: Space,
    pub by_flag: bool,
    pub marked: bool,
    pub gap_s: Option<f64>,
    pub stop: Option<Stop>,
    pub open: Vec<CleanFix>,
    pub anchor: u64,
    pub standing_at: Option<CleanFix>,
}

/// The trips under way, in the order of their tracks.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripCutter {
    pub space: Space,
    pub rules: TripRules,
    pub limits: TripLimits,
    pub tracks: Vec<(TrackId, TripTrack)>,
}

/// What ends a trip that would go on for ever.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripLimits {
    pub silence_s: Option<f64>,
    pub trip_fixes: u64,
}

/// A track that is being cut into trips.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripTrack {
    pub cleaner: Cleaner,
    pub splitter: Splitter,
    pub last_heard_us: i64,
    pub attributes: Vec<Vec<String>>,
}
