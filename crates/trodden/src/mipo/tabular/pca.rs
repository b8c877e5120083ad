//! PyOD's PCA score: the distance to the tip of each principal axis, over that axis's share of the
//! variance. It is not the textbook's Mahalanobis distance.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{
    Fit, Matrix, Model,
    covariance::{Covariance, by_columns},
    scoring_itself,
};
use crate::base::stats::mean_and_sd;

#[derive(Debug)]
struct Pca {
    scaling: Vec<(f64, f64)>,
    /// A row for each tip, so that one pass over a column serves them all.
    tips: DMatrix<f64>,
    shares: Vec<f64>,
}

pub(super) fn fit(table: &Matrix) -> Fit {
    let standardising = |column: usize| {
        let values: Vec<f64> = table.column(column).collect();
        if values.iter().all(|&value| value == values[0]) {
            (values[0], 1.0)
        } else {
            mean_and_sd(values.iter().copied())
        }
    };
    let scaling: Vec<_> = (0..table.columns()).into_par_iter().map(standardising).collect();
    let axes = Covariance::of(by_columns(table.rescaled(&scaling))).axes;
    let total: f64 = axes.iter().map(|(variance, _)| variance).sum();
    let shares = axes.iter().map(|(variance, _)| variance / total).collect();
    let tips = DMatrix::from_fn(axes.len(), table.columns(), |tip, column| {
        // A tip has a sign, and scikit-learn makes its largest part positive.
        let axis = &axes[tip].1;
        axis[axis.iamax()].signum() * axis[column]
    });
    scoring_itself(Pca { scaling, tips, shares }, table)
}

impl Model for Pca {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        let score = |squares: &mut Vec<f64>, row: usize| {
            squares.fill(0.0);
            for (column, (value, (centre, unit))) in rows.row(row).iter().zip(&self.scaling).enumerate() {
                let value = (value - centre) / unit;
                let parts = &self.tips.as_slice()[column * squares.len()..];
                squares.iter_mut().zip(parts).for_each(|(sum, part)| *sum += (value - part).powi(2));
            }
            squares.iter().zip(&self.shares).map(|(square, share)| square.sqrt() / share).sum()
        };
        (0..rows.len()).into_par_iter().map_init(|| vec![0.0; self.shares.len()], score).collect()
    }
}
