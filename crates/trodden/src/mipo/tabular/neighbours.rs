//! The one neighbour search of all detectors.

use rayon::prelude::*;

use super::{Matrix, Scanner, matrix::distance};

/// The scan rounds, so it fetches this many more, and their true distances decide.
const SPARE: usize = 2;
const CHUNK_ROWS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Neighbour {
    pub row: usize,
    pub distance: f64,
}

/// A table in which to find the rows nearest to others.
#[derive(Debug, Clone)]
pub(crate) struct Neighbours {
    pub table: Matrix,
    pub k: usize,
    /// Single precision is spent on differences, and not on an offset that all rows share.
    centres: Vec<f64>,
    per_unit: f64,
    scanner: Scanner,
}

impl Neighbours {
    /// `k` must be at least 1. A small table gives fewer.
    pub fn new(table: &Matrix, k: usize) -> Self {
        let columns = 0..table.columns();
        let centres = columns
            .clone()
            .map(|column| crate::base::stats::median(table.column(column).step_by(table.len() / 64 + 1)))
            .collect();
        let widest =
            columns.map(|column| table.range(column)).map(|(low, high)| high - low).fold(1e-100, f64::max);
        let mut search = Self {
            table: table.clone(),
            k,
            centres,
            per_unit: widest.recip(),
            scanner: Scanner::new(1, &[]),
        };
        search.scanner = Scanner::new(table.columns(), &search.rounded(table.rows()));
        search
    }

    fn rounded<'a>(&self, rows: impl Iterator<Item = &'a [f64]>) -> Vec<f32> {
        let offsets =
            rows.flat_map(|row| row.iter().zip(&self.centres).map(|(value, centre)| value - centre));
        offsets.map(|offset| (offset * self.per_unit).clamp(-1e15, 1e15) as f32).collect()
    }

    /// Maps each row of the table, with its nearest other rows. A row's copies are other rows.
    pub fn of_own<T: Send>(&self, map: impl Fn(&[f64], &[Neighbour]) -> T + Sync) -> Vec<T> {
        self.map(&self.table, true, map)
    }

    /// Maps each of `rows`, with its nearest rows of the table.
    pub fn of_new<T: Send>(&self, rows: &Matrix, map: impl Fn(&[f64], &[Neighbour]) -> T + Sync) -> Vec<T> {
        self.map(rows, false, map)
    }

    fn map<T: Send>(
        &self,
        rows: &Matrix,
        are_own: bool,
        map: impl Fn(&[f64], &[Neighbour]) -> T + Sync,
    ) -> Vec<T> {
        let map_chunk = |chunk: usize| {
            let first = chunk * CHUNK_ROWS;
            let mut mapped = Vec::new();
            let mut nearest = Vec::new();
            let queries = self.rounded(rows.rows().skip(first).take(CHUNK_ROWS));
            self.scanner.find(
                &queries,
                self.k + SPARE,
                |query| are_own.then_some(first + query),
                |hits| {
                    let query = rows.row(first + mapped.len());
                    nearest.clear();
                    nearest.extend(hits.iter().map(|hit| Neighbour {
                        row: hit.row,
                        distance: distance(query, self.table.row(hit.row)),
                    }));
                    nearest
                        .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row)));
                    nearest.truncate(self.k);
                    mapped.push(map(query, &nearest));
                },
            );
            mapped
        };
        (0..rows.len().div_ceil(CHUNK_ROWS)).into_par_iter().flat_map_iter(map_chunk).collect()
    }

    /// The offsets from `row` to some neighbours.
    pub fn offsets(&self, row: &[f64], nearest: &[Neighbour]) -> Matrix {
        let offsets = nearest
            .iter()
            .flat_map(|near| self.table.row(near.row).iter().zip(row).map(|(other, own)| other - own));
        Matrix::from_values(row.len(), offsets)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn the_search_matches_a_plain_sort(
            // Few distinct values, so that ties are common, far from zero.
            values in prop::collection::vec(prop::array::uniform3((0..5_u8).prop_map(|value| 5e8 + f64::from(value))), 20..90),
            k in 1..12_usize,
        ) {
            let table = Matrix::from_values(3, values.concat());
            for (own, found) in Neighbours::new(&table, k).of_own(|_, nearest| nearest.to_vec()).into_iter().enumerate() {
                let others = (0..table.len()).filter(|&row| row != own);
                let mut plain: Vec<_> = others.map(|row| Neighbour { row, distance: distance(table.row(own), table.row(row)) }).collect();
                plain.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                prop_assert_eq!(found, &plain[..k]);
            }
        }
    }
}
