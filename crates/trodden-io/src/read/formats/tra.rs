//! The `.tra` files of TRACLUS: the dimension, the number of tracks, and then a line for each
//! track with its id, its number of points and their coordinates. They are planar and untimed.

use crate::{
    Error, Result,
    read::{
        Crs, ReadOptions,
        blocks::{Block, Blocks, count_line_ends, whole_lines},
        chunk::{Chunk, FileRows, Numbering},
        plan::{Header, Plan},
        row::{Cell, RowParser},
        source::Origin,
    },
};

pub(super) fn read(mut blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let failed = |problem: String| Error::input(&origin.name, problem);
    let text = blocks.ahead().0;
    let mut counts = words(text).map(|word| Some((count(word)?, word)));
    let (Some(Some((dimension @ 2..=4, _))), Some(Some((_, last)))) = (counts.next(), counts.next()) else {
        return Err(failed("a .tra file starts with its dimension and its number of tracks".into()));
    };
    let start = text.element_offset(&last[0]).unwrap_or(0) + last.len();
    let numbering = Numbering { format: "TRACLUS", unit: "line", skipped: count_line_ends(&text[..start]) };
    drop(counts);

    let options = &ReadOptions { crs: options.crs.clone().or(Some(Crs::Planar)), ..options.clone() };
    let header = Header { names: ["trip", "x", "y"].map(String::from).to_vec(), ..Header::default() };
    let plan = Plan::new(header, origin, options).map_err(failed)?;
    blocks.skip(start);
    FileRows::join(
        blocks.parse(whole_lines, |block| parse_block(block, dimension, &plan))?,
        &plan,
        &numbering,
    )
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn count(word: &[u8]) -> Option<usize> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

fn parse_block(Block { index, text, .. }: Block<'_>, dimension: usize, plan: &Plan<'_>) -> Chunk {
    let mut parser = RowParser::new(plan, index, 0);
    let mut start = 0;
    for line in text.split(|byte| matches!(byte, b'\n' | b'\r')) {
        let offset = || count_line_ends(&text[..start]);
        match words(line).collect::<Vec<_>>().as_slice() {
            [] => {}
            [id, points, numbers @ ..]
                if count(points).and_then(|n| n.checked_mul(dimension)) == Some(numbers.len()) =>
            {
                for point in numbers.chunks(dimension) {
                    parser.push(|column| Cell::Text([*id, point[0], point[1]][column]), offset);
                }
            }
            _ => parser.fail(offset, || "the track does not have the number of points that it states".into()),
        }
        start += line.len() + 1;
    }
    parser.finish(count_line_ends(text))
}
