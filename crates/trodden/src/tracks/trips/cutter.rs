//! Cuts trips from fixes that come a stretch of time after another.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{Cleaner, Marking, Splitter, TripRules, Trips, clean::CleanFix};
use crate::{
    base::{Period, Space, Time},
    record,
    stored::v2,
    tracks::fixes::{Dropped, Fix, Fixes, TrackId, TrackStates},
};

/// The trips under way. Where they end does not depend on how the fixes were split into pushes.
#[derive(Debug, Clone)]
pub(crate) struct Cutter {
    space: Space,
    rules: TripRules,
    limits: Limits,
    tracks: TrackStates<OpenTrack>,
}

/// What keeps the state bounded.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// A track that is silent for longer is closed and forgotten.
    pub silence: Option<Period>,
    /// A trip is ended at this many fixes.
    pub trip_fixes: usize,
}

#[derive(Debug, Clone)]
struct OpenTrack {
    cleaner: Cleaner,
    splitter: Splitter,
    last_heard: Time,
    /// Indexed by the tags of the fixes held here, since those of a push mean nothing in the next.
    attributes: IndexSet<Box<[Box<str>]>, RandomState>,
}

/// One thread's buffers and results.
#[derive(Default)]
struct Work {
    cleaned: Vec<CleanFix>,
    trips: Vec<Trips>,
    dropped: Dropped,
}

impl Cutter {
    pub fn new(space: Space, rules: TripRules, limits: Limits) -> Self {
        Self { space, rules, limits, tracks: TrackStates::default() }
    }

    /// Takes the fixes up to `now`, and returns the trips that have ended. With no `now`, all do.
    pub fn push(&mut self, fixes: &Fixes, now: Option<Time>) -> Trips {
        let mut tracks = std::mem::take(&mut self.tracks);
        let (chunks, untimed) = tracks.update(fixes, |id, state, own, work: &mut Work| {
            for fix in own {
                if let Some(mut silent) = state.take_if(|open| self.is_silent(open, fix.time)) {
                    self.feed(id, &mut silent, None, work);
                }
                let open = state.get_or_insert_with(|| self.open(id, *fix));
                if let Some(values) = fixes.attributes.get(fix.tag as usize) {
                    let known = open.attributes.get_index_of(values);
                    fix.tag = known.unwrap_or_else(|| open.attributes.insert_full(values.clone()).0) as u32;
                }
                open.last_heard = fix.time;
                self.feed(id, open, Some(*fix), work);
            }
            if let Some(mut silent) = state.take_if(|open| now.is_none_or(|now| self.is_silent(open, now))) {
                self.feed(id, &mut silent, None, work);
            }
        });
        self.tracks = tracks;
        let each = chunks
            .iter()
            .flat_map(|work| &work.trips)
            .flat_map(|run| (0..run.len()).map(move |trip| (run, trip)));
        let mut trips = Trips::gather(self.space, self.rules, each);
        let misdated = chunks.iter().flat_map(|work| &work.trips).map(Trips::dropped);
        trips.dropped =
            chunks.iter().map(|work| work.dropped).chain(misdated).chain([untimed, fixes.dropped()]).sum();
        trips
    }

    fn open(&self, id: &TrackId, first: Fix) -> Box<OpenTrack> {
        Box::new(OpenTrack {
            cleaner: Cleaner::new(self.space, self.rules.speed_limit),
            splitter: Splitter::new(self.space, &self.rules, Marking::of(id, &[first], &self.rules)),
            last_heard: first.time,
            attributes: IndexSet::default(),
        })
    }

    fn is_silent(&self, open: &OpenTrack, now: Time) -> bool {
        self.limits.silence.is_some_and(|silence| now.seconds_since(open.last_heard) > silence.seconds())
    }

    /// Gives a track its next fix, or else ends it.
    fn feed(&self, id: &TrackId, open: &mut OpenTrack, fix: Option<Fix>, work: &mut Work) {
        let OpenTrack { cleaner, splitter, attributes, .. } = open;
        let Work { cleaned, trips, dropped } = work;
        match fix {
            Some(fix) => cleaner.push(fix, cleaned, dropped),
            None => cleaner.finish(cleaned, dropped),
        }
        let mut keep =
            |trip: &[CleanFix]| trips.push(Trips::of_run(self.space, self.rules, id, trip, attributes));
        for clean in cleaned.drain(..) {
            splitter.notice_meter(&clean.fix, &self.rules, dropped);
            splitter.push(clean, &mut keep, dropped);
            if splitter.held() >= self.limits.trip_fixes {
                splitter.finish(&mut keep, dropped);
            }
        }
        if fix.is_none() {
            splitter.finish(&mut keep, dropped);
        }
    }

    pub fn space(&self) -> Space {
        self.space
    }

    fn is_sound(&self) -> bool {
        self.tracks
            .states()
            .all(|open| open.cleaner.space() == self.space && open.splitter.space() == self.space)
    }
}

record!(Cutter => v2::TripCutter { space, rules, limits, tracks } if Self::is_sound);

record!(Limits => v2::TripLimits { silence as silence_s, trip_fixes });

impl OpenTrack {
    fn is_sound(&self) -> bool {
        let mut fixes = self.cleaner.fixes().chain(self.splitter.fixes());
        fixes.all(|fix| (fix.tag as usize) < self.attributes.len().max(1))
    }
}

record!(OpenTrack => v2::TripTrack {
    cleaner, splitter, last_heard as last_heard_us, attributes,
} if Self::is_sound);
