use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use trodden_io::{Error, Output, Summary, Table, TableFormat, TableWriter, Value};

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

/// Opens the files of one run before the work starts, and keeps them off the input and each other.
pub(crate) struct Outputs {
    taken: Vec<PathBuf>,
}

/// A file for a table.
pub(crate) struct TableOutput {
    pub file: Output,
    pub format: TableFormat,
}

/// The opened form of [`OutputArgs`].
pub(crate) struct Results {
    table: Option<TableOutput>,
    summary: Option<Output>,
}

impl Outputs {
    pub fn beside(inputs: &[PathBuf]) -> Self {
        Self { taken: inputs.iter().filter_map(|path| path.canonicalize().ok()).collect() }
    }

    pub fn file(&mut self, path: Option<&Path>) -> trodden_io::Result<Option<Output>> {
        let Some(path) = path else { return Ok(None) };
        let output = Output::new(path)?;
        // A file that is already in an input folder would be read first, and then lost.
        let is_taken =
            |taken: &PathBuf| output.path() == taken || (output.path().starts_with(taken) && path.is_file());
        if self.taken.iter().any(is_taken) {
            let name = path.display();
            return Err(Error::Option(format!(
                "{name} is an input or another output; choose a different name or folder"
            )));
        }
        self.taken.push(output.path().to_owned());
        Ok(Some(output))
    }

    pub fn table(&mut self, path: Option<&Path>) -> trodden_io::Result<Option<TableOutput>> {
        let format = path.map(TableFormat::of_path).transpose()?;
        Ok(self.file(path)?.zip(format).map(|(file, format)| TableOutput { file, format }))
    }

    pub fn results(&mut self, args: &OutputArgs) -> trodden_io::Result<Results> {
        let table = self.table(args.output.as_deref().filter(|path| *path != "-"))?;
        Ok(Results { table, summary: self.file(args.summary.as_deref())? })
    }
}

impl TableOutput {
    pub fn write(&self, table: &Table<'_>, console: &Console) -> trodden_io::Result<()> {
        self.write_all(std::slice::from_ref(table), console)
    }

    /// Writes tables with the same columns as one.
    pub fn write_all(&self, tables: &[Table<'_>], console: &Console) -> trodden_io::Result<()> {
        let Some(table) = tables.first() else { return Ok(()) };
        self.file.write(|out| {
            let mut writer = TableWriter::new(self.format, table, out)?;
            tables.iter().try_for_each(|table| writer.write(table))?;
            writer.finish()
        })?;
        if table.is_planar() && matches!(self.format, TableFormat::GeoJson | TableFormat::NdJson) {
            console.alert("warning", "the GeoJSON is in metres, which maps take for degrees; name the input's --crs to get lon/lat");
        }
        console.note(format_args!(
            "Wrote {} to {}",
            counted(tables.iter().map(Table::rows).sum::<usize>(), "row"),
            self.file.name()
        ));
        Ok(())
    }
}

impl Results {
    /// `shown` are the columns that a terminal gets.
    pub fn write(
        &self,
        table: &Table<'_>,
        shown: &[&str],
        summary: &Summary,
        console: &Console,
    ) -> Result<()> {
        console.hide_bar();
        if let Some(file) = &self.summary {
            file.write(|out| writeln!(out, "{}", serde_json::to_string_pretty(summary)?))?;
        }
        if let Some(output) = &self.table {
            return Ok(output.write(table, console)?);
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
