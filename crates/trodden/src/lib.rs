//! Finds the beaten paths in GPS data, and the trips that leave them.
//!
//! This crate holds the algorithms, and knows nothing of files or terminals.

mod detectors;
mod error;
mod features;
mod fixes;
mod geo;
mod groups;
mod hash;
mod outliers;
mod progress;
pub mod simulate;
mod stats;
#[cfg(test)]
mod testing;
mod time;
mod trips;
mod units;

pub use error::{Error, Result};
pub use fixes::{Batch, DropReason, Dropped, Fix, Fixes, TrackId};
pub use geo::{Point, Space};
pub use groups::{Grouping, Unscored};
pub use outliers::{OutlierOptions, Outliers, Scored, Signals, Verdict, find_outliers};
pub use progress::{Progress, Silent};
pub use time::Time;
pub use trips::{SpeedLimit, Stop, Trip, TripOptions, TripRules, Trips, cut_trips, find_trips};
pub use units::{Length, Period, Setting, Speed};
