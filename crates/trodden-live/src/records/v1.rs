//! Format 1. It is frozen: files hold these fields and variants in this order.

use serde::{Deserialize, Serialize};
use trodden::stored::v1::Watch;

#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub position: Position,
    pub reader: Reader,
    /// The alerts by kind, and the trips that were scored, in the order of their names.
    pub counts: Vec<(String, u64)>,
    pub watch: Watch,
}

/// Where the next line of the source is.
#[derive(Debug, Serialize, Deserialize)]
pub enum Position {
    Unknown,
    File { offset: u64, tail: Vec<u8> },
    Kafka { topic: String, offsets: Vec<i64> },
}

/// The lines that settled the layout of the input, and those that wait for a new one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reader {
    pub head: Vec<u8>,
    pub unsettled: Vec<Lines>,
}

/// Some whole lines of one channel.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lines {
    pub channel: u64,
    pub text: Vec<u8>,
    pub starts_anew: bool,
}
