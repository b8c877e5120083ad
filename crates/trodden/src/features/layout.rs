use serde::{Deserialize, Serialize};

use crate::{
    Point, Trip, Trips,
    geo::{Frame, Vec3},
    groups::{Member, farthest_position},
    stats::median,
};

/// The map that a group's trips are compared on. Its origin is MiPo's middle point, and its x axis
/// runs from the source to the destination.
///
/// Between the ends of a round trip there is only noise, so there the farthest point of the trips
/// stands in for the destination.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub frame: Frame,
    /// The distance from the middle to the source.
    pub half_span_m: f64,
}

impl Layout {
    pub fn of(trips: &Trips, members: &[Member], round: bool) -> Self {
        let space = trips.space();
        let poles = |member: &Member| {
            let trip = trips.get(member.trip as usize);
            let [first, last] = trip.ends();
            let (source, destination) = if member.reversed { (last, first) } else { (first, last) };
            [source, if round { farthest_position(space, &trip) } else { destination }]
                .map(|pole| space.embed(pole))
        };
        // A few hundred trips place a median well enough.
        let poles: Vec<[Vec3; 2]> =
            members.iter().step_by(members.len().div_ceil(256).max(1)).map(poles).collect();
        let [source, destination] = [0, 1].map(|end| {
            let along = |axis: fn(&Vec3) -> f64| median(poles.iter().map(|pair| axis(&pair[end])));
            Vec3::new(along(|v| v.x), along(|v| v.y), along(|v| v.z))
        });
        let frame = Frame::new(space, (source + destination) / 2.0, destination - source);
        Self { half_span_m: -frame.flatten_place(source).x, frame }
    }

    /// Fills `line` with a trip as it lies on the map, running the group's way.
    #[inline]
    pub fn draw(&self, trip: &Trip<'_>, reversed: bool, line: &mut Vec<Point>) {
        line.clear();
        line.extend(trip.positions.iter().map(|&position| self.frame.flatten(position)));
        if reversed {
            line.reverse();
        }
    }
}
