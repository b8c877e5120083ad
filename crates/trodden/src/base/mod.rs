//! Geometry, time, units and statistics. It depends on nothing else.

mod error;
pub(crate) mod geo;
pub(crate) mod hash;
mod progress;
pub(crate) mod simd;
pub(crate) mod stats;
mod time;
mod units;

pub use self::{
    error::{Error, Result},
    geo::{Point, Space},
    progress::{Progress, Silent},
    time::Time,
    units::{Length, Period, Setting, Speed},
};
