//! The commands, on files or on tables in memory.

use std::{any::Any, collections::BTreeMap, ffi::OsString, num::NonZeroUsize, path::PathBuf, sync::Arc};

use arrow_array::RecordBatch;
use numpy::PyArray1;
use pyo3::prelude::*;
use trodden_io::{Error, Result, Role, Table};
use trodden_pipeline::{
    Level, Outcome, Source,
    commands::{self, Answer, Ranked, Simulate},
    on_threads,
    options::{Content, Destination, Options},
};

use crate::{
    arrow::{PyBatches, PyTable, table},
    error::{exception, spelled, unexpected},
    keywords::{Keywords, keyword, options, settings},
    model::Model,
    work::interruptible,
};

pub(crate) fn roles(roles: Vec<(Role, String)>) -> BTreeMap<String, String> {
    roles.into_iter().map(|(role, column)| (role.name().to_owned(), column)).collect()
}

/// What a command has made.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Products {
    /// By the keywords of their outputs. The main one is `output`.
    tables: BTreeMap<String, Vec<RecordBatch>>,
    #[pyo3(get)]
    is_planar: bool,
    /// As JSON.
    #[pyo3(get)]
    summary: String,
    #[pyo3(get)]
    page: Option<String>,
    #[pyo3(get)]
    roles: BTreeMap<String, String>,
    #[pyo3(get)]
    notes: Vec<String>,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    model: Option<Model>,
    /// Only `outliers` has it.
    pub ranked: Option<Arc<Ranked>>,
}

impl Products {
    fn of((outputs, outcome): Answer) -> Result<Self> {
        let Outcome { found, summary, notes, roles: columns, page } = outcome;
        let mut tables = BTreeMap::<String, Vec<RecordBatch>>::new();
        let mut is_planar = false;
        let mut add = |name: &str, parts: &[Table<'_>]| {
            for part in parts {
                is_planar |= part.is_planar();
                tables.entry(keyword(name)).or_default().extend(part.to_arrow().map_err(unexpected)?);
            }
            Ok(())
        };
        add("output", &[found.table()])?;
        for (name, content, destination) in &outputs {
            if (content, destination) == (&Content::Table, &Destination::Memory) {
                found.with_further_table(name, &mut |parts| add(name, parts))?;
            }
        }
        let mut html = Vec::new();
        page.iter().try_for_each(|page| page.write(&mut html)).map_err(unexpected)?;
        let said = |level| {
            notes.iter().filter(|note| note.level == level).map(|note| spelled(&note.message)).collect()
        };
        Ok(Self {
            tables,
            is_planar,
            summary: serde_json::to_string(&summary).map_err(unexpected)?,
            page: page.and(String::from_utf8(html).ok()),
            roles: roles(columns),
            notes: said(Level::Note),
            warnings: said(Level::Warning),
            model: found.model().map(|model| Model(Arc::new(model.clone()))),
            ranked: (found as Box<dyn Any>).downcast().ok().map(Arc::from),
        })
    }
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
        PyArray1::from_slice(py, self.ranked.as_ref().map_or(&[], |ranked| ranked.outliers.ranking()))
    }

    /// In the order of the trips, with NaN where there is none.
    #[getter]
    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        let verdicts = self.ranked.iter().flat_map(|ranked| ranked.outliers.verdicts());
        PyArray1::from_iter(py, verdicts.map(|verdict| verdict.map_or(f64::NAN, |scored| scored.score)))
    }
}

/// Runs a command on `tables`, each with its name, or else on `paths`.
#[pyfunction]
pub(crate) fn call(
    py: Python<'_>,
    command: String,
    keywords: Keywords,
    paths: Vec<PathBuf>,
    tables: Vec<(String, PyTable)>,
    threads: Option<NonZeroUsize>,
) -> PyResult<Products> {
    let tables: Vec<_> = tables.into_iter().map(|(name, rows)| table(&name, rows)).collect();
    let source = if tables.is_empty() { Source::Files(paths) } else { Source::Tables(tables) };
    interruptible(py, move |listener| {
        let command =
            commands::ALL.iter().find(|own| own.name == command).ok_or_else(|| unexpected(&command))?;
        on_threads(threads, || Products::of((command.run)(&settings(&keywords), &source, listener)?))
    })
}

#[pyfunction]
#[expect(clippy::needless_pass_by_value, reason = "that is how dicts come from Python")]
pub(crate) fn simulate(
    py: Python<'_>,
    keywords: Keywords,
    threads: Option<NonZeroUsize>,
) -> PyResult<Products> {
    let options: Simulate = options(&keywords)?;
    interruptible(py, move |listener| {
        on_threads(threads, || {
            let mut fixes = Vec::new();
            let outcome =
                options.run(&mut |table| table.to_arrow().map(|more| fixes.extend(more)), listener)?;
            let mut products = Products::of((options.outputs(), outcome.erased()))?;
            if !fixes.is_empty() {
                products.tables.insert("output".to_owned(), fixes);
            }
            Ok::<_, Error>(products)
        })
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
