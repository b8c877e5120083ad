//! A point or a line in one field: WKT, WKB, GeoJSON, a JSON list of pairs, or "lat,lon".

use serde::Deserialize;
use serde_json::value::RawValue;
use trodden::Point;

use super::Cell;

/// The positions of the last field that was parsed.
#[derive(Debug, Default)]
pub(super) struct Geometry {
    points: Vec<Point>,
    /// Where each part of a line ends in `points`. Empty for a point.
    ends: Vec<usize>,
}

/// Whether a field from the first rows holds a line, not a point.
pub(in crate::read) fn is_line(cell: Cell<'_>) -> bool {
    let mut geometry = Geometry::default();
    geometry.parse(cell, false).is_some() && geometry.as_point().is_none()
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

    pub fn parts(&self) -> impl Iterator<Item = &[Point]> {
        let starts = std::iter::once(0).chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.points[start..end])
    }

    /// `lat_first` applies to two bare numbers: every standard form has the longitude first.
    pub fn parse(&mut self, cell: Cell<'_>, lat_first: bool) -> Option<()> {
        self.points.clear();
        self.ends.clear();
        match cell {
            _ if cell.is_missing() => Some(()),
            Cell::Binary(mut bytes) => self.parse_wkb(&mut bytes, true),
            Cell::Text(text) => match text.trim_ascii() {
                text @ [b'[', ..] => self.parse_nested(text, *b"[]"),
                text @ [b'{', ..] => self.parse_geojson(text),
                text @ [b'A'..=b'Z' | b'a'..=b'z', ..] => self.parse_wkt(text),
                text if let Some(bytes) = hexadecimal_wkb(text) => self.parse_wkb(&mut &*bytes, true),
                text => self.parse_pair(text, lat_first),
            },
            _ => None,
        }
    }

    fn end_part(&mut self) {
        if self.points.len() > self.ends.last().copied().unwrap_or(0) {
            self.ends.push(self.points.len());
        }
    }

    fn parse_pair(&mut self, text: &[u8], lat_first: bool) -> Option<()> {
        let text = text.strip_prefix(b"(").and_then(|text| text.strip_suffix(b")")).unwrap_or(text);
        let at = b";, ".iter().find_map(|&separator| memchr::memchr(separator, text))?;
        let (first, second) =
            (Cell::Text(&text[..at]).number(false)?, Cell::Text(&text[at + 1..]).number(false)?);
        self.points.push(if lat_first { Point::new(second, first) } else { Point::new(first, second) });
        Some(())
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
        let words = words.rsplit(|&byte| byte == b';').next()?.to_ascii_uppercase();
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

    /// Reads tuples of numbers between `brackets`. Numbers after a tuple's second are ignored.
    fn parse_nested(&mut self, mut text: &[u8], brackets: [u8; 2]) -> Option<()> {
        let is_wkt = brackets[0] == b'(';
        let (mut tuple, mut filled, mut depth) = ([0.0; 2], 0, 0_usize);
        while let Some((&byte, rest)) = text.split_first() {
            let closes = byte == brackets[1];
            if closes || (is_wkt && byte == b',') {
                let had_tuple = filled > 0;
                if had_tuple {
                    self.points.push((filled >= 2).then_some(Point::new(tuple[0], tuple[1]))?);
                }
                if closes && (is_wkt || !had_tuple) {
                    self.end_part();
                }
                (filled, depth) = (0, depth.checked_sub(usize::from(closes))?);
            } else if byte == brackets[0] {
                depth += 1;
            } else if byte != b',' && !byte.is_ascii_whitespace() {
                let (number, length) = fast_float2::parse_partial(text).ok()?;
                if let Some(slot) = tuple.get_mut(filled) {
                    *slot = number;
                }
                (filled, text) = (filled + 1, &text[length..]);
                (filled <= 4).then_some(())?;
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
        let (kind, iso_extras) = ((code & 0xffff) % 1000, (code & 0xffff) / 1000);
        let extras = iso_extras.count_ones() + (code >> 30).count_ones();
        if code & 0x2000_0000 != 0 {
            integer(bytes)?;
        }
        let count = if kind == 1 { 1 } else { integer(bytes)? };
        for _ in 0..count {
            match kind {
                1 | 2 => self.points.push(Point::new(float(bytes)?, float(bytes)?)),
                5 if may_nest => self.parse_wkb(bytes, false)?,
                _ => return None,
            }
            if kind != 5 {
                *bytes = bytes.get(8 * extras as usize..)?;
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
        geometry.parse(Cell::Text(text.as_bytes()), true).map(|()| geometry)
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
            assert_eq!(parse(text).unwrap().parts().map(<[Point]>::len).collect::<Vec<_>>(), sizes, "{text}");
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
