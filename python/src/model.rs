use std::{path::PathBuf, sync::Arc};

use pyo3::{prelude::*, types::PyType};
use trodden::Space;
use trodden_io::{Output, SavedModel, Stored};

use crate::{error::exception, work::interruptible};

/// What `save_model=` keeps.
#[pyclass(frozen, from_py_object, module = "trodden._native")]
#[derive(Clone)]
pub(crate) struct Model(pub Arc<SavedModel>);

#[pymethods]
impl Model {
    #[new]
    pub fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| SavedModel::from_bytes(bytes, "the pickle")).map(Arc::new).map(Self).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (py.detach(|| self.0.to_bytes()),))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        interruptible(py, move |_| Ok(Self(Arc::new(SavedModel::load(&path)?))))
    }

    #[expect(clippy::needless_pass_by_value, reason = "Python's paths convert only to owned ones")]
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&Output::new(&path)?)).map_err(exception)
    }

    fn with_threshold(&self, threshold: f64) -> Self {
        Self(Arc::new(SavedModel {
            model: self.0.model.clone().with_threshold(threshold),
            within: self.0.within.clone(),
        }))
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.0.model.threshold()
    }

    #[getter]
    fn is_planar(&self) -> bool {
        self.0.model.space() == Space::Planar
    }
}
