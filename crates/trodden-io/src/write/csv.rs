use std::ops::Range;

use super::{Table, Value, geometry, table::Lines, text::push_value};

fn wkt_lines<'t, 'a>(table: &'t Table<'a>) -> Option<&'t Lines<'a>> {
    table.lines.as_ref().filter(|lines| lines.in_csv)
}

pub(super) fn header(table: &Table<'_>) -> Vec<u8> {
    let mut out = Vec::new();
    for name in table.columns.iter().map(|column| &*column.name).chain(wkt_lines(table).map(|_| "WKT")) {
        push_text(&mut out, name);
        out.push(b',');
    }
    end_row(&mut out);
    out
}

pub(super) fn rows(table: &Table<'_>, rows: Range<usize>) -> Vec<u8> {
    let mut out = Vec::with_capacity(rows.len() * table.columns.len() * 12);
    for row in rows {
        for column in &table.columns {
            match (column.cell)(row) {
                Value::Text(text) => push_text(&mut out, &text),
                value => push_value(&mut out, &value),
            }
            out.push(b',');
        }
        if let Some(lines) = wkt_lines(table) {
            out.push(b'"');
            geometry::push_wkt(&mut out, lines.space, &(lines.line)(row));
            out.extend_from_slice(b"\",");
        }
        end_row(&mut out);
    }
    out
}

fn end_row(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'\n');
}

fn push_text(out: &mut Vec<u8>, text: &str) {
    // A spreadsheet that splits at semicolons or tabs must not find a formula after one either.
    let needs_quotes = text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.parse::<f64>().is_ok_and(f64::is_finite);
    out.extend(needs_quotes.then_some(b'"'));
    out.extend(is_formula.then_some(b'\''));
    if needs_quotes {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let ids = ["=1+1", "-12.5", "@a,\"b\"", "007", "-inf"];
        let table = Table::new(ids.len()).text("id", move |row| ids[row]);
        assert_eq!(rows(&table, 0..5), b"'=1+1\n-12.5\n\"'@a,\"\"b\"\"\"\n007\n'-inf\n");
    }
}
