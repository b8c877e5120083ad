//! Finds the beaten paths in GPS data, and the trips that leave them.
//!
//! This crate holds the algorithms, and knows nothing of files or terminals. `trodden-io` reads files into
//! [`Fixes`], and a [`Batch`] takes them from anywhere else.
//!
//! # Outliers
//!
//! ```
//! use trodden::{Fixes, Kind, OutlierOptions, Point, Silent, Space, TripOptions, find_outliers, find_trips};
//!
//! // Twenty trips go 4 km east. The last one swings 1.5 km north on its way.
//! let line = |north_m: f64| [(0.0, 0.0), (2000.0, north_m), (4000.0, 0.0)].map(|(x, y)| Point::new(x, y));
//! let lines = (0..19).map(f64::from).chain([1500.0]).map(line);
//!
//! let trips = find_trips(&Fixes::from_lines(Space::Planar, lines), &TripOptions::default(), &Silent)?;
//! let outliers = find_outliers(&trips, &OutlierOptions::default(), &Silent)?;
//! assert_eq!((outliers.flagged(), outliers.ranking()[0]), (1, 19));
//! assert_eq!(outliers.explanation(19).map(|why| why.kind), Some(Kind::Detour));
//! # Ok::<(), trodden::Error>(())
//! ```
//!
//! A [`Model`] keeps what was learned, to score other trips by.
//!
//! # Corridors
//!
//! ```
//! use trodden::{CorridorOptions, Silent, Stream, StreamOptions, StreamRules, simulate};
//!
//! let scenario = simulate::Scenario { fares: 200, stands: 2, ..Default::default() };
//! let (fixes, _) = simulate::Simulation::new(&scenario)?.into_fixes();
//!
//! let mut stream = Stream::new(StreamRules::derive(&fixes, &StreamOptions::default()));
//! stream.push(fixes, &Silent)?;
//! stream.finish();
//! let there_and_back = stream.corridors(&CorridorOptions::default(), &Silent)?;
//! assert_eq!(there_and_back.all.len(), 2);
//! # Ok::<(), trodden::Error>(())
//! ```
//!
//! A [`Watch`] runs both engines on a feed that never ends, and whose fixes may be out of order.

mod baselines;
mod corridors;
mod error;
mod features;
mod fixes;
mod geo;
mod grouped;
mod groups;
mod hash;
mod live;
mod micro;
mod outliers;
mod progress;
mod reasons;
mod segments;
pub mod sharded;
pub mod simulate;
mod stats;
pub mod stored;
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
    Corridor, CorridorIds, CorridorOptions, Corridors, Method, Passage, TraclusOptions, find_passages,
    traclus,
};
pub use error::{Error, Result};
pub use features::{FeatureModel, FeatureOptions, Form, MiPo};
pub use fixes::{Batch, DropReason, Dropped, Fix, Fixes, Meter, TrackId};
pub use geo::{Point, Space};
pub use grouped::{
    Alteration, Features, GroupOptions, Grouped, InjectOptions, Injected, MethodOptions, Prediction, Quality,
    Route, Scorer,
};
pub use groups::{Grouping, Strata, Unscored};
pub use live::{Findings, Finished, Rewind, Standing, Straying, Watch, WatchOptions};
pub use micro::{Merging, Policy, Tally};
pub use outliers::{
    GroupView, Model, ObjectRecord, OutlierOptions, Outliers, Scored, Signals, Verdict, find_outliers,
};
pub use progress::{Progress, Silent};
pub use reasons::{Explanation, Fault, Kind};
pub use segments::Partition;
pub use stream::{Stream, StreamOptions, StreamRules};
pub use time::Time;
pub use trips::{SpeedLimit, Stop, Trip, TripOptions, TripRules, Trips, cut_trips, find_trips};
pub use units::{Length, Period, Setting, Speed};
