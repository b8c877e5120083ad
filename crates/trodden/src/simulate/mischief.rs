//! The ways in which a simulated fare departs from its usual route.

use std::f64::consts::PI;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::{Point, geo::line};

/// What is unusual about a fare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Oddity {
    /// It leaves the road for a wide arc, and rejoins it.
    Detour,
    /// It turns round, drives back, and turns round again.
    DoublingBack,
}

impl Oddity {
    /// The name that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Detour => "detour",
            Self::DoublingBack => "doubling back",
        }
    }

    /// Alters a stretch in the middle of `route`.
    pub(super) fn commit(route: &mut Vec<Point>, random: &mut ChaCha8Rng) -> Self {
        let at = |share: f64| (share * (route.len() - 1) as f64) as usize;
        let start = random.random_range(0.1..0.45);
        let (first, last) = (at(start), at(start + random.random_range(0.25..0.45)));
        let stretch = &route[first..=last];
        let (oddity, instead) = if random.random_bool(0.7) {
            (Self::Detour, arc_around(stretch, random))
        } else {
            (Self::DoublingBack, stretch.iter().chain(stretch.iter().rev()).chain(stretch).copied().collect())
        };
        route.splice(first..=last, instead);
        oddity
    }
}

/// An arc between the ends of `stretch`, on the side that it bends towards, and well beyond it.
fn arc_around(stretch: &[Point], random: &mut ChaCha8Rng) -> Vec<Point> {
    let (from, to) = (stretch[0], stretch[stretch.len() - 1]);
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
