//! The one input path: sources ─▶ a format's rows ─▶ columns with roles ─▶ fixes.

mod arrow;
mod blocks;
mod chunk;
mod crs;
mod feed;
mod filter;
mod formats;
mod memory;
mod options;
mod plan;
mod roles;
mod row;
mod source;

use std::path::PathBuf;

use indexmap::IndexSet;
use trodden::{DropReason, Fixes, Progress};

use self::chunk::FileRows;
pub use self::{
    crs::Crs,
    feed::{Decoded, LineDecoder, TableDecoder},
    filter::{BoundingBox, Filter},
    memory::{ArrowTable, read_tables},
    options::{ReadOptions, parse_encoding, parse_flag, parse_timezone},
    roles::Role,
    row::time::{TimeFormat, parse_time_range},
};
use crate::{Error, Result};

/// What was read.
#[derive(Debug)]
pub struct Input {
    /// The fixes, and the count of rows that gave none.
    pub fixes: Fixes,
    /// How the files were understood: one line for each different layout.
    pub recognised: Vec<String>,
    /// Rows and files that could not be read.
    pub warnings: Vec<String>,
    /// The column that plays each role, in the first file.
    pub roles: Vec<(Role, String)>,
}

/// Reads files, folders and archives, in parallel. The path `-` is standard input.
///
/// # Errors
/// If a file cannot be read, is ambiguous, is mostly unreadable, or if no fix is left. The message
/// names the place and the remedy.
pub fn read(paths: &[PathBuf], options: &ReadOptions, progress: &dyn Progress) -> Result<Input> {
    let everything = paths.iter().map(|path| source::display_name(path)).collect::<Vec<_>>().join(", ");
    let files = source::read_all(paths, progress, &|mut source| {
        if options.ignores(Role::Object) {
            source.origin.object.clear();
        }
        formats::read(source, options)
    })?;

    Input::of(files, &everything)
}

impl Input {
    /// All rows, whether they gave a fix or not. A line in one row counts once for each position.
    pub fn rows_read(&self) -> u64 {
        self.fixes.len() as u64 + self.fixes.dropped().total()
    }

    /// `everything` names all the files in a message.
    fn of(files: Vec<FileRows>, everything: &str) -> Result<Self> {
        let roles = files.first().map(|file| file.roles.clone()).unwrap_or_default();
        let recognised: IndexSet<String> = files.iter().filter_map(|file| file.recognised.clone()).collect();
        let with_rows = || files.iter().filter(|file| file.batches.iter().any(|batch| !batch.is_empty()));
        let flagged = with_rows().any(|file| file.flagged);
        if flagged && let Some(file) = with_rows().find(|file| !file.flagged) {
            let problem = "it has no meter flag, but other files have; read it apart, or pass --active none";
            return Err(Error::input(&file.name, problem));
        }
        let first_unreadable = files.iter().find_map(|file| file.first_unreadable.clone());
        let passed_over: Vec<String> =
            files.iter().filter(|file| file.is_passed_over).map(|file| file.name.clone()).collect();
        let possible_ids = with_rows().map(|file| file.possible_ids.clone()).find(|names| !names.is_empty());
        let fixes =
            Fixes::new(files.into_iter().flat_map(|file| file.batches).collect(), flagged).map_err(|_| {
                Error::input(everything, "some files are in lon/lat and some in metres; read them apart")
            })?;
        check_usable(&fixes, possible_ids).map_err(|problem| Error::input(everything, problem))?;

        let mut warnings = Vec::new();
        if let Some(first) = first_unreadable {
            let rows = fixes.dropped().count(DropReason::Unreadable);
            warnings.push(format!("{rows} of the rows could not be read, the first at {first}"));
        }
        if let Some(first) = passed_over.first() {
            warnings.push(format!(
                "{} of the files are of no known kind and were not read, such as {first}",
                passed_over.len()
            ));
        }
        Ok(Self { fixes, recognised: recognised.into_iter().collect(), warnings, roles })
    }
}

fn check_usable(fixes: &Fixes, possible_ids: Option<Vec<String>>) -> std::result::Result<(), String> {
    let dropped = fixes.dropped();
    if fixes.is_empty() {
        return Err(match (dropped.total(), dropped.count(DropReason::Filtered)) {
            (0, _) => "there are no rows of data".to_owned(),
            (_, 0) => format!("no usable row is left (dropped: {dropped})"),
            _ => format!(
                "no row is left (dropped: {dropped}); check --where, and that --bbox is in degrees with longitudes first"
            ),
        });
    }
    match possible_ids {
        Some(names) if fixes.mixes_objects() => Err(format!(
            "the fixes jump to and fro as those of several objects would; name the object's column (`{}`) with \
             --object, or pass --object none if they are of one",
            names.join("`, `")
        )),
        _ => Ok(()),
    }
}
