//! Where the fixes come from.

use std::path::PathBuf;

use trodden::Progress;
use trodden_io::{ArrowTable, Input, ReadOptions};

use crate::Result;

/// The input of a command.
#[derive(Debug, Clone)]
pub enum Source {
    /// Files, folders or archives. `-` is standard input.
    Files(Vec<PathBuf>),
    /// Tables in memory.
    Tables(Vec<ArrowTable>),
}

impl Source {
    /// One file, folder or archive.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::Files(vec![path.into()])
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        if let Self::Files(paths) = self { paths } else { &[] }
    }

    pub(crate) fn first_table(&self) -> Option<&ArrowTable> {
        if let Self::Tables(tables) = self { tables.first() } else { None }
    }

    /// Each input on its own, with its name.
    pub(crate) fn parts(&self) -> Vec<(String, Self)> {
        match self {
            Self::Files(paths) => {
                paths.iter().map(|path| (path.display().to_string(), Self::file(path))).collect()
            }
            Self::Tables(tables) => {
                tables.iter().map(|table| (table.name.clone(), Self::Tables(vec![table.clone()]))).collect()
            }
        }
    }

    /// What a report calls it. Folders stay out of that, since reports are passed on.
    pub(crate) fn title(&self) -> String {
        let names: Vec<String> = match self {
            Self::Files(paths) => {
                paths.iter().map(|path| path.file_name().unwrap_or_default().display().to_string()).collect()
            }
            Self::Tables(tables) => tables.iter().map(|table| table.name.clone()).collect(),
        };
        match &*names {
            [] | [_] => names.concat(),
            [first, more @ ..] => format!("{first} and {} more", more.len()),
        }
    }

    pub(crate) fn read(&self, options: &ReadOptions, progress: &dyn Progress) -> Result<Input> {
        match self {
            Self::Files(paths) => trodden_io::read(paths, options, progress),
            Self::Tables(tables) => {
                trodden_io::read_tables(&tables.iter().collect::<Vec<_>>(), options, progress)
            }
        }
    }
}
