use rayon::prelude::*;

use crate::{
    base::{
        Point,
        geo::{Frame, Vec3},
    },
    groups::{Member, farthest_position},
    record,
    stored::v2,
    tracks::{Trip, Trips},
};

/// How far apart two fixes of a receiver at rest lie, at most.
const RESTING_DRIFT_M: f64 = 30.0;

/// The map that a group's trips are compared on. Its origin is MiPo's middle point, and its x axis
/// runs from the source to the destination.
///
/// Between the ends of a round trip there is only noise, so there the farthest point of the trips
/// stands in for the destination.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct GroupFrame {
    pub frame: Frame,
    /// The distance from the middle to the source.
    pub half_span_m: f64,
    scatter_m: f64,
}

impl GroupFrame {
    pub fn of(trips: &Trips, members: &[Member], round: bool) -> Self {
        // A few hundred trips place a median well enough.
        let sample = members.par_iter().step_by(members.len().div_ceil(256).max(1));
        let layout = Self::between(trips, sample, round, geometric_median);
        Self { scatter_m: RESTING_DRIFT_M.min(0.02 * layout.half_span_m.abs()), ..layout }
    }

    /// Between the means of the ends, and with every fix as it is.
    pub fn as_published(trips: &Trips, members: &[Member], round: bool) -> Self {
        let mean = |places: &[Vec3]| {
            places.iter().fold(Vec3::default(), |sum, &place| sum + place) / places.len() as f64
        };
        Self::between(trips, members.par_iter(), round, mean)
    }

    fn between<'a>(
        trips: &Trips,
        members: impl IndexedParallelIterator<Item = &'a Member>,
        round: bool,
        centre: fn(&[Vec3]) -> Vec3,
    ) -> Self {
        let space = trips.space();
        let poles = |member: &Member| {
            let trip = trips.get(member.trip as usize);
            let [first, last] = trip.ends();
            let (source, destination) = if member.reversed { (last, first) } else { (first, last) };
            (
                space.embed(source),
                space.embed(if round { farthest_position(space, &trip) } else { destination }),
            )
        };
        let (sources, destinations): (Vec<_>, Vec<_>) = members.with_min_len(1024).map(poles).unzip();
        let source = centre(&sources);
        let destination = centre(&destinations);
        let frame = Frame::new(space, (source + destination) / 2.0, destination - source);
        Self { half_span_m: -frame.flatten_place(source).x, frame, scatter_m: 0.0 }
    }

    /// Fills `line` with a trip as it lies on the map, running the group's way. A fix stays on the one
    /// before until it is clear of its scatter, or a long wait would add up to a long way.
    #[inline(always)]
    pub fn draw(&self, trip: &Trip<'_>, reversed: bool, line: &mut Vec<Point>) {
        self.frame.flatten_all(trip.positions, line);
        for fix in 1..if self.scatter_m > 0.0 { line.len() - 1 } else { 0 } {
            let here = line[fix];
            let before = line[fix - 1];
            let is_clear = (here.x - before.x).powi(2) + (here.y - before.y).powi(2) > self.scatter_m.powi(2);
            line[fix] = if is_clear { here } else { before };
        }
        if reversed {
            line.reverse();
        }
    }

    fn is_sound(&self) -> bool {
        self.half_span_m.abs() <= 1e11 && (0.0..=RESTING_DRIFT_M).contains(&self.scatter_m)
    }
}

/// The place with the least summed distance to `places`, by Weiszfeld's steps. Unlike a median of
/// each coordinate, it turns with the data.
fn geometric_median(places: &[Vec3]) -> Vec3 {
    let weighted_mean = |weight: &dyn Fn(Vec3) -> f64| {
        let add = |(sum, total): (Vec3, f64), place: Vec3| {
            let weight = weight(place);
            (sum + place * weight, total + weight)
        };
        let (sum, total) = places.iter().copied().fold((Vec3::default(), 0.0), add);
        sum / total
    };
    (0..6).fold(weighted_mean(&|_| 1.0), |centre, _| {
        weighted_mean(&|place| 1.0 / ((place - centre).norm() + 1.0))
    })
}

record!(GroupFrame => v2::GroupMap { frame, half_span_m, scatter_m } if Self::is_sound);
