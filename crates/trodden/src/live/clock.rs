//! Tells from the fixes alone how far a feed has got in time.
//!
//! The newest time seen would do, but for the one receiver whose clock is years ahead. So a fix moves
//! the clock only by the lateness that is allowed. One that lies farther ahead waits: if others follow it
//! the feed has paused and moved on, and if the feed goes on without it, its time was wrong.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{Batch, DropReason, Fix, Period, Time, TrackId, fixes::Remap, record, stored::v2};

/// A leap is believed after as many fixes in a row as the feed brings in twice the lateness, within these limits.
/// It takes the most if they are of one track among several, or if the leap is longer than any outage.
const WITNESSES: (usize, usize) = (8, 1000);
const LONGEST_OUTAGE_S: f64 = 90.0 * 86_400.0;
/// A feed is quiet once only one track has reported for this many times the lateness.
const QUIET: f64 = 5.0;
/// A fix that is left behind by a day, or by ten times the lateness, is not waited for.
const LEAST_PATIENCE_S: f64 = 86_400.0;
/// At most twice this many fixes wait for their turn, and at most this many for a time still ahead.
const HELD_FIXES: usize = 1 << 20;

/// The event time of one channel. It depends only on the order of the channel's rows.
#[derive(Debug, Clone)]
pub(super) struct Clock {
    lateness_s: f64,
    /// The newest time that is believed.
    front: Time,
    /// The fixes since the front last moved that lie too far ahead to move it.
    leapers: Vec<Leaper>,
    /// Whether the latest leap was made by one track alone, which is then all that there is.
    has_one_track: bool,
    /// The hash of the last track that was let in, and the front when another was.
    last_track: (u64, Time),
    /// When the current stretch of the lateness began, the count of fixes then, and those of the stretch before.
    pace: (Time, usize, usize),
    /// The times of fixes that were let in though they lie ahead.
    early: BinaryHeap<Reverse<Time>>,
    /// The front when the count of fixes was last a multiple of [`HELD_FIXES`], and the time before that.
    marks: [Time; 2],
    admitted: usize,
}

#[derive(Debug, Clone)]
struct Leaper {
    track: TrackId,
    fix: Fix,
    attributes: Box<[Box<str>]>,
}

impl Leaper {
    fn enter(&self, waiting: &mut Batch) {
        let track = waiting.track(self.track.borrowed());
        let tag = if self.attributes.is_empty() { 0 } else { waiting.tag(&self.attributes) };
        waiting.push(track, Fix { tag, ..self.fix });
    }

    fn is_sound(&self) -> bool {
        self.fix.time.is_known()
    }
}

enum Timing {
    OnTime,
    Ahead,
    Dropped(DropReason),
}

impl Clock {
    pub fn new(lateness: Period, has_one_track: bool) -> Self {
        Self {
            lateness_s: lateness.seconds(),
            front: Time::UNKNOWN,
            leapers: Vec::new(),
            has_one_track,
            last_track: (0, Time::UNKNOWN),
            pace: (Time::UNKNOWN, 0, 0),
            early: BinaryHeap::new(),
            marks: [Time::UNKNOWN; 2],
            admitted: 0,
        }
    }

    /// No fix from before this time will be let in.
    pub fn watermark(&self) -> Time {
        self.front.plus_seconds(-self.lateness_s).max(self.marks[1])
    }

    pub fn held(&self) -> usize {
        self.leapers.len()
    }

    /// Adds to `waiting` the fixes of `rows` that are in time, and counts the others there. It is too late
    /// for any time before `passed`.
    pub fn admit(&mut self, rows: &Batch, passed: Time, waiting: &mut Batch) {
        let (mut remap, hashes): (_, Vec<_>) =
            (Remap::new(rows), rows.tracks().map(TrackId::stable_hash).collect());
        for (track, fix) in rows.rows() {
            match self.judge(hashes[track as usize], fix.time, passed, waiting) {
                Timing::OnTime => remap.copy(track, fix, waiting),
                Timing::Dropped(reason) => waiting.drop_row(reason),
                Timing::Ahead => {
                    let (track, attributes) = rows.names(track, fix.tag);
                    self.leapers.push(Leaper { track: track.clone(), fix, attributes: attributes.into() });
                    while self.is_convinced() {
                        self.leap(passed, waiting);
                    }
                }
            }
        }
    }

    /// Lets in the fixes ahead that lie before `until`. An idle channel will not vouch for them in time.
    pub fn give_way(&mut self, until: Time, passed: Time, waiting: &mut Batch) {
        for leaper in self.leapers.extract_if(.., |leaper| leaper.fix.time < until) {
            if leaper.fix.time < passed { waiting.drop_row(DropReason::Late) } else { leaper.enter(waiting) }
        }
    }

    /// At the end of the feed, nothing can contradict the fixes that lie ahead.
    pub fn finish(&mut self, passed: Time, waiting: &mut Batch) {
        while !self.leapers.is_empty() {
            self.leap(passed, waiting);
        }
    }

    #[inline]
    fn judge(&mut self, track: u64, time: Time, passed: Time, waiting: &mut Batch) -> Timing {
        if !time.is_known() {
            return Timing::Dropped(DropReason::NoTime);
        }
        if time < passed.max(self.watermark()) {
            return Timing::Dropped(DropReason::Late);
        }
        if time > self.front {
            if time > self.front.plus_seconds(self.lateness_s) {
                return Timing::Ahead;
            }
            self.move_to(time);
            if !self.leapers.is_empty() {
                self.leave_behind(passed, waiting);
            }
        }
        if track != self.last_track.0 {
            self.last_track = (track, self.front);
        }
        self.admitted += 1;
        if self.admitted.is_multiple_of(HELD_FIXES) {
            self.marks = [self.front.next(), self.marks[0]];
        }
        Timing::OnTime
    }

    fn is_convinced(&self) -> bool {
        // In a quiet feed, the next object to set out has no one to vouch for it.
        let is_quiet =
            self.front.is_known() && self.front.seconds_since(self.last_track.1) > QUIET * self.lateness_s;
        let is_likely = || {
            self.has_one_track
                || (is_quiet && self.leapers[0].fix.time <= self.horizon())
                || self.has_two_witnesses()
        };
        let is_an_outage = || {
            !self.front.is_known()
                || self
                    .leapers
                    .iter()
                    .any(|leaper| leaper.fix.time.seconds_since(self.front) <= LONGEST_OUTAGE_S)
        };
        let count = self.leapers.len();
        count >= WITNESSES.1 || (count >= WITNESSES.0.max(2 * self.pace.2) && is_likely() && is_an_outage())
    }

    fn move_to(&mut self, front: Time) {
        self.front = front;
        if front.seconds_since(self.pace.0) >= self.lateness_s {
            self.pace = (front, self.admitted, self.admitted - self.pace.1);
        }
    }

    fn horizon(&self) -> Time {
        self.front.plus_seconds(LEAST_PATIENCE_S.max(10.0 * self.lateness_s))
    }

    fn has_two_witnesses(&self) -> bool {
        self.leapers.iter().rev().any(|leaper| leaper.track != self.leapers[0].track)
    }

    /// Moves to the earliest of the fixes ahead, and looks at them all again.
    fn leap(&mut self, passed: Time, waiting: &mut Batch) {
        self.has_one_track = !self.has_two_witnesses();
        self.move_to(self.leapers.iter().map(|leaper| leaper.fix.time).min().unwrap_or(self.front));
        for leaper in std::mem::take(&mut self.leapers) {
            match self.judge(leaper.track.stable_hash(), leaper.fix.time, passed, waiting) {
                Timing::OnTime => leaper.enter(waiting),
                Timing::Dropped(reason) => waiting.drop_row(reason),
                Timing::Ahead => self.leapers.push(leaper),
            }
        }
    }

    /// The feed has gone on without the fixes ahead.
    #[cold]
    fn leave_behind(&mut self, passed: Time, waiting: &mut Batch) {
        while self.early.peek().is_some_and(|&Reverse(time)| time <= self.front) {
            self.early.pop();
        }
        let horizon = self.horizon();
        for leaper in self.leapers.drain(..) {
            if leaper.fix.time < passed {
                waiting.drop_row(DropReason::Late);
            } else if leaper.fix.time <= horizon && self.early.len() < HELD_FIXES {
                self.early.push(Reverse(leaper.fix.time));
                leaper.enter(waiting);
            } else {
                waiting.drop_row(DropReason::Future);
            }
        }
    }

    fn is_sound(&self) -> bool {
        Period::from_seconds(self.lateness_s).is_ok()
            && self.leapers.len() <= WITNESSES.1
            && self.pace.1 <= self.admitted
    }
}

record!(Clock => v2::Clock {
    lateness_s, front as front_us, leapers as ahead, has_one_track, last_track, pace, early as early_us,
    marks as marks_us, admitted,
} if Self::is_sound);

record!(Leaper => v2::FixAhead { track, fix, attributes } if Self::is_sound);
