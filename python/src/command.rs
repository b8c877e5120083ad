//! The commands, on files or on tables in memory.

use std::{collections::BTreeMap, ffi::OsString, sync::Arc};

use arrow_array::RecordBatch;
use numpy::PyArray1;
use pyo3::prelude::*;
use trodden::{GroupOptions, Outliers, Trips};
use trodden_cli::Embedding;
use trodden_io::{ArrowTable, ReadOptions, Role, TableDecoder};

use crate::{
    arrow::{PyBatches, PyTable, table},
    error::{exception, with_keywords},
    model::Model,
    work::interruptible,
};

/// On a thread of its own, since a pool that lives on would hang a forked process.
pub(crate) fn decoder(head: &ArrowTable, reading: &ReadOptions) -> anyhow::Result<TableDecoder> {
    Ok(trodden_cli::on_threads(Some(1), || TableDecoder::new(head, reading))??)
}

pub(crate) fn roles(roles: Vec<(Role, String)>) -> BTreeMap<String, String> {
    roles.into_iter().map(|(role, column)| (role.name().to_owned(), column)).collect()
}

/// What a command has made.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Products {
    tables: BTreeMap<String, Vec<RecordBatch>>,
    #[pyo3(get)]
    is_planar: bool,
    #[pyo3(get)]
    texts: BTreeMap<String, String>,
    #[pyo3(get)]
    roles: BTreeMap<String, String>,
    #[pyo3(get)]
    notes: Vec<String>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    model: Option<Model>,
    pub scored: Option<Arc<(Trips, GroupOptions, Outliers)>>,
}

#[pymethods]
impl Products {
    #[getter]
    fn tables(&self) -> BTreeMap<&str, PyBatches> {
        self.tables.iter().map(|(name, table)| (&**name, PyBatches(table.clone()))).collect()
    }

    /// The place among all trips of each row of the ranking.
    #[getter]
    fn ranking<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_slice(py, self.scored.as_ref().map_or(&[], |scored| scored.2.ranking()))
    }

    /// In the order of the trips, with NaN where there is none.
    #[getter]
    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        let verdicts = self.scored.iter().flat_map(|scored| scored.2.verdicts());
        PyArray1::from_iter(py, verdicts.map(|verdict| verdict.map_or(f64::NAN, |scored| scored.score)))
    }
}

#[pyfunction]
pub(crate) fn call(
    py: Python<'_>,
    arguments: Vec<OsString>,
    tables: Vec<(String, PyTable)>,
    model: Option<Model>,
) -> PyResult<Products> {
    let (tables, model) =
        (tables.into_iter().map(|(name, rows)| table(&name, rows)).collect(), model.map(|model| model.0));
    let made =
        interruptible(py, move |cancel| trodden_cli::call(arguments, Embedding { tables, model, cancel }))?;
    let spelled = |texts: Vec<String>| texts.iter().map(|text| with_keywords(text)).collect();
    Ok(Products {
        tables: made.tables,
        is_planar: made.is_planar,
        texts: made.texts,
        roles: roles(made.roles),
        notes: spelled(made.notes),
        warnings: spelled(made.warnings),
        model: made.model.map(Model),
        scored: made.scored.map(Arc::new),
    })
}

/// The text that the values of a column have in results.
#[pyfunction]
pub(crate) fn as_text(column: PyTable) -> Vec<String> {
    table("", column).as_text().concat()
}

/// A time zone as Arrow and Spark write it.
#[pyfunction]
pub(crate) fn zone_name(zone: &str) -> PyResult<String> {
    Ok(trodden_io::zone_name(&trodden_io::parse_timezone(zone).map_err(exception)?)
        .unwrap_or_else(|| zone.to_owned()))
}

/// The command line itself. It returns the exit code.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| trodden_cli::run(arguments))
}

#[pyfunction]
pub(crate) fn options_of(command: &str) -> Vec<String> {
    trodden_cli::options_of(command)
}
