//! What a command returns.

use std::any::Any;

use trodden_io::{Role, SavedModel, Summary, Table};
use trodden_report::Report;

use crate::{Note, Result};

/// All that a run has made.
#[derive(Debug)]
pub struct Outcome<Found: ?Sized> {
    /// The results, which also give the tables.
    pub found: Box<Found>,
    /// The account of every row and parameter.
    pub summary: Summary,
    /// What the run has said, in order.
    pub notes: Vec<Note>,
    /// The column that played each role.
    pub roles: Vec<(Role, String)>,
    /// The map page, if `report` asked for it.
    pub page: Option<Report>,
}

/// The results of some command, as tables.
pub trait Results: Any + Send + Sync {
    /// The main table.
    fn table(&self) -> Table<'_>;

    /// Its most telling columns, for a short look.
    fn headline_columns(&self) -> &'static [&'static str];

    /// Hands `take` the parts of the further table that the option `name` asks for.
    ///
    /// # Errors
    /// If `take` fails.
    fn with_further_table(&self, name: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        let _ = (name, take);
        Ok(())
    }

    /// What was learned, if `save-model` asked for it.
    fn model(&self) -> Option<&SavedModel> {
        None
    }
}

impl<Found: Results> Outcome<Found> {
    /// The same, for a caller that treats all commands alike.
    pub fn erased(self) -> Outcome<dyn Results> {
        let Self { found, summary, notes, roles, page } = self;
        Outcome { found, summary, notes, roles, page }
    }
}
