//! Parquet and GeoParquet, a row group for each thread at a time.

use std::{fs::File, io::Read, panic::AssertUnwindSafe};

use arrow_array::RecordBatch;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    errors::ParquetError,
    file::reader::ChunkReader,
};
use rayon::prelude::*;
use trodden::Progress;

use crate::{
    Error, Result,
    read::{
        Crs, ReadOptions,
        arrow::{Cells, sample_of},
        chunk::{Chunk, FileRows, Numbering},
        plan::{Header, Plan, SAMPLE_ROWS},
        row::RowParser,
        source::{Origin, Source},
    },
};

const BATCH_ROWS: usize = 1 << 15;

pub(super) fn read(source: Source<'_>, options: &ReadOptions) -> Result<FileRows> {
    let Source { ref origin, mut stream, path, progress, .. } = source;
    if let Some(path) = path {
        return Reader { open: || File::open(path), origin, progress }.read(options);
    }
    // The index of a Parquet file is at its end, so a stream has to be held whole.
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(|cause| Error::reading(&origin.name, cause))?;
    let bytes = bytes::Bytes::from(bytes);
    Reader { open: || Ok(bytes.clone()), origin, progress }.read(options)
}

struct Reader<'a, Open> {
    /// Each thread needs a handle of its own, since clones of a file share one position.
    open: Open,
    origin: &'a Origin,
    progress: &'a dyn Progress,
}

impl<Handle: ChunkReader + 'static, Open: Fn() -> std::io::Result<Handle> + Sync> Reader<'_, Open> {
    fn read(&self, options: &ReadOptions) -> Result<FileRows> {
        let about = self.guarded(|| ArrowReaderMetadata::load(&(self.open)()?, ArrowReaderOptions::new()))?;
        let first_rows = || -> std::result::Result<Option<RecordBatch>, ParquetError> {
            Ok(self.builder(&about)?.with_limit(SAMPLE_ROWS).build()?.next().transpose()?)
        };
        let header = Header {
            names: about.schema().fields().iter().map(|field| field.name().clone()).collect(),
            sample: self.guarded(first_rows)?.as_ref().map(sample_of).unwrap_or_default(),
            geometry: declared_geometry(&about),
            comma_may_group: true,
        };
        let plan = Plan::new(header, self.origin, options)
            .map_err(|problem| Error::input(&self.origin.name, problem))?;
        let groups = (0..about.metadata().num_row_groups()).into_par_iter();
        let chunks: Vec<_> =
            groups.map(|group| self.read_group(&about, group, &plan)).collect::<Result<_>>()?;
        let numbering = Numbering { format: "Parquet", unit: "row", skipped: 0 };
        FileRows::join(chunks.into_iter().flatten().collect(), &plan, &numbering)
    }

    fn builder(
        &self,
        about: &ArrowReaderMetadata,
    ) -> std::io::Result<ParquetRecordBatchReaderBuilder<Handle>> {
        Ok(ParquetRecordBatchReaderBuilder::new_with_metadata((self.open)()?, about.clone()))
    }

    fn read_group(&self, about: &ArrowReaderMetadata, group: usize, plan: &Plan<'_>) -> Result<Vec<Chunk>> {
        let used = plan.used_columns();
        let mut batches = self.guarded(|| {
            let mask = ProjectionMask::roots(about.parquet_schema(), used.iter().copied());
            self.builder(about)?
                .with_projection(mask)
                .with_row_groups(vec![group])
                .with_batch_size(BATCH_ROWS)
                .build()
        })?;
        let sizes = about.metadata().row_group(group);
        let mut chunks = Vec::new();
        while let Some(batch) = self.guarded(|| Ok(batches.next().transpose()?))? {
            let cells = self.guarded(|| Ok(Cells::new(&batch, &used)?))?;
            let mut parser = RowParser::new(plan, group << 16 | chunks.len(), batch.num_rows());
            for row in 0..batch.num_rows() {
                parser.push(|column| cells.get(column, row), || row as u64);
            }
            chunks.push(parser.finish(batch.num_rows() as u64));
            let share = batch.num_rows() as f64 / sizes.num_rows().max(1) as f64;
            self.progress.advance((share * sizes.compressed_size() as f64) as u64)?;
        }
        Ok(chunks)
    }

    /// Runs a step of the decoder, which panics on some kinds of damage.
    fn guarded<T>(&self, step: impl FnOnce() -> std::result::Result<T, ParquetError>) -> Result<T> {
        let outcome = std::panic::catch_unwind(AssertUnwindSafe(step));
        let cause = match outcome {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(cause)) => cause.to_string(),
            Err(_) => "its data contradicts its index".to_owned(),
        };
        Err(Error::input(&self.origin.name, format!("the Parquet file is damaged or cut off ({cause})")))
    }
}

/// GeoParquet's primary column and its coordinate system.
fn declared_geometry(about: &ArrowReaderMetadata) -> Option<(String, std::result::Result<Crs, String>)> {
    let entry =
        about.metadata().file_metadata().key_value_metadata()?.iter().find(|entry| entry.key == "geo")?;
    let geo: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    let column = geo["primary_column"].as_str()?;
    // An absent system means lon/lat. A null one is unknown, and the range of the values must tell.
    let crs = match &geo["columns"][column]["crs"] {
        serde_json::Value::Null => Ok(Crs::LonLat),
        crs => {
            let code = &crs["id"]["code"];
            let name = code.as_u64().map(|code| format!("EPSG:{code}"));
            let name = name.as_deref().or(code.as_str()).or(crs["name"].as_str()).or(crs.as_str());
            name.unwrap_or("of the file").parse().map_err(|error: Error| error.to_string())
        }
    };
    Some((column.to_owned(), crs))
}
