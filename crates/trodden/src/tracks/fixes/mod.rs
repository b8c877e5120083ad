//! Raw position reports, in any order, and the count of those that had to be dropped.

mod batch;
mod dropped;
mod states;
mod store;
mod track;

pub use batch::Batch;
pub(crate) use batch::Remap;
pub use dropped::{DropReason, Dropped};
use serde::{Deserialize, Serialize};
pub(crate) use states::TrackStates;
pub use store::Fixes;
pub use track::TrackId;

use crate::{
    base::{Point, Time},
    record,
    stored::v2,
};

/// One position report.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// When it was made.
    pub time: Time,
    /// Where the object was.
    pub position: Point,
    /// Whether a meter was running. It is on in data that has no such flag.
    pub meter: Meter,
    /// Stands for the values of its attribute columns: see [`Batch::tag`].
    pub tag: u32,
}

/// The flag that tells whether a cab is hired.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Meter {
    /// The row has no value. That means off, unless the object's flag is blank throughout.
    Blank,
    /// The object is between trips.
    Off,
    /// The object is on a trip.
    On,
}

impl From<bool> for Meter {
    fn from(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

impl Fix {
    /// A fix with the meter on, and no attributes.
    pub fn new(time: Time, position: Point) -> Self {
        Self { time, position, meter: Meter::On, tag: 0 }
    }
}

record!(Fix => v2::Fix { time as time_us, position, meter, tag });

record!(enum Meter => v2::Meter { Off, On, Blank });
