//! The layout of a model file.

use serde::{Deserialize, Serialize};
use trodden::stored::{v1, v2};

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedModel {
    pub model: v2::Model,
    pub within: Option<Within>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Within {
    pub key: String,
    /// An IANA name, an offset or a POSIX rule.
    pub zone: String,
}

/// The same in format 1.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedModelV1 {
    model: v1::Model,
    within: Option<Within>,
}

impl From<SavedModelV1> for SavedModel {
    fn from(old: SavedModelV1) -> Self {
        Self { model: old.model.into(), within: old.within }
    }
}
