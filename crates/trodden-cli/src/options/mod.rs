//! Groups of options that several commands share.

mod groups;
mod input;
mod method;
mod output;
mod report;
mod stream;
mod trips;

pub(crate) use groups::{GroupedArgs, Loaded, widening_advice};
pub(crate) use input::InputArgs;
pub(crate) use method::{FeatureArgs, MethodArgs};
pub(crate) use output::{OutputArgs, Outputs, preview};
pub(crate) use report::ReportArgs;
pub(crate) use stream::StreamArgs;
pub(crate) use trips::{TripArgs, note_rows};

/// Parses an option that counts something.
pub(crate) fn count(text: &str) -> Result<std::num::NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a whole number from 1")
}
