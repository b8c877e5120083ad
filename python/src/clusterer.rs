//! The live engine, fed from tables.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use pyo3::{prelude::*, types::PyType};
use trodden::{
    Batch, DropReason, Finished, Silent, Space, Watch, WatchOptions,
    stored::{Damaged, Recorded, v1, v2},
};
use trodden_cli::CorridorSettings;
use trodden_io::{
    ArrowTable, Stored, Summary, TableDecoder, loss_warning, message, option,
    tables::{self, CorridorSet},
};

use crate::{
    arrow::{PyBatches, PyTable, py_table, table},
    command::{decoder, roles},
    error::{exception, with_keywords},
    work::in_parallel,
};

const NAME: &str = "the table";

#[derive(Clone)]
struct State(Watch);

impl Stored for State {
    const NOUN: &str = "stream clusterer";
    const REMEDY: &str = "use another copy";
    const MAGIC: [u8; 8] = *b"TRODDENS";
    type Format1 = v1::Watch;
}

impl Recorded for State {
    type Record = v2::Watch;

    fn to_record(&self) -> Self::Record {
        self.0.to_record()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Watch::from_record(record).map(Self)
    }
}

#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Clusterer {
    arguments: Vec<String>,
    /// The first rows, and the layout that they have settled.
    head: ArrowTable,
    decoder: Arc<TableDecoder>,
    state: Arc<Mutex<State>>,
}

fn with_state<T>(state: &Mutex<State>, work: impl FnOnce(&mut State) -> T) -> T {
    work(&mut state.lock().unwrap_or_else(PoisonError::into_inner))
}

#[pymethods]
impl Clusterer {
    #[new]
    #[pyo3(signature = (arguments, head, state = None))]
    fn new(arguments: Vec<String>, head: PyTable, state: Option<&[u8]>) -> PyResult<Self> {
        let (settings, head) = (CorridorSettings::of(&arguments).map_err(exception)?, table(NAME, head));
        let decoder = decoder(&head, &settings.reading().map_err(exception)?).map_err(exception)?;
        decoder.require_times().map_err(exception)?;
        let stored =
            state.map(|bytes| State::from_bytes(bytes, "the pickle")).transpose().map_err(exception)?;
        let state = stored
            .unwrap_or_else(|| State(Watch::new(WatchOptions { strayings: false, ..settings.watching() })));
        Ok(Self { arguments, head, decoder: Arc::new(decoder), state: Arc::new(Mutex::new(state)) })
    }

    #[expect(clippy::type_complexity, reason = "that is the protocol")]
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Vec<String>, Bound<'py, PyAny>, Vec<u8>))> {
        let state = py.detach(|| with_state(&self.state, |state| state.to_bytes()));
        Ok((py.get_type::<Self>(), (self.arguments.clone(), py_table(py, &self.head)?, state)))
    }

    /// Refuses options that cannot be used.
    #[staticmethod]
    #[expect(clippy::needless_pass_by_value, reason = "that is how lists come from Python")]
    fn check(arguments: Vec<String>) -> PyResult<()> {
        CorridorSettings::of(&arguments).map_err(exception)?.drawing().map(drop).map_err(exception)
    }

    #[getter]
    fn roles(&self) -> BTreeMap<String, String> {
        roles(self.decoder.roles())
    }

    /// The names of the columns that are read.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.decoder.columns(&self.head)
    }

    /// Returns what the user should hear of the rows so far, each with its topic.
    fn learn(&self, py: Python<'_>, rows: PyTable, sort: bool) -> PyResult<Vec<(&'static str, String)>> {
        let (decoder, state, rows) = (Arc::clone(&self.decoder), Arc::clone(&self.state), table(NAME, rows));
        in_parallel(py, move || {
            let batches = decoder.decode(&rows, 0)?.batches;
            let batches = if sort { Batch::in_time_order(&batches).into_iter().collect() } else { batches };
            with_state(&state, |State(watch)| {
                batches.iter().try_for_each(|rows| watch.take(0, rows))?;
                watch.advance(&[]);
                let standing = watch.standing();
                let late = standing.dropped.count(DropReason::Late);
                let read = standing.read();
                let lateness = (100 * late > read).then(|| {
                    message!["{late} of {read} fixes came too late; learn them in time order, all objects together, or raise ", option("lateness")]
                });
                let losses = loss_warning(standing.used + standing.waiting, standing.dropped);
                let all =
                    [("layout", decoder.warnings().first().cloned()), ("late", lateness), ("losses", losses)];
                Ok(all
                    .into_iter()
                    .filter_map(|(topic, words)| Some((topic, with_keywords(&words?.to_string()))))
                    .collect())
            })
        })
    }

    /// The corridors of every row so far, whether they are planar, and the summary.
    fn corridors(&self, py: Python<'_>, arguments: Vec<String>) -> PyResult<(PyBatches, bool, String)> {
        let state = Arc::clone(&self.state);
        let (table, is_planar, summary) = in_parallel(py, move || {
            let options = CorridorSettings::of(&arguments)?.drawing()?;
            let Finished { stream, options: settled, .. } =
                with_state(&state, |State(watch)| watch.snapshot()).finish();
            let (found, space) = (stream.corridors(&options, &Silent)?, stream.rules().space);
            let table = tables::corridors(&[CorridorSet::of(&found.all)], space).to_arrow()?;
            let summary = serde_json::to_string(
                &Summary::of_stream(&stream, &options)
                    .with_feed(&settled, &BTreeMap::new())
                    .with_corridors(&found),
            )?;
            Ok((table, space == Space::Planar, summary))
        })?;
        Ok((PyBatches(table), is_planar, summary))
    }
}
