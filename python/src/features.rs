//! MiPo's features, of plain lines or of the trips of a command.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyType};
use trodden::{
    Point, Space, Trips,
    mipo::Features,
    stored::{Damaged, Recorded, v1, v2},
};
use trodden_io::Stored;
use trodden_pipeline::{GroupedTrips, options::Featuring};

use crate::{
    command::Products,
    detector::array,
    error::{exception, unexpected},
    keywords::{Keywords, options},
    work::in_parallel,
};

/// Each row's trip and group, and the rows.
type Rows<'py> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray2<f64>>);

#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct FeatureModel(Arc<trodden::mipo::FeatureModel>);

impl Stored for FeatureModel {
    const NOUN: &str = "feature model";
    const REMEDY: &str = "fit it again";
    const MAGIC: [u8; 8] = *b"TRODDENF";
    type Format1 = v1::FeatureModel;
}

impl Recorded for FeatureModel {
    type Record = v2::FeatureModel;

    fn to_record(&self) -> Self::Record {
        self.0.to_record()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Arc::from_record(record).map(Self)
    }
}

/// Lines that are taken as they are.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Lines(Arc<Trips>);

#[pymethods]
#[expect(clippy::needless_pass_by_value, reason = "that is how arrays come from Python")]
impl Lines {
    #[new]
    fn new(
        py: Python<'_>,
        points: PyReadonlyArray2<'_, f64>,
        lengths: Vec<usize>,
        is_planar: bool,
    ) -> PyResult<Self> {
        let points = points.as_slice()?.as_chunks().0.iter().map(|&[x, y]| Point::new(x, y)).collect();
        let space = if is_planar { Space::Planar } else { Space::Geographic };
        let trips = py.detach(|| Trips::of_lines(space, points, &lengths));
        Ok(Self(Arc::new(trips.map_err(|error| PyValueError::new_err(error.to_string()))?)))
    }
}

#[pymethods]
#[expect(clippy::needless_pass_by_value, reason = "that is how dicts come from Python")]
impl FeatureModel {
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        Self::from_bytes(bytes, "the pickle").map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (self.to_bytes(),))
    }

    #[staticmethod]
    fn of_lines(py: Python<'_>, lines: &Lines, keywords: Keywords) -> PyResult<Self> {
        let trips = Arc::clone(&lines.0);
        let options = options::<Featuring>(&keywords)?.options();
        in_parallel(py, move || Ok(Self(Arc::new(trodden::mipo::FeatureModel::fit(&trips, None, &options)?))))
    }

    #[staticmethod]
    fn of_groups(py: Python<'_>, products: &Products, keywords: Keywords) -> PyResult<Self> {
        let ranked = products.ranked.clone();
        let options = options::<Featuring>(&keywords)?.options();
        in_parallel(py, move || {
            let GroupedTrips { trips, groups, .. } =
                &ranked.ok_or_else(|| unexpected("no trips were ranked"))?.input;
            Ok(Self(Arc::new(trodden::mipo::FeatureModel::fit(trips, Some(groups), &options)?)))
        })
    }

    #[getter]
    fn names(&self) -> Vec<String> {
        self.0.names()
    }

    fn line_rows<'py>(&self, py: Python<'py>, lines: &Lines) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let model = Arc::clone(&self.0);
        let trips = Arc::clone(&lines.0);
        array(py, in_parallel(py, move || Ok(model.features(&trips, None)?))?.table)
    }

    /// They are scaled as detectors get them.
    fn group_rows<'py>(&self, py: Python<'py>, products: &Products) -> PyResult<Rows<'py>> {
        let model = Arc::clone(&self.0);
        let ranked = products.ranked.clone();
        let Features { trips, table, .. } = in_parallel(py, move || {
            let GroupedTrips { trips, groups, .. } =
                &ranked.ok_or_else(|| unexpected("no trips were ranked"))?.input;
            Ok(model.features(trips, groups.within.as_ref())?)
        })?;
        let (trips, groups) = trips.into_iter().unzip();
        Ok((PyArray1::from_vec(py, trips), PyArray1::from_vec(py, groups), array(py, table)?))
    }
}
