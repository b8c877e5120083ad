//! Parquet and GeoParquet, a row group for each thread at a time.

use std::{fs::File, panic::AssertUnwindSafe};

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

use super::arrow::{BATCH_ROWS, header_of, parse_batch, used_roots};
use crate::{
    Error, Result,
    read::{
        layout::{Layout, header::SAMPLE_ROWS},
        options::ReadOptions,
        origin::Origin,
        rows::{
            chunk::Chunk,
            file::{FileRows, Numbering},
        },
        source::Source,
    },
};

pub(super) fn read(mut source: Source<'_>, options: &ReadOptions) -> Result<FileRows> {
    let progress = source.progress;
    if let Some(path) = source.path {
        return Reader { open: || File::open(path), origin: &source.origin, progress }.read(options);
    }
    let bytes = bytes::Bytes::from(source.read_whole()?);
    Reader { open: || Ok(bytes.clone()), origin: &source.origin, progress }.read(options)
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
        let layout = Layout::new(header, self.origin, options)?;
        let groups = (0..about.metadata().num_row_groups()).into_par_iter();
        let chunks: Vec<_> =
            groups.map(|group| self.read_group(&about, group, &layout)).collect::<Result<_>>()?;
        let numbering = Numbering { format: "Parquet", unit: "row", skipped: 0 };
        FileRows::join(chunks.into_iter().flatten().collect(), layout, numbering)
    }

    fn builder(
        &self,
        about: &ArrowReaderMetadata,
    ) -> std::io::Result<ParquetRecordBatchReaderBuilder<Handle>> {
        Ok(ParquetRecordBatchReaderBuilder::new_with_metadata((self.open)()?, about.clone()))
    }

    fn read_group(&self, about: &ArrowReaderMetadata, group: usize, layout: &Layout) -> Result<Vec<Chunk>> {
        let mut batches = self.guarded(|| {
            let mask = ProjectionMask::roots(about.parquet_schema(), used_roots(about.schema(), layout));
            self.builder(about)?
                .with_projection(mask)
                .with_row_groups(vec![group])
                .with_batch_size(BATCH_ROWS)
                .build()
        })?;
        let sizes = about.metadata().row_group(group);
        let mut chunks = Vec::new();
        while let Some(batch) = self.guarded(|| Ok(batches.next().transpose()?))? {
            let place = ((group << 16 | chunks.len()) as u64) << 32;
            let chunk = self.guarded(|| Ok(parse_batch(&batch, layout, place)))?;
            chunks.push(chunk.map_err(|problem| Error::input(&self.origin.name, problem))?);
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
