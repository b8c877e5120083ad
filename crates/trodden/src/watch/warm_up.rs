//! Holds the first rows of a feed, until there are enough to derive the parameters from.

use super::{pace, reorder::Reorder};
use crate::{
    base::{Period, Space, Time},
    record,
    stored::v2,
    tracks::{Batch, DropReason, Dropped, Fixes, TrackId, fixes::Remap, trips::sample::Sample},
};

/// All channels together give at most this many fixes, and each at least so many.
pub(super) const MOST_FIXES: usize = 100_000;
const LEAST_FIXES: usize = 200;
/// A channel's rows are looked at again each time that they have grown by one in this many.
const GROWTH_ONE_IN: usize = 16;
/// Where nothing has moved yet, or objects report too seldom to show how far they roam, the time is doubled up to this often.
const DOUBLINGS: u8 = 6;
const LEAST_INTERVALS: f64 = 20.0;
/// This many objects must have moved.
const LEAST_MOVERS: usize = 3;

/// Which rows make the sample depends on each channel's own rows, and not on how the channels take turns.
#[derive(Debug, Clone)]
pub(super) struct WarmUp {
    pub space: Option<Space>,
    pub channels: Vec<Batch>,
    span_s: f64,
    doublings: u8,
    /// For each channel, how many of its fixes are to be tried next as its share of the sample.
    shares: Vec<Share>,
}

#[derive(Debug, Clone, Copy)]
struct Share {
    fixes: usize,
    is_enough: bool,
}

/// What the first rows show.
pub(super) struct FirstLook {
    /// Those with a good time.
    pub fixes: Batch,
    /// The hashes of all their objects.
    pub objects: Vec<u64>,
    /// It has had no rows yet.
    pub reorder: Reorder,
}

impl FirstLook {
    pub fn sample(&self) -> Sample {
        sample_of(&self.fixes)
    }
}

fn sample_of(fixes: &Batch) -> Sample {
    let joined = Fixes::new(vec![fixes.clone()], true).unwrap_or_else(|_| fixes.clone().into());
    Sample { space: fixes.space(), ..Sample::of(&joined) }
}

impl WarmUp {
    pub fn new(span: Period) -> Self {
        Self { space: None, channels: Vec::new(), span_s: span.seconds(), doublings: 0, shares: Vec::new() }
    }

    pub fn widen_to(&mut self, channels: usize) {
        let empty = Batch::new(self.space.unwrap_or(Space::Geographic), 0);
        self.channels.resize(channels.max(self.channels.len()), empty);
    }

    pub fn hold(&mut self, channel: usize, rows: &Batch) {
        if self.space.replace(rows.space()).is_none() {
            self.channels.fill(Batch::new(rows.space(), 0));
        }
        let held = &mut self.channels[channel];
        let mut remap = Remap::new(rows);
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

    /// Whether a channel has its share of the sample.
    pub fn has_enough_of(&self, channel: usize) -> bool {
        self.shares.get(channel).is_some_and(|share| share.is_enough)
    }

    /// `None` until every channel has its share or is `idle`. With no `idle`, the feed has ended.
    pub fn look(&mut self, idle: Option<&[bool]>, lateness: Option<Period>) -> Option<FirstLook> {
        let space = self.space.unwrap_or(Space::Geographic);
        loop {
            self.update_shares();
            let is_ready = |idle: &[bool]| {
                let is_done = |channel| self.has_enough_of(channel) || idle.get(channel) == Some(&true);
                self.shares.iter().any(|share| share.is_enough) && (0..self.channels.len()).all(is_done)
            };
            if !idle.is_none_or(is_ready) {
                return None;
            }
            let first = |(rows, share): (&Batch, &Share)| {
                first_rows(rows, if share.is_enough { share.fixes } else { usize::MAX })
            };
            let firsts: Vec<Batch> = self.channels.iter().zip(&self.shares).map(first).collect();
            let mut trial = reorder_for(space, &firsts, None);
            admit_all(&mut trial, &firsts);
            trial.finish();
            let well_timed = trial.release(Time::END, usize::MAX);
            let sample = sample_of(&well_timed);
            let is_long_enough =
                sample.pace_s().is_none_or(|(usual_s, _)| self.span_s >= LEAST_INTERVALS * usual_s);
            if self.doublings == DOUBLINGS || (shows_movement(&sample) && is_long_enough) {
                let objects = firsts.iter().flat_map(Batch::tracks).map(TrackId::object_hash).collect();
                return Some(FirstLook {
                    fixes: well_timed,
                    objects,
                    reorder: reorder_for(space, &firsts, lateness),
                });
            }
            self.span_s *= 2.0;
            self.doublings += 1;
            self.shares.iter_mut().for_each(|share| share.is_enough = false);
        }
    }

    /// A share is enough once the bulk of its objects have gone through the span, whatever a few others say.
    fn update_shares(&mut self) {
        if self.shares.len() != self.channels.len() {
            self.shares = vec![Share { fixes: LEAST_FIXES, is_enough: false }; self.channels.len()];
        }
        let most_fixes = LEAST_FIXES.max(MOST_FIXES / self.channels.len().max(1));
        for (rows, share) in self.channels.iter().zip(&mut self.shares) {
            while !share.is_enough && share.fixes <= rows.len() {
                share.is_enough = share.fixes == most_fixes || spans(rows, share.fixes, self.span_s);
                if !share.is_enough {
                    share.fixes = most_fixes.min(share.fixes + share.fixes / GROWTH_ONE_IN);
                }
            }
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

fn first_rows(rows: &Batch, count: usize) -> Batch {
    let mut first = Batch::new(rows.space(), 0);
    let mut remap = Remap::new(rows);
    rows.rows().take(count).for_each(|(track, fix)| remap.copy(track, fix, &mut first));
    first
}

/// The clocks for a feed that begins with `channels`.
fn reorder_for(space: Space, channels: &[Batch], lateness: Option<Period>) -> Reorder {
    let lateness = lateness.unwrap_or_else(|| pace::lateness(channels));
    let start = pace::start(channels, lateness);
    let objects: Vec<_> =
        channels.iter().map(|rows| pace::objects_at_a_time(rows, start, lateness)).collect();
    Reorder::new(space, lateness, start, &objects)
}

fn admit_all(reorder: &mut Reorder, channels: &[Batch]) {
    channels.iter().enumerate().for_each(|(channel, rows)| reorder.admit(channel, rows));
    while let Some(channel) = reorder.jumping_channel() {
        reorder.jump(channel);
    }
}

/// Whether a clock moves by `span_s` over the first `count` rows.
fn spans(rows: &Batch, count: usize, span_s: f64) -> bool {
    let times = rows.times()[..count].iter().copied();
    let is_possible =
        times.clone().max().zip(times.min()).is_some_and(|(last, first)| last.seconds_since(first) >= span_s);
    is_possible && {
        let first = [first_rows(rows, count)];
        let mut trial = reorder_for(rows.space(), &first, None);
        admit_all(&mut trial, &first);
        trial.times().all(|now| now.seconds_since(pace::start_of_bulk(&first[0])) >= span_s)
    }
}

fn shows_movement(sample: &Sample) -> bool {
    let movers = sample.tracks.iter().filter(|track| sample.has_moved(track)).count();
    movers >= LEAST_MOVERS.min(sample.tracks.len()).max(1)
}

record!(WarmUp => v2::WarmUp { space, channels, span_s, doublings } rebuilt { shares } if Self::is_sound);
