//! A module for each format. It settles a [`Layout`](super::layout::Layout) from its header, and hands its
//! rows to a [`RowParser`](super::rows::parser::RowParser). To add one, add an arm to [`read`].

pub(super) mod arrow;
pub(super) mod blocks;
mod delimited;
mod gpx;
mod json;
pub(super) mod lines;
mod parquet;
mod tra;

use self::blocks::{Blocks, decode, is_binary};
use super::{
    options::ReadOptions,
    rows::file::FileRows,
    source::{EXTENSIONS, Source},
    values::cell::quoted,
};
use crate::{Error, Result, message, option};

/// Reads one file, whose format its content shows or else its extension.
pub(super) fn read(source: Source<'_>, options: &ReadOptions) -> Result<FileRows> {
    if source.head.starts_with(b"PAR1") {
        return parquet::read(source, options);
    }
    let has_byte_order_mark = encoding_rs::Encoding::for_bom(&source.head).is_some();
    let Source { origin, stream, .. } = source;
    let blocks = Blocks::new(decode(stream, options), &origin)?;
    let (text, is_all) = blocks.ahead();
    if is_binary(text) {
        let problem = match origin.extension.as_str() {
            kind if kind.is_empty() || EXTENSIONS.contains(&kind) => {
                message![
                    "it is neither text nor Parquet; unpack it, or name its encoding with ",
                    option("encoding")
                ]
            }
            kind => {
                message![".{kind} files are not read; unpack it, or convert it to CSV, Parquet or GeoJSON"]
            }
        };
        return Err(Error::input(&origin.name, problem));
    }
    match (origin.extension.as_str(), text.trim_ascii_start()) {
        (_, []) if is_all => Ok(FileRows::Empty),
        ("plt", _) => delimited::read_plt(blocks, &origin, options),
        ("tra", _) => tra::read(blocks, &origin, options),
        (_, [b'<', ..]) => {
            gpx::read(blocks, has_byte_order_mark || options.encoding.is_some(), &origin, options)
        }
        ("csv" | "tsv", _) => delimited::read(blocks, &origin, options),
        (_, [b'{' | b'[' | 0x1e, ..]) => json::read(blocks, &origin, options),
        (extension, start) if extension.contains("json") => Err(Error::input(
            &origin.name,
            format!("JSON starts with {{ or [, and this with {}", quoted(start)),
        )),
        _ => delimited::read(blocks, &origin, options),
    }
}
