//! Format 2, the current one.

use serde::{Deserialize, Serialize};
use trodden::stored::v2::Watch;

pub use super::v1::{Lines, Position, Reader};

#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub position: Position,
    pub reader: Reader,
    /// The alerts by kind, and the trips that were scored, in the order of their names.
    pub counts: Vec<(String, u64)>,
    pub watch: Watch,
}
