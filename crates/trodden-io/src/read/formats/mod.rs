//! A module for each format. It builds a [`Plan`](super::plan::Plan) from its header, and hands
//! its rows to a [`RowParser`](super::row::RowParser). To add one, add an arm to [`read`].

mod delimited;
mod gpx;
mod json;
mod lines;
mod parquet;
mod tra;

pub(super) use self::lines::LineFormat;
use super::{
    ReadOptions,
    blocks::{Blocks, decode},
    chunk::FileRows,
    row::quoted,
    source::Source,
};
use crate::{Error, Result};

/// The files of a folder or an archive that are taken for data.
pub(super) const EXTENSIONS: [&str; 15] = [
    "csv",
    "tsv",
    "tab",
    "txt",
    "parquet",
    "geoparquet",
    "pq",
    "json",
    "ndjson",
    "jsonl",
    "geojson",
    "geojsonl",
    "gpx",
    "plt",
    "tra",
];

/// A logger that loses power leaves a NUL here and there. More at the start of a file are not text.
const STRAY_NULS: usize = 4;

/// Reads one file, whose format its content shows or else its extension.
pub(super) fn read(source: Source<'_>, options: &ReadOptions) -> Result<FileRows> {
    if source.head.starts_with(b"PAR1") {
        return parquet::read(source, options);
    }
    let Source { origin, stream, .. } = source;
    let blocks = Blocks::new(decode(stream, options), &origin)?;
    let (text, is_all) = blocks.ahead();
    if is_binary(text) {
        let problem = match origin.extension.as_str() {
            kind if kind.is_empty() || EXTENSIONS.contains(&kind) => {
                "it is neither text nor Parquet; unpack it, or name its encoding with --encoding".to_owned()
            }
            kind => {
                format!(".{kind} files are not read; unpack it, or convert it to CSV, Parquet or GeoJSON")
            }
        };
        return Err(Error::input(&origin.name, problem));
    }
    match (origin.extension.as_str(), text.trim_ascii_start()) {
        (_, []) if is_all => Ok(FileRows::default()),
        ("plt", _) => delimited::read_plt(blocks, &origin, options),
        ("tra", _) => tra::read(blocks, &origin, options),
        (_, [b'<', ..]) => gpx::read(blocks, &origin, options),
        ("csv" | "tsv", _) => delimited::read(blocks, &origin, options),
        (_, [b'{' | b'[' | 0x1e, ..]) => json::read(blocks, &origin, options),
        (extension, start) if extension.contains("json") => Err(Error::input(
            &origin.name,
            format!("JSON starts with {{ or [, and this with {}", quoted(start)),
        )),
        _ => delimited::read(blocks, &origin, options),
    }
}

fn is_binary(start: &[u8]) -> bool {
    memchr::memchr_iter(0, &start[..start.len().min(1024)]).count() > STRAY_NULS
}
