//! CSV, TSV and their kin, and GeoLife's `.plt`.

mod sniff;
mod split;

use self::split::Row;
pub(super) use self::{sniff::Preamble, split::Dialect};
use super::blocks::{Block, Blocks, count_line_ends};
use crate::{
    Result,
    read::{
        layout::Layout,
        options::ReadOptions,
        origin::Origin,
        rows::{
            chunk::Chunk,
            file::{FileRows, Numbering},
            parser::RowParser,
        },
        values::cell::Cell,
    },
};

/// No row of data is shorter, so blank lines do not reserve room.
const LEAST_ROW_BYTES: usize = 8;
const PLT_COLUMNS: [&str; 7] = ["lat", "lon", "zero", "altitude", "days", "date", "time"];
const PLT_TITLE_LINES: usize = 6;

pub(super) fn read(blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let preamble = Preamble::sniff(blocks.ahead(), options);
    read_rows(blocks, preamble, "CSV", origin, options)
}

pub(super) fn read_plt(blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let preamble = Preamble::fixed(blocks.ahead(), &PLT_COLUMNS, PLT_TITLE_LINES);
    read_rows(blocks, preamble, "GeoLife", origin, options)
}

fn read_rows(
    mut blocks: Blocks<'_>,
    Preamble { dialect, header, data_start }: Preamble,
    format: &'static str,
    origin: &Origin,
    options: &ReadOptions,
) -> Result<FileRows> {
    let layout = Layout::new(header, origin, options)?;
    let numbering =
        Numbering { format, unit: "line", skipped: count_line_ends(&blocks.ahead().0[..data_start]) };
    blocks.skip(data_start);
    let chunks =
        blocks.parse(|text| dialect.whole_rows(text), |block| parse_block(block, dialect, &layout))?;
    FileRows::join(chunks, layout, numbering)
}

fn parse_block(Block { place, text: block, .. }: Block<'_>, dialect: Dialect, layout: &Layout) -> Chunk {
    let lines = count_line_ends(block);
    let mut parser = RowParser::new(layout, place, (lines as usize + 1).min(block.len() / LEAST_ROW_BYTES));
    let mut rows = Rows::new(dialect, layout);
    let mut start = 0;
    while start < block.len() {
        start = rows.push(block, start, &mut parser, || count_line_ends(&block[..start]));
    }
    parser.finish(lines)
}

/// Hands the fields of one row after another to a parser.
pub(super) struct Rows {
    dialect: Dialect,
    needed_fields: usize,
    row: Row,
}

impl Rows {
    pub fn new(dialect: Dialect, layout: &Layout) -> Self {
        Self {
            dialect,
            needed_fields: layout.used_columns().last().map_or(0, |last| last + 1),
            row: Row::default(),
        }
    }

    /// Takes the row at `start`, and returns where the next one starts.
    #[inline]
    pub fn push(
        &mut self,
        text: &[u8],
        start: usize,
        parser: &mut RowParser<'_>,
        offset: impl Fn() -> u64,
    ) -> usize {
        let end = self.dialect.split_row(text, start, &mut self.row);
        let row = &self.row;
        let columns = self.dialect.columns;
        // Spreadsheets leave empty fields off the end of a row, or add some. So does a cut-off file.
        let fits = row.len() == columns
            || if row.len() < columns {
                row.len() >= self.needed_fields && matches!(text[..end], [.., b'\n' | b'\r'])
            } else {
                row.is_blank_from(text, columns)
            };
        if row.is_blank_from(text, 0) {
        } else if fits {
            parser.push(|column| Cell::Text(row.field(text, column)), offset);
        } else {
            parser.push_unreadable(offset, || {
                format!("it has {} fields, and {columns} are expected", row.len()).into()
            });
        }
        end
    }
}
