//! Puts the fixes of all channels in time order.

use super::clock::Clock;
use crate::{Batch, Dropped, Period, Space, Time, record, stored::v2};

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

impl Reorder {
    /// `has_one_track` says for each channel whether its first rows were all of one track.
    pub fn new(space: Space, lateness: Period, has_one_track: impl Iterator<Item = bool>) -> Self {
        let clocks = has_one_track.map(|has_one_track| Clock::new(lateness, has_one_track)).collect();
        Self { lateness, clocks, waiting: Batch::new(space, 0), passed: Time::UNKNOWN }
    }

    pub fn widen_to(&mut self, channels: usize) {
        self.clocks.resize(channels.max(self.clocks.len()), Clock::new(self.lateness, false));
    }

    pub fn admit(&mut self, channel: usize, rows: &Batch) {
        self.waiting.drop_rows(rows.dropped());
        self.clocks[channel].admit(rows, self.passed, &mut self.waiting);
    }

    pub fn has_room_for(&self, channel: usize) -> bool {
        self.waiting.len() < ROOMY_FIXES || self.clocks[channel].watermark() <= self.passed
    }

    /// The time that all channels have passed, but for the `idle` ones. If all are idle, none is held up.
    pub fn watermark(&self, idle: &[bool]) -> Time {
        let watermarks = self.clocks.iter().map(Clock::watermark);
        let busy = watermarks.clone().enumerate().filter(|&(channel, _)| idle.get(channel) != Some(&true));
        busy.map(|(_, time)| time).min().or(watermarks.max()).unwrap_or(Time::UNKNOWN).max(self.passed)
    }

    /// Lets in the fixes that lie ahead, since no more will come.
    pub fn finish(&mut self) {
        self.clocks.iter_mut().for_each(|clock| clock.finish(self.passed, &mut self.waiting));
    }

    /// The fixes before `until`. If those are over `most`, it stops after the time of that one.
    pub fn release(&mut self, mut until: Time, most: usize) -> Batch {
        self.clocks.iter_mut().for_each(|clock| clock.give_way(until, self.passed, &mut self.waiting));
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

    pub fn held(&self) -> usize {
        self.waiting.len() + self.clocks.iter().map(Clock::held).sum::<usize>()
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
