//! Turns a trip into numbers that can be compared within its group.

mod group_frame;
mod mipo;
mod model;
mod places;
mod profile;
mod table;

pub(crate) use group_frame::GroupFrame;
pub use mipo::{Form, MiPo};
pub use model::FeatureModel;
pub(crate) use places::{PLACES, Places};
pub(crate) use profile::{Profile, SECTORS, SHAPE_COLUMNS};
pub use table::FeatureOptions;
