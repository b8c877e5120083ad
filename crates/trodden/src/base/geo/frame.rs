use super::{Point, Space, Vec3};
use crate::{record, stored::v2};

/// A flat map in metres around one place, with a chosen direction as its x axis.
///
/// For lon/lat data it is the azimuthal equidistant projection, which has no seam short of the
/// far side of the Earth.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Frame {
    space: Space,
    origin: Vec3,
    along: Vec3,
    across: Vec3,
    up: Vec3,
}

/// The mean radius of the Earth. It only scales a correction that is small inside one ocean.
const EARTH_RADIUS_M: f64 = 6_371_008.8;

impl Frame {
    /// The frame centred on the ground at `centre`, whose x axis points along `heading`.
    pub fn new(space: Space, centre: Vec3, heading: Vec3) -> Self {
        let origin = space.embed(space.surface(centre));
        let up = space.up(origin);
        let across = [heading, Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0)]
            .into_iter()
            .find_map(|direction| up.cross(direction).unit())
            .unwrap_or_default();
        Self { space, origin, along: across.cross(up), across, up }
    }

    /// Where `point` lies on the map.
    #[inline]
    pub fn flatten(&self, point: Point) -> Point {
        self.flatten_place(self.space.embed(point))
    }

    /// Fills `line` with where `points` lie on the map.
    #[inline(always)]
    pub fn flatten_all(&self, points: &[Point], line: &mut Vec<Point>) {
        line.resize(points.len(), Point::default());
        // On a plane this is only a turn and a shift, and in a loop of its own that vectorises.
        if self.space == Space::Planar {
            for (flat, point) in line.iter_mut().zip(points) {
                let x = point.x - self.origin.x;
                let y = point.y - self.origin.y;
                *flat =
                    Point::new(x * self.along.x + y * self.along.y, x * self.across.x + y * self.across.y);
            }
        } else {
            line.iter_mut().zip(points).for_each(|(flat, &point)| *flat = self.flatten(point));
        }
    }

    /// Where an embedded place lies on the map.
    #[inline]
    pub fn flatten_place(&self, place: Vec3) -> Point {
        let offset = place - self.origin;
        let x = offset.dot(self.along);
        let y = offset.dot(self.across);
        let sag_m = offset.dot(self.up);
        // The ground has fallen 100 m below the plane at 36 km, where the stretch is 5 in a million.
        if sag_m > -100.0 {
            return Point::new(x, y);
        }
        let flat_m = x.hypot(y).max(1e-9);
        let stretch = EARTH_RADIUS_M * flat_m.atan2(EARTH_RADIUS_M + sag_m) / flat_m;
        Point::new(x * stretch, y * stretch)
    }

    /// The position that lies at `flat` on the map.
    pub fn lift(&self, flat: Point) -> Point {
        let offset = self.along * flat.x + self.across * flat.y;
        let Some(direction) = offset.unit().filter(|_| self.space == Space::Geographic) else {
            return self.space.surface(self.origin + offset);
        };
        let (sin, cos) = (offset.norm() / EARTH_RADIUS_M).sin_cos();
        self.space.surface(self.origin + (direction * sin + self.up * (cos - 1.0)) * EARTH_RADIUS_M)
    }

    pub fn space(&self) -> Space {
        self.space
    }

    fn is_sound(&self) -> bool {
        [self.along, self.across, self.up].into_iter().all(Vec3::is_unit)
    }
}

record!(Frame => v2::Frame { space, origin, along, across, up } if Self::is_sound);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_from_the_centre_hold_in_a_city_at_a_pole_and_over_an_ocean() {
        let space = Space::Geographic;
        for (centre, other, tolerance) in [
            ((-122.4, 37.7), (-122.3, 37.6), 1e-5),
            ((0.0, 90.0), (135.0, 89.9), 1e-5),
            ((179.9, -20.0), (-179.9, -20.1), 1e-5),
            ((-170.0, 45.0), (139.7, 35.6), 3e-3),
        ] {
            let centre = Point::new(centre.0, centre.1);
            let other = Point::new(other.0, other.1);
            let frame = Frame::new(space, space.embed(centre), space.embed(other) - space.embed(centre));
            let flat = frame.flatten(other);
            let exact_m = space.distance_m(centre, other);
            assert!((flat.x / exact_m - 1.0).abs() < tolerance && flat.y.abs() < 1e-6, "{flat:?}");
            assert!(space.distance_m(frame.lift(flat), other) < tolerance * exact_m);
        }
    }
}
