//! From a file or a table of GPS fixes to Trodden's results, in one call.
//!
//! Each of the [`commands`] is a struct of options with a method `run`. That reads a [`Source`], writes the files
//! that the options name, and returns an [`Outcome`]. The command line and the Python package only fill in those
//! structs, and show what comes back.
//!
//! ```
//! use trodden::Silent;
//! use trodden_pipeline::{Source, commands::{Outliers, Simulate}, options::Destination};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("fleet.csv");
//! let output = Some(Destination::File(path.clone()));
//! Simulate { trips: Some(500), stands: Some(3), output, ..Simulate::default() }.run(&mut |_| Ok(()), &Silent)?;
//!
//! let mut options = Outliers::default();
//! options.flags.top = Some(3.try_into()?);
//! let outcome = options.run(&Source::file(path), &Silent)?;
//! assert_eq!((outcome.found.input.trips.len(), outcome.found.outliers.flagged()), (500, 3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod commands;
pub mod distributed;
mod files;
mod log;
pub mod options;
mod outcome;
mod source;
mod stages;
mod threads;

pub use trodden_io::{Error, Message, Result};

pub use self::{
    files::Files,
    log::{Level, Listener, Log, Note, counted},
    outcome::{Outcome, Results},
    source::Source,
    stages::GroupedTrips,
    threads::on_threads,
};
