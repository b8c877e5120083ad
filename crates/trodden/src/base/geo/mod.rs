//! Geometry in metres, for planar and for lon/lat data alike.

mod frame;
mod grid;
pub(crate) mod line;
mod space;
mod vector;

pub(crate) use frame::Frame;
pub(crate) use grid::{Buckets, CellKey, Grid};
pub use space::{Point, Space};
pub(crate) use vector::Vec3;

/// How far apart two fixes of a receiver may lie that has not moved. A shorter step shows nothing.
pub(crate) const GPS_SCATTER_M: f64 = 50.0;
