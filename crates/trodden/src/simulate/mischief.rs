//! The ways in which a simulated fare departs from its usual route.

use std::{f64::consts::PI, ops::Range};

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::{
    base::{Point, geo::line},
    outliers::Kind,
};

/// What is unusual about a fare.
#[derive(Debug, Clone, PartialEq)]
pub struct Oddity {
    /// A wide arc off the road, or a drive back and forth on it.
    pub kind: Kind,
    /// Where it happens, as distances along the fare.
    pub stretch_m: Range<f64>,
}

impl Oddity {
    /// Alters a stretch in the middle of `route`.
    pub(super) fn commit(route: &mut Vec<Point>, random: &mut ChaCha8Rng) -> Self {
        let at = |share: f64| (share * (route.len() - 1) as f64) as usize;
        let start = random.random_range(0.1..0.45);
        let first = at(start);
        let last = at(start + random.random_range(0.25..0.45));
        let stretch = &route[first..=last];
        let (kind, instead) = if random.random_bool(0.7) {
            (Kind::Detour, arc_around(stretch, random))
        } else {
            (Kind::DoublingBack, stretch.iter().chain(stretch.iter().rev()).chain(stretch).copied().collect())
        };
        let start_m = line::length_m(&route[..=first]);
        let stretch_m = start_m..start_m + line::length_m(&instead);
        route.splice(first..=last, instead);
        Self { kind, stretch_m }
    }
}

/// An arc between the ends of `stretch`, on the side that it bends towards, and well beyond it.
fn arc_around(stretch: &[Point], random: &mut ChaCha8Rng) -> Vec<Point> {
    let from = stretch[0];
    let to = stretch[stretch.len() - 1];
    let chord_m = from.distance(to);
    let normal = Point::new((from.y - to.y) / chord_m, (to.x - from.x) / chord_m);
    let offsets = stretch.iter().map(|point| (point.x - from.x) * normal.x + (point.y - from.y) * normal.y);
    let bend_m = offsets.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    let bulge_m =
        bend_m + (random.random_range(0.4..0.8) * line::length_m(stretch)).max(500.0).copysign(bend_m);
    let place = |step: u8| {
        let angle = PI * f64::from(step) / 32.0;
        let base = from.towards(to, (1.0 - angle.cos()) / 2.0);
        Point::new(base.x + normal.x * bulge_m * angle.sin(), base.y + normal.y * bulge_m * angle.sin())
    };
    (0..=32).map(place).collect()
}
