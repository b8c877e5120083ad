//! The main table on standard output: short on a terminal, and whole CSV in a pipe.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use trodden_io::{TableFormat, Value};
use trodden_pipeline::{Results, counted};

use crate::console::{Console, printable};

/// Rows shown on a terminal.
const PREVIEW_ROWS: usize = 15;

pub(crate) fn results(found: &dyn Results, console: &Console) -> Result<()> {
    console.hide_bar();
    let table = found.table();
    let mut out = io::stdout();
    if !out.is_terminal() {
        return table
            .write(TableFormat::Csv, &mut out)
            .and_then(|()| out.flush())
            .context("cannot write the results");
    }
    preview(found)?;
    if table.rows() > PREVIEW_ROWS {
        let rest = counted(table.rows() - PREVIEW_ROWS, "more row");
        console.note(format_args!("… and {rest}; -o FILE writes them all"));
    }
    Ok(())
}

/// Prints the first rows of some columns, aligned.
pub(crate) fn preview(found: &dyn Results) -> io::Result<()> {
    let table = found.table();
    let rows = table.rows().min(PREVIEW_ROWS);
    let mut lines = vec![String::new(); rows + 1];
    for &name in found.headline_columns().iter().filter(|name| rows == 0 || table.value(name, 0).is_some()) {
        let values: Vec<Value<'_>> = (0..rows).filter_map(|row| table.value(name, row)).collect();
        let is_numeric = values.iter().any(|value| matches!(value, Value::Integer(_) | Value::Real(..)));
        let show = |value: &Value<'_>| match *value {
            Value::Real(number, decimals) => {
                format!("{number:.*}", if decimals > 3 { 3 } else { usize::from(number < 100.0) })
            }
            _ => printable(&value.to_string()),
        };
        let cells: Vec<String> = std::iter::once(name.to_owned()).chain(values.iter().map(show)).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            let padding = " ".repeat(width - cell.chars().count());
            line.extend(if is_numeric { [&*padding, &cell, "  "] } else { [&*cell, &padding, "  "] });
        }
    }
    lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", line.trim_end()))
}
