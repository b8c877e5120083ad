use serde::{Deserialize, Serialize};
use trodden::Model;

use crate::{Stored, Within};

/// What a model file holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedModel {
    /// What was learned.
    pub model: Model,
    /// What its strata stand for, if it has them.
    pub within: Option<Within>,
}

impl Stored for SavedModel {
    const NOUN: &str = "model";
    const REMEDY: &str = "copy it again, or make a new one with --save-model";
    const MAGIC: [u8; 8] = *b"TRODDENM";
    const VERSION: u32 = 1;
}
