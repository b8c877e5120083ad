//! Finds the beaten paths in GPS data, and the trips that leave them.
//!
//! This crate holds the algorithms, and knows nothing of files or terminals.

mod baselines;
mod corridors;
mod error;
mod features;
mod fixes;
mod geo;
mod grouped;
mod groups;
mod hash;
mod micro;
mod outliers;
mod progress;
mod reasons;
mod segments;
pub mod simulate;
mod stats;
mod stream;
pub mod tabular;
#[cfg(test)]
mod testing;
mod time;
mod traffic;
mod trips;
mod units;

pub use baselines::Baseline;
pub use corridors::{
    Corridor, CorridorOptions, Corridors, Method, Passage, TraclusOptions, find_passages, traclus,
};
pub use error::{Error, Result};
pub use features::{FeatureOptions, Form, MiPo};
pub use fixes::{Batch, DropReason, Dropped, Fix, Fixes, TrackId};
pub use geo::{Point, Space};
pub use grouped::{
    Alteration, Features, GroupOptions, Grouped, InjectOptions, Injected, MethodOptions, Prediction, Quality,
    Route, Scorer,
};
pub use groups::{Grouping, Strata, Unscored};
pub use micro::{Merging, Policy, Tally};
pub use outliers::{
    GroupView, ObjectRecord, OutlierOptions, Outliers, Scored, Signals, Verdict, find_outliers,
};
pub use progress::{Progress, Silent};
pub use reasons::{Explanation, Fault, Kind};
pub use segments::Partition;
pub use stream::{Stream, StreamOptions, StreamRules};
pub use time::Time;
pub use trips::{SpeedLimit, Stop, Trip, TripOptions, TripRules, Trips, cut_trips, find_trips};
pub use units::{Length, Period, Setting, Speed};
