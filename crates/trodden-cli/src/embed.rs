//! Runs a command inside another program, on tables in memory.
//!
//! A path that starts with [`MEMORY`] names a table or a model that the caller has handed over or, as an
//! output, one that it will get back. So options, defaults and messages exist once, for all interfaces.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use arrow_array::RecordBatch;
use trodden::{GroupOptions, Outliers, Trips};
use trodden_io::{ArrowTable, Role, SavedModel};

/// No argument of a real command line can hold it.
pub const MEMORY: char = '\0';

/// What a caller hands to a command.
#[derive(Debug, Default)]
pub struct Embedding {
    /// Inputs, by their names.
    pub tables: Vec<ArrowTable>,
    /// What `--model` stands for.
    pub model: Option<SavedModel>,
    /// Once it is set, the command stops soon, and writes no further file.
    pub cancel: Arc<AtomicBool>,
}

/// What a command hands back.
#[derive(Debug, Default)]
pub struct Products {
    /// By the names of their outputs. The main one is `output`.
    pub tables: BTreeMap<String, Vec<RecordBatch>>,
    /// Whether their lines are in planar metres.
    pub is_planar: bool,
    /// The `summary`, and a report by the name of its output.
    pub texts: BTreeMap<String, String>,
    /// What `--save-model` kept.
    pub model: Option<SavedModel>,
    /// The trips of `outliers`, with their groups and verdicts.
    pub scored: Option<(Trips, GroupOptions, Outliers)>,
    /// The column that played each role.
    pub roles: Vec<(Role, String)>,
    /// What the command line would have said of the run.
    pub notes: Vec<String>,
    /// And what it would have warned of.
    pub warnings: Vec<String>,
}

impl Embedding {
    pub(crate) fn table(&self, path: &Path) -> Option<&ArrowTable> {
        self.tables.iter().find(|table| Some(&*table.name) == name_in_memory(path))
    }

    pub(crate) fn check_cancelled(&self) -> trodden::Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(trodden::Error::Cancelled) } else { Ok(()) }
    }
}

pub(crate) fn name_in_memory(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(MEMORY)
}

/// What results and messages call an input.
pub(crate) fn shown_name(path: &Path) -> String {
    name_in_memory(path).map_or_else(|| path.display().to_string(), str::to_owned)
}
