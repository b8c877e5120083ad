use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::base::Point;

/// A step is followed through at most this many cells.
const MOST_STEP_CELLS: f64 = 1024.0;

/// Trips as the squares of a grid that they pass.
pub(super) struct Cells {
    size_m: f64,
    known: IndexSet<(i64, i64), RandomState>,
    /// The cells of each trip by their numbers, in the order of its first visits.
    pub trips: Vec<Vec<u32>>,
}

impl Cells {
    pub fn of(lines: &[Vec<Point>], size_m: f64) -> Self {
        let mut cells = Self { size_m, known: IndexSet::default(), trips: Vec::new() };
        let mut last_visitor = Vec::new();
        for (trip, line) in lines.iter().enumerate() {
            let between = line.array_windows().flat_map(|&[from, to]| {
                let samples = (2.0 * from.distance(to) / size_m).min(2.0 * MOST_STEP_CELLS) as u32 + 1;
                (0..samples).map(move |sample| from.towards(to, f64::from(sample) / f64::from(samples)))
            });
            let mut visited = Vec::new();
            let mut last = None;
            for square in between.chain(line.last().copied()).map(|point| square(point, size_m)) {
                if last.replace(square) != Some(square) {
                    let (cell, _) = cells.known.insert_full(square);
                    last_visitor.resize(cells.known.len(), None);
                    visited.extend((last_visitor[cell].replace(trip) != Some(trip)).then_some(cell as u32));
                }
            }
            cells.trips.push(visited);
        }
        cells
    }

    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// The number of the cell of a fix of these trips.
    pub fn at(&self, point: Point) -> usize {
        self.known.get_index_of(&square(point, self.size_m)).unwrap_or(0)
    }

    /// The visited ones among a cell and the eight around it.
    pub fn around(&self, cell: u32) -> impl Iterator<Item = usize> {
        let (column, row) = self.known[cell as usize];
        (0..9).filter_map(move |near| self.known.get_index_of(&(column + near % 3 - 1, row + near / 3 - 1)))
    }
}

fn square(point: Point, size_m: f64) -> (i64, i64) {
    ((point.x / size_m).floor() as i64, (point.y / size_m).floor() as i64)
}
