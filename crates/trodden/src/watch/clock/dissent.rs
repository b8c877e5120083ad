//! Fixes that disagree with the clock, held until it is clear who is right.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use crate::{
    base::{Time, stats::weighted_quantile},
    record,
    stored::v2,
    tracks::{Batch, Fix, TrackId},
};

/// A longer step between two fixes shows no more persistence than this one. A wild date is one long step.
const LONGEST_STEP_S: f64 = 600.0;

/// A row outside its batch.
#[derive(Debug, Clone)]
pub(super) struct HeldFix {
    pub track: TrackId,
    pub fix: Fix,
    attributes: Box<[Box<str>]>,
}

impl HeldFix {
    pub fn of(rows: &Batch, track: u32, fix: Fix) -> Self {
        let (track, attributes) = rows.names(track, fix.tag);
        Self { track: track.clone(), fix, attributes: attributes.into() }
    }

    pub fn enter(&self, rows: &mut Batch) {
        let track = rows.track(self.track.borrowed());
        let tag = if self.attributes.is_empty() { 0 } else { rows.tag(&self.attributes) };
        rows.push(track, Fix { tag, ..self.fix });
    }
}

/// The fixes on one side of the clock, and the objects for and against them.
#[derive(Debug, Clone, Default)]
pub(super) struct Dissent {
    pub fixes: Vec<HeldFix>,
    /// The number of those fixes, by the hash of their object.
    witnesses: IndexMap<u64, u32, RandomState>,
    /// The witnesses that had agreed with the clock before.
    pub defectors: usize,
    /// The objects that have agreed with the clock since the first of the fixes.
    opponents: IndexSet<u64, RandomState>,
    /// The clock's time then.
    pub since: Option<Time>,
    /// How far the fixes have gone on in their own time.
    pub persisted_s: f64,
    newest: Option<Time>,
}

impl Dissent {
    pub fn add(&mut self, held: HeldFix, is_defector: bool, now: Time, lateness_s: f64) {
        let fixes = self.witnesses.entry(held.track.object_hash()).or_default();
        self.defectors += usize::from(*fixes == 0 && is_defector);
        *fixes = fixes.saturating_add(1);
        self.since.get_or_insert(now);
        let newest = self.newest.get_or_insert(held.fix.time);
        self.persisted_s += held.fix.time.seconds_since(*newest).clamp(0.0, LONGEST_STEP_S.max(lateness_s));
        *newest = held.fix.time.max(*newest);
        self.fixes.push(held);
    }

    pub fn oppose(&mut self, object: u64) {
        // More would change no verdict.
        if self.opponents.len() <= self.witnesses.len() {
            self.opponents.insert(object);
        }
    }

    pub fn is_opposed_by_other_than(&self, object: u64) -> bool {
        self.opponents.iter().any(|&opponent| opponent != object)
    }

    pub fn witnesses(&self) -> usize {
        self.witnesses.len()
    }

    pub fn is_outvoted(&self) -> bool {
        self.opponents.len() >= self.witnesses.len()
    }

    /// The median time, where each object has the same say, and a tie goes to the earlier. There must be fixes.
    pub fn middle(&self) -> Time {
        let first = self.fixes[0].fix.time;
        let vote = |held: &HeldFix| {
            let fixes = self.witnesses.get(&held.track.object_hash()).copied().unwrap_or(1);
            (held.fix.time.seconds_since(first), 1.0 / f64::from(fixes.max(1)))
        };
        let middle_s = weighted_quantile(&mut self.fixes.iter().map(vote).collect::<Vec<_>>(), 0.499);
        let mut times = self.fixes.iter().map(|held| held.fix.time);
        times.find(|time| time.seconds_since(first) == middle_s).unwrap_or(first)
    }

    pub fn take(&mut self) -> Vec<HeldFix> {
        std::mem::take(self).fixes
    }

    fn is_sound(&self) -> bool {
        self.defectors <= self.witnesses.len() && self.fixes.iter().all(|held| held.fix.time.is_known())
    }
}

record!(HeldFix => v2::FixAhead { track, fix, attributes });

record!(Dissent => v2::Dissent {
    fixes, witnesses, defectors, opponents, since as since_us, persisted_s, newest as newest_us,
} if Self::is_sound);
