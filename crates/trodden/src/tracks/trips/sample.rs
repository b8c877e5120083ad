//! A bounded look at how the objects move, from which thresholds are derived.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Space, Time, hash,
        stats::{few_of, median, quantile, weighted_quantile},
    },
    tracks::fixes::{Dropped, Fix, Fixes},
};

/// About how many fixes the sample holds.
const SAMPLE_FIXES: u64 = 100_000;
/// The least that a track gives, so that the sample spans about a hundred tracks or more.
const TRACK_QUOTA: u64 = 1024;
/// Consecutive fixes taken at one place of a long track.
const STRETCH_FIXES: usize = 64;

/// A track with fewer intervals does not show how often it reports.
const TELLING_INTERVALS: usize = 8;
/// An object has moved if it got this far from its first fix.
const MOVED_M: f64 = 200.0;
/// A track that goes to and fro at this many times the speed of nearly all others is not that of one object.
const ERRATIC_SPEED: f64 = 5.0;

/// What is known of all the fixes. That of several sets of whole tracks adds up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub fixes: u64,
    pub flagged: bool,
    /// Whether some track is not a whole trip already.
    pub has_uncut_tracks: bool,
    /// The hash and the length of the tracks with the lowest hashes, of those with two fixes or more.
    tracks: Vec<(u64, u64)>,
}

impl Census {
    pub fn of(fixes: &Fixes) -> Self {
        let lengths = fixes
            .tracks
            .iter()
            .enumerate()
            .map(|(track, id)| (id.stable_hash(), fixes.track_len(track) as u64));
        let mut census = Self::default();
        census.note_marks(fixes);
        census.add_tracks(lengths);
        census
    }

    pub fn note_marks(&mut self, fixes: &Fixes) {
        self.flagged |= fixes.is_flagged();
        self.has_uncut_tracks |= fixes.tracks.iter().any(|track| !track.is_whole_trip());
    }

    pub fn merge(&mut self, other: Self) {
        self.flagged |= other.flagged;
        self.has_uncut_tracks |= other.has_uncut_tracks;
        let fixes = self.fixes + other.fixes;
        self.add_tracks(other.tracks.into_iter());
        self.fixes = fixes;
    }

    /// Takes the hash and the length of some more tracks.
    pub fn add_tracks(&mut self, tracks: impl Iterator<Item = (u64, u64)>) {
        self.tracks
            .extend(tracks.inspect(|(_, length)| self.fixes += length).filter(|&(_, length)| length > 1));
        hash::keep_lowest(&mut self.tracks, SAMPLE_FIXES as usize / 2);
    }

    /// The hashes of the tracks to sample, rising. Of each, one stretch in so many is taken.
    pub fn strides(&self) -> Vec<(u64, usize)> {
        let mut tracks = self.tracks.clone();
        let mut held = 0;
        let quota = TRACK_QUOTA.max(SAMPLE_FIXES / tracks.len().max(1) as u64);
        tracks.sort_unstable();
        tracks.retain(|&(_, length)| {
            let has_room = held < SAMPLE_FIXES;
            held += length.min(quota);
            has_room
        });
        tracks.into_iter().map(|(hash, length)| (hash, length.div_ceil(quota) as usize)).collect()
    }
}

/// Takes one stretch in `stride` from a track, as its fixes come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stretches {
    seen: usize,
    last_time: Option<Time>,
    pub taken: Vec<Vec<Fix>>,
}

impl Stretches {
    pub fn extend(&mut self, fixes: &[Fix], stride: usize) {
        for fix in fixes {
            if self.last_time.replace(fix.time) == Some(fix.time) && fix.time.is_known() {
                continue;
            }
            let stretch = self.seen / STRETCH_FIXES;
            let place = self.seen % STRETCH_FIXES;
            if stretch.is_multiple_of(stride) {
                self.taken.extend((place == 0).then(Vec::new));
                self.taken[stretch / stride].push(*fix);
            }
            self.seen += 1;
        }
    }
}

/// Stretches of consecutive fixes, from tracks picked by hash. No two fixes of a timed stretch
/// share a time.
pub(crate) struct Sample {
    pub space: Space,
    pub census: Census,
    /// The stretches of each track.
    pub tracks: Vec<Vec<Vec<Fix>>>,
    /// The time that nearly all stretches lie within or, if there are no times, the fixes of the
    /// longest track.
    pub span_s: f64,
}

impl Sample {
    pub fn of(fixes: &Fixes) -> Self {
        let census = Census::of(fixes);
        let strides = census.strides();
        let pick = |track: usize| {
            let place =
                strides.binary_search_by_key(&fixes.tracks[track].stable_hash(), |&(hash, _)| hash).ok()?;
            let mut all = Vec::new();
            let mut stretches = Stretches::default();
            fixes.load_track(track, &mut all, &mut Dropped::default());
            stretches.extend(&all, strides[place].1);
            Some((strides[place].0, stretches))
        };
        Self::new(fixes.space(), census, (0..fixes.tracks.len()).into_par_iter().filter_map(pick).collect())
    }

    /// `tracks` are those of [`Census::strides`], each with its hash.
    pub fn new(space: Space, census: Census, mut tracks: Vec<(u64, Stretches)>) -> Self {
        tracks.sort_by_key(|&(hash, _)| hash);
        let longest = tracks.iter().map(|(_, stretches)| stretches.seen).max().unwrap_or(0);
        let tracks = tracks.into_iter().map(|(_, stretches)| stretches.taken).collect();
        let mut sample = Self { space, census, tracks, span_s: 0.0 };
        sample.drop_erratic_tracks();
        let ends = sample.timed().flat_map(|stretch| [stretch[0].time, stretch[stretch.len() - 1].time]);
        let mut seconds: Vec<f64> = ends.map(|time| time.seconds_since(Time::from_micros(0))).collect();
        let [early, late] = [0.01, 0.99].map(|share| quantile(&mut seconds, share));
        sample.span_s = late.zip(early).map_or(longest as f64, |(late, early)| late - early);
        sample
    }

    /// Leaves out objects that share an id, and receivers that report positions at random.
    fn drop_erratic_tracks(&mut self) {
        let speed_mps = |[from, to]: &[Fix; 2]| {
            let step_m = self.space.distance_m(from.position, to.position);
            if from.time.is_known() { step_m / to.time.seconds_since(from.time) } else { 0.0 }
        };
        let top_speed_mps = |track: &Vec<Vec<Fix>>| {
            let steps = track.iter().flat_map(|stretch| stretch.array_windows());
            quantile(&mut steps.map(speed_mps).collect::<Vec<_>>(), 0.75).filter(|_| self.has_moved(track))
        };
        let top_speeds_mps: Vec<Option<f64>> = self.tracks.iter().map(top_speed_mps).collect();
        let mut ranked: Vec<f64> =
            top_speeds_mps.iter().flatten().copied().filter(|&mps| mps > 0.0).collect();
        ranked.sort_unstable_by(|a, b| b.total_cmp(a));
        let Some(&usual_mps) = ranked.get(few_of(ranked.len())) else { return };
        let is_erratic = |(track, top_mps): (&Vec<Vec<Fix>>, Option<f64>)| {
            top_mps.is_some_and(|mps| mps > ERRATIC_SPEED * usual_mps) && self.goes_to_and_fro(track)
        };
        let mut erratic =
            self.tracks.iter().zip(top_speeds_mps).map(is_erratic).collect::<Vec<_>>().into_iter();
        self.tracks.retain(|_| erratic.next() == Some(false));
    }

    /// Whether eight steps of a track take it less far than three steps in a line would.
    fn goes_to_and_fro(&self, track: &[Vec<Fix>]) -> bool {
        let distance_m = |from: &Fix, to: &Fix| self.space.distance_m(from.position, to.position);
        let runs = track.iter().flat_map(|stretch| stretch.array_windows::<9>());
        let net_m: f64 = runs.clone().map(|run| distance_m(&run[0], &run[8])).sum();
        let step_m: f64 = runs.map(|run| distance_m(&run[0], &run[1])).sum();
        net_m < 3.0 * step_m
    }

    /// Whether a track gets away from its start. One or two wild fixes do not count.
    pub fn has_moved(&self, track: &[Vec<Fix>]) -> bool {
        let is_away = |fix: &&Fix| self.space.distance_m(track[0][0].position, fix.position) > MOVED_M;
        track.iter().flatten().filter(is_away).nth(2).is_some()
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
