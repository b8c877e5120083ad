//! Places, fixes and rows.

use serde::{Deserialize, Serialize};

use super::{Meter, Point, Space, TrackId};

/// The dropped rows, by the name of their reason. A new reason does not change the layout.
#[derive(Debug, Serialize, Deserialize)]
pub struct Dropped {
    pub rows: Vec<(String, u64)>,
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
