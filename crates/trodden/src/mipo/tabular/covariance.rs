//! The mean and the principal axes of some rows.

use nalgebra::{DMatrix, DMatrixView, DVector};

use super::Matrix;

#[derive(Debug, Clone)]
pub(super) struct Covariance {
    mean: DVector<f64>,
    /// The variance along each axis, and the axis. Columns may be constant or collinear, and the axes
    /// that those give are left out.
    pub axes: Vec<(f64, DVector<f64>)>,
}

/// A table with a column for each row.
pub(super) fn by_columns(table: Matrix) -> DMatrix<f64> {
    DMatrix::from_vec(table.columns(), table.len(), table.into_values())
}

impl Covariance {
    /// The population covariance of the columns of `points`.
    pub fn of(mut points: DMatrix<f64>) -> Self {
        let mean = points.column_mean();
        points.column_iter_mut().for_each(|mut point| point -= &mean);
        let (parts, count) = points.shape();
        let transposed = DMatrixView::from_slice_with_strides(points.as_slice(), count, parts, parts, 1);
        let eigen = (&points * transposed / count as f64).symmetric_eigen();
        let least = 16.0
            * parts as f64
            * f64::EPSILON
            * eigen.eigenvalues.max().max(f64::EPSILON * mean.norm_squared());
        let axes = eigen
            .eigenvalues
            .iter()
            .zip(eigen.eigenvectors.column_iter())
            .filter(|(variance, _)| **variance > least);
        Self { mean, axes: axes.map(|(&variance, axis)| (variance, axis.into_owned())).collect() }
    }

    pub fn scaled(mut self, factor: f64) -> Self {
        self.axes.iter_mut().for_each(|(variance, _)| *variance *= factor);
        self
    }

    /// Orders covariances by their determinant, a flatter one first.
    pub fn volume(&self) -> (usize, f64) {
        (self.axes.len(), self.axes.iter().map(|(variance, _)| variance.ln()).sum())
    }

    /// The squared Mahalanobis distance of each column of `points`.
    pub fn squared_distances(&self, points: &DMatrix<f64>) -> Vec<f64> {
        let whitening = DMatrix::from_fn(self.axes.len(), self.mean.len(), |axis, part| {
            self.axes[axis].1[part] / self.axes[axis].0.sqrt()
        });
        let whitened = &whitening * points;
        let centre = &whitening * &self.mean;
        whitened
            .column_iter()
            .map(|point| point.iter().zip(&centre).map(|(own, centre)| (own - centre).powi(2)).sum())
            .collect()
    }
}
