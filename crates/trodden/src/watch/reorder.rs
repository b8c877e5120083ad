//! Puts the fixes of all channels in time order.

use super::clock::{Clock, Shared};
use crate::{
    base::{Period, Space, Time},
    record,
    stored::v2,
    tracks::{Batch, DropReason, Dropped},
};

/// With more fixes waiting, only the channel that holds the others up is read.
const ROOMY_FIXES: usize = 1 << 18;

#[derive(Debug, Clone)]
pub(super) struct Reorder {
    pub lateness: Period,
    clocks: Vec<Clock>,
    /// It also counts the rows that were dropped since the last release.
    waiting: Batch,
    /// All fixes before this time have been released.
    passed: Time,
}

/// The feed's time had run ahead with some wrong clocks, and has come back to the bulk of the objects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rewind {
    /// Where it was.
    pub from: Time,
    /// Where it goes on.
    pub to: Time,
}

impl Reorder {
    /// `objects` is how many report at a time on each channel.
    pub fn new(space: Space, lateness: Period, start: Time, objects: &[usize]) -> Self {
        // A channel that holds only a sick device must not take that for the bulk.
        let mean = objects.iter().sum::<usize>() / objects.len().max(1);
        let clocks = objects.iter().map(|&own| Clock::new(lateness, start, own, mean)).collect();
        Self { lateness, clocks, waiting: Batch::new(space, 0), passed: Time::UNKNOWN }
    }

    pub fn widen_to(&mut self, channels: usize) {
        if channels > self.clocks.len() {
            self.clocks.resize(channels, Clock::new(self.lateness, self.passed, 0, 0));
        }
    }

    fn with_clock(&mut self, channel: usize, work: impl FnOnce(&mut Clock, &mut Shared<'_>)) {
        let is_left_behind = self.clocks[channel].watermark() < self.passed;
        let beyond = self.clocks.iter().filter(|clock| clock.watermark() >= self.passed);
        let objects_beyond = if is_left_behind { beyond.map(Clock::objects).sum() } else { 0 };
        let mut shared = Shared { waiting: &mut self.waiting, passed: self.passed, objects_beyond };
        work(&mut self.clocks[channel], &mut shared);
    }

    pub fn admit(&mut self, channel: usize, rows: &Batch) {
        self.waiting.drop_rows(rows.dropped());
        self.with_clock(channel, |clock, shared| clock.admit(rows, shared));
    }

    pub fn has_room_for(&self, channel: usize) -> bool {
        self.waiting.len() < ROOMY_FIXES || self.clocks[channel].watermark() <= self.passed
    }

    /// The time that each channel has reached.
    pub fn times(&self) -> impl Iterator<Item = Time> {
        self.clocks.iter().map(Clock::now)
    }

    /// The time that all channels have passed, but for the `idle` ones. If all are idle, none is held up.
    pub fn watermark(&self, idle: &[bool]) -> Time {
        let watermarks = self.clocks.iter().map(Clock::watermark);
        let busy = watermarks.clone().enumerate().filter(|&(channel, _)| idle.get(channel) != Some(&true));
        busy.map(|(_, time)| time).min().or(watermarks.max()).unwrap_or(Time::UNKNOWN).max(self.passed)
    }

    /// A channel whose clock waits to [jump](Self::jump), until the fixes before have been released.
    pub fn jumping_channel(&self) -> Option<usize> {
        self.clocks.iter().position(|clock| clock.pending_jump().is_some())
    }

    /// Waits at least this long for a fix from now on.
    pub fn allow_lateness(&mut self, lateness: Period) {
        if lateness.seconds() > self.lateness.seconds() {
            self.lateness = lateness;
            self.clocks.iter_mut().for_each(|clock| clock.set_lateness(lateness));
        }
    }

    /// Says if that takes the whole feed back.
    pub fn jump(&mut self, channel: usize) -> Option<Rewind> {
        let to = self.clocks[channel].pending_jump()?;
        let rewind = (to < self.passed).then_some(Rewind { from: self.passed, to });
        if rewind.is_some() {
            self.passed = to;
            let mut kept = self.waiting.take_before(to.plus_seconds(self.clocks[channel].far_s()));
            kept.drop_rows(Dropped::of(DropReason::Future, self.waiting.len()));
            self.waiting = kept;
        }
        self.with_clock(channel, Clock::jump);
        rewind
    }

    /// Judges the rows that are postponed, even if no more come.
    pub fn catch_up(&mut self) {
        (0..self.clocks.len()).for_each(|channel| self.with_clock(channel, Clock::catch_up));
    }

    /// Settles the fixes that are held, since no more will come. No clock may wait to jump.
    pub fn finish(&mut self) {
        (0..self.clocks.len()).for_each(|channel| self.with_clock(channel, Clock::finish));
    }

    /// The fixes before `until`. If those are over `most`, it stops after the time of that one.
    pub fn release(&mut self, mut until: Time, most: usize) -> Batch {
        let mut shared = Shared { waiting: &mut self.waiting, passed: self.passed, objects_beyond: 0 };
        self.clocks.iter_mut().for_each(|clock| clock.give_way(until, &mut shared));
        if self.waiting.len() >= most {
            let mut due: Vec<Time> =
                self.waiting.times().iter().copied().filter(|&time| time < until).collect();
            if due.len() >= most {
                until = due.select_nth_unstable(most - 1).1.next();
            }
        }
        self.passed = until;
        self.waiting.take_before(until)
    }

    pub fn passed(&self) -> Time {
        self.passed
    }

    /// The fixes that wait for their turn.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Those whose times are in doubt.
    pub fn disputed(&self) -> usize {
        self.clocks.iter().map(Clock::held).sum()
    }

    pub fn dropped(&self) -> Dropped {
        self.waiting.dropped()
    }

    pub fn space(&self) -> Space {
        self.waiting.space()
    }

    fn is_sound(&self) -> bool {
        self.waiting.times().iter().all(|time| time.is_known())
    }
}

record!(Reorder => v2::Reorder {
    lateness as lateness_s, clocks, waiting, passed as passed_us,
} if Self::is_sound);
