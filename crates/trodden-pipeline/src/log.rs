//! What a run has to say besides its results.

use std::sync::{Mutex, PoisonError, atomic::AtomicBool};

use trodden::{Progress, Silent};

use crate::{Message, Result};

/// How much a [`Note`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// What was found or decided.
    Note,
    /// The results may not be what the user wants.
    Warning,
}

/// Something that a run tells the user.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    /// How much it matters.
    pub level: Level,
    /// Its words, which may name options.
    pub message: Message,
}

/// Follows a run as it goes, and can stop it.
pub trait Listener: Progress {
    /// Takes a note as soon as it is made. The outcome has them all too.
    fn hear(&self, _: &Note) {}

    /// Has a file written. If the flag is set meanwhile, `write` fails and leaves nothing behind.
    ///
    /// # Errors
    /// If `write` fails, or if the run is cancelled.
    fn undisturbed(&self, write: &mut dyn FnMut(&AtomicBool) -> Result<()>) -> Result<()> {
        self.advance(0)?;
        write(&AtomicBool::new(false))
    }
}

impl Listener for Silent {}

/// Keeps the notes of one run, and passes them on to its listener.
pub struct Log<'a> {
    /// Who follows the run.
    pub listener: &'a dyn Listener,
    notes: Mutex<Vec<Note>>,
}

impl<'a> Log<'a> {
    /// An empty one.
    pub fn new(listener: &'a dyn Listener) -> Self {
        Self { listener, notes: Mutex::default() }
    }

    /// Says what was found or decided.
    pub fn note(&self, message: impl Into<Message>) {
        self.add(Note { level: Level::Note, message: message.into() });
    }

    /// Says that the results may not be what the user wants.
    pub fn warn(&self, message: impl Into<Message>) {
        self.add(Note { level: Level::Warning, message: message.into() });
    }

    fn add(&self, note: Note) {
        self.listener.hear(&note);
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }

    pub(crate) fn into_notes(self) -> Vec<Note> {
        self.notes.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A count with commas between its thousands.
pub(crate) fn with_commas(count: impl TryInto<u64>) -> String {
    let digits = count.try_into().unwrap_or(u64::MAX).to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A count with its noun: `1 trip`, `11,219,955 rows`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = with_commas(count);
    let ending = match (&*count, noun.ends_with(['x', 's'])) {
        ("1", _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}
