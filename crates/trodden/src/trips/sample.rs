//! A bounded look at how the objects move, from which thresholds are derived.

use rayon::prelude::*;

use crate::{Dropped, Fix, Fixes, Space, hash};

/// About how many fixes the sample holds.
const SAMPLE_FIXES: usize = 100_000;
/// The least that a track gives, so that the sample spans about a hundred tracks or more.
const TRACK_QUOTA: usize = 1024;
/// Consecutive fixes taken at one place of a long track.
const STRETCH_FIXES: usize = 64;

/// Stretches of consecutive fixes, from tracks picked by hash. No two fixes of a timed stretch
/// share a time.
pub(crate) struct Sample {
    pub space: Space,
    pub stretches: Vec<Vec<Fix>>,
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
        let stretches = tracks.par_iter().flat_map_iter(|&track| {
            let mut all = Vec::new();
            fixes.load_track(track, &mut all, &mut Dropped::default());
            all.dedup_by(|next, kept| kept.time.is_known() && next.time == kept.time);
            let stride = all.len().div_ceil(quota).max(1);
            all.chunks(STRETCH_FIXES).step_by(stride).map(<[Fix]>::to_vec).collect::<Vec<_>>()
        });
        Self { space: fixes.space(), stretches: stretches.collect() }
    }

    fn timed(&self) -> impl Iterator<Item = &Vec<Fix>> {
        self.stretches.iter().filter(|stretch| stretch[0].time.is_known())
    }

    /// The seconds between consecutive fixes.
    pub fn intervals_s(&self) -> Vec<f64> {
        let steps = self.timed().flat_map(|stretch| stretch.windows(2));
        steps.map(|step| step[1].time.seconds_since(step[0].time)).collect()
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
