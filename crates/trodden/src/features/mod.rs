//! Turns a trip into numbers that can be compared within its group.

mod layout;
mod mipo;
mod places;
mod profile;

pub(crate) use layout::Layout;
pub(crate) use mipo::SECTORS;
pub(crate) use places::{PLACES, Places};
pub(crate) use profile::{Profile, SHAPE_COLUMNS};
