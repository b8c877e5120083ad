//! The places that one run writes to: files, or the memory of the program that it runs in.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use same_file::Handle;
use trodden_io::{Error, Output, Result, SavedModel, Stored, Table, TableFormat, TableWriter};

use crate::{
    console::{Console, counted},
    embed::name_in_memory,
    signals::Interruptible,
};

/// Opens the outputs before the work starts, and keeps them off the input and each other.
pub(crate) struct Outputs {
    taken: Vec<PathBuf>,
    reads_standard_input: bool,
}

pub(crate) enum Sink {
    File(Output),
    Memory(String),
}

/// A place for a table.
pub(crate) struct TableOutput {
    sink: Sink,
    format: TableFormat,
}

impl Outputs {
    pub fn beside<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let inputs: Vec<&PathBuf> = inputs.into_iter().collect();
        Self {
            taken: inputs.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            reads_standard_input: inputs.iter().any(|path| **path == *"-"),
        }
    }

    pub fn file(&mut self, path: Option<&Path>) -> Result<Option<Sink>> {
        let Some(path) = path else { return Ok(None) };
        if let Some(name) = name_in_memory(path) {
            return Ok(Some(Sink::Memory(name.to_owned())));
        }
        let output = Output::new(path)?;
        // A file that is already in an input folder would be read first, and then lost.
        let is_taken =
            |taken: &PathBuf| output.path() == taken || (output.path().starts_with(taken) && path.is_file());
        let is_standard_input =
            || Handle::stdin().ok().zip(Handle::from_path(path).ok()).is_some_and(|(a, b)| a == b);
        if self.taken.iter().any(is_taken)
            || (self.reads_standard_input && path.is_file() && is_standard_input())
        {
            let name = path.display();
            return Err(Error::Option(
                format!("{name} is an input or another output; choose a different name or folder").into(),
            ));
        }
        self.taken.push(output.path().to_owned());
        Ok(Some(Sink::File(output)))
    }

    pub fn table(&mut self, path: Option<&Path>) -> Result<Option<TableOutput>> {
        let format =
            path.filter(|path| name_in_memory(path).is_none()).map(TableFormat::of_path).transpose()?;
        Ok(self.file(path)?.map(|sink| TableOutput { sink, format: format.unwrap_or(TableFormat::Parquet) }))
    }
}

impl Sink {
    /// A note calls it `what`, if that is given.
    pub fn write_text(
        &self,
        what: Option<&str>,
        console: &Console,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        match self {
            Self::File(file) => {
                write_file(file, console, content)?;
                if let Some(what) = what {
                    console.note(format_args!("Wrote {what} to {}", file.name()));
                }
            }
            Self::Memory(name) => {
                let mut text = Vec::new();
                content(&mut text).map_err(|cause| failed(name, cause))?;
                console.hand_back(|products| {
                    products.texts.insert(name.clone(), String::from_utf8_lossy(&text).into());
                });
            }
        }
        Ok(())
    }

    pub fn save_model(&self, model: SavedModel, console: &Console) -> Result<()> {
        match self {
            Self::File(file) => {
                undisturbed(console, |_| model.save(file))?;
                console.note(format_args!("Saved the model, which holds real locations, to {}", file.name()));
            }
            Self::Memory(_) => console.hand_back(|products| products.model = Some(model)),
        }
        Ok(())
    }
}

impl TableOutput {
    pub fn write(&self, table: &Table<'_>, console: &Console) -> Result<()> {
        self.write_parts(table, console, |add| add(table))
    }

    /// Writes the tables that `parts` adds, which have the columns of `like`, as one.
    pub fn write_parts(
        &self,
        like: &Table<'_>,
        console: &Console,
        parts: impl FnOnce(&mut dyn FnMut(&Table<'_>) -> io::Result<()>) -> io::Result<()>,
    ) -> Result<()> {
        let file = match &self.sink {
            Sink::File(file) => file,
            Sink::Memory(name) => {
                let mut batches = Vec::new();
                parts(&mut |table| table.to_arrow().map(|more| batches.extend(more)))
                    .map_err(|cause| failed(name, cause))?;
                console.hand_back(|products| {
                    products.is_planar |= like.is_planar();
                    products.tables.insert(name.clone(), batches);
                });
                return Ok(());
            }
        };
        let mut rows = 0;
        write_file(file, console, |out| {
            let mut writer = TableWriter::new(self.format, like, out)?;
            parts(&mut |table| writer.write(table).map(|()| rows += table.rows()))?;
            writer.finish()
        })?;
        if like.is_planar() && matches!(self.format, TableFormat::GeoJson | TableFormat::NdJson) {
            console.warn("the GeoJSON is in metres, which maps take for degrees; name the input's --crs to get lon/lat");
        }
        console.note(format_args!("Wrote {} to {}", counted(rows, "row"), file.name()));
        Ok(())
    }
}

/// An interrupt waits for `write`, so that it leaves no unfinished file behind.
fn undisturbed(console: &Console, write: impl FnOnce(&AtomicBool) -> Result<()>) -> Result<()> {
    console.check_cancelled()?;
    let (written, was_interrupted) = console.signals.held(write);
    written.and(if was_interrupted { Err(trodden::Error::Cancelled.into()) } else { Ok(()) })
}

fn write_file(
    file: &Output,
    console: &Console,
    content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    undisturbed(console, |is_interrupted| file.write(|out| content(&mut Interruptible(out, is_interrupted))))
}

fn failed(name: &str, cause: io::Error) -> Error {
    Error::Io { action: "write", name: name.to_owned(), cause }
}
