//! Tells from the fixes alone how far a feed has got in time.
//!
//! The newest time seen would do, but for receivers whose clocks are wrong. So the objects vote. The clock
//! moves to the middle of what the last few of them said. A fix that is more than the lateness away from it is
//! held. If the bulk of the objects join that fix, the clock jumps there, forwards or back. If they go on
//! without it, its time was wrong.

mod dissent;
mod roster;

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use self::{
    dissent::{Dissent, HeldFix},
    roster::Roster,
};
use crate::{
    base::{Period, Time},
    record,
    stored::{is_count, v2},
    tracks::{Batch, DropReason, TrackId, fixes::Remap},
};

/// It takes a third of the reporting objects to move the clock, but no more than this many.
const MOST_VOTERS: usize = 8;
/// A jump takes at least this many fixes.
const LEAST_NEAR_FIXES: usize = 8;
const LEAST_FAR_FIXES: usize = 32;
/// A jump of over a week is far. No night or weekend is that long.
const FAR_S: f64 = 7.0 * 86_400.0;
/// A minority with no one against it is believed once it has gone on for so many times the lateness for each
/// voter, or for three days if it is far away.
const NEAR_PATIENCE: f64 = 8.0;
const FAR_PATIENCE_S: f64 = 3.0 * 86_400.0;
/// It is also believed at this many fixes, which bounds the memory.
const MOST_DISSENTING_FIXES: usize = 1 << 17;
/// A difference of this many times the lateness is no mere delay.
const WELL_APART: f64 = 10.0;
/// A fix that is ahead by up to a day waits for its time.
const LONGEST_WAIT_S: f64 = 86_400.0;
/// At most twice this many fixes wait for their turn, and at most this many for a time still ahead.
const HELD_FIXES: usize = 1 << 20;
/// The clock remembers this many of its jumps.
const MOST_SKIPS: usize = 64;

/// Where a fix lies that disagrees with the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Ahead,
    FarAhead,
    Behind,
    FarBehind,
}

impl Side {
    const ALL: [Self; 4] = [Self::Ahead, Self::FarAhead, Self::Behind, Self::FarBehind];

    fn is_ahead(self) -> bool {
        matches!(self, Self::Ahead | Self::FarAhead)
    }

    fn is_far(self) -> bool {
        matches!(self, Self::FarAhead | Self::FarBehind)
    }
}

enum Timing {
    OnTime,
    Disputed(Side),
    Dropped(DropReason),
}

/// What a clock shares with those of the other channels.
pub(super) struct Shared<'a> {
    /// The fixes that were let in. It also counts those that were dropped.
    pub waiting: &'a mut Batch,
    /// All fixes before this time have had their turn.
    pub passed: Time,
    /// The objects of other channels that have got beyond that time.
    pub objects_beyond: usize,
}

/// The event time of one channel. It depends only on the order of the channel's rows.
#[derive(Debug, Clone)]
pub(super) struct Clock {
    lateness_s: f64,
    /// The time that the objects agree on.
    now: Time,
    /// The objects that have been heard since it was last set, with their newest times.
    votes: Vec<(u64, Time)>,
    roster: Roster,
    /// For each [`Side`].
    dissents: [Dissent; 4],
    /// The side that has won, while the clock waits for [`Self::jump`].
    verdict: Option<Side>,
    /// The rows that have come meanwhile.
    postponed: VecDeque<HeldFix>,
    /// The stretches of time that the clock has jumped over. The first is all time before the feed.
    skipped: Vec<(Time, Time)>,
    /// The times of fixes that were let in though they lie ahead.
    early: BinaryHeap<Reverse<Time>>,
    /// The time when the count of fixes was last a multiple of [`HELD_FIXES`], and the time before that.
    marks: [Time; 2],
    admitted: usize,
}

impl Clock {
    /// A clock at `start`, which expects `objects` at a time and `peak` at the most.
    pub fn new(lateness: Period, start: Time, objects: usize, peak: usize) -> Self {
        Self {
            lateness_s: lateness.seconds(),
            now: start,
            votes: Vec::new(),
            roster: Roster::expecting(objects, peak),
            dissents: Default::default(),
            verdict: None,
            postponed: VecDeque::new(),
            skipped: vec![(Time::UNKNOWN, start)],
            early: BinaryHeap::new(),
            marks: [Time::UNKNOWN; 2],
            admitted: 0,
        }
    }

    /// Its watermark stays where it is, until the clock has moved on by the difference.
    pub fn set_lateness(&mut self, lateness: Period) {
        self.marks = self.marks.map(|mark| mark.max(self.watermark()));
        self.lateness_s = lateness.seconds();
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// No fix from before this time will be let in, unless the clock jumps back.
    pub fn watermark(&self) -> Time {
        self.now.plus_seconds(-self.lateness_s).max(self.marks[1])
    }

    /// The fixes that are neither let in nor dropped yet.
    pub fn held(&self) -> usize {
        self.dissents.iter().map(|dissent| dissent.fixes.len()).sum::<usize>() + self.postponed.len()
    }

    /// How many objects are reporting.
    pub fn objects(&self) -> usize {
        self.roster.current()
    }

    /// The length of a jump that counts as far.
    pub fn far_s(&self) -> f64 {
        FAR_S.max(WELL_APART * self.lateness_s)
    }

    /// Lets in the fixes of `rows` that are in time, and holds or drops the others.
    pub fn admit(&mut self, rows: &Batch, shared: &mut Shared<'_>) {
        self.catch_up(shared);
        let objects: Vec<u64> = rows.tracks().map(TrackId::object_hash).collect();
        let mut remap = Remap::new(rows);
        for (track, fix) in rows.rows() {
            if self.verdict.is_some() {
                self.postponed.push_back(HeldFix::of(rows, track, fix));
                continue;
            }
            let object = objects[track as usize];
            match self.judge(object, fix.time, shared.passed) {
                Timing::OnTime => {
                    remap.copy(track, fix, shared.waiting);
                    self.agree(object, fix.time, shared);
                }
                Timing::Dropped(reason) => self.drop_row(object, reason, shared),
                Timing::Disputed(side) => {
                    self.dissent(side, HeldFix::of(rows, track, fix), shared);
                    self.catch_up(shared);
                }
            }
        }
    }

    /// Works through the postponed rows, up to the next verdict.
    pub fn catch_up(&mut self, shared: &mut Shared<'_>) {
        while self.verdict.is_none()
            && let Some(held) = self.postponed.pop_front()
        {
            let object = held.track.object_hash();
            match self.judge(object, held.fix.time, shared.passed) {
                Timing::OnTime => {
                    held.enter(shared.waiting);
                    self.agree(object, held.fix.time, shared);
                }
                Timing::Dropped(reason) => self.drop_row(object, reason, shared),
                Timing::Disputed(side) => self.dissent(side, held, shared),
            }
        }
    }

    #[inline]
    fn judge(&self, object: u64, time: Time, passed: Time) -> Timing {
        if !time.is_known() {
            return Timing::Dropped(DropReason::NoTime);
        }
        if time < passed.max(self.watermark()) {
            let is_far = self.now.max(passed).seconds_since(time) > self.far_s();
            return match (self.is_news(object, time), is_far) {
                (false, _) => Timing::Dropped(DropReason::Late),
                (true, false) => Timing::Disputed(Side::Behind),
                (true, true) => Timing::Disputed(Side::FarBehind),
            };
        }
        match time.seconds_since(self.now) {
            lead_s if lead_s <= self.lateness_s || !self.now.is_known() => Timing::OnTime,
            lead_s if lead_s <= self.far_s() => Timing::Disputed(Side::Ahead),
            _ => Timing::Disputed(Side::FarAhead),
        }
    }

    /// Whether a fix from behind cannot have been seen before. Rows that are sent twice must not turn the clock back.
    fn is_news(&self, object: u64, time: Time) -> bool {
        self.skipped.iter().any(|&(from, until)| from < time && time < until)
            || self.roster.is_beyond_all_heard(object, time)
    }

    fn drop_row(&mut self, object: u64, reason: DropReason, shared: &mut Shared<'_>) {
        shared.waiting.drop_row(reason);
        // Among rows that are sent again, a few may look new.
        if reason == DropReason::Late && !self.dissents[Side::Behind as usize].fixes.is_empty() {
            self.oppose(Side::Behind, Some(object), false, shared);
        }
    }

    fn voters(&self) -> usize {
        (self.roster.steady() / 3).clamp(1, MOST_VOTERS)
    }

    /// Takes the vote of a fix that is on time.
    #[inline]
    fn agree(&mut self, object: u64, time: Time, shared: &mut Shared<'_>) {
        let is_trusted = self.roster.hear(object, time);
        self.count_admitted();
        match self.votes.iter_mut().find(|(voter, _)| *voter == object) {
            Some((_, newest)) => *newest = time.max(*newest),
            None => self.votes.push((object, time)),
        }
        let before = self.now;
        if self.votes.len() >= self.voters() {
            let middle = (self.votes.len() - 1) / 2;
            let (_, &mut (_, middle), _) = self.votes.select_nth_unstable_by_key(middle, |&(_, time)| time);
            self.votes.clear();
            self.set(middle.max(before));
        }
        for side in Side::ALL {
            if !self.dissents[side as usize].fixes.is_empty() {
                self.oppose(side, is_trusted.then_some(object), self.now > before, shared);
            }
        }
    }

    #[inline]
    fn count_admitted(&mut self) {
        self.admitted += 1;
        if self.admitted.is_multiple_of(HELD_FIXES) {
            self.marks = [self.now.next(), self.marks[0]];
        }
    }

    #[inline]
    fn set(&mut self, now: Time) {
        if now != std::mem::replace(&mut self.now, now) {
            self.roster.move_to(now, self.lateness_s);
        }
    }

    /// A suspect object has no say, and is `None`.
    fn oppose(&mut self, side: Side, object: Option<u64>, has_moved_on: bool, shared: &mut Shared<'_>) {
        let dissent = &mut self.dissents[side as usize];
        if let Some(object) = object {
            dissent.oppose(object);
        }
        // Stragglers from before a pause say nothing against the fixes after it, so the clock must move too.
        let has_lost = dissent.is_outvoted() && (has_moved_on || !side.is_ahead());
        let is_stale =
            dissent.since.is_some_and(|since| self.now.seconds_since(since) > WELL_APART * self.lateness_s);
        if has_lost || is_stale {
            self.overrule(side, shared);
        }
    }

    /// The feed has gone on without the fixes of one side.
    fn overrule(&mut self, side: Side, shared: &mut Shared<'_>) {
        while self.early.peek().is_some_and(|&Reverse(time)| time <= self.now) {
            self.early.pop();
        }
        let dissent = std::mem::take(&mut self.dissents[side as usize]);
        for held in &dissent.fixes {
            let lead_s = held.fix.time.seconds_since(self.now);
            let is_well_apart = lead_s.abs() > WELL_APART * self.lateness_s;
            let object = held.track.object_hash();
            if is_well_apart && dissent.is_opposed_by_other_than(object) {
                self.roster.suspect(object);
            }
            if !side.is_ahead() || held.fix.time < shared.passed {
                shared.waiting.drop_row(DropReason::Late);
                continue;
            }
            if self.early.len() < HELD_FIXES && (lead_s <= LONGEST_WAIT_S || !is_well_apart) {
                self.early.push(Reverse(held.fix.time));
                held.enter(shared.waiting);
            } else {
                shared.waiting.drop_row(DropReason::Future);
            }
        }
    }

    fn dissent(&mut self, side: Side, held: HeldFix, shared: &mut Shared<'_>) {
        let object = held.track.object_hash();
        let is_defector = if side.is_far() {
            self.roster.get(object).is_some_and(|heard| !heard.is_suspect)
        } else {
            self.roster.is_current(object)
        };
        let dissent = &mut self.dissents[side as usize];
        dissent.add(held, is_defector, self.now, self.lateness_s);
        let is_full = dissent.fixes.len() >= MOST_DISSENTING_FIXES;
        if self.is_convincing(side, shared) {
            self.verdict = Some(side);
            // No one else needs to know of the end of an ordinary pause.
            if side == Side::Ahead {
                self.follow(side, shared);
            }
        } else if is_full {
            self.overrule(side, shared);
        }
    }

    fn is_convincing(&self, side: Side, shared: &Shared<'_>) -> bool {
        let dissent = &self.dissents[side as usize];
        let least_fixes = if side.is_far() { LEAST_FAR_FIXES } else { LEAST_NEAR_FIXES };
        let patience_s = match side {
            Side::Ahead => NEAR_PATIENCE * self.voters() as f64 * self.lateness_s,
            Side::Behind => NEAR_PATIENCE * MOST_VOTERS as f64 * self.lateness_s,
            Side::FarAhead | Side::FarBehind => FAR_PATIENCE_S,
        };
        // A backlog comes all at once, so it persists with no one against it. It must not turn a fleet's time back.
        let may_persist = side.is_ahead() || dissent.witnesses() >= self.roster.current();
        let has_persisted = may_persist
            && (dissent.persisted_s >= patience_s || dissent.fixes.len() >= MOST_DISSENTING_FIXES);
        // Objects that are on both sides are only out of order around the end of a pause.
        let is_unopposed =
            !dissent.is_outvoted() || (side == Side::Ahead && dissent.defectors >= self.voters());
        dissent.fixes.len() >= least_fixes && is_unopposed && (has_persisted || self.is_bulk(side, shared))
    }

    /// Whether the objects on one side are the bulk of the fleet.
    fn is_bulk(&self, side: Side, shared: &Shared<'_>) -> bool {
        let dissent = &self.dissents[side as usize];
        let witnesses = dissent.witnesses();
        // The other channels have a say if they have left this one behind.
        let others = if shared.passed > self.watermark() { shared.objects_beyond } else { 0 };
        let most_of_peak = 2 * witnesses > self.roster.peak() + usize::from(dissent.defectors == 0);
        match side {
            Side::Ahead => witnesses >= self.voters(),
            Side::FarAhead => most_of_peak,
            Side::Behind => witnesses + dissent.defectors > self.roster.current() + others,
            Side::FarBehind => most_of_peak && witnesses > others,
        }
    }

    /// The earliest time that the clock will let in after the jump that it waits to make.
    pub fn pending_jump(&self) -> Option<Time> {
        let dissent = &self.dissents[self.verdict? as usize];
        let earliest = dissent.middle().plus_seconds(-self.far_s());
        dissent.fixes.iter().map(|held| held.fix.time).filter(|&time| time >= earliest).min()
    }

    /// Makes the [pending jump](Self::pending_jump). Before one back, `shared.passed` must go back too.
    pub fn jump(&mut self, shared: &mut Shared<'_>) {
        if let Some(side) = self.verdict {
            self.follow(side, shared);
        }
        self.catch_up(shared);
    }

    /// Sets the clock by the fixes of the side that has won. Those that are still ahead are judged again.
    fn follow(&mut self, side: Side, shared: &mut Shared<'_>) {
        let target = self.dissents[side as usize].middle();
        let earliest = self.pending_jump().unwrap_or(target);
        let mut fixes = self.dissents[side as usize].take();
        self.verdict = None;
        if side.is_ahead() {
            self.note_skips(&fixes, target);
            if side.is_far() {
                fixes.splice(..0, self.dissents[Side::Ahead as usize].take());
            }
        } else {
            self.skipped.retain(|&(from, _)| from < earliest);
            self.skipped.iter_mut().for_each(|(_, until)| *until = earliest.min(*until));
            self.roster.rewind_to(earliest);
            self.early.clear();
            self.marks = [Time::UNKNOWN; 2];
            self.overrule(Side::Ahead, shared);
        }
        self.votes.clear();
        self.set(target);
        let (reached, ahead): (Vec<_>, Vec<_>) = fixes.into_iter().partition(|held| held.fix.time <= target);
        for held in reached {
            if held.fix.time < shared.passed || (!side.is_ahead() && held.fix.time < earliest) {
                shared.waiting.drop_row(DropReason::Late);
            } else {
                held.enter(shared.waiting);
                self.roster.hear(held.track.object_hash(), held.fix.time);
                self.count_admitted();
            }
        }
        ahead.into_iter().rev().for_each(|held| self.postponed.push_front(held));
    }

    /// Remembers the stretches with no fix, on the way to `target`.
    fn note_skips(&mut self, fixes: &[HeldFix], target: Time) {
        let mut times: Vec<Time> =
            fixes.iter().map(|held| held.fix.time).filter(|&time| time <= target).collect();
        times.push(self.now.plus_seconds(self.lateness_s));
        times.sort_unstable();
        let steps = times.array_windows().map(|&[from, until]| (from, until));
        self.skipped
            .extend(steps.filter(|(from, until)| until.seconds_since(*from) > WELL_APART * self.lateness_s));
        if self.skipped.len() > MOST_SKIPS {
            self.skipped.drain(1..=self.skipped.len() - MOST_SKIPS);
        }
    }

    /// Lets in the fixes ahead that lie before `until`. An idle channel will not vouch for them in time.
    pub fn give_way(&mut self, until: Time, shared: &mut Shared<'_>) {
        if until <= self.now || self.verdict.is_some() {
            return;
        }
        for side in [Side::Ahead, Side::FarAhead] {
            let dissent = &mut self.dissents[side as usize];
            for held in dissent.fixes.extract_if(.., |held| held.fix.time < until) {
                if held.fix.time < shared.passed {
                    shared.waiting.drop_row(DropReason::Late);
                } else {
                    held.enter(shared.waiting);
                }
            }
            if dissent.fixes.is_empty() {
                dissent.take();
            }
        }
    }

    /// At the end of the feed, nothing can contradict the fixes ahead. Those far ahead still need the bulk.
    /// No jump may be pending.
    pub fn finish(&mut self, shared: &mut Shared<'_>) {
        let is_far_believed = self.is_bulk(Side::FarAhead, shared);
        for side in Side::ALL {
            for held in self.dissents[side as usize].take() {
                if !side.is_ahead() || held.fix.time < shared.passed {
                    shared.waiting.drop_row(DropReason::Late);
                } else if side.is_far() && !is_far_believed {
                    shared.waiting.drop_row(DropReason::Future);
                } else {
                    held.enter(shared.waiting);
                }
            }
        }
    }

    fn is_sound(&self) -> bool {
        Period::from_seconds(self.lateness_s).is_ok()
            && is_count(self.admitted as u64)
            && self.votes.len() < MOST_VOTERS
            && self.verdict.is_none_or(|side| !self.dissents[side as usize].fixes.is_empty())
    }
}

record!(enum Side => v2::Side { Ahead, FarAhead, Behind, FarBehind });

record!(Clock => v2::Clock {
    lateness_s, now as now_us, votes, roster, dissents, verdict, postponed, skipped as skipped_us,
    early as early_us, marks as marks_us, admitted,
} if Self::is_sound);
