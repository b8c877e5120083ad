//! The tabular detectors, on plain arrays.

use std::{num::NonZeroUsize, sync::Arc};

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use trodden::mipo::tabular::{self, DetectorOptions, Fitted, Matrix, Threshold};

use crate::{error::exception, work::in_parallel};

fn matrix(rows: &PyReadonlyArray2<'_, f64>) -> PyResult<Matrix> {
    Matrix::new(
        rows.shape()[1],
        rows.as_array().as_standard_layout().into_owned().into_raw_vec_and_offset().0,
    )
    .map_err(exception)
}

pub(crate) fn array(py: Python<'_>, table: Matrix) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let shape = [table.len(), table.columns()];
    PyArray1::from_vec(py, table.into_values()).reshape(shape)
}

/// A detector that has learned from a table.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Detector(Arc<Fitted>);

#[pymethods]
#[expect(clippy::needless_pass_by_value, reason = "that is how arrays come from Python")]
impl Detector {
    #[new]
    fn fit(
        py: Python<'_>,
        name: &str,
        rows: PyReadonlyArray2<'_, f64>,
        neighbours: NonZeroUsize,
        seed: u64,
    ) -> PyResult<Self> {
        let detector = name.parse::<tabular::Detector>().map_err(exception)?;
        let table = matrix(&rows)?;
        in_parallel(py, move || {
            Ok(Self(Arc::new(detector.fit(&table, DetectorOptions { neighbours, seed }))))
        })
    }

    fn own_scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.scores())
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let fitted = Arc::clone(&self.0);
        let table = matrix(&rows)?;
        Ok(PyArray1::from_vec(py, in_parallel(py, move || Ok(fitted.score(&table)?))?))
    }
}

/// The score above which a published detector's rows are flagged.
#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "that is how arrays come from Python")]
pub(crate) fn threshold(scores: PyReadonlyArray1<'_, f64>) -> f64 {
    Threshold::of_any_detector(&scores.as_array().to_vec())
}

/// What makes one group's scores comparable with those of others.
#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "that is how arrays come from Python")]
pub(crate) fn centre_and_unit(scores: PyReadonlyArray1<'_, f64>) -> (f64, f64) {
    tabular::centre_and_unit(&scores.as_array().to_vec())
}
