//! All that the user sees besides results: notes, warnings and the progress bar, on stderr. Inside
//! another program, they go to that.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use trodden::Progress;

use crate::{Embedding, Products, signals::Signals};

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub(crate) struct Console {
    quiet: bool,
    started: Instant,
    bar: ProgressBar,
    bar_shown: AtomicBool,
    pub signals: Signals,
    pub embedding: Option<Embedding>,
    products: Mutex<Products>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{msg:16} {bar:32} {percent:>3}%  {elapsed}");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self {
            quiet,
            started: Instant::now(),
            bar,
            bar_shown: AtomicBool::new(false),
            signals: Signals::default(),
            embedding: None,
            products: Mutex::default(),
        }
    }

    pub fn embedded(embedding: Embedding) -> Self {
        let mut console = Self::new(true);
        console.embedding = Some(embedding);
        console
    }

    /// Adds to what the embedding program gets, if there is one.
    pub fn hand_back(&self, add: impl FnOnce(&mut Products)) {
        if self.embedding.is_some() {
            add(&mut self.products.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub fn into_products(self) -> Products {
        std::mem::take(&mut self.products.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn check_cancelled(&self) -> trodden::Result<()> {
        self.embedding.as_ref().map_or(Ok(()), Embedding::check_cancelled)
    }

    /// Says what was found or decided.
    pub fn note(&self, text: impl Display) {
        self.hand_back(|products| products.notes.push(text.to_string()));
        if !self.quiet {
            self.print(text);
        }
    }

    pub fn warn(&self, text: impl Display) {
        self.hand_back(|products| products.warnings.push(text.to_string()));
        if self.embedding.is_none() {
            self.print(format_args!("warning: {text}"));
        }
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
        self.check_cancelled()
    }
}

/// Text from a file, with nothing left in it that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}

/// A count with its noun: `1 trip`, `11,219,955 rows`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = match (count, noun.ends_with(['x', 's'])) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{} {noun}{ending}", indicatif::HumanCount(count))
}
