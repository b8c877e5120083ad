use serde::{Deserialize, Serialize};

use crate::{
    base::{Space, geo::Vec3},
    record,
    stored::v2,
};

/// Lengths closer than this share are equal, so that rounding never decides which line is the longer.
const SAME_LENGTH: f64 = 1e-6;

/// A directed straight line of some length.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub centre: Vec3,
    /// A unit vector.
    pub heading: Vec3,
    pub length_m: f64,
}

/// How much the members of a cluster vary, in standard deviations.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extent {
    pub centre_m: f64,
    pub length_m: f64,
    /// The sine and the cosine of an angle of up to half a turn. With those, a distance needs no trigonometry.
    angle: (f64, f64),
}

impl Extent {
    pub fn new(centre_m: f64, length_m: f64, angle_rad: f64) -> Self {
        Self { centre_m, length_m, angle: angle_rad.min(std::f64::consts::PI).sin_cos() }
    }
}

impl std::ops::Add for Extent {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (sin_a, cos_a) = self.angle;
        let (sin_b, cos_b) = other.angle;
        let is_half_a_turn = cos_a + cos_b <= 0.0;
        let angle = if is_half_a_turn {
            (0.0, -1.0)
        } else {
            (sin_a * cos_b + cos_a * sin_b, cos_a * cos_b - sin_a * sin_b)
        };
        Self { centre_m: self.centre_m + other.centre_m, length_m: self.length_m + other.length_m, angle }
    }
}

impl Line {
    /// `None` if the ends are one place.
    #[inline]
    pub fn between(start: Vec3, end: Vec3) -> Option<Self> {
        let length_m = (end - start).norm();
        (length_m > 1e-9).then(|| Self {
            centre: (start + end) * 0.5,
            heading: (end - start) / length_m,
            length_m,
        })
    }

    /// The place `share` of the way from the start to the end.
    #[inline]
    pub fn at(&self, share: f64) -> Vec3 {
        self.centre + self.heading * ((share - 0.5) * self.length_m)
    }

    pub fn ends(&self) -> [Vec3; 2] {
        [self.at(0.0), self.at(1.0)]
    }

    /// The distance of CC_TRS: centre plus angle plus parallel distance.
    #[inline(always)]
    pub fn distance_m(&self, other: &Self) -> f64 {
        let cos = self.heading.dot(other.heading);
        let sin = if cos > 0.0 { self.heading.cross(other.heading).norm() } else { 1.0 };
        (self.centre - other.centre).norm()
            + self.length_m.min(other.length_m) * sin
            + self.parallel_m(other, cos)
    }

    /// The same with each part lessened by the summed `extent` of two clusters, so that loose clusters are nearer than tight ones.
    #[inline(always)]
    pub fn distance_with_extent_m(&self, other: &Self, extent: Extent) -> f64 {
        let cos = self.heading.dot(other.heading);
        let sin = self.heading.cross(other.heading).norm();
        let (extent_sin, extent_cos) = extent.angle;
        let sin_beyond = sin * extent_cos - cos * extent_sin;
        let cos_beyond = cos * extent_cos + sin * extent_sin;
        let turned = if cos_beyond <= 0.0 && cos < extent_cos { 1.0 } else { sin_beyond.max(0.0) };
        ((self.centre - other.centre).norm() - extent.centre_m).max(0.0)
            + self.length_m.min(other.length_m) * turned
            + (self.parallel_m(other, cos) - extent.length_m / 2.0).max(0.0)
    }

    /// How far the starts or the ends lie apart along the longer line, whichever is less.
    #[inline(always)]
    fn parallel_m(&self, other: &Self, cos: f64) -> f64 {
        let along = |long: &Self, short: &Self| {
            let offset_m = (short.centre - long.centre).dot(long.heading).abs();
            let is_longer = long.length_m >= short.length_m * (1.0 - SAME_LENGTH);
            if is_longer {
                (offset_m - (long.length_m - short.length_m * cos) / 2.0).abs()
            } else {
                f64::INFINITY
            }
        };
        along(self, other).min(along(other, self))
    }

    /// TRACLUS's perpendicular and angle distances from this line to the step from `start` to `end`.
    #[inline]
    pub fn deviation_m(&self, [start, end]: [Vec3; 2], directed: bool) -> (f64, f64) {
        let [a, b] = [start, end].map(|place| self.heading.cross(place - self.centre).norm());
        let step = end - start;
        let turned = if directed && step.dot(self.heading) <= 0.0 { step } else { self.heading.cross(step) };
        (if a + b > 0.0 { (a * a + b * b) / (a + b) } else { 0.0 }, turned.norm())
    }

    /// The distance of TRACLUS: perpendicular plus angle plus parallel distance.
    pub fn traclus_distance_m(&self, other: &Self, directed: bool) -> f64 {
        let key = |line: &Self| (-line.length_m, line.centre.x, line.centre.y, line.centre.z);
        let (long, short) = if key(self) <= key(other) { (self, other) } else { (other, self) };
        let (perpendicular_m, angle_m) = long.deviation_m(short.ends(), directed);
        let to_nearer_end =
            |end: Vec3| ((end - long.centre).dot(long.heading).abs() - long.length_m / 2.0).abs();
        let [a, b] = short.ends().map(to_nearer_end);
        perpendicular_m + angle_m + a.min(b)
    }

    pub fn is_in(&self, space: Space) -> bool {
        // No chord is longer than twice the radius.
        space.contains_place(self.centre) && space.contains_place(self.heading * (self.length_m / 2.0))
    }

    fn is_sound(&self) -> bool {
        self.heading.is_unit() && (0.0..=1e11).contains(&self.length_m)
    }
}

record!(Line => v2::Line { centre, heading, length_m } if Self::is_sound);

#[cfg(test)]
mod tests {
    use crate::testing::flat_line;

    #[test]
    fn hand_worked_distances() {
        let base = flat_line([0.0, 0.0, 10.0, 0.0]);
        for (other, cc_trs, traclus, directed) in [
            ([2.0, 1.0, 6.0, 4.0], 7.25_f64.sqrt() + 3.0 + 2.0, 8.4, 8.4),
            ([10.0, 0.0, 0.0, 0.0], 20.0, 0.0, 10.0),
            ([11.0, 0.0, 15.0, 0.0], 13.0, 1.0, 1.0),
        ] {
            for (a, b) in [(base, flat_line(other)), (flat_line(other), base)] {
                assert!((a.distance_m(&b) - cc_trs).abs() < 1e-9, "{other:?}");
                assert!(
                    (a.distance_with_extent_m(&b, super::Extent::new(0.0, 0.0, 0.0)) - cc_trs).abs() < 1e-9
                );
                assert!((a.traclus_distance_m(&b, false) - traclus).abs() < 1e-9, "{other:?}");
                assert!((a.traclus_distance_m(&b, true) - directed).abs() < 1e-9, "{other:?}");
            }
        }
    }
}
