//! The ways that many objects travel, after CC_TRS.
//!
//! A [`Stream`] cuts tracks into segments, and sums those up in micro-clusters. Corridors are drawn from these.

pub(crate) mod drawing;
pub(crate) mod engine;
pub(crate) mod micro;
pub(crate) mod segments;
pub(crate) mod traffic;

pub use self::{
    drawing::{
        Corridor, CorridorIds, CorridorOptions, Corridors, Method, Passage, TraclusOptions, find_passages,
        traclus,
    },
    engine::{Stream, StreamOptions, StreamRules, find_corridors},
    micro::{Merging, Policy, Tally},
    segments::Partition,
};
