//! Fast ABOD. Copies of a row show no angle, so it works on the distinct rows.

use super::{Fit, Matrix, Model, Neighbours, matrix::dot, neighbours::Neighbour};
use crate::base::stats::mean_and_sd;

/// Fewer neighbours make one angle, which has no variance.
const LEAST_NEIGHBOURS: usize = 3;

#[derive(Debug)]
struct Abod {
    search: Neighbours,
    lowest: f64,
}

pub(super) fn fit(table: &Matrix, k: usize) -> Fit {
    let (distinct, copies, places) = table.distinct();
    let mut abod = Abod { search: Neighbours::new(&distinct, k.max(LEAST_NEIGHBOURS)), lowest: -1.0 };
    let scores = abod.search.of_own(|row, nearest| abod.angles(row, nearest));
    abod.lowest = scores.iter().copied().fold(abod.lowest, f64::min);
    // A row with half a neighbourhood of copies is no outlier.
    let score = |place: usize| if 2 * copies[place] > k.max(2) { abod.lowest } else { scores[place] };
    let scores = places.into_iter().map(score).collect();
    (Box::new(abod), scores)
}

impl Abod {
    fn angles(&self, row: &[f64], nearest: &[Neighbour]) -> f64 {
        let offsets = self.search.offsets(row, nearest);
        let mut weighted = Vec::new();
        for (a, near_a) in nearest.iter().enumerate().filter(|(_, near)| near.distance > 0.0) {
            for (b, near_b) in nearest.iter().enumerate().skip(a + 1) {
                weighted
                    .push(dot(offsets.row(a), offsets.row(b)) / (near_a.distance * near_b.distance).powi(2));
            }
        }
        (-mean_and_sd(weighted.iter().copied()).1.powi(2)).max(f64::MIN)
    }
}

impl Model for Abod {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        let is_copy = |nearest: &[Neighbour]| nearest.len() < LEAST_NEIGHBOURS && nearest[0].distance == 0.0;
        self.search.of_new(
            rows,
            |row, nearest| if is_copy(nearest) { self.lowest } else { self.angles(row, nearest) },
        )
    }
}
