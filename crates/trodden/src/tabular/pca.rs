//! PyOD's PCA score: the distance to the tip of each principal axis, over that axis's share of the
//! variance. It is not the textbook's Mahalanobis distance.

use rayon::prelude::*;

use super::{
    Fit, Matrix, Model,
    covariance::{Covariance, by_columns},
    matrix::distance,
    scoring_itself,
};
use crate::stats::mean_and_sd;

#[derive(Debug)]
struct Pca {
    scaling: Vec<(f64, f64)>,
    /// Each with its share.
    tips: Vec<(f64, Vec<f64>)>,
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
    let axes = Covariance::of(by_columns(&table.rescaled(&scaling))).axes;
    let total: f64 = axes.iter().map(|(variance, _)| variance).sum();
    let tips = axes.into_iter().map(|(variance, axis)| {
        // A tip has a sign, and scikit-learn makes its largest part positive.
        let sign = axis[axis.iamax()].signum();
        (variance / total, axis.iter().map(|part| sign * part).collect())
    });
    scoring_itself(Pca { scaling, tips: tips.collect() }, table)
}

impl Model for Pca {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        rows.rescaled(&self.scaling)
            .each(|row| self.tips.iter().map(|(share, tip)| distance(row, tip) / share).sum())
    }
}
