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
        ReadOptions,
        arrow::{BATCH_ROWS, header_of, parse_batch},
        chunk::{Chunk, FileRows, Numbering},
        plan::{Plan, SAMPLE_ROWS},
        source::{Origin, Source},
    },
};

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
        let mut entries = about.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        let geo = entries.find(|entry| entry.key == "geo").and_then(|entry| entry.value.as_ref());
        let header = header_of(about.schema(), geo, self.guarded(first_rows)?.as_slice());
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
            let index = group << 16 | chunks.len();
            chunks.push(self.guarded(|| Ok(parse_batch(&batch, &used, plan, index)?))?);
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
