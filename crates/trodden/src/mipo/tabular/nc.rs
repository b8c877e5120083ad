//! A row inside its neighbours is a blend of them. One outside needs negative weights.

use nalgebra::{DMatrix, DVector};

use super::{Fit, Matrix, Model, Neighbours, matrix::dot, neighbours::Neighbour};

/// The share of the trace that keeps the system solvable.
const RIDGE: f64 = 1e-3;

#[derive(Debug)]
struct Nc(Neighbours);

pub(super) fn fit(table: &Matrix, k: usize) -> Fit {
    let nc = Nc(Neighbours::new(table, k));
    let scores = nc.0.of_own(|row, nearest| nc.negative_weights(row, nearest));
    (Box::new(nc), scores)
}

impl Nc {
    fn negative_weights(&self, row: &[f64], nearest: &[Neighbour]) -> f64 {
        let offsets = self.0.offsets(row, nearest);
        let k = nearest.len();
        let ridge = RIDGE * nearest.iter().map(|near| near.distance.powi(2)).sum::<f64>();
        let gram = DMatrix::from_fn(k, k, |a, b| {
            dot(offsets.row(a), offsets.row(b)) + if a == b { ridge } else { 0.0 }
        });
        let weights = gram.cholesky().map(|factors| factors.solve(&DVector::repeat(k, 1.0)));
        weights.map_or(0.0, |weights| weights.iter().filter(|&&weight| weight < 0.0).count() as f64)
    }
}

impl Model for Nc {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.0.of_new(rows, |row, nearest| self.negative_weights(row, nearest))
    }
}
