//! CSV, TSV and their kin, and GeoLife's `.plt`.

mod sniff;
mod split;

use self::{
    sniff::Layout,
    split::{Dialect, Row},
};
use crate::{
    Error, Result,
    read::{
        ReadOptions,
        blocks::{Block, Blocks, count_line_ends},
        chunk::{Chunk, FileRows, Numbering},
        plan::Plan,
        row::{Cell, RowParser},
        source::Origin,
    },
};

const PLT_COLUMNS: [&str; 7] = ["lat", "lon", "zero", "altitude", "days", "date", "time"];
const PLT_TITLE_LINES: usize = 6;

pub(super) fn read(blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let layout = Layout::sniff(blocks.ahead(), options);
    read_rows(blocks, layout, "CSV", origin, options)
}

pub(super) fn read_plt(blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let layout = Layout::fixed(blocks.ahead(), &PLT_COLUMNS, PLT_TITLE_LINES);
    read_rows(blocks, layout, "GeoLife", origin, options)
}

fn read_rows(
    mut blocks: Blocks<'_>,
    Layout { dialect, header, data_start }: Layout,
    format: &'static str,
    origin: &Origin,
    options: &ReadOptions,
) -> Result<FileRows> {
    let plan = Plan::new(header, origin, options).map_err(|problem| Error::input(&origin.name, problem))?;
    let numbering =
        Numbering { format, unit: "line", skipped: count_line_ends(&blocks.ahead().0[..data_start]) };
    blocks.skip(data_start);
    let chunks = blocks.parse(|text| dialect.whole_rows(text), |block| parse_block(block, dialect, &plan))?;
    FileRows::join(chunks, &plan, &numbering)
}

fn parse_block(Block { index, text: block, .. }: Block<'_>, dialect: Dialect, plan: &Plan<'_>) -> Chunk {
    let lines = count_line_ends(block);
    let mut parser = RowParser::new(plan, index, lines as usize + 1);
    let needed = plan.used_columns().last().map_or(0, |last| last + 1);
    let (mut row, mut start) = (Row::default(), 0);
    while start < block.len() {
        let end = dialect.split_row(block, start, &mut row);
        let offset = || count_line_ends(&block[..start]);
        // Spreadsheets leave empty fields off the end of a row, or add some. So does a cut-off file.
        let fits = row.len() == dialect.columns
            || if row.len() < dialect.columns {
                row.len() >= needed && matches!(block[end - 1], b'\n' | b'\r')
            } else {
                row.is_blank_from(block, dialect.columns)
            };
        if row.is_blank_from(block, 0) {
        } else if fits {
            parser.push(|column| Cell::Text(row.field(block, column)), offset);
        } else {
            let message = || format!("it has {} fields, and {} are expected", row.len(), dialect.columns);
            parser.push_unreadable(offset, message);
        }
        start = end;
    }
    parser.finish(lines)
}
