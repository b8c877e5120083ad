//! Square cells over the plane or the whole Earth, for finding what lies near a place.
//!
//! The Earth is seen from six sides, like a die, and a place belongs to the side that it faces most.
//! Dropping a coordinate never lengthens a distance, so a search by cells misses nothing.

use foldhash::HashMap;

use super::{Space, Vec3};

pub(crate) type CellKey = (i64, i64);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Grid {
    space: Space,
    size_m: f64,
    cells_per_m: f64,
}

impl Grid {
    pub fn new(space: Space, size_m: f64) -> Self {
        Self { space, size_m, cells_per_m: size_m.recip() }
    }

    #[inline(always)]
    pub fn cell(&self, place: Vec3) -> CellKey {
        let x = place.x.abs();
        let y = place.y.abs();
        let z = place.z.abs();
        let axis = if self.space == Space::Planar || z >= x.max(y) { 2 } else { usize::from(y > x) };
        let (side, [column, row]) = self.view(place, axis);
        (8 * floor(column) + side, floor(row))
    }

    /// Visits every cell that may hold a place within `reach_m`, with a lower bound on the squared
    /// distance to it.
    #[inline(always)]
    #[expect(clippy::range_plus_one, reason = "inclusive ranges loop more slowly")]
    pub fn visit_near(&self, place: Vec3, reach_m: f64, mut visit: impl FnMut(CellKey, f64)) {
        let heights = [place.x.abs(), place.y.abs(), place.z.abs()];
        let least_height = heights[0].max(heights[1]).max(heights[2]) - 2.0 * reach_m;
        let reach = reach_m * self.cells_per_m;
        for (axis, height) in heights.into_iter().enumerate() {
            if if self.space == Space::Planar { axis != 2 } else { height < least_height } {
                continue;
            }
            let (side, [u, v]) = self.view(place, axis);
            let gap_m = |at: f64, cell: i64| ((at - cell as f64 - 0.5).abs() - 0.5).max(0.0) * self.size_m;
            for column in floor(u - reach)..floor(u + reach) + 1 {
                for row in floor(v - reach)..floor(v + reach) + 1 {
                    let gap_m2 = gap_m(u, column).powi(2) + gap_m(v, row).powi(2);
                    if gap_m2 <= reach_m * reach_m {
                        visit((8 * column + side, row), gap_m2);
                    }
                }
            }
        }
    }

    /// The side that looks along `axis` at a place, and the place's coordinates there, in cells.
    #[inline(always)]
    fn view(&self, place: Vec3, axis: usize) -> (i64, [f64; 2]) {
        let (height, u, v) = match axis {
            0 => (place.x, place.y, place.z),
            1 => (place.y, place.x, place.z),
            _ => (place.z, place.x, place.y),
        };
        (2 * axis as i64 + i64::from(height < 0.0), [u * self.cells_per_m, v * self.cells_per_m])
    }
}

/// `f64::floor` is a library call on the oldest processors that the build allows.
#[inline(always)]
fn floor(value: f64) -> i64 {
    let whole = value as i64;
    whole - i64::from(whole as f64 > value)
}

/// Items by their place.
#[derive(Debug, Clone)]
pub(crate) struct Buckets<T> {
    grid: Grid,
    cells: HashMap<CellKey, Vec<T>>,
}

impl<T> Buckets<T> {
    pub fn new(space: Space, size_m: f64, items: impl IntoIterator<Item = (Vec3, T)>) -> Self {
        let mut buckets = Self { grid: Grid::new(space, size_m), cells: HashMap::default() };
        for (place, item) in items {
            buckets.insert(place, item);
        }
        buckets
    }

    pub fn insert(&mut self, place: Vec3, item: T) {
        self.cells.entry(self.grid.cell(place)).or_default().push(item);
    }

    /// Puts an item in every cell within `reach_m`, so that [`Self::at`] finds it from there.
    pub fn insert_near(&mut self, place: Vec3, reach_m: f64, item: T)
    where
        T: Copy,
    {
        self.grid.visit_near(place, reach_m, |key, _| self.cells.entry(key).or_default().push(item));
    }

    /// The items in the cell of `place`.
    #[inline]
    pub fn at(&self, place: Vec3) -> &[T] {
        self.cells.get(&self.grid.cell(place)).map_or(&[], Vec::as_slice)
    }

    /// Visits all items within `reach_m` and some beyond, in an order that is the same in every run.
    #[inline(always)]
    pub fn visit_near(&self, place: Vec3, reach_m: f64, mut visit: impl FnMut(&T)) {
        self.grid.visit_near(
            place,
            reach_m,
            #[inline(always)]
            |key, _| {
                for item in self.cells.get(&key).map_or(&[][..], Vec::as_slice) {
                    visit(item);
                }
            },
        );
    }

    /// Whether any item that [`Self::visit_near`] would visit passes `test`.
    pub fn any_near(&self, place: Vec3, reach_m: f64, mut test: impl FnMut(&T) -> bool) -> bool {
        let own = self.grid.cell(place);
        let mut passes = |key| self.cells.get(&key).is_some_and(|items| items.iter().any(&mut test));
        let mut found = passes(own);
        self.grid.visit_near(place, reach_m, |key, _| found = found || (key != own && passes(key)));
        found
    }

    /// Like [`Self::visit_near`], but removes the items that `keep` refuses.
    pub fn retain_near(&mut self, place: Vec3, reach_m: f64, mut keep: impl FnMut(&T) -> bool) {
        self.grid.visit_near(place, reach_m, |key, _| {
            if let Some(items) = self.cells.get_mut(&key) {
                items.retain(&mut keep);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{base::geo::Point, testing::seeded};

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn a_search_reaches_across_seams_and_poles(
            // An edge and a corner of the die, the antimeridian, and a pole.
            centre in prop::sample::select(vec![(45.0, 0.0), (-135.0, 35.445), (180.0, -17.0), (0.0, 89.99)]),
            offsets in prop::array::uniform4(-0.01..0.01),
        ) {
            let space = Space::Geographic;
            let [a, b] = [0, 2].map(|at| space.embed(Point::new(centre.0 + offsets[at], centre.1 + offsets[at + 1])));
            let mut visits = 0;
            Buckets::new(space, 200.0, [(b, ())]).visit_near(a, (a - b).norm() + 1e-6, |()| visits += 1);
            prop_assert_eq!(visits, 1);
        }
    }
}
