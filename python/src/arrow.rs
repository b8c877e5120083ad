//! Arrow data on its way to and from PyArrow. No values are copied.

use arrow_array::RecordBatch;
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatch;
pub(crate) use pyo3_arrow::PyTable;
use trodden_io::ArrowTable;

/// Batches that reach Python as a list of `pyarrow.RecordBatch`.
pub(crate) struct PyBatches(pub Vec<RecordBatch>);

impl<'py> IntoPyObject<'py> for PyBatches {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let batches = self.0.into_iter().map(|batch| PyRecordBatch::new(batch).into_pyarrow(py));
        batches.collect::<PyResult<Vec<_>>>()?.into_pyobject(py)
    }
}

pub(crate) fn table(name: &str, table: PyTable) -> ArrowTable {
    let (batches, schema) = table.into_inner();
    ArrowTable { name: name.to_owned(), schema, batches }
}

pub(crate) fn py_table<'py>(py: Python<'py>, table: &ArrowTable) -> PyResult<Bound<'py, PyAny>> {
    PyTable::try_new(table.batches.clone(), table.schema.clone())?.into_pyarrow(py)
}
