//! Turns many tracks into one sequence of segments, in time order.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::StreamRules;
use crate::{
    base::{Space, Time},
    corridors::segments::{Harvest, Segment, Segmenter},
    record,
    stored::v2,
    tracks::{
        DropReason, Dropped, Fix, Fixes, TrackId,
        trips::clean::{CleanFix, Cleaner},
    },
};

/// Tracks in one unit of parallel work, at least.
const CHUNK_TRACKS: usize = 16;

/// A track that has been heard from within the gap.
#[derive(Debug, Clone)]
struct OpenTrack {
    cleaner: Cleaner,
    segmenter: Segmenter,
    last_heard: Time,
}

/// Cleaning and partitioning look ahead, so a segment is known only some fixes after its end. Finished
/// segments wait here until no track can bring an earlier one. That makes their order, and so every
/// result, the same however the fixes were split into pushes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Feed {
    tracks: BTreeMap<TrackId, Box<OpenTrack>>,
    waiting: Vec<Segment>,
    /// All fixes before this time have come.
    now: Option<Time>,
    pub dropped: Dropped,
}

/// A [`Feed`] that is working through some fixes.
pub(crate) struct Replay<'a> {
    feed: &'a mut Feed,
    fixes: &'a Fixes,
    rules: &'a StreamRules,
    /// The state of each track of `fixes`, and then of the open tracks that it lacks.
    states: Vec<Option<Box<OpenTrack>>>,
    absent: Vec<TrackId>,
    /// Fixes before this time have been taken.
    taken_until: Time,
}

impl Feed {
    pub fn replay<'a>(&'a mut self, fixes: &'a Fixes, rules: &'a StreamRules) -> Replay<'a> {
        let mut states: Vec<_> = fixes.tracks.iter().map(|track| self.tracks.remove(track)).collect();
        let (absent, others): (_, Vec<_>) = std::mem::take(&mut self.tracks).into_iter().unzip();
        states.extend(others.into_iter().map(Some));
        Replay { feed: self, fixes, rules, states, absent, taken_until: Time::UNKNOWN }
    }

    /// Closes every track, and returns the last segments.
    pub fn finish(&mut self, rules: &StreamRules) -> Vec<Segment> {
        let mut work = Work::default();
        for mut track in std::mem::take(&mut self.tracks).into_values() {
            work.finish(&mut track, rules);
        }
        self.release(&[work.harvest], Time::END)
    }

    /// Closes every track and forgets the time, so that earlier fixes can follow. Returns the last segments.
    pub fn rewind(&mut self, rules: &StreamRules) -> Vec<Segment> {
        self.now = None;
        self.finish(rules)
    }

    /// The segments that end before `until`, in order. The others wait.
    fn release(&mut self, harvests: &[Harvest], until: Time) -> Vec<Segment> {
        let waiting = std::mem::take(&mut self.waiting);
        let mut due = Vec::with_capacity(
            harvests.iter().map(|harvest| harvest.segments.len()).sum::<usize>() + waiting.len(),
        );
        for segment in waiting.iter().chain(harvests.iter().flat_map(|harvest| &harvest.segments)) {
            if segment.time < until {
                due.push((segment.time, segment));
            } else {
                self.waiting.push(*segment);
            }
        }
        for harvest in harvests {
            self.dropped += harvest.dropped;
        }
        // Each track's segments are in order already, and a merge sort makes use of that.
        due.par_sort_by_key(|&(time, _)| time);
        for tie in due.chunk_by_mut(|a, b| a.0 == b.0) {
            tie.sort_by_key(|(_, segment)| segment.track);
        }
        due.into_iter().map(|(_, segment)| *segment).collect()
    }

    /// The most rows that can end up dropped: those that are, and those that a track still holds.
    pub(super) fn rows_dropped_or_held(&self) -> u128 {
        let held = self.tracks.values().map(|open| (open.cleaner.held() + open.segmenter.unmoved()) as u128);
        u128::from(self.dropped.total()) + held.sum::<u128>()
    }

    pub(super) fn is_in(&self, space: Space) -> bool {
        self.tracks.values().all(|open| open.cleaner.space() == space && open.segmenter.is_in(space))
            && self.waiting.iter().all(|segment| segment.line.is_in(space))
    }
}

impl Replay<'_> {
    /// Takes the fixes up to and including `now`. Returns their number, and the segments now settled.
    pub fn advance_to(&mut self, now: Time) -> (usize, Vec<Segment>) {
        let fixes = self.fixes;
        let rules = self.rules;
        let late_before = self.feed.now;
        let times = std::mem::replace(&mut self.taken_until, now.next())..now.next();
        let now = late_before.map_or(now, |before| before.max(now));
        let chunk_tracks = CHUNK_TRACKS.max(self.states.len() / 256);
        let work_through = |(task, states): (usize, &mut [Option<Box<OpenTrack>>])| {
            let mut work = Work::default();
            let mut slice = Vec::new();
            let mut taken = 0;
            for (track, state) in (task * chunk_tracks..).zip(states) {
                if let Some(id) = fixes.tracks.get(track) {
                    fixes.load_times(track, times.clone(), &mut slice);
                    taken += slice.len();
                    work.push(id, state, &slice, late_before, rules);
                }
                if let Some(mut silent) = state.take_if(|open| is_gap(open.last_heard, now, rules)) {
                    work.finish(&mut silent, rules);
                }
            }
            (taken, work.harvest)
        };
        let (taken, harvests): (Vec<usize>, Vec<_>) =
            self.states.par_chunks_mut(chunk_tracks).enumerate().map(work_through).unzip();
        self.feed.now = Some(now);
        let unsettled = self.states.iter().flatten().flat_map(|open| {
            [open.cleaner.unsettled_since(), open.segmenter.unsettled_since()].into_iter().flatten()
        });
        (taken.into_iter().sum(), self.feed.release(&harvests, unsettled.fold(now, Time::min)))
    }
}

impl Drop for Replay<'_> {
    fn drop(&mut self) {
        let tracks = self.fixes.tracks.iter().chain(&self.absent).zip(self.states.drain(..));
        self.feed.tracks = tracks.filter_map(|(id, state)| state.map(|state| (id.clone(), state))).collect();
    }
}

fn is_gap(last_heard: Time, now: Time, rules: &StreamRules) -> bool {
    now.seconds_since(last_heard) > if last_heard.is_invented() { 1.0 } else { rules.gap.seconds() }
}

/// One thread's buffers and results.
#[derive(Default)]
struct Work {
    cleaned: Vec<CleanFix>,
    harvest: Harvest,
}

impl Work {
    fn push(
        &mut self,
        id: &TrackId,
        state: &mut Option<Box<OpenTrack>>,
        fixes: &[Fix],
        late_before: Option<Time>,
        rules: &StreamRules,
    ) {
        for &fix in fixes {
            if !fix.time.is_known() || Some(fix.time) < late_before {
                self.harvest
                    .dropped
                    .add(if fix.time.is_known() { DropReason::Late } else { DropReason::NoTime }, 1);
                continue;
            }
            if let Some(mut silent) = state.take_if(|open| is_gap(open.last_heard, fix.time, rules)) {
                self.finish(&mut silent, rules);
            }
            let open = state.get_or_insert_with(|| {
                let cleaner =
                    Cleaner::new(rules.space, rules.speed_limit.filter(|_| !fix.time.is_invented()));
                Box::new(OpenTrack { cleaner, segmenter: Segmenter::new(id), last_heard: fix.time })
            });
            open.cleaner.push(fix, &mut self.cleaned, &mut self.harvest.dropped);
            self.segment(open, rules);
            // All segments wait for the track that is farthest behind. So a receiver that sends only 0, 0 or
            // impossible jumps must count as silent.
            open.last_heard = open.cleaner.last_heard().unwrap_or(fix.time);
            if open.cleaner.seconds_lost() > rules.gap.seconds() {
                open.segmenter.finish(rules, &mut self.harvest);
            }
        }
    }

    fn finish(&mut self, open: &mut OpenTrack, rules: &StreamRules) {
        open.cleaner.finish(&mut self.cleaned, &mut self.harvest.dropped);
        self.segment(open, rules);
        open.segmenter.finish(rules, &mut self.harvest);
    }

    #[inline]
    fn segment(&mut self, open: &mut OpenTrack, rules: &StreamRules) {
        for clean in &self.cleaned {
            open.segmenter.push(clean, rules, &mut self.harvest);
        }
        self.cleaned.clear();
    }
}

record!(Feed => v2::Feed { tracks, waiting, now as now_us, dropped });

record!(OpenTrack => v2::SegmentTrack { cleaner, segmenter, last_heard as last_heard_us });
