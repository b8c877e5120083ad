use trodden::{Model, Space, record};

use crate::{Error, Result, Stored, Within, message, option, records};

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
        let [own, other] = [self.model.space(), space].map(Space::name);
        let problem =
            message!["its coordinates are {own}, and the input's are {other}; check ", option("crs")];
        if space == self.model.space() { Ok(()) } else { Err(Error::input("the model", problem)) }
    }
}

impl Stored for SavedModel {
    const NOUN: &str = "model";
    const REMEDY: &str = "copy it again, or save a new one";
    const MAGIC: [u8; 8] = *b"TRODDENM";
    type Format1 = records::SavedModelV1;
}

record!(SavedModel => records::SavedModel { model, within });
