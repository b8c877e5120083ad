//! Places, fixes and rows.

use serde::{Deserialize, Serialize};

/// The dropped rows, by the place of their reason in [`Self::REASONS`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Dropped {
    pub rows: [u64; 13],
}

impl Dropped {
    /// The names of the reasons.
    pub const REASONS: [&str; 13] = [
        "unreadable",
        "filtered",
        "no_position",
        "impossible_position",
        "no_time",
        "ambiguous_local_time",
        "late",
        "far_future",
        "repeated_time",
        "impossible_speed",
        "inactive",
        "stationary",
        "lone_fix",
    ];
}

/// Longitude and latitude in degrees, or x and y in metres.
#[derive(Debug, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// What coordinates mean.
#[derive(Debug, Serialize, Deserialize)]
pub enum Space {
    Geographic,
    Planar,
}

/// A place in Earth-centred or planar metres, or a direction.
#[derive(Debug, Serialize, Deserialize)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// One position report.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fix {
    pub time_us: i64,
    pub position: Point,
    pub meter: Meter,
    pub tag: u32,
}

/// Format 1 has a boolean here, whose bytes are those of the first two variants.
#[derive(Debug, Serialize, Deserialize)]
pub enum Meter {
    Off,
    On,
    Blank,
}

/// The name of a track.
#[derive(Debug, Serialize, Deserialize)]
pub struct TrackId {
    pub object: String,
    pub trip: String,
    pub part: u64,
}

/// Rows in columns. A run is the index of a track, and the row after its last.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    pub space: Space,
    pub tracks: Vec<TrackId>,
    pub runs: Vec<(u32, u32)>,
    pub times_us: Vec<i64>,
    pub positions: Vec<Point>,
    pub meters: Vec<Meter>,
    pub tags: Vec<u32>,
    pub attributes: Vec<Vec<String>>,
    pub dropped: Dropped,
}
