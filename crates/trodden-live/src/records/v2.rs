//! Format 2, the current one.

use serde::{Deserialize, Serialize};
use trodden::stored::v2::Watch;

pub use super::v1::{Lines, Position};

#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub position: Position,
    pub reader: Reader,
    /// The alerts by kind, and the trips that were scored, in the order of their names.
    pub counts: Vec<(String, u64)>,
    pub recent_alerts: Vec<Alert>,
    pub unwritten_alerts: Vec<Alert>,
    pub watch: Watch,
}

/// The lines that settled the layout of the input, and those that wait for a new one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reader {
    pub head: Vec<u8>,
    pub unsettled: Vec<Lines>,
    /// The value that each option on reading had for the head. It is empty if they are not known.
    pub settings: Vec<(String, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Alert {
    pub id: String,
    pub json: String,
}
