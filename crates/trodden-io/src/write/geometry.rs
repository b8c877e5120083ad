//! A line as WKT, WKB and GeoJSON.

use std::borrow::Cow;

use trodden::{Point, Space, Time};

use super::text::push_real;

/// The parts to draw. A line across the antimeridian is cut there, as RFC 7946 asks, so that maps
/// do not draw it the long way round. A single position is doubled, to make a valid line.
fn parts(space: Space, line: &[Point]) -> Vec<Cow<'_, [Point]>> {
    if let [only] = *line {
        return vec![vec![only, only].into()];
    }
    if !line.array_windows().any(|step| crossing(space, step).is_some()) {
        return vec![line.into()];
    }
    let mut parts = Vec::new();
    let mut part = vec![line[0]];
    for step @ &[from, to] in line.array_windows() {
        if let Some(share) = crossing(space, step) {
            let edge = 180.0_f64.copysign(from.x);
            let y = from.y + (to.y - from.y) * share;
            part.push(Point::new(edge, y));
            parts.push(std::mem::replace(&mut part, vec![Point::new(-edge, y)]).into());
        }
        part.push(to);
    }
    parts.push(part.into());
    parts
}

/// The share of a step that lies before the antimeridian, if it crosses that.
fn crossing(space: Space, [from, to]: &[Point; 2]) -> Option<f64> {
    let edge = 180.0_f64.copysign(from.x);
    let span = to.x + 2.0 * edge - from.x;
    (space == Space::Geographic && (to.x - from.x).abs() > 180.0)
        .then(|| if span == 0.0 { 0.0 } else { (edge - from.x) / span })
}

/// A time for each position of the [`parts`] of a line.
pub(super) fn times_of_parts<'a>(space: Space, line: &[Point], times: &'a [Time]) -> Cow<'a, [Time]> {
    if let [only] = *times {
        return vec![only, only].into();
    }
    if !line.array_windows().any(|step| crossing(space, step).is_some()) {
        return times.into();
    }
    let mut all = vec![times[0]];
    for (step, &[from, to]) in line.array_windows().zip(times.array_windows()) {
        if let Some(share) = crossing(space, step) {
            all.extend([from.plus_seconds(share * to.seconds_since(from)); 2]);
        }
        all.push(to);
    }
    all.into()
}

/// The punctuation of a text format: around a list, around a point, and between x and y.
struct Syntax {
    list: [u8; 2],
    point: [&'static [u8]; 2],
    between: u8,
}

fn push_parts(out: &mut Vec<u8>, space: Space, parts: &[Cow<'_, [Point]>], syntax: &Syntax) {
    // About a centimetre, and a millimetre.
    let decimals = if space == Space::Geographic { 7 } else { 3 };
    out.extend((parts.len() > 1).then_some(syntax.list[0]));
    for (index, part) in parts.iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        for (index, point) in part.iter().enumerate() {
            out.push(if index == 0 { syntax.list[0] } else { b',' });
            out.extend_from_slice(syntax.point[0]);
            push_real(out, point.x, decimals);
            out.push(syntax.between);
            push_real(out, point.y, decimals);
            out.extend_from_slice(syntax.point[1]);
        }
        out.push(syntax.list[1]);
    }
    out.extend((parts.len() > 1).then_some(syntax.list[1]));
}

pub(super) fn push_wkt(out: &mut Vec<u8>, space: Space, line: &[Point]) {
    let parts = parts(space, line);
    out.extend_from_slice(if parts.len() > 1 { b"MULTILINESTRING " } else { b"LINESTRING " });
    push_parts(out, space, &parts, &Syntax { list: *b"()", point: [b"", b""], between: b' ' });
}

pub(super) fn push_geojson(out: &mut Vec<u8>, space: Space, line: &[Point]) {
    let parts = parts(space, line);
    out.extend_from_slice(if parts.len() > 1 {
        br#"{"type":"MultiLineString""#
    } else {
        br#"{"type":"LineString""#
    });
    out.extend_from_slice(br#","coordinates":"#);
    push_parts(out, space, &parts, &Syntax { list: *b"[]", point: [b"[", b"]"], between: b',' });
    out.push(b'}');
}

pub(super) fn wkb(space: Space, line: &[Point]) -> Vec<u8> {
    const LINE_STRING: u32 = 2;
    const MULTI_LINE_STRING: u32 = 5;
    let start = |out: &mut Vec<u8>, kind: u32, count: usize| {
        out.push(1);
        out.extend([kind, count as u32].into_iter().flat_map(u32::to_le_bytes));
    };
    let parts = parts(space, line);
    let mut out = Vec::with_capacity(9 + 16 * line.len());
    if parts.len() > 1 {
        start(&mut out, MULTI_LINE_STRING, parts.len());
    }
    for part in parts {
        start(&mut out, LINE_STRING, part.len());
        out.extend(part.iter().flat_map(|point| [point.x, point.y]).flat_map(f64::to_le_bytes));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_at_the_antimeridian_but_not_on_a_plane() {
        let wkt = |space| {
            let mut out = Vec::new();
            push_wkt(&mut out, space, &[Point::new(179.0, 0.0), Point::new(-177.0, 8.0)]);
            String::from_utf8(out).unwrap()
        };
        assert_eq!(wkt(Space::Geographic), "MULTILINESTRING ((179.0 0.0,180.0 2.0),(-180.0 2.0,-177.0 8.0))");
        assert_eq!(wkt(Space::Planar), "LINESTRING (179.0 0.0,-177.0 8.0)");
    }
}
