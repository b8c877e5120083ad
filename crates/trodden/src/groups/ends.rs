use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    base::{Point, Space, geo::Vec3},
    tracks::{Trip, Trips},
};

/// A trip is a round trip if it goes this many times farther than its ends lie apart.
const ROUND_REACH: f64 = 4.0;

/// All that grouping needs to know of a trip.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ends {
    pub source: Vec3,
    pub destination: Vec3,
    /// The size of the trip: how far apart its ends are or, for a round trip, how far it went.
    pub span_m: f64,
    /// For a round trip, which way round it went.
    pub clockwise: Option<bool>,
}

impl Ends {
    /// `None` if the trip has too few fixes to show a route.
    pub fn of(space: Space, trip: &Trip<'_>) -> Option<Self> {
        if trip.positions.len() < 3 {
            return None;
        }
        let [source, destination] = trip.ends().map(|end| space.embed(end));
        let mut ends = Self { source, destination, span_m: (destination - source).norm(), clockwise: None };
        if trip.length_m > ROUND_REACH * ends.span_m {
            let reach_m = (space.embed(farthest_position(space, trip)) - source).norm();
            if reach_m > ROUND_REACH * ends.span_m {
                let offset = |position: Point| space.embed(position) - source;
                let turning = |&[a, b]: &[Point; 2]| offset(a).cross(offset(b)).dot(space.up(source));
                ends.span_m = reach_m;
                ends.clockwise = Some(trip.positions.array_windows().map(turning).sum::<f64>() < 0.0);
            }
        }
        Some(ends)
    }

    pub fn of_all(trips: &Trips) -> Vec<Option<Self>> {
        (0..trips.len())
            .into_par_iter()
            .with_min_len(256)
            .map(|index| Self::of(trips.space(), &trips.get(index)))
            .collect()
    }

    pub fn are_mostly_round(all: impl Iterator<Item = Self>) -> bool {
        all.map(|ends| if ends.is_round() { 1 } else { -1 }).sum::<i64>() > 0
    }

    pub fn is_round(&self) -> bool {
        self.clockwise.is_some()
    }

    pub fn chord(&self) -> Vec3 {
        self.destination - self.source
    }

    pub fn reversed(self) -> Self {
        Self { source: self.destination, destination: self.source, ..self }
    }
}

/// The position of a trip that lies farthest from its start.
pub(crate) fn farthest_position(space: Space, trip: &Trip<'_>) -> Point {
    let start = space.embed(trip.positions[0]);
    let away =
        trip.positions.iter().map(|&position| ((space.embed(position) - start).norm_squared(), position));
    away.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(trip.positions[0], |(_, position)| position)
}
