//! The layout of a model file. It is the same in formats 1 and 2, and so is frozen.

use serde::{Deserialize, Serialize};
use trodden::stored::v1;

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedModel {
    pub model: v1::Model,
    pub within: Option<Within>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Within {
    pub key: String,
    /// An IANA name, an offset or a POSIX rule.
    pub zone: String,
}
