//! The steps that several commands share. Each says what it has found.

mod clustering;
mod cutting;
mod grouping;
mod reading;
mod scoring;

pub use self::grouping::GroupedTrips;
pub(crate) use self::{
    clustering::{note_corridors, note_stream, summarise},
    cutting::{cut_trips, no_trip},
    grouping::{Extras, Loaded},
    reading::{note_rows, read},
    scoring::note_scores,
};
