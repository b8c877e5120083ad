//! The one-class SVM with PyOD's settings, by sequential minimal optimisation. Kernel rows are worked
//! out when needed, so memory is linear.

use rayon::prelude::*;

use super::{Fit, Matrix, Model};

/// The share of the rows that may lie outside.
const NU: f64 = 0.5;
const TOLERANCE: f64 = 1e-3;
/// Fewer rows are not worth a second thread.
const CHUNK_ROWS: usize = 1024;

#[derive(Debug)]
struct Svm {
    supports: Matrix,
    weights: Vec<f64>,
    offset: f64,
}

#[inline]
fn kernel(a: &[f64], b: &[f64]) -> f64 {
    // Separate sums do not wait for each other.
    let (a_fours, a_rest) = a.as_chunks::<4>();
    let (b_fours, b_rest) = b.as_chunks::<4>();
    let mut sums = [a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2)).sum(), 0.0, 0.0, 0.0];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
    }
    (-sums.iter().sum::<f64>() / a.len() as f64).exp()
}

pub(super) fn fit(table: &Matrix) -> Fit {
    let rows = 0..table.len();
    // Starting with the weight on the rows farthest from the middle leaves few steps to take.
    let middle: Vec<f64> =
        (0..table.columns()).map(|column| table.column(column).sum::<f64>() / table.len() as f64).collect();
    let nearness = table.each(|row| kernel(row, &middle));
    let mut order = rows.clone().collect::<Vec<_>>();
    order.sort_by(|&a, &b| nearness[a].total_cmp(&nearness[b]));
    let mut weights = vec![0.0; table.len()];
    for (place, row) in order.into_iter().enumerate() {
        weights[row] = (NU * table.len() as f64 - place as f64).clamp(0.0, 1.0);
    }
    let mut sums: Vec<f64> =
        Svm::new(table, &weights, 0.0).score(table).into_iter().map(|score| -score).collect();

    let mut offset = 0.0;
    for _ in 0..1000 * table.len() {
        let by_sum = |a: &usize, b: &usize| sums[*a].total_cmp(&sums[*b]);
        let gainer = rows.clone().filter(|&row| weights[row] < 1.0).min_by(by_sum);
        let Some((gainer, loser)) = gainer.zip(rows.clone().filter(|&row| weights[row] > 0.0).max_by(by_sum))
        else {
            break;
        };
        offset = f64::midpoint(sums[gainer], sums[loser]);
        if sums[loser] - sums[gainer] < TOLERANCE {
            break;
        }
        let to = table.row(gainer);
        let from = table.row(loser);
        let moved = ((sums[loser] - sums[gainer]) / (2.0 - 2.0 * kernel(to, from)).max(1e-12))
            .min(1.0 - weights[gainer])
            .min(weights[loser]);
        weights[gainer] += moved;
        weights[loser] -= moved;
        let update = |(row, sum): (usize, &mut f64)| {
            *sum += moved * (kernel(table.row(row), to) - kernel(table.row(row), from));
        };
        sums.par_iter_mut().enumerate().with_min_len(CHUNK_ROWS).for_each(update);
    }
    (Box::new(Svm::new(table, &weights, offset)), sums.into_iter().map(|sum| offset - sum).collect())
}

impl Svm {
    fn new(table: &Matrix, weights: &[f64], offset: f64) -> Self {
        let supports = table.select((0..table.len()).filter(|&row| weights[row] > 0.0));
        Self { supports, weights: weights.iter().copied().filter(|&weight| weight > 0.0).collect(), offset }
    }
}

impl Model for Svm {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        rows.each(|row| {
            self.offset
                - self
                    .supports
                    .rows()
                    .zip(&self.weights)
                    .map(|(support, weight)| weight * kernel(row, support))
                    .sum::<f64>()
        })
    }
}
