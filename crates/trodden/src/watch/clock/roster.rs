//! The objects that a channel has heard from, and how many of them report at a time.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::{
    base::Time,
    record,
    stored::{is_count, v2},
};

const DAY_S: f64 = 86_400.0;
/// The roster forgets its older half at four times the peak, within these limits.
const LEAST_ROOM: usize = 1 << 13;
const MOST_ROOM: usize = 1 << 20;

#[derive(Debug, Clone, Default)]
pub(super) struct Roster {
    /// By the hash of the object.
    objects: IndexMap<u64, Heard, RandomState>,
    /// The feed's time is cut into numbered periods, each as long as the lateness.
    period: u64,
    period_start: Option<Time>,
    /// The objects heard in this period, and in each of the two before.
    counts: [usize; 3],
    day_start: Option<Time>,
    /// The highest of those counts today, and on the day before.
    peaks: [usize; 2],
    /// Whether it has forgotten no object.
    is_complete: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Heard {
    /// The time of its newest fix that was let in.
    pub latest: Time,
    /// The last period that it was counted in.
    period: u64,
    /// Whether other objects have outvoted it, and it has not agreed with any since.
    pub is_suspect: bool,
}

impl Roster {
    /// A roster that expects `objects` at a time, and `peak` at the most.
    pub fn expecting(objects: usize, peak: usize) -> Self {
        Self {
            period: 2,
            counts: [0, objects, objects],
            peaks: [peak.max(objects), 0],
            is_complete: true,
            ..Self::default()
        }
    }

    pub fn get(&self, object: u64) -> Option<&Heard> {
        self.objects.get(&object)
    }

    /// Whether no fix of an object can have been let in at `time` or later.
    pub fn is_beyond_all_heard(&self, object: u64, time: Time) -> bool {
        self.get(object).map_or(self.is_complete, |heard| heard.latest < time)
    }

    /// Notes a fix that agrees with the clock. Returns whether its object is trusted.
    #[inline]
    pub fn hear(&mut self, object: u64, time: Time) -> bool {
        let period = self.period;
        let has_company = self.counts[0] > 0;
        let heard = self.entry(object, time);
        heard.is_suspect &= !has_company;
        if heard.is_suspect {
            return false;
        }
        if std::mem::replace(&mut heard.period, period) != period {
            self.counts[0] += 1;
        }
        true
    }

    /// Notes that other objects have outvoted this one.
    pub fn suspect(&mut self, object: u64) {
        self.entry(object, Time::UNKNOWN).is_suspect = true;
    }

    #[inline]
    fn entry(&mut self, object: u64, time: Time) -> &mut Heard {
        if self.objects.len() >= LEAST_ROOM && self.objects.len() >= MOST_ROOM.min(4 * self.peak()) {
            self.forget_older_half();
        }
        let heard =
            self.objects.entry(object).or_insert(Heard { latest: time, period: 0, is_suspect: false });
        heard.latest = heard.latest.max(time);
        heard
    }

    #[cold]
    fn forget_older_half(&mut self) {
        self.objects.sort_by_key(|_, heard| std::cmp::Reverse(heard.period));
        self.is_complete = false;
        self.objects.truncate(self.objects.len() / 2);
    }

    /// Follows the clock, forwards or back.
    #[inline]
    pub fn move_to(&mut self, now: Time, period_s: f64) {
        if has_ended(&mut self.period_start, now, period_s) {
            self.peaks[0] = self.peaks[0].max(self.counts[0]);
            self.counts = [0, self.counts[0], self.counts[1]];
            self.period += 1;
            if has_ended(&mut self.day_start, now, DAY_S.max(10.0 * period_s)) {
                self.peaks = [0, self.peaks[0]];
            }
        }
    }

    /// Forgets that any object has got beyond `time`.
    pub fn rewind_to(&mut self, time: Time) {
        self.objects.values_mut().for_each(|heard| heard.latest = heard.latest.min(time));
    }

    /// Whether an object is one of the [current](Self::current) ones.
    pub fn is_current(&self, object: u64) -> bool {
        self.get(object).is_some_and(|heard| heard.period + 1 >= self.period && !heard.is_suspect)
    }

    /// How many objects are reporting now.
    pub fn current(&self) -> usize {
        self.counts[0].max(self.counts[1])
    }

    /// How many can be counted on to go on reporting. Those that all report on the hour cannot.
    pub fn steady(&self) -> usize {
        self.counts[1].min(self.counts[2])
    }

    /// The most that reported at a time in the last day or two.
    pub fn peak(&self) -> usize {
        self.peaks[0].max(self.peaks[1]).max(self.counts[0])
    }

    fn is_sound(&self) -> bool {
        is_count(self.period)
            && self.objects.values().all(|heard| heard.period <= self.period)
            && self.counts.iter().chain(&self.peaks).all(|&count| is_count(count as u64))
    }
}

/// Whether `now` is `length_s` away from `start`. If so, it is the next start.
fn has_ended(start: &mut Option<Time>, now: Time, length_s: f64) -> bool {
    let has_ended = now.seconds_since(*start.get_or_insert(now)).abs() >= length_s;
    if has_ended {
        *start = Some(now);
    }
    has_ended
}

record!(Roster => v2::Roster {
    objects, period, period_start as period_start_us, counts, day_start as day_start_us, peaks, is_complete,
} if Self::is_sound);

record!(Heard => v2::Heard { latest as latest_us, period, is_suspect });
