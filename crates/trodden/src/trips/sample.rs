//! A bounded look at how the objects move, from which thresholds are derived.

use rayon::prelude::*;

use crate::{
    Dropped, Fix, Fixes, Space, Time, hash,
    stats::{median, quantile, weighted_quantile},
};

/// About how many fixes the sample holds.
const SAMPLE_FIXES: usize = 100_000;
/// The least that a track gives, so that the sample spans about a hundred tracks or more.
const TRACK_QUOTA: usize = 1024;
/// Consecutive fixes taken at one place of a long track.
const STRETCH_FIXES: usize = 64;

/// A track with fewer intervals does not show how often it reports.
const TELLING_INTERVALS: usize = 8;

/// Stretches of consecutive fixes, from tracks picked by hash. No two fixes of a timed stretch
/// share a time.
pub(crate) struct Sample {
    pub space: Space,
    /// The stretches of each track.
    pub tracks: Vec<Vec<Vec<Fix>>>,
    /// The time that nearly all stretches lie within or, if there are no times, the fixes of the
    /// longest track.
    pub span_s: f64,
}

impl Sample {
    pub fn of(fixes: &Fixes) -> Self {
        let usable = (0..fixes.tracks.len()).filter(|&track| fixes.track_len(track) > 1);
        let mut tracks = hash::sample(usable, SAMPLE_FIXES / 2, |track| fixes.tracks[track].stable_hash());
        let quota = TRACK_QUOTA.max(SAMPLE_FIXES / tracks.len().max(1));
        let mut held = 0;
        tracks.retain(|&track| {
            let has_room = held < SAMPLE_FIXES;
            held += fixes.track_len(track).min(quota);
            has_room
        });
        let longest = tracks.iter().map(|&track| fixes.track_len(track)).max().unwrap_or(0);
        let stretches = tracks.par_iter().map(|&track| {
            let mut all = Vec::new();
            fixes.load_track(track, &mut all, &mut Dropped::default());
            all.dedup_by(|next, kept| kept.time.is_known() && next.time == kept.time);
            let stride = all.len().div_ceil(quota).max(1);
            all.chunks(STRETCH_FIXES).step_by(stride).map(<[Fix]>::to_vec).collect::<Vec<_>>()
        });
        let mut sample = Self { space: fixes.space(), tracks: stretches.collect(), span_s: 0.0 };
        let ends = sample.timed().flat_map(|stretch| [stretch[0].time, stretch[stretch.len() - 1].time]);
        let mut seconds: Vec<f64> = ends.map(|time| time.seconds_since(Time::from_micros(0))).collect();
        let [early, late] = [0.01, 0.99].map(|share| quantile(&mut seconds, share));
        sample.span_s = late.zip(early).map_or(longest as f64, |(late, early)| late - early);
        sample
    }

    fn timed(&self) -> impl Iterator<Item = &Vec<Fix>> {
        self.tracks.iter().flatten().filter(|stretch| stretch[0].time.is_known())
    }

    /// The usual seconds between fixes, and those of the tracks that report slowly. `None` with no times.
    pub fn pace_s(&self) -> Option<(f64, f64)> {
        let intervals_s = |stretches: &Vec<Vec<Fix>>| -> Vec<f64> {
            let steps = stretches.iter().flat_map(|stretch| stretch.array_windows());
            steps
                .filter(|[from, _]| from.time.is_known())
                .map(|[from, to]| to.time.seconds_since(from.time))
                .collect()
        };
        let tracks: Vec<Vec<f64>> = self.tracks.iter().map(intervals_s).collect();
        let usual_s = quantile(&mut tracks.concat(), 0.5)?;
        let telling = tracks.into_iter().filter(|track| track.len() >= TELLING_INTERVALS);
        let mut own_s: Vec<(f64, f64)> = telling.map(|track| (median(track), 1.0)).collect();
        Some((usual_s, weighted_quantile(&mut own_s, 0.95).max(usual_s)))
    }

    /// Speeds above zero that were kept up over two steps. One wild fix cannot raise them.
    pub fn sustained_speeds_mps(&self) -> Vec<f64> {
        let speed =
            |a: Fix, b: Fix| self.space.distance_m(a.position, b.position) / b.time.seconds_since(a.time);
        let triples = self.timed().flat_map(|stretch| stretch.array_windows());
        let sustained = triples.map(|&[a, b, c]| speed(a, b).min(speed(b, c)).min(speed(a, c)));
        sustained.filter(|&mps| mps > 0.0).collect()
    }
}
