use std::{str::FromStr, sync::LazyLock};

use geographiclib_rs::{Geodesic, InverseGeodesic};
use serde::{Deserialize, Serialize};

use super::Vec3;
use crate::{
    base::error::{Error, Result},
    record,
    stored::v2,
};

/// The semi-major axis of WGS 84.
const EQUATOR_RADIUS_M: f64 = 6_378_137.0;
/// The squared eccentricity of WGS 84.
const E2: f64 = 6.694_379_990_141_317e-3;
/// Below this difference in both coordinates the ellipsoid is flat to a part in 100,000.
const FLAT_DEGREES: f64 = 0.5;
/// No map of the Earth has coordinates this large; such values are codes for "missing".
const PLANAR_LIMIT_M: f64 = 1e9;

static WGS84: LazyLock<Geodesic> = LazyLock::new(Geodesic::wgs84);

/// A position: longitude and latitude in degrees, or planar coordinates in metres.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Point {
    /// Longitude, or easting.
    pub x: f64,
    /// Latitude, or northing.
    pub y: f64,
}

impl Point {
    /// The point at `x`, `y`: longitude first.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The straight distance to `other`, both being in metres.
    pub(crate) fn distance(self, other: Self) -> f64 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }

    /// The point `share` of the way to `other`, both being in metres.
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        Self::new(self.x + share * (other.x - self.x), self.y + share * (other.y - self.y))
    }

    fn is_sound(&self) -> bool {
        self.x.abs().max(self.y.abs()) <= 10.0 * PLANAR_LIMIT_M
    }
}

impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|value| value.is_finite());
        let point = text.split_once(',').and_then(|(x, y)| Some(Self::new(number(x)?, number(y)?)));
        point.ok_or_else(|| Error::invalid(text, "a position written as LON,LAT or X,Y"))
    }
}

/// What the coordinates of a [`Point`] mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// Longitude and latitude on WGS 84.
    Geographic,
    /// Metres on a plane.
    Planar,
}

impl Space {
    /// `lon/lat` or `planar`.
    pub fn name(self) -> &'static str {
        if self == Self::Planar { "planar" } else { "lon/lat" }
    }

    /// The position with its longitude in -180..=180, or `None` if there is no such place.
    #[inline]
    pub fn checked(self, Point { x, y }: Point) -> Option<Point> {
        match self {
            Self::Geographic => ((-180.0..=360.0).contains(&x) && y.abs() <= 90.0)
                .then(|| Point::new(if x > 180.0 { x - 360.0 } else { x }, y)),
            Self::Planar => (x.abs() < PLANAR_LIMIT_M && y.abs() < PLANAR_LIMIT_M).then_some(Point { x, y }),
        }
    }

    /// The length of the shortest way from `a` to `b`.
    #[inline]
    pub fn distance_m(self, a: Point, b: Point) -> f64 {
        if self == Self::Planar {
            return a.distance(b);
        }
        let east = b.x - a.x;
        let north = b.y - a.y;
        if east.abs() > FLAT_DEGREES || north.abs() > FLAT_DEGREES {
            return WGS84.inverse(a.y, a.x, b.y, b.x);
        }
        let cos2 = sin_cos(f64::midpoint(a.y, b.y).to_radians()).1.powi(2);
        let w2 = 1.0 / (1.0 - E2 * (1.0 - cos2));
        let squared = w2 * (east * east * cos2 + (north * (1.0 - E2) * w2).powi(2));
        EQUATOR_RADIUS_M.to_radians() * squared.sqrt()
    }

    /// The position in a space with no seam, where straight distances are in metres.
    #[inline]
    pub(crate) fn embed(self, point: Point) -> Vec3 {
        if self == Self::Planar {
            return Vec3::new(point.x, point.y, 0.0);
        }
        let (sin_half, cos_half) = sin_cos(point.x.to_radians() / 2.0);
        let (sin_lat, cos_lat) = sin_cos(point.y.to_radians());
        let sin_lon = 2.0 * sin_half * cos_half;
        let cos_lon = (cos_half - sin_half) * (cos_half + sin_half);
        let normal_m = EQUATOR_RADIUS_M / (1.0 - E2 * sin_lat * sin_lat).sqrt();
        Vec3::new(cos_lat * cos_lon, cos_lat * sin_lon, (1.0 - E2) * sin_lat) * normal_m
    }

    /// The position on the ground at, above or below `place`: the inverse of [`Self::embed`].
    pub(crate) fn surface(self, place: Vec3) -> Point {
        if self == Self::Planar {
            return Point::new(place.x, place.y);
        }
        let latitude = place.z.atan2((1.0 - E2) * place.x.hypot(place.y));
        Point::new(place.y.atan2(place.x).to_degrees(), latitude.to_degrees())
    }

    /// The place on the ground at, above or below `place`.
    pub(crate) fn ground(self, place: Vec3) -> Vec3 {
        if self == Self::Planar {
            return place;
        }
        place
            * (EQUATOR_RADIUS_M
                / (place.norm_squared() + place.z * place.z * E2 / (1.0 - E2)).sqrt().max(1.0))
    }

    /// The ground above a place on a straight chord. Only a long chord dips more than a few metres.
    #[inline]
    pub(crate) fn on_chord(self, place: Vec3, chord_m: f64) -> Vec3 {
        if chord_m < 10_000.0 { place } else { self.ground(place) }
    }

    /// The direction of the sky at `place`.
    pub(crate) fn up(self, place: Vec3) -> Vec3 {
        let normal = Vec3::new(place.x, place.y, place.z / (1.0 - E2)).unit();
        normal.filter(|_| self == Self::Geographic).unwrap_or(Vec3::new(0.0, 0.0, 1.0))
    }

    /// Whether there is such a position.
    pub(crate) fn contains(self, position: Point) -> bool {
        self.checked(position).is_some()
    }

    /// Whether an embedded place can be on the ground, or on a chord beneath it.
    pub(crate) fn contains_place(self, place: Vec3) -> bool {
        if self == Self::Planar { place.z == 0.0 } else { place.norm() <= 1.01 * EQUATOR_RADIUS_M }
    }
}

/// The Taylor series of the sine and the cosine, good to 5e-15 up to a right angle. Every fix needs them, and
/// this takes a fraction of the time of `f64::sin_cos`, and gives the same bits on every system.
#[inline(always)]
fn sin_cos(radians: f64) -> (f64, f64) {
    /// 1, 1, -1/2!, -1/3!, 1/4! and so on.
    const TERMS: [f64; 20] = {
        let mut terms = [1.0; 20];
        let mut power = 2;
        while power < terms.len() {
            terms[power] = -terms[power - 2] / (power * (power - 1)) as f64;
            power += 1;
        }
        terms
    };
    // Four short sums, which need not wait for each other.
    let squared = radians * radians;
    let mut sums = [0.0; 4];
    for terms in TERMS.as_chunks::<4>().0.iter().rev() {
        sums = std::array::from_fn(|part| sums[part] * (squared * squared) + terms[part]);
    }
    (radians * (sums[1] + squared * sums[3]), sums[0] + squared * sums[2])
}

record!(Point => v2::Point { x, y } if Self::is_sound);

record!(enum Space => v2::Space { Geographic, Planar });

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn the_series_agree_with_the_library() {
        for radians in (-90..=90).map(|degrees| f64::from(degrees).to_radians()) {
            let (sin, cos) = sin_cos(radians);
            assert!((sin - radians.sin()).abs().max((cos - radians.cos()).abs()) < 5e-15);
        }
    }

    #[test]
    fn the_antimeridian_is_crossed_the_short_way() {
        let metres = Space::Geographic.distance_m(Point::new(179.99, 0.0), Point::new(-179.99, 0.0));
        assert!((metres - 2226.39).abs() < 0.01, "{metres}");
    }

    #[test]
    fn positions_off_the_globe_are_refused_and_eastern_longitudes_wrapped() {
        let checked = |x, y| Space::Geographic.checked(Point::new(x, y));
        assert_eq!(checked(181.0, 91.0), None);
        assert_eq!(checked(f64::NAN, 0.0), None);
        assert_eq!(checked(350.0, 10.0), Some(Point::new(-10.0, 10.0)));
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn short_steps_match_the_geodesic(
            lon in -179.0..179.0, lat in -89.4..89.4, east in -0.5..0.5, north in -0.5..0.5,
        ) {
            let exact: f64 = WGS84.inverse(lat, lon, lat + north, lon + east);
            let fast = Space::Geographic.distance_m(Point::new(lon, lat), Point::new(lon + east, lat + north));
            prop_assert!((fast - exact).abs() <= 1e-5 * exact);
        }

        #[test]
        fn embedding_can_be_undone(lon in -180.0..180.0, lat in -90.0..90.0) {
            let space = Space::Geographic;
            let point = Point::new(lon, lat);
            prop_assert!(space.distance_m(point, space.surface(space.embed(point))) < 1e-6);
        }
    }
}
