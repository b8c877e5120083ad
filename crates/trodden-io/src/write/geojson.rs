//! GeoJSON (RFC 7946), as one collection or a feature a line.

use std::ops::Range;

use super::{Table, Value, geometry, table::TIMES_COLUMN, text::push_value};

pub(super) const CLOSING: &[u8] = b"\n]}\n";

/// Readers take coordinates for degrees, unless a file says that their system is unknown.
fn unknown_crs(table: &Table<'_>) -> &'static [u8] {
    if table.is_planar() { br#""crs":null,"# } else { b"" }
}

pub(super) fn opening(table: &Table<'_>) -> Vec<u8> {
    [br#"{"type":"FeatureCollection","#, unknown_crs(table), br#""features":["#].concat()
}

/// `continues` says that the collection already has features from another table.
pub(super) fn features(table: &Table<'_>, rows: Range<usize>, continues: bool) -> Vec<u8> {
    let mut out = Vec::new();
    for row in rows {
        out.extend_from_slice(if row > 0 || continues { b",\n" } else { b"\n" });
        push_feature(&mut out, table, row, b"");
    }
    out
}

pub(super) fn lines(table: &Table<'_>, rows: Range<usize>) -> Vec<u8> {
    let mut out = Vec::new();
    for row in rows {
        if table.lines.is_some() {
            push_feature(&mut out, table, row, unknown_crs(table));
        } else {
            push_record(&mut out, table, row);
        }
        out.push(b'\n');
    }
    out
}

fn push_feature(out: &mut Vec<u8>, table: &Table<'_>, row: usize, crs_member: &[u8]) {
    out.extend_from_slice(br#"{"type":"Feature","#);
    out.extend_from_slice(crs_member);
    out.extend_from_slice(br#""properties":"#);
    push_record(out, table, row);
    if let Some(times) = table.lines.as_ref().and_then(|lines| lines.written_times(row)) {
        out.pop();
        out.push(b',');
        push_string(out, TIMES_COLUMN);
        for (index, &time) in times.iter().enumerate() {
            out.extend_from_slice(if index == 0 { b":[\"" } else { b",\"" });
            push_value(out, &Value::Time(time));
            out.push(b'"');
        }
        out.extend_from_slice(b"]}");
    }
    out.extend_from_slice(br#","geometry":"#);
    match &table.lines {
        Some(lines) => geometry::push_geojson(out, lines.space, &(lines.line)(row)),
        None => out.extend_from_slice(b"null"),
    }
    out.push(b'}');
}

pub(super) fn push_record(out: &mut Vec<u8>, table: &Table<'_>, row: usize) {
    for (index, column) in table.columns.iter().enumerate() {
        out.push(if index == 0 { b'{' } else { b',' });
        push_string(out, &column.name);
        out.push(b':');
        match (column.cell)(row) {
            Value::Empty => out.extend_from_slice(b"null"),
            Value::Text(text) => push_string(out, &text),
            time @ Value::Time(_) => {
                out.push(b'"');
                push_value(out, &time);
                out.push(b'"');
            }
            value => push_value(out, &value),
        }
    }
    out.push(b'}');
}

fn push_string(out: &mut Vec<u8>, text: &str) {
    // Writing to a vector cannot fail.
    let _ = serde_json::to_writer(out, text);
}
