//! Nearest neighbours by a vectorised scan in single precision. With dozens of columns, no tree does better.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::{base::simd::instruction_set, record, stored::v2};

/// Rows compared in one go: a full register at the widest.
const LANES: usize = 16;
/// Queries that share each pass over the rows.
const TILE: usize = 4;

/// A row near a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Hit {
    pub row: usize,
    pub squared: f32,
}

/// Rows of numbers, laid out for scanning.
#[derive(Debug, Clone)]
pub(crate) struct Scanner {
    columns: usize,
    /// For each block of [`LANES`] rows, one entry a column. Spare lanes are infinitely far away.
    blocks: Vec<[f32; LANES]>,
}

impl Scanner {
    /// From `values`, row after row.
    pub fn new(columns: usize, values: &[f32]) -> Self {
        let mut blocks = vec![[f32::INFINITY; LANES]; (values.len() / columns).div_ceil(LANES) * columns];
        for (index, row) in values.chunks_exact(columns).enumerate() {
            for (column, &value) in row.iter().enumerate() {
                blocks[index / LANES * columns + column][index % LANES] = value;
            }
        }
        Self { columns, blocks }
    }

    pub fn value(&self, row: usize, column: usize) -> f32 {
        self.blocks[row / LANES * self.columns + column][row % LANES]
    }

    /// Hands `found` the `count` rows closest to each of `queries` in turn, closest first. Of equal
    /// distances the lower row wins. A query leaves out its `own_row`, if it has one.
    ///
    /// Each lane sums its columns in one order, so every instruction set gives the same bits.
    pub fn find(
        &self,
        queries: &[f32],
        count: usize,
        own_row: impl Fn(usize) -> Option<usize>,
        mut found: impl FnMut(&[Hit]),
    ) {
        let mut nearest: [Vec<Hit>; TILE] = Default::default();
        for (tile, values) in queries.chunks(TILE * self.columns).enumerate() {
            let rows = values.len() / self.columns;
            let queries =
                std::array::from_fn(|query| &values[query.min(rows - 1) * self.columns..][..self.columns]);
            let own = std::array::from_fn(|query| own_row(tile * TILE + query.min(rows - 1)));
            dispatch!(instruction_set(), simd => self.scan(simd, queries, count, own, &mut nearest));
            nearest[..rows].iter().for_each(|hits| found(hits));
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        queries: [&[f32]; TILE],
        count: usize,
        own: [Option<usize>; TILE],
        nearest: &mut [Vec<Hit>; TILE],
    ) {
        nearest.iter_mut().for_each(Vec::clear);
        let mut bounds = [f32::INFINITY; TILE];
        for (block, columns) in self.blocks.chunks_exact(self.columns).enumerate() {
            let mut squares = [f32x16::splat(simd, 0.0); TILE];
            for (column, values) in columns.iter().enumerate() {
                let values = f32x16::load_array_ref(simd, values);
                for query in 0..TILE {
                    let difference = values - queries[query][column];
                    squares[query] += difference * difference;
                }
            }
            for query in 0..TILE {
                let mut closer = squares[query].simd_lt(bounds[query]).to_bitmask();
                while closer != 0 {
                    let lane = closer.trailing_zeros() as usize;
                    closer &= closer - 1;
                    let hit = Hit { row: block * LANES + lane, squared: squares[query][lane] };
                    if hit.squared < bounds[query] && Some(hit.row) != own[query] {
                        insert(&mut nearest[query], hit, count);
                        bounds[query] =
                            nearest[query].get(count - 1).map_or(f32::INFINITY, |last| last.squared);
                    }
                }
            }
        }
    }

    /// Whether it holds just so many rows of finite numbers.
    pub fn has_size(&self, rows: usize, columns: usize) -> bool {
        let is_right =
            |row: usize, value: f32| if row < rows { value.is_finite() } else { value == f32::INFINITY };
        self.columns == columns
            && self.blocks.len() == rows.div_ceil(LANES) * columns
            && (0..rows.next_multiple_of(LANES))
                .all(|row| (0..columns).all(|column| is_right(row, self.value(row, column))))
    }

    fn is_sound(&self) -> bool {
        self.columns > 0 && self.blocks.len().is_multiple_of(self.columns)
    }
}

#[inline(always)]
fn insert(sorted: &mut Vec<Hit>, hit: Hit, limit: usize) {
    if sorted.len() < limit {
        sorted.push(hit);
    }
    let mut place = sorted.len() - 1;
    while place > 0 && sorted[place - 1].squared > hit.squared {
        sorted[place] = sorted[place - 1];
        place -= 1;
    }
    sorted[place] = hit;
}

record!(Scanner => v2::FeatureBlocks { columns } unbounded { blocks } if Self::is_sound);
