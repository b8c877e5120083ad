//! [`trodden::distributed`] over Arrow: rows in, parcels between the steps, and tables out.

use std::{io, sync::Arc};

use arrow_array::{
    ArrayRef, BinaryArray, Float64Array, Int64Array, RecordBatch, cast::AsArray, types::Int64Type,
};
use arrow_schema::DataType;
use trodden::{
    Batch, OutlierOptions, Outliers, Silent, Trips,
    distributed::{self, Goal, Parcel, Plan, Product, Step, Worker},
    groups::Strata,
};

use crate::{ArrowTable, Error, Result, Summary, TableDecoder, Within, tables};

/// Parcels in one batch.
const BATCH_PARCELS: usize = 4096;

/// All that a machine must know to do its part of a run.
///
/// Parcels travel in the columns `key`, `order`, `sequence` and `content`. To shuffle them, bring each key
/// to one place, and sort by the first three.
#[derive(Debug, Clone)]
pub struct Job {
    /// The layout of the rows.
    pub decoder: TableDecoder,
    /// The columns that results show.
    pub kept: Vec<String>,
    /// What trips must share to be compared.
    pub within: Option<Within>,
    /// What the user wants.
    pub goal: Goal,
    /// What has been concluded so far.
    pub plan: Plan,
}

/// One machine's part in one step.
pub struct Task {
    job: Job,
    /// `None` while rows are scattered.
    worker: Option<Worker>,
    rows: Vec<Batch>,
    /// The partition's number, then a count of what it has sent.
    sequence: i64,
}

impl Job {
    /// With no `step`, the task scatters the rows of the input's partition of that number.
    pub fn task(&self, step: Option<Step>, partition: u32) -> Task {
        let within = self.within.clone();
        let strata_of = move |trips: &Trips| within.as_ref().map(|within| within.strata_of_some(trips));
        let worker = step.map(|step| Worker::new(step, self.goal.clone(), self.plan.clone(), strata_of));
        Task { job: self.clone(), worker, rows: Vec::new(), sequence: i64::from(partition) << 40 }
    }

    /// No rows, with the columns that [`Step::Score`] or else [`Step::List`] gives.
    ///
    /// # Errors
    /// If Arrow refuses them.
    pub fn columns(&self, step: Step) -> Result<Vec<RecordBatch>> {
        let none = Trips::of_lines(self.plan.space, Vec::new(), &[])?;
        if step != Step::Score {
            return tables::trips(&none, &self.kept).to_arrow().map_err(damaged);
        }
        let strata = self.within.as_ref().map(|within| within.strata_of_some(&none));
        self.scored(
            &none,
            &trodden::find_outliers(&none, &OutlierOptions::default(), &Silent)?,
            strata.as_ref(),
        )
    }

    /// The table of outliers with one more column, `exact_score`, which ranks the rows of all machines.
    fn scored(
        &self,
        trips: &Trips,
        outliers: &Outliers,
        strata: Option<&Strata>,
    ) -> Result<Vec<RecordBatch>> {
        let mut scores = outliers
            .ranking()
            .iter()
            .map(|&trip| outliers.verdicts()[trip as usize].ok().map(|scored| scored.score));
        let widen = |batch: RecordBatch| {
            let exact: ArrayRef = Arc::new(scores.by_ref().take(batch.num_rows()).collect::<Float64Array>());
            let (schema, columns, _) = batch.into_parts();
            let named = schema
                .fields()
                .iter()
                .map(|field| &**field.name())
                .zip(columns)
                .chain([("exact_score", exact)]);
            RecordBatch::try_from_iter_with_nullable(named.map(|(name, column)| (name, column, true)))
                .map_err(damaged)
        };
        tables::outliers(trips, outliers, strata, &self.kept)
            .to_arrow()
            .map_err(damaged)?
            .into_iter()
            .map(widen)
            .collect()
    }

    /// The corridors, once they are drawn.
    ///
    /// # Errors
    /// If Arrow refuses them.
    pub fn corridors(&self) -> Result<Vec<RecordBatch>> {
        let found = self.plan.corridors.as_ref().map_or(&[][..], |(found, ..)| &found.all);
        tables::corridors(&[tables::CorridorSet::of(found)], self.plan.space).to_arrow().map_err(damaged)
    }

    /// The account of the run so far, but for the counts of scored and flagged trips.
    pub fn summary(&self) -> Option<Summary> {
        let Plan { space, account, .. } = self.plan;
        if let (Goal::Corridors(_, drawing), Some((found, tally, clusters))) =
            (&self.goal, &self.plan.corridors)
        {
            return Some(
                Summary::of_clustering(&self.plan.stream_rules?, account, *tally, *clusters, drawing)
                    .with_corridors(found)
                    .within(None),
            );
        }
        let summary = Summary::of_cutting(&self.plan.trip_rules?, space, account);
        let (&Goal::Trips { grouping, either_direction, threshold, ref model, .. }, Some(score)) =
            (&self.goal, self.plan.threshold)
        else {
            return Some(summary);
        };
        let own = trodden::mipo::GroupOptions { grouping, either_direction, within: None };
        let groups = model.as_ref().map_or(own, |model| model.group_options(None));
        let summary = summary.with_groups(&groups).within(self.within.as_ref().map(Within::key));
        Some(summary.with_threshold(
            self.plan.groups(),
            Some(score),
            &OutlierOptions { threshold, ..OutlierOptions::default() },
        ))
    }
}

impl Task {
    /// Takes some rows or parcels, and returns the parcels or rows that are ready.
    ///
    /// # Errors
    /// If they are not what its step takes.
    pub fn push(&mut self, batch: RecordBatch) -> Result<Vec<RecordBatch>> {
        let Some(worker) = &mut self.worker else {
            let table =
                ArrowTable { name: "the table".to_owned(), schema: batch.schema(), batches: vec![batch] };
            self.rows.extend(self.job.decoder.decode(&table, self.sequence.cast_unsigned())?.batches);
            self.sequence += table.batches[0].num_rows() as i64;
            let is_full = self.rows.iter().map(Batch::len).sum::<usize>() >= self.job.plan.chunk_fixes / 2;
            return if is_full { self.scatter() } else { Ok(Vec::new()) };
        };
        let column = |index: usize, kind: &DataType| arrow_cast::cast(batch.columns().get(index)?, kind).ok();
        let columns = column(0, &DataType::Int64)
            .zip(column(1, &DataType::Int64))
            .zip(column(3, &DataType::LargeBinary));
        let ((keys, orders), contents) = columns.ok_or_else(|| damaged("its columns are others"))?;
        let places =
            keys.as_primitive::<Int64Type>().values().iter().zip(orders.as_primitive::<Int64Type>().values());
        let mut products = Vec::new();
        for ((&key, &order), bytes) in places.zip(contents.as_binary::<i64>()) {
            let content = postcard::from_bytes(bytes.unwrap_or_default()).map_err(damaged)?;
            products.extend(worker.push(Parcel { key, order, content })?);
        }
        self.batches(products)
    }

    /// Returns the rest.
    ///
    /// # Errors
    /// As for [`Self::push`].
    pub fn finish(mut self) -> Result<Vec<RecordBatch>> {
        match self.worker.take() {
            Some(worker) => self.batches(worker.finish()?),
            None => self.scatter(),
        }
    }

    /// Instead of that, the plan for the next step.
    ///
    /// # Errors
    /// If the corridors cannot be drawn.
    pub fn conclude(self) -> Result<Plan> {
        Ok(self.worker.map_or(Ok(self.job.plan), Worker::conclude)?)
    }

    fn scatter(&mut self) -> Result<Vec<RecordBatch>> {
        let parcels = distributed::scatter(&std::mem::take(&mut self.rows));
        self.batches(parcels.into_iter().map(Product::Parcel).collect())
    }

    fn batches(&mut self, products: Vec<Product>) -> Result<Vec<RecordBatch>> {
        let mut batches = Vec::new();
        let mut parcels = Vec::new();
        for product in products {
            match product {
                Product::Parcel(parcel) => parcels.push(parcel),
                Product::Trips(trips) => {
                    batches.extend(tables::trips(&trips, &self.job.kept).to_arrow().map_err(damaged)?);
                }
                Product::Scored(chunk) => {
                    batches.extend(self.job.scored(&chunk.0, &chunk.1, chunk.2.as_ref())?);
                }
            }
        }
        for chunk in parcels.chunks(BATCH_PARCELS) {
            let contents = chunk
                .iter()
                .map(|parcel| postcard::to_stdvec(&parcel.content))
                .collect::<postcard::Result<Vec<_>>>();
            let first = self.sequence;
            self.sequence += chunk.len() as i64;
            let columns: [(_, ArrayRef); 4] = [
                ("key", Arc::new(Int64Array::from_iter_values(chunk.iter().map(|parcel| parcel.key)))),
                ("order", Arc::new(Int64Array::from_iter_values(chunk.iter().map(|parcel| parcel.order)))),
                ("sequence", Arc::new(Int64Array::from_iter_values(first..self.sequence))),
                ("content", Arc::new(BinaryArray::from_iter_values(contents.map_err(damaged)?))),
            ];
            batches.push(RecordBatch::try_from_iter(columns).map_err(damaged)?);
        }
        Ok(batches)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::reading(
        "a parcel",
        io::Error::other(format!("{cause}; all machines must have the same release of Trodden")),
    )
}
