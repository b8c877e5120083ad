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

use crate::{Point, Time, record, stored::v2};

/// One position report.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// When it was made.
    pub time: Time,
    /// Where the object was.
    pub position: Point,
    /// Whether a meter was running. `true` in data that has no such flag.
    pub active: bool,
    /// Stands for the values of its attribute columns: see [`Batch::tag`].
    pub tag: u32,
}

impl Fix {
    /// An active fix with no attributes.
    pub fn new(time: Time, position: Point) -> Self {
        Self { time, position, active: true, tag: 0 }
    }
}

record!(Fix => v2::Fix { time as time_us, position, active, tag });
