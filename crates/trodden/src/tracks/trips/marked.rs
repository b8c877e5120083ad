//! Mends a trip that the input marks. Its id may come again on other days, and a fix may have a wrong date.
//!
//! Both show as a long silence, but so does a ship out of range or a driver's night's rest. Those go on from
//! where they were, at about their pace, and stay one trip.

use std::ops::Range;

use super::clean::CleanFix;
use crate::{
    base::{Space, stats::median},
    tracks::fixes::TrackId,
};

/// A silence is long from an hour on, if it is also this many usual intervals.
const LONG_SILENCE_S: f64 = 3600.0;
const LONG_SILENCE_INTERVALS: f64 = 10.0;
/// After this long, it is another day.
const NIGHT_S: f64 = 12.0 * 3600.0;
/// No trip has a silence of this long.
const YEAR_S: f64 = 365.0 * 86_400.0;
/// A silence dwarfs some travel if it lasts this many times as long.
const DWARFING: f64 = 6.0;
/// A run must get this far to count as travel. Less is the scatter of a receiver, or a burst of fixes.
const LEAST_TRAVEL_M: f64 = 200.0;
/// An object is back at its start, or has hardly moved on, within this share of the distance.
const NEAR_SHARE: f64 = 0.25;
/// Up to this many fixes may have a wrong date. More together are a recording of their own.
const MOST_STRAY_FIXES: usize = 2;

/// The trips in the fixes of one id. A fix with a wrong date is in none.
pub(super) fn trips_within(space: Space, track: &TrackId, fixes: &[CleanFix]) -> Vec<Range<usize>> {
    let track_fixes = Marked { space, fixes };
    let mut runs = track_fixes.runs_between_silences();
    if let Some(main) = runs.iter().max_by_key(|run| run.len()).filter(|_| runs.len() > 1).cloned() {
        runs.retain(|run| *run == main || !track_fixes.is_misdated(run, &main));
    }
    let mut trips: Vec<Range<usize>> = Vec::with_capacity(runs.len());
    for run in runs {
        match trips.last_mut() {
            // A line in a row of its own has no id that could return.
            Some(trip)
                if trip.end == run.start && (track.part != 0 || !track_fixes.starts_anew(trip, &run)) =>
            {
                trip.end = run.end;
            }
            _ => trips.push(run),
        }
    }
    trips
}

struct Marked<'a> {
    space: Space,
    fixes: &'a [CleanFix],
}

impl Marked<'_> {
    fn seconds(&self, from: usize, to: usize) -> f64 {
        self.fixes[to].fix.time.seconds_since(self.fixes[from].fix.time)
    }

    fn distance_m(&self, from: usize, to: usize) -> f64 {
        self.space.distance_m(self.fixes[from].fix.position, self.fixes[to].fix.position)
    }

    fn duration_s(&self, run: &Range<usize>) -> f64 {
        self.seconds(run.start, run.end - 1)
    }

    /// How far it gets from its start, by a sample of its fixes.
    fn reach_m(&self, run: &Range<usize>) -> f64 {
        let sample = run.clone().rev().step_by(run.len().div_ceil(64));
        sample.map(|fix| self.distance_m(run.start, fix)).fold(0.0, f64::max)
    }

    fn runs_between_silences(&self) -> Vec<Range<usize>> {
        let silence_before_s = |fix: usize| self.seconds(fix - 1, fix);
        let mut ends: Vec<usize> =
            (1..self.fixes.len()).filter(|&fix| silence_before_s(fix) >= LONG_SILENCE_S).collect();
        if !ends.is_empty() {
            let usual_s = median((1..self.fixes.len()).map(silence_before_s));
            ends.retain(|&fix| silence_before_s(fix) > LONG_SILENCE_INTERVALS * usual_s);
        }
        let ends = ends.into_iter().chain([self.fixes.len()]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
    }

    /// Whether a few fixes lie far from the main run in time, but not in space.
    fn is_misdated(&self, run: &Range<usize>, main: &Range<usize>) -> bool {
        let (from, to) =
            if run.start < main.start { (run.end - 1, main.start) } else { (main.end - 1, run.start) };
        let silence_s = self.seconds(from, to);
        let is_stray = run.len() <= MOST_STRAY_FIXES
            && silence_s >= NIGHT_S.max(DWARFING * self.duration_s(main))
            && self.distance_m(from, to) <= 2.0 * self.reach_m(main);
        2 * run.len() < main.len() && (is_stray || (silence_s > YEAR_S.max(self.duration_s(main))))
    }

    /// Whether a run is another trip than the one before its silence.
    fn starts_anew(&self, trip: &Range<usize>, run: &Range<usize>) -> bool {
        let last = trip.end - 1;
        let silence_s = self.seconds(last, run.start);
        let reach_m = self.reach_m(trip);
        if reach_m.min(self.reach_m(run)) < LEAST_TRAVEL_M {
            return false;
        }
        let is_near_start = |fix: usize| self.distance_m(trip.start, fix) < NEAR_SHARE * reach_m;
        let sets_out_again = is_near_start(run.start)
            && self.reach_m(run) > NEAR_SHARE * reach_m
            && (silence_s >= NIGHT_S || !is_near_start(last));
        let has_travelled_on =
            self.distance_m(last, run.start) / silence_s > NEAR_SHARE * reach_m / self.duration_s(trip);
        let is_another_day =
            silence_s >= NIGHT_S.max(DWARFING * self.duration_s(trip).max(self.duration_s(run)));
        sets_out_again || (is_another_day && !has_travelled_on)
    }
}
