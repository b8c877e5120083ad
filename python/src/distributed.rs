//! The tasks that Spark runs.

use std::collections::BTreeMap;

use pyo3::{prelude::*, types::PyType};
use pyo3_arrow::PyRecordBatch;
use trodden::distributed::{Goal, Plan, Step};
use trodden_io::{ArrowTable, distributed};
use trodden_pipeline::distributed::{Scoring, Summing, review};

use crate::{
    arrow::{PyBatches, PyTable, py_table, table},
    command::roles,
    error::{exception, spelled, unexpected},
    keywords::{Keywords, options},
    work::on_one_thread,
};

type Recipe<'py> = (Keywords, bool, Bound<'py, PyAny>, Option<Vec<u8>>);

/// All that an executor must know. It pickles.
#[pyclass(frozen, module = "trodden._native")]
pub(crate) struct Job {
    keywords: Keywords,
    head: ArrowTable,
    shared: distributed::Job,
}

fn failed(cause: impl std::fmt::Display) -> PyErr {
    exception(unexpected(cause))
}

fn step(name: &str) -> PyResult<Step> {
    serde_json::from_value(name.into()).map_err(failed)
}

impl Job {
    fn following(&self, plan: Plan) -> Self {
        let shared = distributed::Job { plan, ..self.shared.clone() };
        Self { keywords: self.keywords.clone(), head: self.head.clone(), shared }
    }
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (keywords, wants_corridors, head, plan = None))]
    fn new(keywords: Keywords, wants_corridors: bool, head: PyTable, plan: Option<&[u8]>) -> PyResult<Self> {
        let head = table("the table", head);
        let shared = if wants_corridors {
            let options: Summing = options(&keywords)?;
            on_one_thread(|| options.job(&head))?
        } else {
            let options: Scoring = options(&keywords)?;
            on_one_thread(|| options.job(&head))?
        };
        let fresh = Self { keywords, head, shared };
        if let Some(plan) = plan { fresh.with_plan(plan) } else { Ok(fresh) }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, Recipe<'py>)> {
        let plan = postcard::to_stdvec(&self.shared.plan).map_err(failed)?;
        let wants_corridors = matches!(self.shared.goal, Goal::Corridors(..));
        let recipe = (self.keywords.clone(), wants_corridors, py_table(py, &self.head)?, Some(plan));
        Ok((py.get_type::<Self>(), recipe))
    }

    fn with_plan(&self, plan: &[u8]) -> PyResult<Self> {
        Ok(self.following(postcard::from_bytes(plan).map_err(failed)?))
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

    /// Returns the warnings, unless the rows made no sense at all.
    fn review(&self) -> PyResult<Vec<String>> {
        Ok(review(&self.shared).map_err(exception)?.iter().map(spelled).collect())
    }

    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(&self.shared.summary()).map_err(failed)
    }

    fn task(&self, step_name: Option<&str>, partition: u32, threads: usize) -> PyResult<Task> {
        let task = self.shared.task(step_name.map(step).transpose()?, partition);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().map_err(failed)?;
        Ok(Task { task: Some(task), pool })
    }
}

/// Spark stops a task by ending its process, so no call here waits for Ctrl-C.
#[pyclass(unsendable, module = "trodden._native")]
pub(crate) struct Task {
    task: Option<distributed::Task>,
    pool: rayon::ThreadPool,
}

impl Task {
    fn work<T: Send>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Option<distributed::Task>) -> Option<trodden_io::Result<T>> + Send,
    ) -> PyResult<T> {
        let Self { task, pool } = self;
        py.detach(|| pool.install(|| work(task)))
            .ok_or_else(|| failed("the task has ended"))?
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
        postcard::to_stdvec(&self.work(py, |task| Some(task.take()?.conclude()))?).map_err(failed)
    }
}
