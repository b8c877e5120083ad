//! The one input path: sources ─▶ a format's rows ─▶ columns with roles ─▶ fixes.

mod arrow;
mod blocks;
mod chunk;
mod crs;
mod filter;
mod formats;
mod options;
mod plan;
mod roles;
mod row;
mod source;

use std::path::PathBuf;

use indexmap::IndexSet;
use trodden::{Fixes, Progress};

pub use self::{
    crs::Crs,
    filter::{BoundingBox, Filter},
    options::{ReadOptions, parse_encoding, parse_timezone},
    roles::Role,
    row::time::{TimeFormat, parse_time},
};
use crate::{Error, Result};

/// What was read.
#[derive(Debug)]
pub struct Input {
    /// The fixes, and the count of rows that gave none.
    pub fixes: Fixes,
    /// How the files were understood: one line for each different layout.
    pub recognised: Vec<String>,
    /// The first row that could not be read, and why.
    pub first_unreadable: Option<String>,
}

impl Input {
    /// All rows, whether they gave a fix or not. A line in one row counts once for each position.
    pub fn rows_read(&self) -> u64 {
        self.fixes.len() as u64 + self.fixes.dropped().total()
    }
}

/// Reads files, folders and archives, in parallel. The path `-` is standard input.
///
/// # Errors
/// If a file cannot be read, is ambiguous, is mostly unreadable, or if no fix is left. The message
/// names the place and the remedy.
pub fn read(paths: &[PathBuf], options: &ReadOptions, progress: &dyn Progress) -> Result<Input> {
    let everything = paths.iter().map(|path| source::display_name(path)).collect::<Vec<_>>().join(", ");
    let files = source::read_all(paths, progress, &|source| formats::read(source, options))?;

    let recognised: IndexSet<String> = files.iter().filter_map(|file| file.recognised.clone()).collect();
    let first_unreadable = files.iter().find_map(|file| file.first_unreadable.clone());
    let with_rows = || files.iter().filter(|file| file.batches.iter().any(|batch| !batch.is_empty()));
    let flagged = with_rows().any(|file| file.flagged);
    if flagged && let Some(file) = with_rows().find(|file| !file.flagged) {
        let problem = "it has no meter flag, but other files have; read it apart, or pass --active none";
        return Err(Error::input(&file.name, problem));
    }
    let fixes =
        Fixes::new(files.into_iter().flat_map(|file| file.batches).collect(), flagged).map_err(|_| {
            Error::input(&everything, "some files are in lon/lat and some in metres; read them apart")
        })?;
    if fixes.is_empty() {
        let problem = match fixes.dropped() {
            dropped if dropped.total() == 0 => "there are no rows of data".to_owned(),
            dropped => format!("no usable row is left (dropped: {dropped})"),
        };
        return Err(Error::input(everything, problem));
    }
    Ok(Input { fixes, recognised: recognised.into_iter().collect(), first_unreadable })
}
