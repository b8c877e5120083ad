//! The live engine, fed from tables.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use pyo3::{prelude::*, types::PyType};
use trodden::{
    Batch, Silent, Space, Watch, WatchOptions,
    stored::{Damaged, Recorded, v1, v2},
    tracks::DropReason,
    watch::Finished,
};
use trodden_io::{
    ArrowTable, ReadOptions, Stored, Summary, TableDecoder, loss_warning, message, option,
    tables::{self, CorridorSet},
};
use trodden_pipeline::options::{Drawing, Streaming};

use crate::{
    arrow::{PyBatches, PyTable, py_table, table},
    command::roles,
    error::{exception, spelled, unexpected},
    keywords::{Keywords, Setting, keyword, options},
    work::{in_parallel, on_one_thread},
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
    keywords: Keywords,
    reading: ReadOptions,
    /// The first rows, and the layout that they have settled.
    head: ArrowTable,
    decoder: Arc<TableDecoder>,
    state: Arc<Mutex<State>>,
}

/// The options in a pickle.
#[derive(FromPyObject)]
enum PickledOptions {
    Keywords(Keywords),
    /// As words such as `--radius=80m`.
    Format1(Vec<String>),
}

impl PickledOptions {
    fn migrated(self) -> Keywords {
        let words = match self {
            Self::Keywords(keywords) => return keywords,
            Self::Format1(words) => words,
        };
        let mut values = BTreeMap::<String, Vec<_>>::new();
        for (name, value) in words.iter().filter_map(|word| word.trim_prefix("--").split_once('=')) {
            values.entry(keyword(name)).or_default().push(value.into());
        }
        values.into_iter().map(|(keyword, values)| (keyword, Setting::Values(values))).collect()
    }
}

fn with_state<T>(state: &Mutex<State>, work: impl FnOnce(&mut State) -> T) -> T {
    work(&mut state.lock().unwrap_or_else(PoisonError::into_inner))
}

#[pymethods]
impl Clusterer {
    #[new]
    #[pyo3(signature = (keywords, head, state = None))]
    fn new(keywords: PickledOptions, head: PyTable, state: Option<&[u8]>) -> PyResult<Self> {
        let keywords = keywords.migrated();
        let streaming: Streaming = options(&keywords)?;
        let head = table(NAME, head);
        let (reading, decoder) = on_one_thread(|| {
            let reading = streaming.clustering.reading.options(Some(&head))?;
            let decoder = TableDecoder::new(&head, &reading)?;
            decoder.require_times().map(|()| (reading, decoder))
        })?;
        let stored =
            state.map(|bytes| State::from_bytes(bytes, "the pickle")).transpose().map_err(exception)?;
        let state = stored
            .unwrap_or_else(|| State(Watch::new(WatchOptions { strayings: false, ..streaming.options() })));
        Ok(Self { keywords, reading, head, decoder: Arc::new(decoder), state: Arc::new(Mutex::new(state)) })
    }

    #[expect(clippy::type_complexity, reason = "that is the protocol")]
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Keywords, Bound<'py, PyAny>, Vec<u8>))> {
        let state = py.detach(|| with_state(&self.state, |state| state.to_bytes()));
        Ok((py.get_type::<Self>(), (self.keywords.clone(), py_table(py, &self.head)?, state)))
    }

    /// Refuses options that cannot be used.
    #[staticmethod]
    #[expect(clippy::needless_pass_by_value, reason = "that is how dicts come from Python")]
    fn check(keywords: Keywords) -> PyResult<()> {
        options::<Streaming>(&keywords)?.clustering.reading.options(None).map(drop).map_err(exception)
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
        let decoder = Arc::clone(&self.decoder);
        let state = Arc::clone(&self.state);
        let rows = table(NAME, rows);
        in_parallel(py, move || {
            let batches = decoder.decode(&rows, 0)?.batches;
            let batches = if sort { Batch::in_time_order(&batches).into_iter().collect() } else { batches };
            with_state(&state, |State(watch)| {
                batches.iter().try_for_each(|rows| watch.take(0, rows))?;
                let rewind = (!watch.advance(&[]).rewinds.is_empty()).then(|| {
                    message!["the time has gone back for fixes that came too late, which ends every track; learn them in time order, all objects together"]
                });
                let standing = watch.standing();
                let late = standing.dropped.count(DropReason::Late);
                let read = standing.read();
                let lateness = (100 * late > read).then(|| {
                    message!["{late} of {read} fixes came too late; learn them in time order, all objects together, or raise ", option("lateness")]
                });
                let losses = loss_warning(standing.used + standing.waiting, standing.dropped);
                let all = [
                    ("layout", decoder.warnings().first().cloned()),
                    ("late", lateness.or(rewind)),
                    ("losses", losses),
                ];
                Ok(all.into_iter().filter_map(|(topic, words)| Some((topic, spelled(&words?)))).collect())
            })
        })
    }

    /// The corridors of every row so far, whether they are planar, and the summary.
    #[expect(clippy::needless_pass_by_value, reason = "that is how dicts come from Python")]
    fn corridors(&self, py: Python<'_>, keywords: Keywords) -> PyResult<(PyBatches, bool, String)> {
        let options = options::<Drawing>(&keywords)?.stream_options(&self.reading).map_err(exception)?;
        let state = Arc::clone(&self.state);
        let (table, is_planar, summary) = in_parallel(py, move || {
            let Finished { stream, options: settled, .. } =
                with_state(&state, |State(watch)| watch.snapshot()).finish();
            let found = stream.corridors(&options, &Silent)?;
            let space = stream.rules().space;
            let table =
                tables::corridors(&[CorridorSet::of(&found.all)], space).to_arrow().map_err(unexpected)?;
            let summary = serde_json::to_string(
                &Summary::of_stream(&stream, &options)
                    .with_feed(&settled, &BTreeMap::new())
                    .with_corridors(&found),
            )
            .map_err(unexpected)?;
            Ok((table, space == Space::Planar, summary))
        })?;
        Ok((PyBatches(table), is_planar, summary))
    }
}
