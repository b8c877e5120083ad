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
