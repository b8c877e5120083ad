//! A point or a line in one field: WKT, WKB, GeoJSON, GeoArrow, a list of pairs, or "lat,lon".

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;
use trodden::Point;

use super::cell::Cell;

/// Coordinates are written with seven decimals, so a point on a straight line may lie this far off it.
const ROUNDING_DEGREES: f64 = 1e-6;

/// The positions of the last field that was parsed.
#[derive(Debug, Default)]
pub(in crate::read) struct Geometry {
    points: Vec<Point>,
    /// The last number of each position that has more than two. It may be a time.
    measures: Vec<f64>,
    /// Where each part of a line ends in `points`. Empty for a point.
    ends: Vec<usize>,
    /// The EPSG code that extended WKT or WKB states.
    pub srid: Option<u32>,
}

/// Which forms have the latitude first. WKT, WKB and GeoJSON never do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) struct LatitudeFirst {
    /// Such as `47.1,8.5`.
    pub in_pairs: bool,
    /// Such as `[47.1,8.5]`.
    pub in_lists: bool,
}

/// The bytes of WKB as databases write it in text.
pub(in crate::read) fn hexadecimal_wkb(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs @ [[b'0', b'0' | b'1'], _, _, _, _, _, _, _, _, ..], []) =
        text.strip_prefix(b"\\x").unwrap_or(text).as_chunks::<2>()
    else {
        return None;
    };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

impl Geometry {
    /// The position, unless the field held a line. It is NaN if the field was empty.
    pub fn as_point(&self) -> Option<Point> {
        self.ends.is_empty().then(|| self.points.first().copied().unwrap_or(Point::new(f64::NAN, f64::NAN)))
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The third or fourth number of every position, if all have one.
    pub fn measures(&self) -> Option<&[f64]> {
        (self.measures.len() == self.points.len()).then_some(&self.measures)
    }

    /// The ranges of [`Self::points`] that are separate lines. A line that was cut at the antimeridian is one.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.ends.iter().copied().filter(|&end| !self.is_seam(end));
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }

    /// Whether a point was only added to cut a line at the antimeridian.
    #[inline]
    pub fn is_added(&self, index: usize) -> bool {
        let is_seam = |start: usize| self.ends.binary_search(&start).is_ok() && self.is_seam(start);
        self.points[index].x.abs() == 180.0
            && (is_seam(index) || (is_seam(index + 1) && self.runs_straight_across(index)))
    }

    /// Whether the point at `start` is the one before, seen from the other side of the antimeridian.
    fn is_seam(&self, start: usize) -> bool {
        let pair = self.points.get(start - 1..=start);
        matches!(pair, Some([before, after]) if before.x.abs() == 180.0 && *after == Point::new(-before.x, before.y))
    }

    fn runs_straight_across(&self, edge: usize) -> bool {
        let Some(&[from, at, _, to]) =
            edge.checked_sub(1).and_then(|first| self.points.get(first..first + 4))
        else {
            return false;
        };
        let off_line = (at.y - from.y) * (to.x + 2.0 * at.x - from.x) - (to.y - from.y) * (at.x - from.x);
        off_line.abs() <= ROUNDING_DEGREES * (to.x + 2.0 * at.x - from.x).hypot(to.y - from.y)
    }

    pub fn parse(&mut self, cell: Cell<'_>, latitude_first: LatitudeFirst) -> Option<()> {
        self.points.clear();
        self.measures.clear();
        self.ends.clear();
        self.srid = None;
        let is_swapped = match cell {
            _ if cell.is_missing() => false,
            Cell::Binary(mut bytes) => return self.parse_wkb(&mut bytes, true),
            Cell::Nested(..) => self.parse_items(cell).map(|()| latitude_first.in_lists)?,
            Cell::Text(text) => match text.trim_ascii() {
                text @ [b'[', ..] => self.parse_nested(text, *b"[]").map(|()| latitude_first.in_lists)?,
                text @ [b'{', ..] => return self.parse_geojson(text),
                text @ [b'A'..=b'Z' | b'a'..=b'z', b'A'..=b'Z' | b'a'..=b'z', ..] => {
                    return self.parse_wkt(text);
                }
                text if let Some(bytes) = hexadecimal_wkb(text) => return self.parse_wkb(&mut &*bytes, true),
                text => self.parse_pair(text).map(|()| latitude_first.in_pairs)?,
            },
            _ => return None,
        };
        if is_swapped {
            self.points.iter_mut().for_each(|point| *point = Point::new(point.y, point.x));
        }
        Some(())
    }

    #[inline]
    fn push(&mut self, numbers: &[f64]) -> Option<()> {
        let &[x, y, ref more @ ..] = numbers else { return None };
        self.points.push(Point::new(x, y));
        self.measures.extend(more.last());
        Some(())
    }

    /// Reads Arrow's points, and lists of them at any depth.
    fn parse_items(&mut self, cell: Cell<'_>) -> Option<()> {
        if cell.items().next().is_none_or(|first| matches!(first, Cell::Nested(..))) {
            cell.items().try_for_each(|item| self.parse_items(item))?;
            self.end_part();
            return Some(());
        }
        let mut tuple = [0.0; 4];
        let mut filled = 0;
        for item in cell.items() {
            *tuple.get_mut(filled)? = item.number(false)?;
            filled += 1;
        }
        self.push(&tuple[..filled])
    }

    fn end_part(&mut self) {
        if self.points.len() > self.ends.last().copied().unwrap_or(0) {
            self.ends.push(self.points.len());
        }
    }

    fn parse_pair(&mut self, text: &[u8]) -> Option<()> {
        let text = text.strip_circumfix(b"(", b")").unwrap_or(text);
        let at = b";, ".iter().find_map(|&separator| memchr::memchr(separator, text))?;
        self.push(&[Cell::Text(&text[..at]).number(false)?, Cell::Text(&text[at + 1..]).number(false)?])
    }

    fn parse_geojson(&mut self, text: &[u8]) -> Option<()> {
        #[derive(Deserialize)]
        struct Shape<'a> {
            r#type: &'a str,
            #[serde(borrow)]
            coordinates: &'a RawValue,
        }
        let shape: Shape<'_> = serde_json::from_slice(text).ok()?;
        ["Point", "LineString", "MultiLineString"].contains(&shape.r#type).then_some(())?;
        self.parse_nested(shape.coordinates.get().as_bytes(), *b"[]")
    }

    fn parse_wkt(&mut self, text: &[u8]) -> Option<()> {
        let (words, body) = text.split_at(memchr::memchr(b'(', text).unwrap_or(text.len()));
        let words = std::str::from_utf8(words).ok()?.to_ascii_uppercase();
        let (prefix, words) = words.split_once(';').unwrap_or(("", &words));
        self.srid = prefix.strip_prefix("SRID=").and_then(|code| code.parse().ok());
        let words = words.trim().as_bytes();
        let is_point = words.starts_with(b"POINT");
        (is_point || words.starts_with(b"LINESTRING") || words.starts_with(b"MULTILINESTRING"))
            .then_some(())?;
        if words.ends_with(b"EMPTY") {
            return Some(());
        }
        self.parse_nested(body, *b"()")?;
        if is_point {
            self.ends.clear();
        }
        (!self.points.is_empty()).then_some(())
    }

    /// Reads tuples of numbers between `brackets`.
    fn parse_nested(&mut self, mut text: &[u8], brackets: [u8; 2]) -> Option<()> {
        let is_wkt = brackets[0] == b'(';
        let mut tuple = [0.0; 4];
        let mut filled = 0;
        let mut depth = 0_usize;
        while let Some((&byte, rest)) = text.split_first() {
            let closes = byte == brackets[1];
            if closes || (is_wkt && byte == b',') {
                let had_tuple = filled > 0;
                if had_tuple {
                    self.push(&tuple[..filled])?;
                }
                if closes && (is_wkt || !had_tuple) {
                    self.end_part();
                }
                filled = 0;
                depth = depth.checked_sub(usize::from(closes))?;
            } else if byte == brackets[0] {
                depth += 1;
            } else if byte != b',' && !byte.is_ascii_whitespace() {
                let (number, length) = fast_float2::parse_partial(text).ok()?;
                *tuple.get_mut(filled)? = number;
                filled += 1;
                text = &text[length..];
                continue;
            }
            text = rest;
        }
        (depth == 0 && filled == 0).then_some(())
    }

    /// Reads ISO and extended WKB, with or without Z and M.
    fn parse_wkb(&mut self, bytes: &mut &[u8], may_nest: bool) -> Option<()> {
        fn take<const N: usize>(bytes: &mut &[u8], big_endian: bool) -> Option<[u8; N]> {
            let (&(mut taken), rest) = bytes.split_first_chunk::<N>()?;
            *bytes = rest;
            if big_endian {
                taken.reverse();
            }
            Some(taken)
        }
        let big_endian = take::<1>(bytes, false)? == [0];
        let integer = |bytes: &mut &[u8]| take(bytes, big_endian).map(u32::from_le_bytes);
        let float = |bytes: &mut &[u8]| take(bytes, big_endian).map(f64::from_le_bytes);
        let code = integer(bytes)?;
        let kind = (code & 0xffff) % 1000;
        let iso_extras = (code & 0xffff) / 1000;
        let extras = iso_extras.count_ones() + (code >> 30).count_ones();
        if code & 0x2000_0000 != 0 {
            self.srid = Some(integer(bytes)?);
        }
        let count = if kind == 1 { 1 } else { integer(bytes)? };
        for _ in 0..count {
            match kind {
                1 | 2 => self.points.push(Point::new(float(bytes)?, float(bytes)?)),
                5 if may_nest => self.parse_wkb(bytes, false)?,
                _ => return None,
            }
            if kind != 5 {
                let measure = (0..extras).try_fold(None, |_, _| float(bytes).map(Some))?;
                self.measures.extend(measure);
            }
        }
        if kind != 1 {
            self.end_part();
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Geometry> {
        let mut geometry = Geometry::default();
        geometry.parse(Cell::of(text), LatitudeFirst { in_pairs: true, in_lists: false }).map(|()| geometry)
    }

    #[test]
    fn every_spelling_of_a_point_agrees() {
        let geojson = r#"{"coordinates": [8.5, 47, 400], "type": "Point"}"#;
        for text in [
            "POINT (8.5 47)",
            "SRID=4326;point z(8.5 47 3)",
            "[8.5,47]",
            "47,8.5",
            "(47, 8.5)",
            "47;8,5",
            geojson,
        ] {
            assert_eq!(
                parse(text).and_then(|geometry| geometry.as_point()),
                Some(Point::new(8.5, 47.0)),
                "{text}"
            );
        }
    }

    #[test]
    fn lines_keep_their_parts_apart() {
        for (text, sizes) in [
            ("LINESTRING (0 1, 2 3, 4 5)", vec![3]),
            ("[[0,1]]", vec![1]),
            ("MULTILINESTRING ((0 1, 2 3), (4 5, 6 7, 8 9))", vec![2, 3]),
            ("[[[0,1],[2,3]],[[4,5],[6,7],[8,9]]]", vec![2, 3]),
            ("[]", vec![]),
        ] {
            assert_eq!(
                parse(text).unwrap().lines().map(|line| line.len()).collect::<Vec<_>>(),
                sizes,
                "{text}"
            );
        }
    }

    #[test]
    fn cut_off_and_foreign_shapes_are_refused() {
        for text in
            ["[[0,1],[2,", "[[0,1],[2]]", "POLYGON ((0 0, 1 1, 0 0))", "POINT (1)", "POINT", "harbour", "47"]
        {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
