//! Input that is never seen whole: a live feed, or one machine's share of a table.
//!
//! The first rows settle the layout. After that a row can be dropped and counted, but it stops nothing.

use jiff::{Timestamp, tz::TimeZone};
use rayon::prelude::*;
use trodden::{Batch, Fixes, Silent, Space};

use super::{
    formats::{
        arrow::used_roots,
        blocks::whole_lines,
        lines::{LINE_LIMIT_BYTES, LineFormat},
    },
    input::{check_usable, settle_dates, settle_meter},
    layout::{
        Layout,
        header::{Header, SAMPLE_ROWS},
    },
    memory::{self, ArrowTable},
    options::ReadOptions,
    origin::Origin,
    roles::Role,
    rows::{
        chunk::{Chunk, name_in_study},
        file::{Numbering, ParsedFile},
    },
    values::time::spelling::DateOrder,
};
use crate::{Error, Message, Result, message, option};

/// Text that one thread parses at a time.
const BLOCK_BYTES: usize = 1 << 18;

/// Some rows of a feed.
#[derive(Debug, Default)]
pub struct Decoded {
    /// In the order of the rows.
    pub batches: Vec<Batch>,
    /// What is wrong with the first row that could not be read.
    pub first_problem: Option<Message>,
    /// Something else about a row that the user should hear of.
    pub warning: Option<Message>,
}

impl Decoded {
    fn of(chunks: Vec<Chunk>, layout: &Layout) -> Self {
        let mut decoded = Self::default();
        for mut chunk in chunks {
            chunk.settle_dates(DateOrder::DayFirst, layout);
            chunk.use_own_names(|own_name, name| name == name_in_study(own_name, &layout.first_study));
            decoded.first_problem =
                decoded.first_problem.or(chunk.first_unreadable.map(|problem| problem.message));
            decoded.warning =
                decoded.warning.or(chunk.fatal.or(chunk.warning).map(|problem| problem.message));
            decoded.batches.push(chunk.batch);
        }
        decoded
    }
}

/// The layout that the first rows show, with all that a whole file would settle. `parse` gives those rows.
fn settle(
    header: Header,
    name: &str,
    options: &ReadOptions,
    numbering: Numbering,
    parse: impl FnOnce(&Layout) -> Result<Vec<Chunk>>,
) -> Result<Layout> {
    let layout = Layout::new(header, &Origin { name: name.to_owned(), ..Origin::default() }, options)?;
    let mut head = [ParsedFile { chunks: parse(&layout)?, layout, numbering }];
    if head[0].chunks.iter().all(|chunk| chunk.unreadable() == chunk.rows()) {
        let problem = head[0].first_problem(|chunk| &chunk.first_unreadable);
        return Err(problem.unwrap_or_else(|| Error::input(name, "there are no rows of data")));
    }
    head[0].check()?;
    settle_dates(&mut head)?;
    settle_meter(&mut head);
    let [ParsedFile { chunks, layout, .. }] = head;
    let fixes = Fixes::new(chunks.into_iter().map(|chunk| chunk.batch).collect(), false)?;
    if !fixes.is_empty() {
        check_usable(&fixes, Some(&layout)).map_err(|problem| Error::input(name, problem))?;
    }
    Ok(layout)
}

fn require_times(layout: &Layout) -> Result<()> {
    let problem = || message!["a live feed needs times; name their column with ", option("time")];
    if layout.is_timed() { Ok(()) } else { Err(Error::input(&layout.origin.name, problem())) }
}

/// Reads CSV or JSON with a record on each line. What a line gives does not depend on those around it.
#[derive(Debug, Clone)]
pub struct LineDecoder {
    layout: Layout,
    format: LineFormat,
}

impl LineDecoder {
    /// No more lines than this are looked at to settle the layout.
    pub const HEAD_LINES: usize = SAMPLE_ROWS;
    /// A longer line is unreadable.
    pub const LINE_LIMIT_BYTES: usize = LINE_LIMIT_BYTES;

    /// Settles the layout from the first lines, which are then to be decoded like any others.
    ///
    /// # Errors
    /// If they have no readable row with a position and a time, or are ambiguous.
    pub fn new(head: &[u8], name: &str, options: &ReadOptions) -> Result<Self> {
        let head = as_utf8(head, options);
        let (format, header) =
            LineFormat::sniff(&head, options).map_err(|problem| Error::input(name, problem))?;
        let numbering = Numbering { format: format.name(), unit: "line", skipped: 0 };
        let layout =
            settle(header, name, options, numbering, |layout| Ok(vec![format.parse(&head, layout)]))?;
        require_times(&layout)?;
        Ok(Self { layout, format })
    }

    /// How the lines are understood.
    pub fn recognised(&self) -> String {
        format!("{}: {}", self.format.name(), self.layout.describe())
    }

    /// Where a column is not used as its name suggests.
    pub fn warnings(&self) -> &[Message] {
        &self.layout.warnings
    }

    /// What each option on the meaning of a row amounts to, by its name.
    pub fn settings(&self) -> Vec<(String, String)> {
        let Layout { timing, position, .. } = &self.layout;
        let roles = self.layout.named_roles();
        let column = |role: Role| {
            let name = roles.iter().find(|(used, _)| *used == role).map_or("none", |(_, name)| name);
            (role.name(), name.to_owned())
        };
        let zone = timing.style.zone.clone().unwrap_or(TimeZone::UTC);
        let zone =
            zone.iana_name().map_or_else(|| zone.to_offset(Timestamp::UNIX_EPOCH).to_string(), str::to_owned);
        let others = [
            ("timezone", zone),
            ("time-format", timing.style.format.name().unwrap_or("none").to_owned()),
            ("crs", position.crs.to_string()),
            ("columns", self.layout.options.columns.join(",")),
        ];
        Role::all().map(column).chain(others).map(|(option, value)| (option.to_owned(), value)).collect()
    }

    /// Whether the first of some lines is a header, but not the one that this decoder knows.
    pub fn has_other_header(&self, lines: &[u8]) -> bool {
        let first =
            lines.trim_ascii_start().split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let is_number =
            |field: &[u8]| str::from_utf8(field.trim_ascii()).is_ok_and(|text| text.parse::<f64>().is_ok());
        let has_words_only = !first.split(|byte| b",;\t| \"".contains(byte)).any(is_number);
        has_words_only && self.decode(first).first_problem.is_some()
    }

    /// Takes whole lines. A header among them is passed over.
    pub fn decode(&self, lines: &[u8]) -> Decoded {
        let text = as_utf8(lines, &self.layout.options);
        let mut blocks = Vec::new();
        let mut rest = &*text;
        while !rest.is_empty() {
            let whole = rest.get(..BLOCK_BYTES).map(whole_lines).filter(|&whole| whole > 0);
            blocks.extend(rest.split_off(..whole.unwrap_or(rest.len())));
        }
        Decoded::of(
            blocks.into_par_iter().map(|block| self.format.parse(block, &self.layout)).collect(),
            &self.layout,
        )
    }
}

fn as_utf8<'a>(lines: &'a [u8], options: &ReadOptions) -> std::borrow::Cow<'a, [u8]> {
    match options.encoding.filter(|encoding| encoding.is_ascii_compatible()) {
        Some(encoding) => encoding.decode_without_bom_handling(lines).0.into_owned().into_bytes().into(),
        None => lines.into(),
    }
}

/// Reads one table after another, all with the same columns.
#[derive(Debug, Clone)]
pub struct TableDecoder(Layout);

impl TableDecoder {
    /// No more rows than this are needed to settle the layout.
    pub const HEAD_ROWS: usize = SAMPLE_ROWS;

    /// Settles the layout from the first rows, which are then to be decoded like any others.
    ///
    /// # Errors
    /// If they have no readable row with a position, or are ambiguous.
    pub fn new(head: &ArrowTable, options: &ReadOptions) -> Result<Self> {
        settle(head.header(), &head.name, options, memory::NUMBERING, |layout| head.parse(layout, 0, &Silent))
            .map(Self)
    }

    /// Where a column is not used as its name suggests.
    pub fn warnings(&self) -> &[Message] {
        &self.0.warnings
    }

    /// Refuses a layout that a live feed cannot have.
    ///
    /// # Errors
    /// If there is no column of times.
    pub fn require_times(&self) -> Result<()> {
        require_times(&self.0)
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.0.position.space()
    }

    /// The name of the column that plays each role. That of a nested field has its parents in front.
    pub fn roles(&self) -> Vec<(Role, String)> {
        self.0.named_roles()
    }

    /// The names of the columns of `table` that are read, in whole or in part.
    pub fn columns(&self, table: &ArrowTable) -> Vec<String> {
        used_roots(&table.schema, &self.0)
            .into_iter()
            .map(|root| table.schema.field(root).name().clone())
            .collect()
    }

    /// Takes a table with the columns that are read, in any order. The number of its `first_row` tells
    /// untimed lines with equal names apart.
    ///
    /// # Errors
    /// If it lacks a column.
    pub fn decode(&self, table: &ArrowTable, first_row: u64) -> Result<Decoded> {
        Ok(Decoded::of(table.parse(&self.0, first_row, &Silent)?, &self.0))
    }
}
