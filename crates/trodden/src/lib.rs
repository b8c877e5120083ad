//! Finds the beaten paths in GPS data, and the trips that leave them.
//!
//! This crate holds the algorithms, and knows nothing of files or terminals. `trodden-io` reads files into
//! [`Fixes`], and a [`Batch`] takes them from anywhere else.
//!
//! # Outliers
//!
//! ```
//! use trodden::{Fixes, OutlierOptions, Point, Silent, Space, TripOptions, find_outliers, find_trips, outliers::Kind};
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
//! use trodden::{CorridorOptions, Silent, corridors::StreamOptions, find_corridors, simulate};
//!
//! let scenario = simulate::Scenario { fares: 200, stands: 2, ..Default::default() };
//! let (fixes, _) = simulate::Simulation::new(&scenario)?.into_fixes();
//!
//! let there_and_back = find_corridors(fixes, &StreamOptions::default(), &CorridorOptions::default(), &Silent)?;
//! assert_eq!(there_and_back.all.len(), 2);
//! # Ok::<(), trodden::Error>(())
//! ```
//!
//! A [`Watch`] runs both engines on a feed that never ends, and whose fixes may be out of order. To go from a file
//! to a result in one call, use the crate `trodden-pipeline`.
//!
//! # The modules
//!
//! Each imports only from those to its left.
//!
//! ```text
//!                  ┌▶ groups ─▶ mipo ─▶ outliers ─┐
//! base ─▶ tracks ──┤                              ├▶ watch, distributed
//!                  └▶ corridors ──────────────────┘
//! ```

mod base;
pub mod corridors;
pub mod distributed;
mod geo_types;
pub mod groups;
pub mod mipo;
pub mod outliers;
pub mod simulate;
pub mod stored;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
pub mod tracks;
pub mod watch;

pub use self::{
    base::{Error, Length, Period, Point, Progress, Result, Setting, Silent, Space, Speed, Time},
    corridors::{Corridor, CorridorOptions, Corridors, find_corridors},
    outliers::{Model, OutlierOptions, Outliers, find_outliers},
    tracks::{Batch, Fix, Fixes, TrackId, Trip, TripOptions, Trips, find_trips},
    watch::{Watch, WatchOptions},
};
