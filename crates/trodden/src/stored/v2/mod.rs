//! Format 2, the current one. A record that is defined here takes the place of its namesake in format 1.

#![expect(missing_docs, reason = "a field is explained at its working type")]

mod basics;
mod live;
mod stream;
mod trips;

pub use self::{
    basics::{Batch, Dropped},
    live::{
        Clock, Dissent, Engines, Heard, Phase, Reorder, Review, Roster, Side, WarmUp, Watch, WatchOptions,
    },
    stream::{Feed, MicroCluster, MicroClusters, Objects, Stream, Traffic},
    trips::{Model, TripCutter, TripRules},
};
pub use super::v1::*;
