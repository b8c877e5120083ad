//! Writes the files that a command's options name.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use same_file::Handle;
use trodden_io::{Output, Role, Stored, Summary, Table, TableFormat, TableWriter, message, option};
use trodden_report::Report;

use crate::{
    Error, Log, Outcome, Result, Results, counted,
    options::{Content, Destination, Options},
};

/// The option that names the file of the main table.
pub(crate) const MAIN: &str = "output";

/// The files of one run. They are opened before the work starts, so that a wrong name costs no time.
#[derive(Debug)]
pub struct Files(Vec<File>);

#[derive(Debug)]
struct File {
    option: String,
    content: Content,
    /// Only a table has one.
    format: Option<TableFormat>,
    output: Output,
}

/// Takes the parts of a table, one after another.
pub(crate) type AddPart<'a> = &'a mut dyn FnMut(&Table<'_>) -> io::Result<()>;

impl Files {
    /// Checks the options against each other, and opens their files.
    ///
    /// # Errors
    /// If two options clash, or if a file cannot be written or is one of the `inputs` or another output.
    pub fn open<'a>(options: &impl Options, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        options.check()?;
        let inputs: Vec<&PathBuf> = inputs.into_iter().collect();
        let reads_standard_input = inputs.iter().any(|path| **path == *"-");
        let mut taken: Vec<PathBuf> = inputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let mut files = Vec::new();
        for (option, content, destination) in options.outputs() {
            let Destination::File(path) = destination else { continue };
            if option == MAIN && path == *"-" {
                continue;
            }
            let format = (content == Content::Table).then(|| TableFormat::of_path(&path)).transpose()?;
            let output = Output::new(&path)?;
            // A file that is already in an input folder would be read first, and then lost.
            let is_taken = |taken: &PathBuf| {
                output.path() == taken || (output.path().starts_with(taken) && path.is_file())
            };
            if taken.iter().any(is_taken) || (reads_standard_input && is_standard_input(&path)) {
                let name = path.display();
                let problem =
                    message!["{name} is an input or another output; choose a different name or folder"];
                return Err(Error::Option(problem));
            }
            taken.push(output.path().to_owned());
            files.push(File { option, content, format, output });
        }
        // Whoever waits for the main file can then count on the others.
        files.sort_by_key(|file| file.option == MAIN);
        Ok(Self(files))
    }

    /// Writes the files, and puts the outcome together.
    ///
    /// # Errors
    /// If a file cannot be written, or if the run is cancelled.
    pub fn conclude<Found: Results>(
        &self,
        found: Found,
        summary: Summary,
        roles: Vec<(Role, String)>,
        page: Option<Report>,
        log: Log<'_>,
    ) -> Result<Outcome<Found>> {
        for file in &self.0 {
            let name = file.output.name();
            match (file.content, &page, found.model()) {
                (Content::Table, ..) if file.option == MAIN => file.write_table(&[found.table()], &log)?,
                (Content::Table, ..) => {
                    found.with_further_table(&file.option, &mut |parts| file.write_table(parts, &log))?;
                }
                (Content::Summary, ..) => {
                    file.write(&log, |out| writeln!(out, "{}", serde_json::to_string_pretty(&summary)?))?;
                }
                (Content::Page, Some(page), _) => {
                    file.write(&log, |out| page.write(out))?;
                    log.note(format!("Wrote the map to {name}"));
                }
                (Content::Model, _, Some(model)) => {
                    log.listener.undisturbed(&mut |_| model.save(&file.output))?;
                    log.note(format!("Saved the model, which holds real locations, to {name}"));
                }
                (Content::Page | Content::Model, ..) => {}
            }
        }
        Ok(Outcome { found: Box::new(found), summary, notes: log.into_notes(), roles, page })
    }

    /// Writes a main table that is never whole in memory, to its file or else to `otherwise`.
    pub(crate) fn stream_main_table(
        &mut self,
        like: &Table<'_>,
        otherwise: AddPart<'_>,
        log: &Log<'_>,
        mut parts: impl FnMut(AddPart<'_>) -> io::Result<()>,
    ) -> Result<()> {
        match self.0.pop_if(|file| file.option == MAIN) {
            Some(file) => file.write_parts(like, log, parts),
            None => parts(otherwise).map_err(|cause| Error::Io {
                action: "write",
                name: "the rows".into(),
                cause,
            }),
        }
    }
}

fn is_standard_input(path: &Path) -> bool {
    path.is_file()
        && Handle::stdin().ok().zip(Handle::from_path(path).ok()).is_some_and(|(one, other)| one == other)
}

impl File {
    fn write(
        &self,
        log: &Log<'_>,
        mut content: impl FnMut(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        log.listener
            .undisturbed(&mut |stop| self.output.write(|out| content(&mut Interruptible { out, stop })))
    }

    fn write_table(&self, parts: &[Table<'_>], log: &Log<'_>) -> Result<()> {
        parts.first().map_or(Ok(()), |like| self.write_parts(like, log, |add| parts.iter().try_for_each(add)))
    }

    fn write_parts(
        &self,
        like: &Table<'_>,
        log: &Log<'_>,
        mut parts: impl FnMut(AddPart<'_>) -> io::Result<()>,
    ) -> Result<()> {
        let format = self.format.unwrap_or(TableFormat::Csv);
        let mut rows = 0;
        self.write(log, |out| {
            let mut writer = TableWriter::new(format, like, out)?;
            parts(&mut |table| writer.write(table).map(|()| rows += table.rows()))?;
            writer.finish()
        })?;
        if like.is_planar() && matches!(format, TableFormat::GeoJson | TableFormat::NdJson) {
            log.warn(message![
                "the GeoJSON is in metres, which maps take for degrees; name the input's ",
                option("crs"),
                " to get lon/lat"
            ]);
        }
        log.note(format!("Wrote {} to {}", counted(rows, "row"), self.output.name()));
        Ok(())
    }
}

/// A writer that fails once a flag is set, so that its unfinished file is removed.
struct Interruptible<'a> {
    out: &'a mut (dyn Write + Send),
    stop: &'a AtomicBool,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stop.load(Ordering::Relaxed) {
            Err(io::Error::other("interrupted"))
        } else {
            self.out.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
