//! Groups of options that several commands share.

mod drawing;
mod feed;
mod flags;
mod groups;
mod input;
mod method;
mod output;
mod report;
mod sink;
mod source;
mod stream;
mod trips;

pub(crate) use drawing::DrawingArgs;
pub(crate) use feed::FeedArgs;
pub(crate) use flags::FlagArgs;
pub(crate) use groups::{Extras, GroupArgs, GroupedArgs, Loaded, widening_advice};
pub(crate) use input::{InputArgs, ReadArgs};
pub(crate) use method::{FeatureArgs, MethodArgs};
pub(crate) use output::{OutputArgs, preview};
pub(crate) use report::ReportArgs;
pub(crate) use sink::{Outputs, Sink, TableOutput};
pub(crate) use source::SourceArgs;
pub(crate) use stream::StreamArgs;
pub(crate) use trips::{TripArgs, note_rows};

use std::path::Path;

use trodden_io::{SavedModel, Stored};

use crate::console::Console;

/// Parses an option that counts something.
pub(crate) fn count(text: &str) -> Result<std::num::NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a whole number from 1")
}

/// The model that `--model` names.
pub(crate) fn load_model(path: Option<&Path>, console: &Console) -> trodden_io::Result<Option<SavedModel>> {
    let handed_over = console.embedding.as_ref().and_then(|embedding| embedding.model.clone());
    path.map(|path| handed_over.map_or_else(|| SavedModel::load(path), Ok)).transpose()
}
