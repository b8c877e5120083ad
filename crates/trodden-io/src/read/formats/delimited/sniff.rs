//! Finds the separator and the header. The header is the first row that names a position, which
//! is a surer sign than any count of separators, and skips title rows for free.

use super::split::{Dialect, Row};
use crate::read::{
    formats::blocks::whole_lines,
    layout::{
        header::{Header, SAMPLE_ROWS, Sample},
        position::names_position,
    },
    options::ReadOptions,
    values::{cell::Cell, geometry::hexadecimal_wkb, time::spelling::is_date_and_time},
};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// The header is looked for in this many rows.
const TITLE_ROWS: usize = 100;
/// A row with more fields is no header. This bounds the work of matching names.
const COLUMN_LIMIT: usize = 10_000;

/// What the lines before the data show.
pub(in crate::read) struct Preamble {
    pub dialect: Dialect,
    pub header: Header,
    /// The byte at which the rows of data start.
    pub data_start: usize,
}

/// A row's fields, and the bytes at which it starts and ends.
struct Line {
    fields: Vec<String>,
    start: usize,
    end: usize,
}

impl Line {
    fn is_blank(&self) -> bool {
        self.fields.iter().all(String::is_empty)
    }

    /// Whether it holds a number, a time or a geometry, as no header and no row of units does.
    fn has_data(&self) -> bool {
        let is_data = |text: &String| {
            Cell::Text(text.as_bytes()).number(false).is_some_and(f64::is_finite)
                || is_date_and_time(text)
                || hexadecimal_wkb(text.as_bytes()).is_some()
                || text.bytes().filter(u8::is_ascii_digit).count() > 4
                    && text.contains(['(', '[', ',', ';', '.'])
        };
        self.fields.iter().any(is_data)
    }
}

fn lines(text: &[u8], separator: u8, mut at: usize) -> impl Iterator<Item = Line> {
    let mut row = Row::default();
    std::iter::from_fn(move || {
        let start = Some(at).filter(|&at| at < text.len())?;
        at = Dialect { separator, columns: 0 }.split_row(text, at, &mut row);
        let field = |column| String::from_utf8_lossy(row.field(text, column)).trim().to_owned();
        Some(Line { fields: (0..row.len().min(COLUMN_LIMIT)).map(field).collect(), start, end: at })
    })
}

/// The text ahead without its last line, if that may be cut short.
fn whole((text, is_all): (&[u8], bool)) -> &[u8] {
    if is_all || whole_lines(text) == 0 { text } else { &text[..whole_lines(text)] }
}

impl Preamble {
    pub fn sniff(ahead: (&[u8], bool), options: &ReadOptions) -> Self {
        let text = whole(ahead);
        let first = |suits: &dyn Fn(u8, &Line) -> bool| {
            let find = |separator| {
                let mut candidates =
                    lines(text, separator, 0).filter(|line| !line.is_blank()).take(TITLE_ROWS);
                Some((separator, candidates.find(|line| suits(separator, line))?))
            };
            // Prose splits at spaces too, so those come last, even on an earlier line.
            let order = |(separator, line): &(u8, Line)| {
                (*separator == b' ', line.start, usize::MAX - line.fields.len())
            };
            SEPARATORS.into_iter().filter_map(find).min_by_key(order)
        };
        let found = if options.columns.is_empty() {
            first(&|separator, line| is_header(text, separator, line, options))
        } else {
            first(&|_, line| line.fields.len() == options.columns.len() && line.has_data())
        };
        // With no header in sight, the first row that splits at all makes the clearest message.
        let found = found.or_else(|| first(&|_, line| line.fields.len() > 1)).or_else(|| first(&|_, _| true));
        let (separator, line) = found.unwrap_or((b',', Line { fields: Vec::new(), start: 0, end: 0 }));
        if !options.columns.is_empty() {
            return Self::new(text, separator, options.columns.clone(), line.start);
        }
        let units = lines(text, separator, line.end).find(|line| !line.is_blank()).filter(is_row_of_units);
        let mut preamble =
            Self::new(text, separator, line.fields, units.as_ref().map_or(line.end, |units| units.end));
        preamble.header.units = units.map_or_default(|units| units.fields);
        preamble
    }

    /// The preamble of a format with known comma-separated columns after some title lines.
    pub fn fixed(ahead: (&[u8], bool), names: &[&str], title_lines: usize) -> Self {
        let text = whole(ahead);
        let titles = lines(text, b',', 0).filter(|line| !line.is_blank()).take(title_lines);
        Self::new(
            text,
            b',',
            names.iter().map(|&name| name.to_owned()).collect(),
            titles.last().map_or(0, |line| line.end),
        )
    }

    fn new(text: &[u8], separator: u8, names: Vec<String>, data_start: usize) -> Self {
        let sample = lines(text, separator, data_start)
            .filter(Line::has_data)
            .take(SAMPLE_ROWS)
            .map(|line| line.fields);
        let columns = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let header = Header {
            names,
            sample: Sample(sample.collect()),
            comma_may_group: separator == b',',
            ..Header::default()
        };
        Self { dialect: Dialect { separator, columns }, header, data_start }
    }
}

/// A title such as `Columns: time, lat, lon` names positions too, but no data of its width follows.
fn is_header(text: &[u8], separator: u8, line: &Line, options: &ReadOptions) -> bool {
    let names_position = |line: &Line| names_position(&line.fields, options);
    let mut below = lines(text, separator, line.end).filter(|line| !line.is_blank()).take(3);
    names_position(line)
        && !below.any(|next| !next.has_data() && names_position(&next) && next.fields != line.fields)
}

/// A row such as `,UTC,degrees_east,degrees_north`. A row of missing values is data.
fn is_row_of_units(line: &Line) -> bool {
    let words = line.fields.iter().filter(|text| !Cell::Text(text.as_bytes()).is_missing());
    !line.has_data() && words.count() > 1
}
