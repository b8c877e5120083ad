//! Holds the first rows of a feed, until there are enough to derive the parameters from.

use super::clock::Clock;
use crate::{
    Batch, DropReason, Dropped, Fix, Fixes, Period, Space, Time, fixes::Remap, record, stats::quantile,
    stored::v2, trips::sample::Sample,
};

/// All channels together give at most this many fixes, and each at least so many.
const MOST_FIXES: usize = 100_000;
const LEAST_FIXES: usize = 200;
/// Where nothing has moved yet, or objects report too seldom to show how far they roam, the time is doubled up to this often.
const DOUBLINGS: u8 = 6;
const LEAST_INTERVALS: f64 = 20.0;
/// An object has moved if it got this far, and this many must have.
const MOVED: (f64, usize) = (200.0, 3);
const LEAST_LATENESS_S: f64 = 60.0;
/// A fix that is later is not delayed, but wrongly dated.
const MOST_DELAY_S: f64 = 21_600.0;

/// Which rows make the sample depends on each channel's own rows, and not on how the channels take turns.
#[derive(Debug, Clone)]
pub(super) struct WarmUp {
    pub space: Option<Space>,
    pub channels: Vec<Batch>,
    span_s: f64,
    doublings: u8,
}

/// What the first rows show.
pub(super) struct FirstLook {
    pub sample: Sample,
    pub lateness: Period,
    /// For each channel.
    pub has_one_track: Vec<bool>,
}

impl WarmUp {
    pub fn new(span: Period) -> Self {
        Self { space: None, channels: Vec::new(), span_s: span.seconds(), doublings: 0 }
    }

    pub fn widen_to(&mut self, channels: usize) {
        let empty = Batch::new(self.space.unwrap_or(Space::Geographic), 0);
        self.channels.resize(channels.max(self.channels.len()), empty);
    }

    pub fn hold(&mut self, channel: usize, rows: &Batch) {
        if self.space.replace(rows.space()).is_none() {
            self.channels.fill(Batch::new(rows.space(), 0));
        }
        let (held, mut remap) = (&mut self.channels[channel], Remap::new(rows));
        held.drop_rows(rows.dropped());
        for (track, fix) in rows.rows() {
            if fix.time.is_known() { remap.copy(track, fix, held) } else { held.drop_row(DropReason::NoTime) }
        }
    }

    pub fn held(&self) -> usize {
        self.channels.iter().map(Batch::len).sum()
    }

    pub fn dropped(&self) -> Dropped {
        self.channels.iter().map(Batch::dropped).sum()
    }

    /// How many of a channel's fixes are its share of the sample, once it has them.
    pub fn share_of(&self, channel: usize) -> Option<usize> {
        let (times, most) =
            (self.channels[channel].times(), LEAST_FIXES.max(MOST_FIXES / self.channels.len()));
        // Several fixes must agree, so that one with a wrong date cannot end the wait.
        let start = middle(times.first_chunk()?);
        let is_enough = |&count: &usize| {
            count == most
                || times[count - 3..count].iter().all(|time| time.seconds_since(start) >= self.span_s)
        };
        (LEAST_FIXES..=times.len()).find(is_enough)
    }

    /// `None` until every channel has its share or is `idle`. With no `idle`, the feed has ended.
    pub fn look(&mut self, idle: Option<&[bool]>) -> Option<FirstLook> {
        loop {
            let shares: Vec<_> = (0..self.channels.len()).map(|channel| self.share_of(channel)).collect();
            let is_ready = |idle: &[bool]| {
                let is_done = |(channel, share): (usize, &Option<_>)| {
                    share.is_some() || idle.get(channel) == Some(&true)
                };
                shares.iter().any(Option::is_some) && shares.iter().enumerate().all(is_done)
            };
            if !idle.is_none_or(is_ready) {
                return None;
            }
            let first = |(rows, share): (&Batch, Option<usize>)| {
                let (mut first, mut remap) = (Batch::new(rows.space(), 0), Remap::new(rows));
                rows.rows()
                    .take(share.unwrap_or(usize::MAX))
                    .for_each(|(track, fix)| remap.copy(track, fix, &mut first));
                first
            };
            let firsts: Vec<Batch> = self.channels.iter().zip(shares).map(first).collect();
            let (lateness, has_one_track) =
                (lateness(&firsts), firsts.iter().map(|rows| rows.tracks().len() == 1).collect());
            let sample = Sample {
                space: self.space.unwrap_or(Space::Geographic),
                ..Sample::of(
                    &Fixes::new(firsts.iter().map(|rows| well_timed(rows, lateness)).collect(), true).ok()?,
                )
            };
            if self.doublings == DOUBLINGS
                || (shows_movement(&sample)
                    && sample.pace_s().is_none_or(|(usual_s, _)| self.span_s >= LEAST_INTERVALS * usual_s))
            {
                return Some(FirstLook { sample, lateness, has_one_track });
            }
            (self.span_s, self.doublings) = (2.0 * self.span_s, self.doublings + 1);
        }
    }

    fn is_sound(&self) -> bool {
        let space = self.space.unwrap_or(Space::Geographic);
        let fits = |rows: &Batch| rows.space() == space && rows.times().iter().all(|time| time.is_known());
        self.channels.iter().all(fits)
            && (self.space.is_some() || self.held() == 0)
            && self.span_s > 0.0
            && self.doublings <= DOUBLINGS
    }
}

fn middle(times: &[Time; 5]) -> Time {
    *times.to_owned().select_nth_unstable(2).1
}

/// The rows that a running feed would use. One with a wrong date would stretch the sample's span.
fn well_timed(rows: &Batch, lateness: Period) -> Batch {
    let (mut clock, mut kept) =
        (Clock::new(lateness, rows.tracks().len() == 1), Batch::new(rows.space(), rows.len()));
    clock.admit(rows, Time::UNKNOWN, &mut kept);
    clock.finish(Time::UNKNOWN, &mut kept);
    kept
}

fn shows_movement(sample: &Sample) -> bool {
    let has_moved = |stretches: &&Vec<Vec<Fix>>| {
        let is_away = |fix: &Fix| sample.space.distance_m(stretches[0][0].position, fix.position) > MOVED.0;
        stretches.iter().flatten().filter(|fix| is_away(fix)).count() > 2
    };
    sample.tracks.iter().filter(has_moved).count() >= MOVED.1.min(sample.tracks.len()).max(1)
}

/// Twice the delay of nearly all fixes, and no less than the usual steps of the feed's own time.
fn lateness(channels: &[Batch]) -> Period {
    let (mut delays_s, mut advances_s) = (Vec::new(), Vec::new());
    for rows in channels {
        let mut front = Time::UNKNOWN;
        for window in rows.times().array_windows::<5>() {
            let now = middle(window);
            if front.is_known() && now > front {
                advances_s.push(now.seconds_since(front));
            }
            front = front.max(now);
            delays_s.extend(Some(front.seconds_since(window[4])).filter(|&delay_s| delay_s <= MOST_DELAY_S));
        }
    }
    let [delay_s, advance_s] =
        [quantile(&mut delays_s, 0.999), quantile(&mut advances_s, 0.75)].map(Option::unwrap_or_default);
    Period::rounded_up(LEAST_LATENESS_S.max(2.0 * delay_s).max(2.0 * advance_s))
}

record!(WarmUp => v2::WarmUp { space, channels, span_s, doublings } if Self::is_sound);
