//! All that the user sees besides results: notes, warnings and the progress bar, on stderr.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use trodden::Progress;
use trodden_pipeline::{Level, Listener, Note};

use crate::signals::Signals;

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub(crate) struct Console {
    quiet: bool,
    started: Instant,
    bar: ProgressBar,
    bar_shown: AtomicBool,
    pub signals: Signals,
}

impl Console {
    pub fn new(quiet: bool, signals: Signals) -> Self {
        let style = ProgressStyle::with_template("{msg:16} {bar:32} {percent:>3}%  {elapsed}");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { quiet, started: Instant::now(), bar, bar_shown: AtomicBool::new(false), signals }
    }

    /// Says what was found or decided.
    pub fn note(&self, text: impl Display) {
        if !self.quiet {
            self.print(text);
        }
    }

    pub fn warn(&self, text: impl Display) {
        self.print(format_args!("warning: {text}"));
    }

    pub fn fail(&self, text: impl Display) {
        self.print(format_args!("error: {text}"));
    }

    fn print(&self, text: impl Display) {
        self.hide_bar();
        // With stderr closed there is no one left to tell.
        let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
    }

    pub fn hide_bar(&self) {
        if self.bar_shown.swap(false, Ordering::Relaxed) {
            self.bar.finish_and_clear();
            self.bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.hide_bar();
    }
}

impl Progress for Console {
    fn begin(&self, stage: &'static str, total: u64) {
        self.bar.reset();
        self.bar.set_length(if total == 0 { u64::MAX } else { total });
        self.bar.set_message(stage);
    }

    fn advance(&self, done: u64) -> trodden::Result<()> {
        if !self.quiet && self.started.elapsed() > PATIENCE && !self.bar_shown.swap(true, Ordering::Relaxed) {
            // This target draws only on a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(done);
        Ok(())
    }
}

impl Listener for Console {
    fn hear(&self, note: &Note) {
        match note.level {
            Level::Note => self.note(&note.message),
            Level::Warning => self.warn(&note.message),
        }
    }

    /// A signal waits for `write`, so that it leaves no unfinished file behind.
    fn undisturbed(
        &self,
        write: &mut dyn FnMut(&AtomicBool) -> trodden_pipeline::Result<()>,
    ) -> trodden_pipeline::Result<()> {
        let (written, was_interrupted) = self.signals.held(write);
        written.and(if was_interrupted { Err(trodden::Error::Cancelled.into()) } else { Ok(()) })
    }
}

/// Text from a file, with nothing left in it that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}
