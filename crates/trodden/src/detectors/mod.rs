//! Tools that work on any table of numbers: the neighbour search, and thresholds on scores.

mod neighbours;
mod threshold;

pub(crate) use neighbours::{Neighbour, NeighbourSearch};
pub(crate) use threshold::two_stage_mad;
