//! What whoever runs the watch should know. Each thing is said once, so that a log of months stays short.

use std::net::SocketAddr;

use trodden::{
    Watch, WatchOptions,
    tracks::DropReason,
    watch::{Findings, Rewind},
};
use trodden_io::{Decoded, rfc3339};

use crate::{health::Condition, reader::Reader};

const WARNED_OF: [DropReason; 3] = [DropReason::Unreadable, DropReason::Late, DropReason::Future];

/// Something that whoever runs the watch should know.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// It goes on from a checkpoint, after this many rows.
    Resumed(u64),
    /// The server listens here.
    Serving(SocketAddr),
    /// The lines are understood like this.
    Recognised(String),
    /// The warm-up is over, and these are the parameters.
    Settled(Box<WatchOptions>),
    /// Enough is known of the corridors, and objects that go this many metres off them are reported.
    ReportingStrays(f64),
    /// Something is amiss, but the watch goes on.
    Warning(String),
}

pub(crate) struct News<'a> {
    pub tell: &'a dyn Fn(Event),
    layout: Option<String>,
    parameters: Option<WatchOptions>,
    has_told_limit: bool,
    has_told_late_key: bool,
    /// For each of [`WARNED_OF`], the count at the last warning.
    dropped: [u64; 3],
    unreadable_example: String,
    /// How often the clock has come back, and how often the feed has become unusable.
    rewinds: u64,
    failures: u64,
    condition: Condition,
}

/// Whether a count has reached another power of ten.
fn is_milestone(count: u64, before: u64) -> bool {
    count.checked_ilog10() > before.checked_ilog10()
}

impl<'a> News<'a> {
    pub fn new(watch: &Watch, tell: &'a dyn Fn(Event)) -> Self {
        Self {
            tell,
            layout: None,
            parameters: None,
            has_told_limit: false,
            has_told_late_key: false,
            dropped: WARNED_OF.map(|reason| watch.standing().dropped.count(reason)),
            unreadable_example: String::new(),
            rewinds: 0,
            failures: 0,
            condition: Condition::WarmingUp,
        }
    }

    pub fn warn(&self, text: String) {
        (self.tell)(Event::Warning(text));
    }

    pub fn of_rows(&mut self, decoded: &Decoded) {
        if let Some(problem) = &decoded.first_problem {
            self.unreadable_example = problem.to_string();
        }
        if let Some(warning) = &decoded.warning
            && !std::mem::replace(&mut self.has_told_late_key, true)
        {
            self.warn(warning.to_string());
        }
    }

    pub fn of_layout(&mut self, reader: &Reader) {
        let Some(layout) = reader.recognised().filter(|&layout| Some(layout) != self.layout.as_deref())
        else {
            return;
        };
        self.layout = Some(layout.to_owned());
        (self.tell)(Event::Recognised(layout.to_owned()));
        reader.warnings().iter().for_each(|warning| self.warn(warning.to_string()));
    }

    pub fn of_findings(&mut self, findings: &Findings) {
        for &Rewind { from, to } in &findings.rewinds {
            self.rewinds += 1;
            if self.rewinds < 10 || is_milestone(self.rewinds, self.rewinds - 1) {
                let [from, to] = [from, to].map(rfc3339);
                self.warn(format!(
                    "the feed's time goes back from {from} to {to}, where most objects are; the trips under way are ended"
                ));
            }
        }
    }

    pub fn of_parameters(&mut self, options: &WatchOptions) {
        let lasting = WatchOptions { strayings: false, trips: None, ..*options };
        if self.parameters.replace(lasting) != Some(lasting) {
            (self.tell)(Event::Settled(Box::new(*options)));
        }
    }

    pub fn of_state(&mut self, watch: &Watch, condition: Condition) {
        let standing = watch.standing();
        if watch.stream().is_some() {
            self.of_parameters(&watch.options());
        }
        if let Some(limit_m) = standing.straying_limit_m
            && !std::mem::replace(&mut self.has_told_limit, true)
        {
            (self.tell)(Event::ReportingStrays(limit_m));
        }
        self.of_dropped(&standing.dropped);
        if std::mem::replace(&mut self.condition, condition) != condition && condition == Condition::Unusable
        {
            self.failures += 1;
            if is_milestone(self.failures, self.failures - 1) {
                condition.problem().into_iter().for_each(|problem| self.warn(problem.to_owned()));
            }
        }
    }

    pub fn of_dropped(&mut self, dropped: &trodden::tracks::Dropped) {
        for (place, reason) in WARNED_OF.into_iter().enumerate() {
            let rows = dropped.count(reason);
            if !is_milestone(rows, self.dropped[place]) {
                continue;
            }
            self.dropped[place] = rows;
            let what = match reason {
                DropReason::Late => {
                    "came too late; the feed must be in about time order, and --lateness says how nearly"
                }
                DropReason::Future => "were dated far ahead of the others",
                _ => &format!("could not be read, such as this: {}", self.unreadable_example),
            };
            self.warn(format!("{rows} of the rows so far {what}"));
        }
    }
}
