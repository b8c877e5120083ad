use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use clap::Args;
use trodden_io::{Summary, Table, TableFormat, Value};

use super::{Outputs, Sink, TableOutput};
use crate::console::{Console, counted, printable};

/// Rows shown on a terminal.
const PREVIEW_ROWS: usize = 15;

/// Where the results go.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputArgs {
    /// Write .csv, .parquet, .geojson or .ndjson [default: a short table on a terminal, CSV in a pipe]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write the count of used and dropped rows, and all parameters, as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
}

/// The opened form of [`OutputArgs`].
pub(crate) struct Results {
    table: Option<TableOutput>,
    summary: Option<Sink>,
}

impl Outputs {
    pub fn results(&mut self, args: &OutputArgs) -> trodden_io::Result<Results> {
        let table = self.table(args.output.as_deref().filter(|path| *path != "-"))?;
        Ok(Results { table, summary: self.file(args.summary.as_deref())? })
    }
}

impl Results {
    /// Writes only to the files that were named.
    pub fn write_files(
        &self,
        table: &Table<'_>,
        summary: &Summary,
        console: &Console,
    ) -> trodden_io::Result<()> {
        console.hide_bar();
        if let Some(sink) = &self.summary {
            sink.write_text(None, console, |out| {
                writeln!(out, "{}", serde_json::to_string_pretty(summary)?)
            })?;
        }
        self.table.as_ref().map_or(Ok(()), |output| output.write(table, console))
    }

    /// `shown` are the columns that a terminal gets.
    pub fn write(
        &self,
        table: &Table<'_>,
        shown: &[&str],
        summary: &Summary,
        console: &Console,
    ) -> Result<()> {
        self.write_files(table, summary, console)?;
        if console.embedding.is_some() {
            let (batches, summary) = (table.to_arrow()?, serde_json::to_string(summary)?);
            console.hand_back(|products| {
                products.is_planar |= table.is_planar();
                products.tables.insert("output".to_owned(), batches);
                products.texts.insert("summary".to_owned(), summary);
            });
        }
        if self.table.is_some() || console.embedding.is_some() {
            return Ok(());
        }
        let mut out = io::stdout();
        if !out.is_terminal() {
            return table
                .write(TableFormat::Csv, &mut out)
                .and_then(|()| out.flush())
                .context("cannot write the results");
        }
        preview(table, shown)?;
        if table.rows() > PREVIEW_ROWS {
            console.note(format_args!(
                "… and {}; -o FILE writes them all",
                counted(table.rows() - PREVIEW_ROWS, "more row")
            ));
        }
        Ok(())
    }
}

/// Prints the first rows of some columns, aligned.
pub(crate) fn preview(table: &Table<'_>, columns: &[&str]) -> io::Result<()> {
    let rows = table.rows().min(PREVIEW_ROWS);
    let mut lines = vec![String::new(); rows + 1];
    for &name in columns.iter().filter(|name| rows == 0 || table.value(name, 0).is_some()) {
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
