//! Tables that are in memory as Arrow.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use rayon::prelude::*;
use trodden::Progress;

use super::{
    Input, ReadOptions, Role,
    arrow::{BATCH_ROWS, header_of, parse_batch, sample_of},
    chunk::{Chunk, FileRows, Numbering},
    plan::{Header, Plan},
    source::Origin,
};
use crate::{Error, Result};

pub(super) const NUMBERING: Numbering = Numbering { format: "a table", unit: "row", skipped: 0 };

/// Rows of fixes, in any of the layouts that a Parquet file may have.
#[derive(Debug, Clone)]
pub struct ArrowTable {
    /// What messages call it.
    pub name: String,
    /// Its columns.
    pub schema: SchemaRef,
    /// Its rows.
    pub batches: Vec<RecordBatch>,
}

/// Reads tables as [`read`](super::read) does files.
///
/// # Errors
/// If a table is ambiguous or mostly unreadable, or if no fix is left.
pub fn read_tables(tables: &[&ArrowTable], options: &ReadOptions, progress: &dyn Progress) -> Result<Input> {
    progress.begin(
        "Reading",
        tables.iter().flat_map(|table| &table.batches).map(|batch| batch.num_rows() as u64).sum(),
    );
    let read = |(table, salt): (&&ArrowTable, u64)| {
        // Among several tables, each is an object until its columns say otherwise.
        let object = if tables.len() > 1 && !options.ignores(Role::Object) {
            table.name.clone()
        } else {
            String::new()
        };
        let origin = Origin { name: table.name.clone(), object, salt: salt << 56, ..Origin::default() };
        let plan = Plan::new(table.header(), &origin, options)
            .map_err(|problem| Error::input(&table.name, problem))?;
        FileRows::join(table.parse(&plan, progress)?, &plan, &NUMBERING)
    };
    let names: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
    Input::of(tables.iter().zip(0..).map(read).collect::<Result<_>>()?, &names.join(", "))
}

impl ArrowTable {
    /// Each row's values as the text that ids and kept columns have in results.
    pub fn as_text(&self) -> Vec<Vec<String>> {
        self.batches.iter().flat_map(sample_of).collect()
    }

    pub(super) fn header(&self) -> Header {
        header_of(&self.schema, self.schema.metadata().get("geo"), &self.batches)
    }

    pub(super) fn parse(&self, plan: &Plan<'_>, progress: &dyn Progress) -> Result<Vec<Chunk>> {
        let used = plan.used_columns();
        let slices = |batch: &RecordBatch| {
            let rows = batch.num_rows();
            (0..rows)
                .step_by(BATCH_ROWS)
                .map(|start| batch.slice(start, BATCH_ROWS.min(rows - start)))
                .collect::<Vec<_>>()
        };
        let parse = |(index, batch): (usize, RecordBatch)| {
            progress.advance(batch.num_rows() as u64)?;
            let chunk = batch.project(&used).and_then(|batch| parse_batch(&batch, &used, plan, index));
            chunk.map_err(|cause| {
                Error::input(&self.name, format!("a column is of a type that cannot be read ({cause})"))
            })
        };
        self.batches
            .iter()
            .flat_map(slices)
            .collect::<Vec<_>>()
            .into_par_iter()
            .enumerate()
            .map(parse)
            .collect()
    }
}
