//! Cuts one cleaned track into trips.

use super::{Stop, TripRules, clean::CleanFix};
use crate::{
    base::{Period, Space},
    record,
    stored::v2,
    tracks::fixes::{DropReason, Dropped, Fix, Meter, TrackId},
};

/// The share of the stop radius within which the object has arrived, or has not yet left.
const AT_REST: f64 = 0.25;

/// How the input marks the trips of a track.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marking {
    /// The track is one trip.
    WholeTrip,
    Meter,
    None,
}

impl Marking {
    /// How the trips of a track with these fixes are marked.
    pub fn of(track: &TrackId, fixes: &[Fix], rules: &TripRules) -> Self {
        if track.is_whole_trip() {
            Self::WholeTrip
        } else if rules.by_flag && fixes.iter().any(|fix| fix.meter != Meter::Blank) {
            Self::Meter
        } else {
            Self::None
        }
    }
}

/// The cutting state of one track: the trip that is under way.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Splitter {
    space: Space,
    by_flag: bool,
    /// Whether the input marks the trips. Those stand however short they are, and whatever jumps
    /// they hold.
    marked: bool,
    gap: Option<Period>,
    stop: Option<Stop>,
    open: Vec<CleanFix>,
    /// The index in `open` of the fix that the object has stayed near since.
    anchor: usize,
    /// Where the object is standing. Meanwhile `open` holds only what may be its departure.
    berth: Option<CleanFix>,
}

impl Splitter {
    pub fn new(space: Space, rules: &TripRules, marking: Marking) -> Self {
        let (gap, stop) = match marking {
            Marking::WholeTrip => (None, None),
            Marking::None if rules.by_flag => (rules.unmetered_gap, rules.unmetered_stop),
            Marking::Meter | Marking::None => (rules.gap, rules.stop),
        };
        Self {
            space,
            by_flag: marking == Marking::Meter,
            marked: marking != Marking::None,
            gap,
            stop,
            open: Vec::new(),
            anchor: 0,
            berth: None,
        }
    }

    /// Takes the next fix, and hands `keep` any trip that has now ended.
    #[inline]
    pub fn push(&mut self, next: CleanFix, keep: &mut impl FnMut(&[CleanFix]), dropped: &mut Dropped) {
        if self.by_flag && next.fix.meter != Meter::On {
            self.finish(keep, dropped);
            return dropped.add(DropReason::Inactive, 1);
        }
        if let Some(last) = self.open.last() {
            let silence_s = next.fix.time.seconds_since(last.fix.time);
            if self.gap.is_some_and(|gap| silence_s > gap.seconds()) || (next.relocated && !self.marked) {
                self.finish(keep, dropped);
            }
        }
        self.open.push(next);
        if let Some(stop) = self.stop.filter(|_| next.fix.time.is_known()) {
            self.watch_for_stop(next, stop, keep, dropped);
        }
    }

    /// For a track that is not seen whole: its first flag shows that the blanks before meant off.
    pub fn notice_meter(&mut self, fix: &Fix, rules: &TripRules, dropped: &mut Dropped) {
        if rules.by_flag && !self.marked && fix.meter != Meter::Blank {
            dropped.add(DropReason::Inactive, self.open.len());
            *self = Self::new(self.space, rules, Marking::Meter);
        }
    }

    /// The fixes of the trip that is under way.
    pub fn held(&self) -> usize {
        self.open.len()
    }

    /// Ends the trip that is under way.
    #[inline]
    pub fn finish(&mut self, keep: &mut impl FnMut(&[CleanFix]), dropped: &mut Dropped) {
        if self.open.is_empty() {
            return;
        }
        let standing = self.berth.take().is_some();
        if standing || (self.open.len() > 1 && self.only_drifted()) {
            dropped.add(DropReason::Stationary, self.open.len());
        } else if self.open.len() == 1 && !self.marked {
            dropped.add(DropReason::LoneFix, 1);
        } else {
            keep(&self.open);
        }
        self.open.clear();
        self.anchor = 0;
    }

    fn watch_for_stop(
        &mut self,
        latest: CleanFix,
        stop: Stop,
        keep: &mut impl FnMut(&[CleanFix]),
        dropped: &mut Dropped,
    ) {
        let anchor = self.berth.unwrap_or(self.open[self.anchor]);
        let away_m = |clean: CleanFix| self.space.distance_m(anchor.fix.position, clean.fix.position);
        let newest = self.open.len() - 1;
        if away_m(latest) > stop.radius.metres() {
            self.berth = None;
            self.anchor = newest;
        } else if self.berth.is_some() {
            if away_m(latest) <= away_m(self.open[newest - 1]).max(AT_REST * stop.radius.metres()) {
                dropped.add(DropReason::Stationary, self.open.drain(..newest).count());
            }
        } else if latest.fix.time.seconds_since(anchor.fix.time) >= stop.duration.seconds() {
            self.open.pop();
            let arrival = self.arrival(latest, stop);
            dropped.add(DropReason::Stationary, self.open.drain(arrival + 1..).count());
            // A track that starts at rest has no trip before its first stop.
            self.berth = (self.anchor == 0).then_some(anchor);
            self.finish(keep, dropped);
            self.open.push(latest);
            self.berth = Some(latest);
        }
    }

    /// The index of the first fix close to where the object came to rest. The anchor itself may
    /// still be a whole radius short of there.
    fn arrival(&self, resting: CleanFix, stop: Stop) -> usize {
        let is_close = |&index: &usize| {
            self.space.distance_m(self.open[index].fix.position, resting.fix.position)
                <= AT_REST * stop.radius.metres()
        };
        (self.anchor..self.open.len()).find(is_close).unwrap_or(self.anchor)
    }

    /// Whether the open trip is no more than a swing at anchor, or scatter around a stop.
    fn only_drifted(&self) -> bool {
        let start = self.open[0].fix;
        self.stop.filter(|_| start.time.is_known()).is_some_and(|stop| {
            let is_near = |other: &CleanFix| {
                self.space.distance_m(start.position, other.fix.position) <= 2.0 * stop.radius.metres()
            };
            self.open.iter().all(is_near)
        })
    }

    pub(super) fn space(&self) -> Space {
        self.space
    }

    /// Every fix that the splitter remembers.
    pub(super) fn fixes(&self) -> impl Iterator<Item = Fix> {
        self.open.iter().chain(&self.berth).map(|clean| clean.fix)
    }

    fn is_sound(&self) -> bool {
        self.anchor < self.open.len().max(1)
            && (self.berth.is_none() || (self.anchor == 0 && !self.open.is_empty()))
            && self.fixes().all(|fix| self.space.contains(fix.position))
    }
}

record!(Splitter => v2::Splitter {
    space, by_flag, marked, gap as gap_s, stop, open, anchor, berth as standing_at,
} if Self::is_sound);
