//! Lines as short lists of small whole numbers.

use serde::Serialize;
use trodden::Point;

/// Lays positions on a fine grid about the middle of the data.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Quantiser {
    pub geographic: bool,
    pub origin: [f64; 2],
    /// The side of a cell, in degrees or planar units.
    pub unit: f64,
}

impl Quantiser {
    /// Longitudes are taken the short way from the origin, so that the antimeridian is no seam.
    pub fn cell(&self, point: Point) -> [i64; 2] {
        self.cell_near(point, 0)
    }

    fn cell_near(&self, point: Point, near_x: i64) -> [i64; 2] {
        let mut east = point.x - self.origin[0];
        if self.geographic {
            east -= 360.0 * ((east - near_x as f64 * self.unit) / 360.0).round();
        }
        [east, point.y - self.origin[1]].map(|offset| (offset / self.unit).round() as i64)
    }

    /// A line with at most `most` points, as the differences from each to the next.
    pub fn line(&self, line: &[Point], most: usize) -> Vec<i64> {
        let cells = line.iter().scan(0, |near_x, &point| {
            let cell = self.cell_near(point, *near_x);
            *near_x = cell[0];
            Some(cell)
        });
        differences(simplified(&cells.collect::<Vec<_>>(), most))
    }
}

pub(crate) fn differences(cells: impl IntoIterator<Item = [i64; 2]>) -> Vec<i64> {
    let steps = cells.into_iter().scan([0, 0], |last, cell| {
        let [x, y] = std::mem::replace(last, cell);
        Some([cell[0] - x, cell[1] - y])
    });
    steps.flatten().collect()
}

/// The `most` points that shape a line most, by Douglas and Peucker's rule.
fn simplified(line: &[[i64; 2]], most: usize) -> Vec<[i64; 2]> {
    if line.len() <= most {
        return line.to_vec();
    }
    let span = |first: usize, last: usize| {
        let off = |inner: usize| {
            (squared_distance(line[inner], line[first], line[last]) as u64, inner, first, last)
        };
        (first + 1..last).map(off).max()
    };
    let mut spans: std::collections::BinaryHeap<_> = span(0, line.len() - 1).into_iter().collect();
    let mut kept = vec![0, line.len() - 1];
    while let Some((_, farthest, first, last)) = spans.pop().filter(|span| span.0 > 0 && kept.len() < most) {
        kept.push(farthest);
        spans.extend(span(first, farthest).into_iter().chain(span(farthest, last)));
    }
    kept.sort_unstable();
    kept.into_iter().map(|index| line[index]).collect()
}

/// The squared distance from a point to a segment.
fn squared_distance(point: [i64; 2], from: [i64; 2], to: [i64; 2]) -> f64 {
    let [[x, y], [east, north]] =
        [point, to].map(|end| [(end[0] - from[0]) as f64, (end[1] - from[1]) as f64]);
    let share = ((x * east + y * north) / (east * east + north * north).max(1.0)).clamp(0.0, 1.0);
    (x - share * east).powi(2) + (y - share * north).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_crosses_the_antimeridian_the_short_way() {
        let quantiser = Quantiser { geographic: true, origin: [0.0, 0.0], unit: 1.0 };
        assert_eq!(quantiser.line(&[Point::new(179.0, 1.0), Point::new(-178.0, 3.0)], 9), [179, 1, 3, 2]);
    }

    #[test]
    fn simplifying_keeps_corners_and_turning_points() {
        let line = [[0, 0], [5, 1], [20, 0], [15, 0], [10, 0], [10, 5], [10, 9]];
        assert_eq!(simplified(&line, 4), [[0, 0], [20, 0], [10, 0], [10, 9]]);
    }
}
