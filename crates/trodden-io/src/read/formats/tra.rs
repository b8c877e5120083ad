//! The `.tra` files of TRACLUS: the dimension, the number of tracks, and then a line for each
//! track with its id, its number of points and their coordinates. They are planar and untimed.

use super::blocks::{Block, Blocks, count_line_ends, whole_lines};
use crate::{
    Error, Result,
    read::{
        crs::Crs,
        layout::{Layout, header::Header},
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

pub(super) fn read(mut blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let text = blocks.ahead().0;
    let mut counts = words(text).map(|word| Some((count(word)?, word)));
    let (Some(Some((dimension @ 2..=4, _))), Some(Some((_, last)))) = (counts.next(), counts.next()) else {
        return Err(Error::input(
            &origin.name,
            "a .tra file starts with its dimension and its number of tracks",
        ));
    };
    let start = text.element_offset(&last[0]).unwrap_or(0) + last.len();
    let numbering = Numbering { format: "TRACLUS", unit: "line", skipped: count_line_ends(&text[..start]) };
    drop(counts);

    let options = &ReadOptions { crs: options.crs.clone().or(Some(Crs::Planar)), ..options.clone() };
    let layout = Layout::new(Header::of_names(&["trip", "x", "y"]), origin, options)?;
    blocks.skip(start);
    FileRows::join(
        blocks.parse(whole_lines, |block| parse_block(block, dimension, &layout))?,
        layout,
        numbering,
    )
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn count(word: &[u8]) -> Option<usize> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

fn parse_block(Block { place, text, .. }: Block<'_>, dimension: usize, layout: &Layout) -> Chunk {
    let mut parser = RowParser::new(layout, place, 0);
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
