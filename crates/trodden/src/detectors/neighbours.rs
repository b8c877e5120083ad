//! Exact nearest neighbours by a vectorised scan. With dozens of columns and at most a few
//! thousand rows, no tree does better.

use serde::{Deserialize, Serialize};

/// Rows compared in one go: a full register at the widest.
const LANES: usize = 16;

/// A row near a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Neighbour {
    pub row: usize,
    pub distance: f32,
}

/// Rows of `COLUMNS` numbers, laid out for scanning.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct NeighbourSearch<const COLUMNS: usize> {
    /// For each block of [`LANES`] rows, one entry a column. Spare lanes are infinitely far away.
    blocks: Vec<[f32; LANES]>,
}

impl<const COLUMNS: usize> NeighbourSearch<COLUMNS> {
    pub fn new(rows: impl ExactSizeIterator<Item = [f32; COLUMNS]>) -> Self {
        let mut blocks = vec![[f32::INFINITY; LANES]; rows.len().div_ceil(LANES) * COLUMNS];
        for (index, row) in rows.enumerate() {
            for (column, value) in row.into_iter().enumerate() {
                blocks[index / LANES * COLUMNS + column][index % LANES] = value;
            }
        }
        Self { blocks }
    }

    /// Fills `nearest` with the `count` rows closest to `query`, closest first, leaving out row
    /// `skip`. Of equal distances the lower row wins.
    ///
    /// Call it from code compiled through `fearless_simd::dispatch!`. Each lane sums its columns in
    /// one order, so every instruction set gives the same bits.
    #[inline(always)]
    pub fn find(
        &self,
        query: &[f32; COLUMNS],
        count: usize,
        skip: Option<usize>,
        nearest: &mut Vec<Neighbour>,
    ) {
        nearest.clear();
        let mut bound = f32::INFINITY;
        for (block, columns) in self.blocks.as_chunks::<COLUMNS>().0.iter().enumerate() {
            let squares = squared_distances(columns, query);
            let mut closer =
                (0..LANES).fold(0_u32, |mask, lane| mask | u32::from(squares[lane] < bound) << lane);
            while closer != 0 {
                let lane = closer.trailing_zeros() as usize;
                closer &= closer - 1;
                let found = Neighbour { row: block * LANES + lane, distance: squares[lane] };
                if found.distance < bound && Some(found.row) != skip {
                    insert(nearest, found, count);
                    bound = nearest.get(count - 1).map_or(bound, |last| last.distance);
                }
            }
        }
        for neighbour in nearest {
            neighbour.distance = neighbour.distance.sqrt();
        }
    }
}

#[inline(always)]
fn squared_distances<const COLUMNS: usize>(
    columns: &[[f32; LANES]; COLUMNS],
    query: &[f32; COLUMNS],
) -> [f32; LANES] {
    let mut squares = [0.0; LANES];
    for (column, value) in columns.iter().zip(query) {
        for lane in 0..LANES {
            squares[lane] += (column[lane] - value) * (column[lane] - value);
        }
    }
    squares
}

#[inline(always)]
fn insert(sorted: &mut Vec<Neighbour>, found: Neighbour, limit: usize) {
    if sorted.len() < limit {
        sorted.push(found);
    }
    let mut place = sorted.len() - 1;
    while place > 0 && sorted[place - 1].distance > found.distance {
        sorted[place] = sorted[place - 1];
        place -= 1;
    }
    sorted[place] = found;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn the_scan_matches_a_plain_sort(
            // Few distinct values, so that ties are common.
            rows in prop::collection::vec(prop::array::uniform3((0..4_u8).prop_map(f32::from)), 1..70),
            count in 1..12_usize,
        ) {
            let distance = |row: &[f32; 3]| row.iter().zip(rows[0]).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
            let mut plain: Vec<_> = (1..rows.len()).map(|row| Neighbour { row, distance: distance(&rows[row]) }).collect();
            plain.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            plain.truncate(count);

            let (search, mut nearest) = (NeighbourSearch::new(rows.iter().copied()), Vec::new());
            fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => search.find(&rows[0], count, Some(0), &mut nearest));
            prop_assert_eq!(nearest, plain);
        }
    }
}
