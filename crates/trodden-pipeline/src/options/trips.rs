//! How fixes become trips.

use trodden::{Length, Period, Setting, Speed, TripOptions};

use super::Reading;
use crate::options;

options! {
    /// From rows to trips.
    pub struct Cutting: "Trips (each is derived from the data, unless set to a value or `off`)" {
        /// Drop fixes that imply a higher speed, such as 150km/h or 35kn
        max_speed: Option<Setting<Speed>>,
        /// End a trip at a longer silence, such as 30min
        gap: Option<Setting<Period>>,
        /// End a trip where the object stands this long
        stop: Option<Setting<Period>>,
        /// How far a standing object may drift, such as 100m
        stop_radius: Option<Length>,
        /// Carry a column of the input through to the trips
        keep: Vec<String> => under("Output"),
        /// How to read rows.
        reading: Reading,
    }
}

impl Cutting {
    pub(crate) fn options(&self) -> TripOptions {
        TripOptions {
            max_speed: self.max_speed.unwrap_or_default(),
            gap: self.gap.unwrap_or_default(),
            stop: self.stop.unwrap_or_default(),
            stop_radius: self.stop_radius,
        }
    }
}
