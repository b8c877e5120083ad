//! Writes a [`Table`] in any format, to a file that appears whole or not at all.

mod csv;
mod geojson;
mod geometry;
mod output;
mod parquet;
mod table;
mod text;

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
};

use arrow_array::RecordBatch;
use rayon::prelude::*;

pub use self::{
    output::Output,
    table::{Table, Value},
    text::rfc3339,
};
pub(crate) use self::{parquet::PLANAR_MARK, table::Kind};
use crate::{Error, Result};

/// Rows that one thread formats at a time.
const CHUNK_ROWS: usize = 4096;

/// The formats that results are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// With a header. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    Csv,
    /// GeoParquet, if the table has lines.
    Parquet,
    /// One feature collection.
    GeoJson,
    /// A GeoJSON feature a line or, if the table has no lines, a plain record.
    NdJson,
}

impl TableFormat {
    /// The format that a file's extension stands for.
    ///
    /// # Errors
    /// If it stands for none.
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "parquet" | "geoparquet" => Ok(Self::Parquet),
            "geojson" => Ok(Self::GeoJson),
            "ndjson" | "jsonl" | "geojsonl" => Ok(Self::NdJson),
            _ => Err(Error::Option(
                format!(
                    "the format of {} is unknown; end its name in .csv, .parquet, .geojson or .ndjson",
                    path.display()
                )
                .into(),
            )),
        }
    }
}

/// Writes tables with the same columns one after another, as one file.
pub struct TableWriter<'a> {
    format: TableFormat,
    sink: Sink<'a>,
    has_rows: bool,
}

enum Sink<'a> {
    Text(&'a mut (dyn Write + Send)),
    Parquet(Box<parquet::Writer<'a>>),
}

impl<'a> TableWriter<'a> {
    /// Starts a file whose tables all have the columns of `like`.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn new(format: TableFormat, like: &Table<'_>, out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        match format {
            TableFormat::Csv => out.write_all(&csv::header(like))?,
            TableFormat::GeoJson => out.write_all(&geojson::opening(like))?,
            TableFormat::NdJson | TableFormat::Parquet => {}
        }
        let is_parquet = format == TableFormat::Parquet;
        let sink = if is_parquet {
            Sink::Parquet(Box::new(parquet::Writer::new(like, out)?))
        } else {
            Sink::Text(out)
        };
        Ok(Self { format, sink, has_rows: false })
    }

    /// Adds all rows of `table`.
    ///
    /// # Errors
    /// If the output fails.
    pub fn write(&mut self, table: &Table<'_>) -> io::Result<()> {
        let chunks = table.chunks(CHUNK_ROWS);
        let format = self.format;
        let continues = self.has_rows;
        self.has_rows |= table.rows() > 0;
        match &mut self.sink {
            Sink::Parquet(writer) => {
                pipeline(&chunks, |rows| parquet::batch(table, rows), |batch| writer.write(batch))
            }
            Sink::Text(out) => {
                let format_rows = |rows: Range<usize>| match format {
                    TableFormat::GeoJson => geojson::features(table, rows, continues),
                    TableFormat::NdJson => geojson::lines(table, rows),
                    _ => csv::rows(table, rows),
                };
                pipeline(&chunks, format_rows, |text| out.write_all(&text))
            }
        }
    }

    /// Ends the file.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Parquet(writer) => writer.finish(),
            Sink::Text(out) if self.format == TableFormat::GeoJson => out.write_all(geojson::CLOSING),
            Sink::Text(_) => Ok(()),
        }
    }
}

impl Table<'_> {
    fn chunks(&self, rows: usize) -> Vec<Range<usize>> {
        (0..self.rows()).step_by(rows).map(|start| start..self.rows().min(start + rows)).collect()
    }

    /// The rows as Parquet would hold them, in one batch or more. The lines are WKB, in a column `geometry`.
    ///
    /// # Errors
    /// If Arrow refuses the columns.
    pub fn to_arrow(&self) -> io::Result<Vec<RecordBatch>> {
        let mut chunks = self.chunks(4 * CHUNK_ROWS);
        chunks.extend(chunks.is_empty().then_some(0..0));
        chunks.into_par_iter().map(|rows| parquet::batch(self, rows).map_err(io::Error::other)).collect()
    }

    /// Writes this table as a whole file.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write(&self, format: TableFormat, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let mut writer = TableWriter::new(format, self, out)?;
        writer.write(self)?;
        writer.finish()
    }
}

/// Prepares a wave of chunks in parallel while the wave before is written, in order.
fn pipeline<T: Send>(
    chunks: &[Range<usize>],
    prepare: impl Fn(Range<usize>) -> T + Sync + Send,
    mut write: impl FnMut(T) -> io::Result<()> + Send,
) -> io::Result<()> {
    let mut ready = Vec::new();
    for wave in chunks.chunks(4 * rayon::current_num_threads()) {
        let (written, next) = rayon::join(
            || ready.into_iter().try_for_each(&mut write),
            || wave.par_iter().cloned().map(&prepare).collect(),
        );
        written?;
        ready = next;
    }
    ready.into_iter().try_for_each(write)
}
