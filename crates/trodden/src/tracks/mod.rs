//! The fixes of each object: how they are held, cleaned, and cut into trips.

pub(crate) mod fixes;
pub(crate) mod trips;

pub use self::{
    fixes::{Batch, DropReason, Dropped, Fix, Fixes, Meter, TrackId},
    trips::{SpeedLimit, Stop, Trip, TripOptions, TripRules, Trips, cut_trips, find_trips},
};
