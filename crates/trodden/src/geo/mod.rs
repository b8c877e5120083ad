//! Geometry in metres, for planar and for lon/lat data alike.

mod frame;
pub(crate) mod line;
mod space;
mod vector;

pub(crate) use frame::Frame;
pub use space::{Point, Space};
pub(crate) use vector::Vec3;
