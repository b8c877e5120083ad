//! Both engines on data that is spread over machines, with the results of a run on one.
//!
//! The caller moves [`Parcel`]s: it brings those of one key together, in their order, and gives them to a
//! [`Worker`] for some [`Step`]. What must be known of all the data is tallied by each worker, and then
//! concluded by one into the [`Plan`] for the next step.
//!
//! ```text
//! scatter ═▶ CountFixes, SampleFixes ─┬▶ Cut ─▶ SampleEnds, CountGroups ─▶ Regroup ═▶ SampleScores ─▶ Score
//!                                     └▶ Segment ═▶ Cluster ─▶ Conclude                  (═▶ is a shuffle)
//! ```
//!
//! No worker holds more than a bounded chunk of its input, however large one object or one group is.

mod chunks;
mod parcel;
mod plan;
mod slices;
mod subtotal;
mod tiles;
mod worker;

pub use self::{
    parcel::{Content, Parcel, scatter},
    plan::{Account, Goal, Plan},
    worker::{Product, Step, Worker},
};

#[cfg(test)]
mod tests;
