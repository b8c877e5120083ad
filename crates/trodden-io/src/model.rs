use trodden::{Model, Space, record};

use crate::{Error, Result, Stored, Within, records};

/// What a model file holds.
#[derive(Debug, Clone)]
pub struct SavedModel {
    /// What was learned.
    pub model: Model,
    /// What its strata stand for, if it has them.
    pub within: Option<Within>,
}

impl SavedModel {
    /// Checks that it can score an input with such coordinates.
    ///
    /// # Errors
    /// If it learned from others.
    pub fn check_space(&self, space: Space) -> Result<()> {
        let problem = format!(
            "its coordinates are {}, and the input's are {}; check --crs",
            self.model.space().name(),
            space.name()
        );
        if space == self.model.space() { Ok(()) } else { Err(Error::input("the model", problem)) }
    }
}

impl Stored for SavedModel {
    const NOUN: &str = "model";
    const REMEDY: &str = "copy it again, or make a new one with --save-model";
    const MAGIC: [u8; 8] = *b"TRODDENM";
    type Format1 = records::SavedModel;
}

record!(SavedModel => records::SavedModel { model, within });
