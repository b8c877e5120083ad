//! Tells a faulty recording from an unusual journey. It takes times: without them, a wild fix and a
//! real excursion look the same.

use std::ops::Range;

use super::{Course, EXPLAINS};
use crate::{
    base::{
        Point, Time,
        geo::GPS_SCATTER_M,
        stats::{median, quantile},
    },
    record,
    stored::v2,
    tracks::SpeedLimit,
};

/// A silence of this many usual intervals is a gap.
const GAP_INTERVALS: f64 = 4.0;
const LEAST_GAP_S: f64 = 60.0;
/// A trip with this many steps shows that its own receiver reports more slowly than the others.
const TELLING_STEPS: usize = 5;
/// A derived speed limit is twice the highest real speeds. This share of it is still too fast to trust.
const DOUBTFUL_SPEED: f64 = 0.65;
/// The cosine beyond which a track turns sharply, and that beyond which it turns straight back.
const SHARP_COS: f64 = 0.0;
const REVERSED_COS: f64 = -0.85;
/// A track zigzags where it turns sharply at this many of so many fixes in a row.
const ZIGZAG: (usize, usize) = (4, 6);
/// Unless its peers turn sharply at this share of theirs, as animals do.
const WINDING_SHARE: f64 = 0.25;

/// What is wrong with a recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// It moves faster than the object can.
    Jump,
    /// It falls silent, and the way between is unknown.
    Gap,
    /// It zigzags.
    Noise,
}

/// How a group's trips are usually recorded.
#[derive(Debug, Clone, Copy)]
pub(super) struct Recording {
    interval_s: f64,
    top_speed_mps: f64,
    is_winding: bool,
}

/// Gathers a [`Recording`] from some trips.
#[derive(Default)]
pub(super) struct Survey {
    intervals_s: Vec<f64>,
    top_speeds_mps: Vec<f64>,
    sharp_shares: Vec<f64>,
}

impl Recording {
    pub fn survey() -> Survey {
        Survey::default()
    }

    fn is_sound(&self) -> bool {
        self.interval_s >= 0.0 && self.top_speed_mps >= 0.0
    }
}

impl Survey {
    pub fn add(&mut self, line: &[Point], times: &[Time]) {
        if times[0].is_known() {
            let seconds = times.array_windows().map(|[from, to]| to.seconds_since(*from));
            let speeds = line
                .array_windows()
                .zip(seconds.clone())
                .map(|(&[from, to], seconds)| from.distance(to) / seconds);
            self.intervals_s.push(times[times.len() - 1].seconds_since(times[0]) / (times.len() - 1) as f64);
            self.top_speeds_mps.push(speeds.fold(0.0, f64::max));
            self.sharp_shares
                .push(turns(line).filter(|&cos| cos < SHARP_COS).count() as f64 / line.len() as f64);
        }
    }

    pub fn finish(mut self) -> Recording {
        Recording {
            interval_s: median(self.intervals_s),
            top_speed_mps: quantile(&mut self.top_speeds_mps, 0.75).unwrap_or(f64::INFINITY),
            is_winding: median(self.sharp_shares) > WINDING_SHARE,
        }
    }
}

/// The cosine of the turn at each inner fix; 1 where a step is too short to have a heading.
fn turns(line: &[Point]) -> impl Iterator<Item = f64> {
    line.array_windows().map(|&[a, b, c]| {
        let before_m = a.distance(b);
        let after_m = b.distance(c);
        let dot = (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y);
        if before_m.min(after_m) > GPS_SCATTER_M / 2.0 { dot / (before_m * after_m) } else { 1.0 }
    })
}

/// The faulty steps of one trip.
pub(super) struct Faults(Vec<Step>);

struct Step {
    fault: Fault,
    stretch_m: Range<f64>,
    seconds: f64,
}

impl Faults {
    pub fn of(course: &Course<'_>, usual: &Recording, limit: Option<SpeedLimit>) -> Self {
        if !course.times[0].is_known() {
            return Self(Vec::new());
        }
        let seconds: Vec<f64> =
            course.times.array_windows().map(|[from, to]| to.seconds_since(*from)).collect();
        let cosines: Vec<f64> = std::iter::once(1.0).chain(turns(&course.line)).chain([1.0]).collect();
        let own_interval_s =
            if seconds.len() < TELLING_STEPS { 0.0 } else { median(seconds.iter().copied()) };
        let gap_s = LEAST_GAP_S.max(GAP_INTERVALS * usual.interval_s.max(own_interval_s));
        let limit_mps = limit.map_or(f64::INFINITY, |limit| {
            if limit.yields {
                (DOUBTFUL_SPEED * limit.speed.mps()).max(1.3 * usual.top_speed_mps)
            } else {
                limit.speed.mps()
            }
        });
        let mut zigzags = vec![false; seconds.len()];
        for (first, window) in cosines.windows(ZIGZAG.1).enumerate().filter(|_| !usual.is_winding) {
            if window.iter().filter(|&&cos| cos < SHARP_COS).count() >= ZIGZAG.0 {
                zigzags[first..first + ZIGZAG.1 - 1].fill(true);
            }
        }

        let faulty = |step: usize| {
            let stretch_m = course.along_m[step]..course.along_m[step + 1];
            let seconds = seconds[step];
            let beyond_scatter_m = stretch_m.end - stretch_m.start - GPS_SCATTER_M;
            // No one turns straight back at above the top speed.
            let is_spike = cosines[step].min(cosines[step + 1]) < REVERSED_COS
                && beyond_scatter_m > 1.3 * usual.top_speed_mps * seconds;
            let fault = match () {
                () if is_spike || beyond_scatter_m > limit_mps * seconds => Fault::Jump,
                () if seconds > gap_s && beyond_scatter_m > GPS_SCATTER_M => Fault::Gap,
                () if zigzags[step] => Fault::Noise,
                () => return None,
            };
            Some(Step { fault, stretch_m, seconds })
        };
        Self((0..seconds.len()).filter_map(faulty).collect())
    }

    /// The fault, and its stretch, that accounts for `extra_s` of a trip's time.
    pub fn explaining_delay(&self, extra_s: f64) -> Option<(Fault, Range<f64>)> {
        self.main(EXPLAINS * extra_s, |step| if step.fault == Fault::Gap { step.seconds } else { 0.0 })
    }

    /// The fault, and its stretch, that accounts for an odd stretch or for the extra length. A gap can
    /// only make a trip seem shorter than it was.
    pub fn explaining_stretch(&self, odd_m: &Range<f64>, extra_m: f64) -> Option<(Fault, Range<f64>)> {
        let inside_m = |step: &Step| {
            (step.stretch_m.end.min(odd_m.end) - step.stretch_m.start.max(odd_m.start)).max(0.0)
        };
        let invented_m = |step: &Step| {
            if step.fault == Fault::Gap { 0.0 } else { step.stretch_m.end - step.stretch_m.start }
        };
        self.main(EXPLAINS * (odd_m.end - odd_m.start), inside_m)
            .or_else(|| self.main(0.5 * EXPLAINS * extra_m.max(odd_m.end - odd_m.start), invented_m))
    }

    /// If the steps' `weight` adds up to `least`, the kind that weighs most and the stretch that it spans.
    fn main(&self, least: f64, weight: impl Fn(&Step) -> f64) -> Option<(Fault, Range<f64>)> {
        let of_kind = |fault: Fault| self.0.iter().filter(move |step| step.fault == fault);
        let totals = [Fault::Noise, Fault::Gap, Fault::Jump]
            .map(|fault| (of_kind(fault).map(&weight).sum::<f64>(), fault));
        let (_, fault) = totals.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let mut steps = of_kind(fault).filter(|step| weight(step) > 0.0);
        let first = steps.next()?.stretch_m.clone();
        let end_m = steps.next_back().map_or(first.end, |last| last.stretch_m.end);
        (totals.iter().map(|total| total.0).sum::<f64>() >= least).then_some((fault, first.start..end_m))
    }
}

record!(Recording => v2::Recording { interval_s, is_winding } unbounded { top_speed_mps } if Self::is_sound);
