//! Groups of options that several commands share.

mod input;
mod output;
mod report;
mod stream;
mod trips;

pub(crate) use input::InputArgs;
pub(crate) use output::{OutputArgs, Outputs, preview};
pub(crate) use report::ReportArgs;
pub(crate) use stream::StreamArgs;
pub(crate) use trips::{TripArgs, note_rows};
