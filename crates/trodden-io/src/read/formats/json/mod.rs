//! Records in JSON: one a line, in an array, or in an array inside an object, as GeoJSON has them.

mod record;
mod scan;

use std::{borrow::Cow, ops::Range};

use indexmap::IndexSet;

pub(super) use self::record::without_nan;
use self::scan::{NESTING_LIMIT, Stop, Values};
use crate::{
    Error, Result,
    read::{
        Crs, ReadOptions,
        blocks::{Block, Blocks, count_line_ends, whole_lines},
        chunk::{Chunk, FileRows, Numbering},
        plan::{Header, Plan, SAMPLE_ROWS},
        row::{Cell, RowParser},
        source::Origin,
    },
};

/// Keys are gathered from this many records, since records may leave out their empty ones.
const KEY_RECORDS: usize = 5000;

/// How the records are set apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Framing {
    /// By line ends, so that a broken record costs only itself.
    Lines,
    /// By their own brackets, one after another.
    Sequence,
    /// By their own brackets, in an array that opens just before this byte.
    Array(usize),
}

pub(super) fn read(mut blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let failed = |problem: String| Error::input(&origin.name, problem);
    let framing = loop {
        match Framing::of(blocks.ahead()) {
            Some(framing) => break framing,
            None => blocks.read_more()?,
        }
    };
    let start = if let Framing::Array(start) = framing { start } else { 0 };
    let (preamble, text) = blocks.ahead().0.split_at(start);
    let text = &*record::without_nan(text);
    let (records, stop) = framing.split(text);
    if records.is_empty() {
        return framing.fault(stop, true).map_or_else(|| Ok(FileRows::default()), |fault| Err(failed(fault)));
    }
    if framing == Framing::Sequence && record::is_keyed_table(&text[records[0].clone()]) {
        return Err(failed("it is a table by columns or by keys; write a list of records, as pandas does with orient=\"records\"".into()));
    }
    let mut header = header_of(records.into_iter().map(|range| &text[range])).map_err(failed)?;
    header.geometry = declared_crs(preamble).map(|crs| ("geometry".to_owned(), crs));
    let plan = Plan::new(header, origin, options).map_err(failed)?;

    blocks.skip(start);
    let whole_records = |text: &[u8]| match framing {
        Framing::Lines => whole_lines(text),
        _ => Values::new(text).whole(),
    };
    let chunks = blocks.parse(whole_records, |block| parse_block(block, framing, &plan))?;
    let unit = if framing == Framing::Lines { "line" } else { "record" };
    FileRows::join(chunks, &plan, &Numbering { format: "JSON", unit, skipped: 0 })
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
    fn fault(self, stop: Stop, is_last: bool) -> Option<String> {
        match (stop, self) {
            (Stop::TooDeep, _) => {
                Some(format!("the JSON is nested deeper than the limit of {NESTING_LIMIT}"))
            }
            (Stop::Closed { more_records: true }, _) => {
                Some("more records follow the end of the array; keep one array in a file".to_owned())
            }
            (Stop::CutOff, _) | (Stop::End, Self::Array(_)) if is_last => {
                Some("the JSON ends too soon; the file may be cut off, or hold a stray quote".to_owned())
            }
            _ => None,
        }
    }
}

pub(super) fn header_of<'a>(records: impl Iterator<Item = &'a [u8]>) -> std::result::Result<Header, String> {
    let (mut names, mut sample, mut first_error) = (IndexSet::new(), Vec::new(), None);
    for text in records.take(KEY_RECORDS) {
        let mut row = Vec::new();
        let read = record::for_each_field(text, &mut |key, value| {
            let column = names.get_index_of(key).unwrap_or_else(|| names.insert_full(key.to_owned()).0);
            if sample.len() < SAMPLE_ROWS {
                row.resize(row.len().max(column + 1), String::new());
                row[column] = String::from_utf8_lossy(&record::plain(value)).into_owned();
            }
        });
        sample.extend(Some(row).filter(|row| !row.is_empty()));
        first_error = first_error.or(read.err());
    }
    match first_error {
        Some(error) if names.is_empty() => Err(format!("it holds no JSON records: {error}")),
        _ => Ok(Header { names: names.into_iter().collect(), sample, ..Header::default() }),
    }
}

/// The `crs` member that GeoJSON had before RFC 7946, and that GDAL still writes.
fn declared_crs(preamble: &[u8]) -> Option<std::result::Result<Crs, String>> {
    let member = &preamble[memchr::memmem::find(preamble, b"\"crs\"")? + 5..];
    let value = member.trim_ascii_start().strip_prefix(b":")?;
    let crs: serde_json::Value = serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()?;
    Some(crs["properties"]["name"].as_str()?.parse().map_err(|error: Error| error.to_string()))
}

fn parse_block(block: Block<'_>, framing: Framing, plan: &Plan<'_>) -> Chunk {
    let text = &*record::without_nan(block.text);
    let (records, stop) = framing.split(text);
    let mut parser = RowParser::new(plan, block.index, records.len());
    let mut fields = Records::new(plan);
    for (number, range) in records.iter().enumerate() {
        let offset =
            || if framing == Framing::Lines { count_line_ends(&text[..range.start]) } else { number as u64 };
        fields.push(&text[range.clone()], &mut parser, offset);
    }
    if let Some(fault) = framing.fault(stop, block.is_last) {
        parser.fail(|| records.len() as u64, || fault.clone());
    }
    parser.finish(if framing == Framing::Lines { count_line_ends(text) } else { records.len() as u64 })
}

/// Hands the fields of one record after another to a parser.
pub(super) struct Records<'a> {
    used: Vec<(usize, &'a str)>,
    values: Vec<Option<Cow<'a, [u8]>>>,
}

impl<'a> Records<'a> {
    pub fn new(plan: &'a Plan<'_>) -> Self {
        let used = plan.used_columns().into_iter().map(|column| (column, &*plan.names[column])).collect();
        Self { used, values: vec![None; plan.names.len()] }
    }

    #[inline]
    pub fn push(&mut self, text: &'a [u8], parser: &mut RowParser<'_>, offset: impl Fn() -> u64) {
        let Self { used, values } = self;
        for &(column, _) in &*used {
            values[column] = None;
        }
        let read = record::for_each_field(text, &mut |key, value| {
            if let Some(&(column, _)) = used.iter().find(|(_, name)| *name == key) {
                values[column] = Some(record::plain(value));
            }
        });
        match read {
            Ok(()) => {
                parser.push(|column| values[column].as_deref().map_or(Cell::Missing, Cell::Text), offset);
            }
            Err(error) => parser.push_unreadable(offset, || format!("it is not a JSON record: {error}")),
        }
    }
}
