//! Conversions to and from the types of the `geo` crates.

use geo_types::{Coord, LineString};

use crate::{base::Point, corridors::Corridor, tracks::Trip};

impl From<Coord> for Point {
    fn from(Coord { x, y }: Coord) -> Self {
        Self::new(x, y)
    }
}

impl From<geo_types::Point> for Point {
    fn from(point: geo_types::Point) -> Self {
        point.0.into()
    }
}

impl From<Point> for Coord {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y }
    }
}

impl From<Point> for geo_types::Point {
    fn from(point: Point) -> Self {
        Self(point.into())
    }
}

impl From<Trip<'_>> for LineString {
    fn from(trip: Trip<'_>) -> Self {
        trip.positions.iter().copied().collect()
    }
}

impl From<&Corridor> for LineString {
    fn from(corridor: &Corridor) -> Self {
        corridor.line.iter().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{base::Space, testing::default_trips, tracks::Fixes};

    #[test]
    fn a_line_string_comes_back_from_its_trip() {
        let line = LineString::from(vec![(0.0, 5.0), (300.0, 405.0), (900.0, 405.0)]);
        let trips = default_trips(&Fixes::from_lines(
            Space::Planar,
            [line.points().map(Point::from).collect::<Vec<_>>()],
        ));
        assert_eq!(trips.get(0).length_m, 1100.0);
        assert_eq!(LineString::from(trips.get(0)), line);
    }
}
