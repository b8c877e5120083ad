//! The formats of a live feed, in which each line stands alone.

use super::{
    blocks::is_binary,
    delimited::{self, Dialect},
    json,
};
use crate::{
    Message,
    read::{
        layout::{Layout, header::Header},
        options::ReadOptions,
        rows::{chunk::Chunk, parser::RowParser},
    },
};

/// A longer line is unreadable.
pub(in crate::read) const LINE_LIMIT_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Clone)]
pub(in crate::read) enum LineFormat {
    /// CSV, with its title and header lines, which come again where files are joined.
    Delimited(Dialect, Vec<Vec<u8>>),
    Json,
}

/// Each line, with its end if it has one.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_end = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(is_end).map(|at| at + 1).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]));
    lines.filter(|line| !line.is_empty()).map(|line| line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line))
}

/// Without the separator that RFC 8142 puts before a record.
fn record(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\x1e").unwrap_or(line).trim_ascii()
}

impl LineFormat {
    pub fn sniff(head: &[u8], options: &ReadOptions) -> Result<(Self, Header), Message> {
        if is_binary(head) {
            return Err("a live feed is CSV or NDJSON in UTF-8; unpack or convert it in a pipe, as with zcat or iconv".into());
        }
        if head.trim_ascii_start().starts_with(b"[")
            && head.trim_ascii_start()[1..].trim_ascii_start().starts_with(b"{")
        {
            return Err(
                "a live feed has a record on each line, and this is one array; pipe it through jq -c '.[]'"
                    .into(),
            );
        }
        let records = || lines(head).map(record).filter(|line| !line.is_empty());
        if 2 * records().filter(|line| line.starts_with(b"{")).count() >= records().count().max(1) {
            return Ok((Self::Json, json::header_of(lines(&json::without_nan(head)).map(record), false)?));
        }
        let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
        let delimited::Preamble { dialect, header, data_start } =
            delimited::Preamble::sniff((head, true), options);
        Ok((
            Self::Delimited(
                dialect,
                lines(&head[..data_start]).map(|line| line.trim_ascii_end().to_vec()).collect(),
            ),
            header,
        ))
    }

    pub fn name(&self) -> &'static str {
        if matches!(self, Self::Json) { "JSON" } else { "CSV" }
    }

    pub fn parse(&self, text: &[u8], layout: &Layout) -> Chunk {
        let mut parser = RowParser::new(layout, 0, text.len() / 40);
        match self {
            Self::Delimited(dialect, titles) => {
                let mut rows = delimited::Rows::new(*dialect, layout);
                each_line(text, &mut parser, |line, number, parser| {
                    if titles.iter().all(|title| title != line.trim_ascii_end()) {
                        rows.push(line, 0, parser, || number);
                    }
                });
            }
            Self::Json => {
                let text = json::without_nan(text);
                let mut records = json::Records::new(layout);
                each_line(&text, &mut parser, |line, number, parser| {
                    if !record(line).is_empty() {
                        records.push(record(line), parser, || number);
                    }
                });
            }
        }
        parser.finish(0)
    }
}

#[inline]
fn each_line<'text, 'layout>(
    text: &'text [u8],
    parser: &mut RowParser<'layout>,
    mut take: impl FnMut(&'text [u8], u64, &mut RowParser<'layout>),
) {
    for (line, number) in lines(text).zip(0..) {
        if line.len() > LINE_LIMIT_BYTES {
            parser.push_unreadable(|| number, || "the line is longer than the limit of 1 MiB".into());
        } else {
            take(line, number, parser);
        }
    }
}
