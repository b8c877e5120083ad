//! Drops repeated times and jumps from one track.
//!
//! Comparing each fix with the last one kept fails when that one was the wild one. So the cleaner
//! looks a few fixes ahead and keeps the longest chain that the object could have travelled. A
//! chain may contain an impossible step, at a price: a receiver that was moved while off, or that
//! corrects itself for good, must not lose the rest of its track.

use super::{SpeedLimit, origin::OriginFilter};
use crate::{
    base::{Space, Time, geo::GPS_SCATTER_M},
    record,
    stored::v2,
    tracks::fixes::{DropReason, Dropped, Fix},
};

/// Fixes held at most. When the window is full, its older half is settled.
const WINDOW: usize = 32;
/// An impossible step must win this many fixes to be believed.
const RELOCATION_PRICE: f64 = 4.5;
/// Feeds repeat the last position until a new one comes, for up to this long.
const STALE_S: f64 = 60.0;

/// A fix that passed the cleaner.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CleanFix {
    pub fix: Fix,
    /// The distance from the fix before.
    pub step_m: f64,
    /// Whether the object cannot have travelled here from the fix before.
    pub relocated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Held {
    fix: Fix,
    /// When the track first reported this very position.
    here_since: Time,
}

/// The cleaning state of one track. Fixes must come in time order.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cleaner {
    space: Space,
    limit: Option<SpeedLimit>,
    origin: OriginFilter,
    last_kept: Option<Held>,
    window: Vec<Held>,
}

impl Cleaner {
    pub fn new(space: Space, limit: Option<SpeedLimit>) -> Self {
        Self { space, limit, origin: OriginFilter::default(), last_kept: None, window: Vec::new() }
    }

    /// Cleans a whole track into `kept`, and is then ready for another.
    pub fn clean_track(&mut self, fixes: &[Fix], kept: &mut Vec<CleanFix>, dropped: &mut Dropped) {
        kept.clear();
        for &fix in fixes {
            self.push(fix, kept, dropped);
        }
        self.finish(kept, dropped);
    }

    /// Takes the next fix, and adds to `kept` any earlier ones that are now settled.
    #[inline]
    pub fn push(&mut self, fix: Fix, kept: &mut Vec<CleanFix>, dropped: &mut Dropped) {
        if self.space == Space::Planar {
            return self.hold(fix, kept, dropped);
        }
        let [earlier, this] = self.origin.push(fix, dropped);
        if let Some(fix) = earlier {
            self.hold(fix, kept, dropped);
        }
        if let Some(fix) = this {
            self.hold(fix, kept, dropped);
        }
    }

    /// Settles the fixes still held, and forgets the track.
    pub fn finish(&mut self, kept: &mut Vec<CleanFix>, dropped: &mut Dropped) {
        self.origin.finish(dropped);
        self.settle(self.window.len(), kept, dropped);
        self.last_kept = None;
    }

    /// The time of the oldest fix that is still held.
    pub fn unsettled_since(&self) -> Option<Time> {
        self.window.first().map(|held| held.fix).or(self.origin.held()).map(|fix| fix.time)
    }

    /// The time of the newest fix with a position that may be real.
    #[inline]
    pub fn last_heard(&self) -> Option<Time> {
        self.window.last().map(|held| held.fix.time)
    }

    /// The seconds from the last fix that was kept to the oldest that still may be.
    #[inline]
    pub fn seconds_lost(&self) -> f64 {
        let ends = self.last_kept.as_ref().zip(self.window.first());
        ends.map_or(0.0, |(kept, held)| held.fix.time.seconds_since(kept.fix.time))
    }

    #[inline]
    fn hold(&mut self, fix: Fix, kept: &mut Vec<CleanFix>, dropped: &mut Dropped) {
        let same_place = self.window.last().filter(|last| last.fix.position == fix.position);
        if fix.time.is_known() && same_place.is_some_and(|last| last.fix.time == fix.time) {
            return dropped.add(DropReason::RepeatedTime, 1);
        }
        let here_since = same_place.map_or(fix.time, |last| last.here_since);
        self.window.push(Held { fix, here_since });
        if self.window.len() == WINDOW {
            self.settle(WINDOW / 2, kept, dropped);
        }
    }

    /// Keeps or drops the oldest `count` fixes.
    fn settle(&mut self, count: usize, kept: &mut Vec<CleanFix>, dropped: &mut Dropped) {
        let limit_mps = self.limit.map_or(f64::INFINITY, |limit| limit.speed.mps());
        let kept_before = kept.len();
        let last_before = self.last_kept;
        // Nearly always every step is sound, and there is nothing to choose between.
        let mut sound = true;
        for index in 0..count {
            sound &= self.keep(self.window[index], limit_mps, kept);
        }
        if sound && let (Some(last), Some(next)) = (&self.last_kept, self.window.get(count)) {
            let mut last = last;
            // A few wild fixes that agree with each other are found out by the step after them.
            for next in std::iter::once(next).chain(&self.window[count + 1..]).take(4) {
                sound &= is_possible(last, next, self.step_m(last, next), limit_mps);
                last = next;
            }
        }
        if !sound {
            kept.truncate(kept_before);
            self.last_kept = last_before;
            self.settle_by_chain(count, limit_mps, kept, dropped);
        }
        self.window.drain(..count);
    }

    #[cold]
    fn settle_by_chain(
        &mut self,
        count: usize,
        mut limit_mps: f64,
        kept: &mut Vec<CleanFix>,
        dropped: &mut Dropped,
    ) {
        if self.limit.is_some_and(|limit| limit.yields) {
            limit_mps = limit_mps.max(2.0 * self.steady_speed_mps());
        }
        let chain = self.best_chain(limit_mps);
        for index in 0..count {
            let held = self.window[index];
            if chain.contains(&index) {
                self.keep(held, limit_mps, kept);
            } else {
                let mut rivals = chain.iter().map(|&index| &self.window[index]).chain(&self.last_kept);
                let repeats = rivals.any(|rival| rival.fix.time == held.fix.time);
                dropped.add(if repeats { DropReason::RepeatedTime } else { DropReason::Jump }, 1);
            }
        }
    }

    /// Passes a fix on, and says whether the step to it was possible.
    #[inline]
    fn keep(&mut self, held: Held, limit_mps: f64, kept: &mut Vec<CleanFix>) -> bool {
        let (step_m, possible) = self.last_kept.as_ref().map_or((0.0, true), |last| {
            let step_m = self.step_m(last, &held);
            (step_m, is_possible(last, &held, step_m, limit_mps))
        });
        kept.push(CleanFix { fix: held.fix, step_m, relocated: !possible });
        self.last_kept = Some(held);
        possible
    }

    #[inline]
    fn step_m(&self, from: &Held, to: &Held) -> f64 {
        self.space.distance_m(from.fix.position, to.fix.position)
    }

    /// The indices of the window's chain with the most fixes, less the price of its impossible
    /// steps. Of equal chains it is the shorter: that one leaves out the spike, not its neighbour.
    fn best_chain(&self, limit_mps: f64) -> Vec<usize> {
        #[derive(Clone, Copy)]
        struct Link {
            worth: (f64, f64),
            before: Option<usize>,
        }
        let extend = |(fixes, minus_length_m): (f64, f64), from: &Held, to: &Held| {
            let step_m = self.step_m(from, to);
            let price = if is_possible(from, to, step_m, limit_mps) { 0.0 } else { RELOCATION_PRICE };
            (from.fix.time < to.fix.time).then_some((fixes + 1.0 - price, minus_length_m - step_m))
        };
        let mut links: Vec<Link> = Vec::with_capacity(self.window.len());
        let mut best_worth = (0.0, 0.0);
        let mut best_end = None;
        for (index, to) in self.window.iter().enumerate() {
            let direct =
                self.last_kept.as_ref().map_or(Some((1.0, 0.0)), |last| extend((0.0, 0.0), last, to));
            let mut best = Link { worth: direct.unwrap_or((f64::NEG_INFINITY, 0.0)), before: None };
            for (before, link) in links.iter().enumerate().rev() {
                if link.worth.0 + 1.0 >= best.worth.0
                    && let Some(worth) = extend(link.worth, &self.window[before], to)
                    && worth > best.worth
                {
                    best = Link { worth, before: Some(before) };
                }
            }
            if best.worth > best_worth {
                best_worth = best.worth;
                best_end = Some(index);
            }
            links.push(best);
        }
        std::iter::successors(best_end, |&index| links[index].before).collect()
    }

    /// The highest speed that the window keeps up for three steps on a straight course.
    fn steady_speed_mps(&self) -> f64 {
        let speed = |from: &Held, to: &Held| self.step_m(from, to) / to.fix.time.seconds_since(from.fix.time);
        let steady = self.window.array_windows().filter_map(|[a, b, c, d]| {
            let net = speed(a, d);
            let even = |step: f64| step > 0.7 * net && step < 1.4 * net;
            (even(speed(a, b)) && even(speed(b, c)) && even(speed(c, d))).then_some(net)
        });
        steady.fold(0.0, f64::max)
    }

    pub fn space(&self) -> Space {
        self.space
    }

    /// The fixes that are neither kept nor dropped yet.
    pub fn held(&self) -> usize {
        self.window.len() + usize::from(self.origin.held().is_some())
    }

    /// Every fix that the cleaner remembers.
    pub(super) fn fixes(&self) -> impl Iterator<Item = Fix> {
        self.window.iter().chain(&self.last_kept).map(|held| held.fix).chain(self.origin.held())
    }

    fn is_sound(&self) -> bool {
        self.window.len() < WINDOW && self.fixes().all(|fix| self.space.contains(fix.position))
    }
}

#[inline]
fn is_possible(from: &Held, to: &Held, step_m: f64, limit_mps: f64) -> bool {
    if from.fix.time == to.fix.time {
        return !to.fix.time.is_known();
    }
    let stale_s = from.fix.time.seconds_since(from.here_since).min(STALE_S);
    step_m <= GPS_SCATTER_M + limit_mps * (to.fix.time.seconds_since(from.fix.time) + stale_s)
}

impl CleanFix {
    fn is_sound(&self) -> bool {
        self.step_m >= 0.0
    }
}

record!(CleanFix => v2::CleanFix { fix, step_m, relocated } if Self::is_sound);

record!(Held => v2::HeldFix { fix, here_since as here_since_us });

record!(Cleaner => v2::Cleaner { space, limit as speed_limit, origin, last_kept, window } if Self::is_sound);
