//! Records in JSON: one a line, in an array, or in an array inside an object, as GeoJSON has them.

mod keys;
mod record;
mod scan;

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering},
};

use self::scan::{NESTING_LIMIT, Stop, Values};
pub(super) use self::{
    keys::{Records, header_of},
    record::without_nan,
};
use super::blocks::{Block, Blocks, count_line_ends, whole_lines};
use crate::{
    Error, Message, Result, message, option,
    read::{
        crs::Crs,
        layout::{Layout, header::DeclaredGeometry, position::is_beyond_degrees},
        options::ReadOptions,
        origin::Origin,
        rows::{
            chunk::Chunk,
            file::{FileRows, Numbering},
            parser::RowParser,
        },
    },
};

/// How the records are set apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// Records are split at line ends, so that a broken record costs only itself.
    Lines,
    /// Records follow each other, and are split at their own brackets.
    Sequence,
    /// Records lie in an array that opens just before this byte.
    Array(usize),
}

pub(super) fn read(mut blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let failed = |problem: Message| Error::input(&origin.name, problem);
    let framing = loop {
        match Framing::of(blocks.ahead()) {
            Some(framing) => break framing,
            None => blocks.read_more()?,
        }
    };
    let start = if let Framing::Array(start) = framing { start } else { 0 };
    let (text, is_all) = blocks.ahead();
    let (preamble, text) = text.split_at(start);
    let text = &*record::without_nan(text);
    let (records, stop) = framing.split(text);
    let Some(first) = records.first().map(|range| &text[range.clone()]) else {
        return framing.fault(stop, true).map_or(Ok(FileRows::Empty), |fault| Err(failed(fault)));
    };
    if framing == Framing::Sequence && record::is_keyed_table(first) {
        return Err(failed("it is a table by columns or by keys; write a list of records, as pandas does with orient=\"records\"".into()));
    }
    let mut header = header_of(records.iter().map(|range| &text[range.clone()]), !is_all).map_err(failed)?;
    if let Some(column) = header.names.iter().position(|name| name == "geometry") {
        let mut crs = crs_member(preamble).or_else(|| crs_member(first).filter(|_| start == 0));
        // A collection may name its system after its features, and metres cannot be read without it.
        let needs_crs = options.crs.is_none() && is_beyond_degrees(&header.sample, column);
        if crs.is_none() && start > 0 && (is_all || needs_crs) {
            blocks.read_all()?;
            crs = crs_member(Values::new(&blocks.ahead().0[start..]).rest());
        }
        header.geometry = Some(DeclaredGeometry {
            column: "geometry".to_owned(),
            crs: crs.unwrap_or(Ok(Some(Crs::LonLat))),
        });
    }
    let layout = Layout::new(header, origin, options)?;

    blocks.skip(start);
    let whole_records = |text: &[u8]| match framing {
        Framing::Lines => whole_lines(text),
        _ => Values::new(text).whole(),
    };
    let met: Vec<AtomicBool> = layout.awaited.iter().map(|_| AtomicBool::new(false)).collect();
    let chunks = blocks.parse(whole_records, |block| parse_block(block, framing, &layout, &met))?;
    if let Some((name, _)) = layout.awaited.iter().zip(met).find(|(_, met)| !met.load(Ordering::Relaxed)) {
        return Err(failed(message!["there is no column `{name}` in any record"]));
    }
    let unit = if framing == Framing::Lines { "line" } else { "record" };
    FileRows::join(chunks, layout, Numbering { format: "JSON", unit, skipped: 0 })
}

impl Framing {
    /// `None` if more text is needed to tell, or to see one whole record.
    fn of((text, is_all): (&[u8], bool)) -> Option<Self> {
        let mut values = Values::new(text);
        let first = values.next();
        let is_one_line =
            |range: &Range<usize>| memchr::memchr2(b'\n', b'\r', &text[range.clone()]).is_none();
        let more_follows = first.as_ref().is_some_and(|first| !text[first.end..].trim_ascii().is_empty());
        let framing = match (first, scan::array_of_records(text)) {
            (Some(first), _) if more_follows && text[first.start] == b'{' && is_one_line(&first) => {
                Self::Lines
            }
            (_, Some(start)) => Self::Array(start),
            _ => Self::Sequence,
        };
        let mut records = Values::new(&text[if let Self::Array(start) = framing { start } else { 0 }..]);
        (is_all || records.next().is_some() || records.stop() != Stop::CutOff).then_some(framing)
    }

    /// Where the records of `text` lie, and what ended them.
    fn split(self, text: &[u8]) -> (Vec<Range<usize>>, Stop) {
        if self == Self::Lines {
            let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
            // RFC 8142 puts a record separator before each line.
            let first_byte = |start: usize| start + usize::from(text.get(start) == Some(&0x1e));
            let lines = ends.scan(0, |start, end| Some(first_byte(std::mem::replace(start, end + 1))..end));
            return (
                lines.filter(|line| !text[line.clone()].trim_ascii_start().is_empty()).collect(),
                Stop::End,
            );
        }
        let mut values = Values::new(text);
        (values.by_ref().collect(), values.stop())
    }

    /// What is wrong with a block whose records ended in `stop`.
    fn fault(self, stop: Stop, is_last: bool) -> Option<Message> {
        match (stop, self) {
            (Stop::TooDeep, _) => {
                Some(message!["the JSON is nested deeper than the limit of {NESTING_LIMIT}"])
            }
            (Stop::Closed { more_records: true }, _) => {
                Some("more records follow the end of the array; keep one array in a file".into())
            }
            (Stop::CutOff, _) | (Stop::End, Self::Array(_)) if is_last => {
                Some("the JSON ends too soon; the file may be cut off, or hold a stray quote".into())
            }
            _ => None,
        }
    }
}

/// The `crs` member that GeoJSON had before RFC 7946, and that GDAL still writes.
fn crs_member(text: &[u8]) -> Option<std::result::Result<Option<Crs>, Message>> {
    let member = &text[memchr::memmem::find(text, b"\"crs\"")? + 5..];
    let value = member.trim_ascii_start().strip_prefix(b":")?;
    let crs: serde_json::Value = serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()?;
    // A property of that name may say anything.
    (crs.is_null() || crs["type"].is_string()).then(|| Crs::from_declared(&crs))
}

/// `met` tells for each column that the layout awaits whether a record has had it.
fn parse_block(block: Block<'_>, framing: Framing, layout: &Layout, met: &[AtomicBool]) -> Chunk {
    let text = &*record::without_nan(block.text);
    let (records, stop) = framing.split(text);
    let mut parser = RowParser::new(layout, block.place, records.len());
    let mut fields = Records::new(layout);
    for (number, range) in records.iter().enumerate() {
        let offset =
            || if framing == Framing::Lines { count_line_ends(&text[..range.start]) } else { number as u64 };
        fields.push(&text[range.clone()], &mut parser, offset);
    }
    for (in_any_block, &in_this_block) in met.iter().zip(&fields.met) {
        in_any_block.fetch_or(in_this_block, Ordering::Relaxed);
    }
    if let Some(fault) = framing.fault(stop, block.is_last) {
        parser.fail(|| records.len() as u64, || fault.clone());
    }
    if matches!(stop, Stop::Closed { .. })
        && layout.options.crs.is_none()
        && let Some(Ok(Some(late))) = crs_member(&text[records.last().map_or(0, |last| last.end)..])
        && late != layout.position.crs
    {
        let problem = || {
            message!["the coordinate system is named only after the features; name it with ", option("crs")]
        };
        parser.fail(|| records.len() as u64, problem);
    }
    parser.finish(if framing == Framing::Lines { count_line_ends(text) } else { records.len() as u64 })
}
