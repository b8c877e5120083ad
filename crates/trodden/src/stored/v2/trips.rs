//! The rules for cutting trips, and what holds them.

use serde::{Deserialize, Serialize};

use super::{GroupModel, Routing, Space, SpeedLimit, Stop, TrackId, TripLimits, TripTrack};

/// How fixes are cleaned and cut.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripRules {
    pub speed_limit: Option<SpeedLimit>,
    pub by_flag: bool,
    pub unmarked: bool,
    pub gap_s: Option<f64>,
    pub stop: Option<Stop>,
    pub unmetered_gap_s: Option<f64>,
    pub unmetered_stop: Option<Stop>,
}

/// The trips under way, in the order of their tracks.
#[derive(Debug, Serialize, Deserialize)]
pub struct TripCutter {
    pub space: Space,
    pub rules: TripRules,
    pub limits: TripLimits,
    pub tracks: Vec<(TrackId, TripTrack)>,
}

/// The default detector, with the model of each group by its number.
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub space: Space,
    pub rules: TripRules,
    pub routing: Routing,
    pub groups: Vec<(u32, GroupModel)>,
    pub drawn_threshold: f64,
    pub threshold: f64,
    pub is_for_own_trips: bool,
}
