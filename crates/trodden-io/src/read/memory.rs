//! Tables that are in memory as Arrow.

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, SchemaRef};
use jiff::tz::TimeZone;
use rayon::prelude::*;
use trodden::Progress;

use super::{
    formats::arrow::{BATCH_ROWS, header_of, parse_batch, sample_of},
    input::Input,
    layout::{Layout, header::Header},
    options::ReadOptions,
    origin::Origin,
    roles::Role,
    rows::{
        chunk::Chunk,
        file::{FileRows, Numbering},
    },
    values::time::zone::parse_timezone,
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
        let layout = Layout::new(table.header(), &origin, options)?;
        FileRows::join(table.parse(&layout, 0, progress)?, layout, NUMBERING)
    };
    let names: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
    Input::of(tables.iter().zip(0..).map(read).collect::<Result<_>>()?, &names.join(", "))
}

impl ArrowTable {
    /// Each row's values as the text that ids and kept columns have in results.
    pub fn as_text(&self) -> Vec<Vec<String>> {
        self.batches.iter().flat_map(sample_of).collect()
    }

    /// The zone of the column that `options` take the times from, if its type has one.
    pub fn zone_of_times(&self, options: &ReadOptions) -> Option<TimeZone> {
        let zone = |field: &Field| match field.data_type() {
            DataType::Timestamp(_, Some(zone)) => parse_timezone(zone).ok(),
            _ => None,
        };
        self.schema.fields().iter().find_map(|field| zone(field))?;
        let layout = Layout::new(self.header(), &Origin::default(), options).ok()?;
        zone(self.schema.field_with_name(&layout.names[layout.timing.time?]).ok()?)
    }

    pub(super) fn header(&self) -> Header {
        header_of(&self.schema, self.schema.metadata().get("geo"), &self.batches)
    }

    /// `first_row` tells its rows from those of other tables with the same layout.
    pub(super) fn parse(
        &self,
        layout: &Layout,
        first_row: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Chunk>> {
        let slices = |batch: &RecordBatch| {
            let rows = batch.num_rows();
            (0..rows)
                .step_by(BATCH_ROWS)
                .map(|start| batch.slice(start, BATCH_ROWS.min(rows - start)))
                .collect::<Vec<_>>()
        };
        let parse = |(index, batch): (usize, RecordBatch)| {
            progress.advance(batch.num_rows() as u64)?;
            parse_batch(&batch, layout, first_row.wrapping_add((index as u64) << 32))
                .map_err(|problem| Error::input(&self.name, problem))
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
