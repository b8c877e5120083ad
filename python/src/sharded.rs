//! The tasks that Spark runs.

use std::collections::BTreeMap;

use anyhow::Context;
use pyo3::{prelude::*, types::PyType};
use pyo3_arrow::PyRecordBatch;
use trodden::sharded::{Goal, Plan, Step};
use trodden_cli::{CorridorSettings, TripSettings};
use trodden_io::{ArrowTable, sharded};

use crate::{
    arrow::{PyBatches, PyTable, py_table, table},
    command::{decoder, roles},
    error::{exception, with_keywords},
    model::Model,
};

type Recipe<'py> = (Vec<String>, bool, Bound<'py, PyAny>, Option<Model>, Option<Vec<u8>>);

/// All that an executor must know. It pickles.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Job {
    arguments: Vec<String>,
    head: ArrowTable,
    model: Option<Model>,
    shared: sharded::Job,
}

fn step(name: &str) -> PyResult<Step> {
    serde_json::from_value(name.into()).map_err(exception)
}

fn job(
    arguments: &[String],
    wants_corridors: bool,
    head: &ArrowTable,
    model: Option<&Model>,
) -> anyhow::Result<sharded::Job> {
    if wants_corridors {
        let settings = CorridorSettings::of(arguments)?;
        let (decoder, goal) = (
            decoder(head, &settings.reading()?)?,
            Goal::Corridors(settings.streaming(), settings.drawing()?),
        );
        return Ok(sharded::Job {
            plan: Plan::new(decoder.space()),
            decoder,
            kept: Vec::new(),
            within: None,
            goal,
        });
    }
    let (settings, saved) = (TripSettings::of(arguments)?, model.map(|model| &model.0));
    let within = settings.within(saved)?;
    let decoder = decoder(head, &settings.reading(within.as_ref())?)?;
    saved.map_or(Ok(()), |saved| saved.check_space(decoder.space()))?;
    let groups = settings.groups(decoder.space())?;
    let goal = Goal::Trips {
        cutting: settings.cutting(),
        grouping: groups.grouping,
        either_direction: groups.either_direction,
        threshold: settings.threshold(),
        model: saved.map(|saved| saved.model.clone()),
    };
    Ok(sharded::Job {
        plan: Plan::new(decoder.space()),
        decoder,
        kept: settings.kept().to_vec(),
        within,
        goal,
    })
}

impl Job {
    fn following(&self, plan: Plan) -> Self {
        let shared = sharded::Job { plan, ..self.shared.clone() };
        Self { arguments: self.arguments.clone(), head: self.head.clone(), model: self.model.clone(), shared }
    }
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (arguments, wants_corridors, head, model, plan = None))]
    fn new(
        arguments: Vec<String>,
        wants_corridors: bool,
        head: PyTable,
        model: Option<Model>,
        plan: Option<&[u8]>,
    ) -> PyResult<Self> {
        let head = table("the table", head);
        let shared = job(&arguments, wants_corridors, &head, model.as_ref()).map_err(exception)?;
        let fresh = Self { arguments, head, model, shared };
        if let Some(plan) = plan { fresh.with_plan(plan) } else { Ok(fresh) }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Recipe<'py>)> {
        let (plan, wants_corridors) = (
            postcard::to_stdvec(&self.shared.plan).map_err(exception)?,
            matches!(self.shared.goal, Goal::Corridors(..)),
        );
        Ok((
            py.get_type::<Self>(),
            (
                self.arguments.clone(),
                wants_corridors,
                py_table(py, &self.head)?,
                self.model.clone(),
                Some(plan),
            ),
        ))
    }

    fn with_plan(&self, plan: &[u8]) -> PyResult<Self> {
        Ok(self.following(postcard::from_bytes(plan).map_err(exception)?))
    }

    fn with_threshold(&self, threshold: f64) -> Self {
        let mut plan = self.shared.plan.clone();
        plan.threshold = Some(threshold);
        self.following(plan)
    }

    #[getter]
    fn roles(&self) -> BTreeMap<String, String> {
        roles(self.shared.decoder.roles())
    }

    /// The names of the columns that are read.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.shared.decoder.columns(&self.head)
    }

    fn result_columns(&self, step_name: &str) -> PyResult<PyBatches> {
        self.shared.columns(step(step_name)?).map(PyBatches).map_err(exception)
    }

    fn corridors(&self) -> PyResult<PyBatches> {
        self.shared.corridors().map(PyBatches).map_err(exception)
    }

    fn warnings(&self) -> Vec<String> {
        self.shared.warnings().iter().map(|warning| with_keywords(&warning.to_string())).collect()
    }

    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(&self.shared.summary()).map_err(exception)
    }

    fn task(&self, step_name: Option<&str>, partition: u32, threads: usize) -> PyResult<Task> {
        let task = self.shared.task(step_name.map(step).transpose()?, partition);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().map_err(exception)?;
        Ok(Task { task: Some(task), pool })
    }
}

/// Spark stops a task by ending its process, so no call here waits for Ctrl-C.
#[pyclass(unsendable, module = "trodden._native")]
pub(crate) struct Task {
    task: Option<sharded::Task>,
    pool: rayon::ThreadPool,
}

impl Task {
    fn work<T: Send>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Option<sharded::Task>) -> Option<trodden_io::Result<T>> + Send,
    ) -> PyResult<T> {
        let Self { task, pool } = self;
        py.detach(|| pool.install(|| work(task)))
            .context("the task has ended")
            .map_err(exception)?
            .map_err(exception)
    }
}

#[pymethods]
impl Task {
    fn push(&mut self, py: Python<'_>, batch: PyRecordBatch) -> PyResult<PyBatches> {
        self.work(py, |task| Some(task.as_mut()?.push(batch.into_inner()))).map(PyBatches)
    }

    fn finish(&mut self, py: Python<'_>) -> PyResult<PyBatches> {
        self.work(py, |task| Some(task.take()?.finish())).map(PyBatches)
    }

    fn conclude(&mut self, py: Python<'_>) -> PyResult<Vec<u8>> {
        postcard::to_stdvec(&self.work(py, |task| Some(task.take()?.conclude()))?).map_err(exception)
    }
}
