//! Every result table, defined once for all formats and interfaces.

mod simulation;
mod trips;

pub use simulation::{fares, fixes, roads};
pub use trips::{outliers, trip_id, trips};
