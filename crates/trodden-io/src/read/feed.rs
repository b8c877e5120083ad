//! Input that is never seen whole: a live feed, or one machine's share of a table.
//!
//! The first rows settle the layout. After that a row can be dropped and counted, but it stops nothing.

use rayon::prelude::*;
use trodden::{Batch, Fixes, Silent, Space};

use super::{
    ArrowTable, ReadOptions, Role,
    blocks::whole_lines,
    check_usable,
    chunk::{Chunk, Numbering, first_problem, judge},
    formats::LineFormat,
    memory,
    plan::{Header, Plan, SAMPLE_ROWS},
    source::Origin,
};
use crate::{Error, Result};

/// Text that one thread parses at a time.
const LOT_BYTES: usize = 1 << 18;

/// Some rows of a feed.
#[derive(Debug, Default)]
pub struct Decoded {
    /// In the order of the rows.
    pub batches: Vec<Batch>,
    /// What is wrong with the first row that could not be read.
    pub first_problem: Option<String>,
}

#[derive(Debug, Clone)]
struct Layout {
    header: Header,
    origin: Origin,
    options: ReadOptions,
}

impl Layout {
    /// `parse` gives the first rows.
    fn settle(
        header: Header,
        name: &str,
        options: &ReadOptions,
        numbering: &Numbering,
        parse: impl FnOnce(&Plan<'_>) -> Result<Vec<Chunk>>,
    ) -> Result<Self> {
        let layout = Self {
            header,
            origin: Origin { name: name.to_owned(), ..Origin::default() },
            options: options.clone(),
        };
        let plan = layout.plan()?;
        let chunks = parse(&plan)?;
        if chunks.iter().all(Chunk::is_all_unreadable) {
            let problem = first_problem(&chunks, &plan, numbering, |chunk| &chunk.first_unreadable);
            return Err(problem.unwrap_or_else(|| Error::input(name, "there are no rows of data")));
        }
        let time_format = judge(&chunks, &plan, numbering)?;
        let fixes = Fixes::new(chunks.into_iter().map(|chunk| chunk.batch).collect(), false)?;
        if !fixes.is_empty() {
            check_usable(&fixes, Some(plan.possible_ids).filter(|names| !names.is_empty()))
                .map_err(|problem| Error::input(name, problem))?;
        }
        Ok(Self { options: ReadOptions { time_format, ..layout.options }, ..layout })
    }

    fn plan(&self) -> Result<Plan<'_>> {
        Plan::new(self.header.clone(), &self.origin, &self.options)
            .map_err(|problem| Error::input(&self.origin.name, problem))
    }

    fn require_times(&self) -> Result<()> {
        let problem = "a live feed needs times; name their column with --time";
        self.plan()?.time.map(drop).ok_or_else(|| Error::input(&self.origin.name, problem))
    }
}

impl FromIterator<Chunk> for Decoded {
    fn from_iter<Chunks: IntoIterator<Item = Chunk>>(chunks: Chunks) -> Self {
        let mut decoded = Self::default();
        for chunk in chunks {
            decoded.first_problem =
                decoded.first_problem.or(chunk.first_unreadable.map(|problem| problem.message));
            decoded.batches.push(chunk.batch);
        }
        decoded
    }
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
    pub const LINE_LIMIT_BYTES: usize = 1 << 20;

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
            Layout::settle(header, name, options, &numbering, |plan| Ok(vec![format.parse(&head, plan)]))?;
        layout.require_times()?;
        Ok(Self { layout, format })
    }

    /// How the lines are understood.
    pub fn recognised(&self) -> String {
        format!(
            "{}: {}",
            self.format.name(),
            self.layout.plan().map(|plan| plan.describe()).unwrap_or_default()
        )
    }

    /// Takes whole lines. A header among them is passed over.
    ///
    /// # Errors
    /// Never for what the lines hold.
    pub fn decode(&self, lines: &[u8]) -> Result<Decoded> {
        let (plan, text) = (self.layout.plan()?, as_utf8(lines, &self.layout.options));
        let (mut lots, mut rest) = (Vec::new(), &*text);
        while !rest.is_empty() {
            let whole = rest.get(..LOT_BYTES).map(whole_lines).filter(|&whole| whole > 0);
            lots.extend(rest.split_off(..whole.unwrap_or(rest.len())));
        }
        Ok(lots
            .into_par_iter()
            .map(|lot| self.format.parse(lot, &plan))
            .collect::<Vec<_>>()
            .into_iter()
            .collect())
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
        Layout::settle(head.header(), &head.name, options, &memory::NUMBERING, |plan| {
            head.parse(plan, &Silent)
        })
        .map(Self)
    }

    /// Refuses a layout that a live feed cannot have.
    ///
    /// # Errors
    /// If there is no column of times.
    pub fn require_times(&self) -> Result<()> {
        self.0.require_times()
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.0.plan().map_or(Space::Geographic, |plan| plan.space())
    }

    /// The name of the column that plays each role, and the names of all columns that are read.
    pub fn columns(&self) -> (Vec<(Role, String)>, Vec<String>) {
        let of = |plan: Plan<'_>| {
            (
                plan.named_roles(),
                plan.used_columns().into_iter().map(|column| plan.names[column].clone()).collect(),
            )
        };
        self.0.plan().map(of).unwrap_or_default()
    }

    /// Takes a table with the columns that are read, in any order. The number of its `first_row` tells
    /// untimed lines with equal names apart.
    ///
    /// # Errors
    /// If it lacks a column.
    pub fn decode(&self, table: &ArrowTable, first_row: u64) -> Result<Decoded> {
        let origin = Origin { salt: first_row, ..self.0.origin.clone() };
        let mut plan = Plan { origin: &origin, ..self.0.plan()? };
        plan.move_to(table.schema.fields().iter().map(|field| field.name().clone()).collect()).map_err(
            |name| {
                Error::input(&table.name, format!("it lacks the column `{name}`, which the first rows had"))
            },
        )?;
        Ok(table.parse(&plan, &Silent)?.into_iter().collect())
    }
}
