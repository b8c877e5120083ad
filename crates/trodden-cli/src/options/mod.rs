//! Groups of options that several commands share.

mod input;
mod output;
mod trips;

pub(crate) use input::InputArgs;
pub(crate) use output::{OutputArgs, Outputs, preview};
pub(crate) use trips::TripArgs;
