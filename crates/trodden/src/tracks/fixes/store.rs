use std::{cmp::Ordering, collections::BTreeMap, ops::Range, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Batch, DropReason, Dropped, Fix, Meter, TrackId};
use crate::base::{Error, Point, Result, Space, Time, stats::quantile};

/// All the fixes of an input, by track. Nothing about it depends on the order of timed rows.
#[derive(Debug, Clone)]
pub struct Fixes {
    space: Space,
    flagged: bool,
    batches: Vec<Batch>,
    /// Sorted.
    pub(crate) tracks: Arc<[TrackId]>,
    /// Where each track's pieces start in `pieces`, then their count.
    first_piece: Vec<usize>,
    pieces: Vec<Piece>,
    /// Sorted, and indexed by [`Fix::tag`].
    pub(crate) attributes: Arc<[Box<[Box<str>]>]>,
    dropped: Dropped,
}

/// The rows that one batch holds of one track.
#[derive(Debug, Clone)]
struct Piece {
    track: u32,
    batch: u32,
    rows: Range<u32>,
    /// Its first and its last time. With those, a look at a stretch of time need not touch the rows.
    span: [Time; 2],
}

impl Fixes {
    /// Joins batches, given in the order of the input. `flagged` says that [`Fix::meter`] comes
    /// from a meter, so that trips are to be cut by it. A meter that is never off cuts nothing, and is ignored.
    ///
    /// # Errors
    /// If planar and lon/lat batches are mixed.
    pub fn new(mut batches: Vec<Batch>, flagged: bool) -> Result<Self> {
        let space = batches.iter().find(|batch| !batch.is_empty()).map_or(Space::Planar, |batch| batch.space);
        if batches.iter().any(|batch| batch.space != space && !batch.is_empty()) {
            return Err(Error::invalid("lon/lat mixed with x/y", "one kind of coordinates"));
        }
        let flagged =
            flagged && batches.iter().any(|batch| batch.meters.iter().any(|&meter| meter != Meter::On));
        batches.par_iter_mut().for_each(Batch::group_by_track);
        let (tracks, track_of) = unite(batches.iter_mut().map(|batch| std::mem::take(&mut batch.tracks)));
        let (attributes, tag_of) =
            unite(batches.iter_mut().map(|batch| std::mem::take(&mut batch.attributes)));

        let mut pieces = Vec::new();
        let mut dropped = Dropped::default();
        for (index, batch) in batches.iter_mut().enumerate() {
            let piece = |(track, rows): (usize, Range<u32>)| {
                let times = &batch.times[rows.start as usize..rows.end as usize];
                let span = [times.first(), times.last()].map(|time| time.copied().unwrap_or(Time::UNKNOWN));
                Piece { track: track_of[index][track], batch: index as u32, rows, span }
            };
            pieces.extend(batch.runs().map(piece));
            batch.tags.iter_mut().for_each(|tag| *tag = tag_of[index][*tag as usize]);
            dropped += batch.dropped;
        }
        pieces.par_sort_unstable_by_key(|piece| (piece.track, piece.batch));
        let mut first_piece = vec![0; tracks.len() + 1];
        for piece in &pieces {
            first_piece[piece.track as usize + 1] += 1;
        }
        for track in 0..tracks.len() {
            first_piece[track + 1] += first_piece[track];
        }
        Ok(Self { space, flagged, batches, tracks, first_piece, pieces, attributes, dropped })
    }

    /// Untimed trips named `0`, `1` and so on, from a list of lines.
    pub fn from_lines<Line: AsRef<[Point]>>(space: Space, lines: impl IntoIterator<Item = Line>) -> Self {
        let mut batch = Batch::new(space, 0);
        for (index, line) in lines.into_iter().enumerate() {
            let track = batch.track(TrackId::trip(&index.to_string()));
            for &position in line.as_ref() {
                batch.push(track, Fix::new(Time::UNKNOWN, position));
            }
        }
        batch.into()
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The fixes of each value that `value` gives for a time and attributes, without those attributes.
    /// The first set also takes the count of dropped rows. `None` if there are over `most` values.
    pub fn split_by<'a>(
        &'a self,
        most: usize,
        value: impl Fn(Time, &'a [Box<str>]) -> &'a str + Sync,
    ) -> Option<Vec<(String, Self)>> {
        let split_chunk = |tracks: Range<usize>| {
            let mut batches = BTreeMap::<&str, Batch>::new();
            let mut fixes = Vec::new();
            let mut dropped = Dropped::default();
            for track in tracks {
                self.load_track(track, &mut fixes, &mut dropped);
                let name = |fix: &Fix| {
                    value(fix.time, self.attributes.get(fix.tag as usize).map_or(&[], |values| values))
                };
                let names: Vec<&str> = fixes.iter().map(name).collect();
                let mut rest = fixes.iter();
                for run in names.chunk_by(|a, b| a == b) {
                    let batch = batches.entry(run[0]).or_insert_with(|| Batch::new(self.space, 0));
                    let handle = batch.track(self.tracks[track].borrowed());
                    rest.by_ref().take(run.len()).for_each(|&fix| batch.push(handle, Fix { tag: 0, ..fix }));
                    (batches.len() <= most).then_some(())?;
                }
            }
            Some((batches, dropped))
        };
        let mut sets = BTreeMap::<&str, Vec<Batch>>::new();
        let mut dropped = self.dropped;
        for (batches, more) in
            self.chunks(1 << 18).into_par_iter().map(split_chunk).collect::<Option<Vec<_>>>()?
        {
            for (name, batch) in batches {
                sets.entry(name).or_default().push(batch);
            }
            dropped += more;
        }
        (sets.len() <= most).then_some(())?;
        let join = |(name, batches): (&str, _)| {
            Some((
                name.to_owned(),
                Self { dropped: std::mem::take(&mut dropped), ..Self::new(batches, self.flagged).ok()? },
            ))
        };
        sets.into_iter().map(join).collect()
    }

    /// Every position, in no particular order.
    pub fn positions(&self) -> impl Iterator<Item = Point> {
        self.batches.iter().flat_map(|batch| &batch.positions).copied()
    }

    /// Calls `visit` with runs of consecutive fixes from all over a few tracks.
    fn visit_runs(&self, fixes_in_run: usize, mut visit: impl FnMut(&[Fix])) {
        const TRACKS: usize = 16;
        const RUNS_IN_TRACK: usize = 1000;
        let mut fixes = Vec::new();
        for track in (0..self.tracks.len()).step_by(self.tracks.len().div_ceil(TRACKS).max(1)) {
            self.load_track(track, &mut fixes, &mut Dropped::default());
            fixes
                .windows(fixes_in_run)
                .step_by(fixes.len().div_ceil(RUNS_IN_TRACK).max(1))
                .for_each(&mut visit);
        }
    }

    /// Whether the fixes jump to and fro, as they do when several objects are taken for one. A real
    /// track gets farther in eight steps than in one.
    pub fn mixes_objects(&self) -> bool {
        const STEPS: usize = 8;
        const LEAST_JUMP_M: f64 = 100.0;
        let mut jumps = 0;
        let mut runs = 0;
        self.visit_runs(STEPS + 1, |run| {
            let [step_m, far_m] =
                [1, STEPS].map(|ahead| self.space.distance_m(run[0].position, run[ahead].position));
            jumps += usize::from(step_m > LEAST_JUMP_M.max(0.7 * far_m));
            runs += 1;
        });
        runs >= 16 && 3 * jumps > runs
    }

    /// The median speed over some runs of fixes with a date. Times that count from 0 may not be seconds.
    ///
    /// Each run counts with its slowest way from its first fix, since objects that share an id jump between them.
    pub fn median_speed_mps(&self) -> Option<f64> {
        const EARLIEST_DATE: Time = Time::from_micros(100_000_000_000_000);
        let mut speeds_mps = Vec::new();
        self.visit_runs(8, |run| {
            let first = &run[0];
            let later = run[1..].iter().filter(|fix| fix.time > run[0].time);
            let speed_mps = |fix: &Fix| {
                self.space.distance_m(first.position, fix.position) / fix.time.seconds_since(first.time)
            };
            speeds_mps.extend(later.map(speed_mps).reduce(f64::min).filter(|_| first.time > EARLIEST_DATE));
        });
        quantile(&mut speeds_mps, 0.5)
    }

    /// Whether a meter flag marks the trips.
    pub fn is_flagged(&self) -> bool {
        self.flagged
    }

    /// The number of tracks whose meter flag is blank throughout.
    pub fn unmetered_tracks(&self) -> usize {
        let is_blank = |piece: &Piece| {
            let meters = &self.batches[piece.batch as usize].meters
                [piece.rows.start as usize..piece.rows.end as usize];
            meters.iter().all(|&meter| meter == Meter::Blank)
        };
        let is_unmetered = |pieces: &[Piece]| !pieces.is_empty() && pieces.iter().all(is_blank);
        (0..self.tracks.len()).filter(|&track| is_unmetered(self.pieces(track))).count()
    }

    /// The rows that gave them, with those that were dropped on the way.
    pub fn rows_read(&self) -> u64 {
        self.len() as u64 + self.dropped().total()
    }

    /// The number of fixes.
    pub fn len(&self) -> usize {
        self.batches.iter().map(Batch::len).sum()
    }

    /// Whether there is no fix.
    pub fn is_empty(&self) -> bool {
        self.batches.iter().all(Batch::is_empty)
    }

    /// The rows that gave no fix.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }

    fn pieces(&self, track: usize) -> &[Piece] {
        &self.pieces[self.first_piece[track]..self.first_piece[track + 1]]
    }

    pub(crate) fn track_len(&self, track: usize) -> usize {
        self.pieces(track).iter().map(|piece| piece.rows.len()).sum()
    }

    /// Consecutive tracks in chunks of about `fixes` fixes: the units of parallel work.
    pub(crate) fn chunks(&self, fixes: usize) -> Vec<Range<usize>> {
        let mut chunks = Vec::new();
        let mut start = 0;
        let mut held = 0;
        for track in 0..self.tracks.len() {
            held += self.track_len(track);
            if held >= fixes || track + 1 == self.tracks.len() {
                chunks.push(start..track + 1);
                start = track + 1;
                held = 0;
            }
        }
        chunks
    }

    /// Fills `fixes` with one track in time order, or in row order if it has no times. A timed
    /// track has no place for fixes without a time, so those are dropped.
    pub(crate) fn load_track(&self, track: usize, fixes: &mut Vec<Fix>, dropped: &mut Dropped) {
        fixes.clear();
        for piece in self.pieces(track) {
            fixes.extend(self.batches[piece.batch as usize].fixes(piece.rows.clone()));
        }
        if fixes.iter().any(|fix| fix.time.is_known()) {
            fixes.sort_unstable_by(by_time);
            let untimed = fixes.partition_point(|fix| !fix.time.is_known());
            dropped.add(DropReason::NoTime, fixes.drain(..untimed).count());
        }
    }

    /// Fills `fixes` with the part of one track that lies within `times`, in time order.
    pub(crate) fn load_times(&self, track: usize, times: Range<Time>, fixes: &mut Vec<Fix>) {
        fixes.clear();
        for piece in self
            .pieces(track)
            .iter()
            .filter(|piece| piece.span[0] < times.end && piece.span[1] >= times.start)
        {
            let row = |time| piece.rows.start + self.times(piece).partition_point(|&own| own < time) as u32;
            fixes.extend(self.batches[piece.batch as usize].fixes(row(times.start)..row(times.end)));
        }
        fixes.sort_unstable_by(by_time);
    }

    fn times(&self, piece: &Piece) -> &[Time] {
        &self.batches[piece.batch as usize].times[piece.rows.start as usize..piece.rows.end as usize]
    }

    /// Gives each track with no times a fix a second from [`Time::INVENTED`], and says if there was one.
    pub(crate) fn invent_times(&mut self) -> bool {
        let mut invented = false;
        for track in 0..self.tracks.len() {
            if self.pieces(track).iter().all(|piece| !piece.span[1].is_known()) {
                let mut seconds = 0.0;
                for piece in &mut self.pieces[self.first_piece[track]..self.first_piece[track + 1]] {
                    piece.span = [seconds, seconds + piece.rows.len() as f64]
                        .map(|seconds| Time::INVENTED.plus_seconds(seconds));
                    for row in piece.rows.clone() {
                        self.batches[piece.batch as usize].times[row as usize] =
                            Time::INVENTED.plus_seconds(seconds);
                        seconds += 1.0;
                        invented = true;
                    }
                }
            }
        }
        invented
    }

    /// Rising times that divide the fixes into about `parts` equal parts. The last is the latest time.
    pub(crate) fn time_quantiles(&self, parts: usize) -> Vec<Time> {
        let all = || self.batches.iter().map(|batch| &batch.times);
        let stride = (self.len() / (256 * parts.max(1))).max(1);
        let mut sample: Vec<Time> = all().flat_map(|times| times.iter().step_by(stride)).copied().collect();
        sample.sort_unstable();
        let inner = (1..parts).map(|part| sample[part * sample.len() / parts]);
        inner.chain(self.pieces.iter().filter_map(|piece| self.times(piece).last().copied()).max()).collect()
    }
}

impl From<Batch> for Fixes {
    /// The fixes of a single batch, with no meter flag.
    fn from(batch: Batch) -> Self {
        Self::new(vec![batch], false).expect("one batch has one kind of coordinates")
    }
}

#[inline]
fn by_time(a: &Fix, b: &Fix) -> Ordering {
    a.time.cmp(&b.time).then_with(|| tie_break(a, b))
}

/// Orders fixes of one time by their content, so that row order cannot matter.
fn tie_break(a: &Fix, b: &Fix) -> Ordering {
    let by_place = a.position.x.total_cmp(&b.position.x).then(a.position.y.total_cmp(&b.position.y));
    by_place.then((b.meter, b.tag).cmp(&(a.meter, a.tag)))
}

/// The sorted union of some sets, and where each member of each set stands in it.
fn unite<T, Set>(sets: impl Iterator<Item = Set>) -> (Arc<[T]>, Vec<Vec<u32>>)
where
    T: Ord + std::hash::Hash + Send,
    Set: IntoIterator<Item = T>,
{
    let mut union = IndexMap::<T, u32, RandomState>::default();
    let mut arrival = |member| {
        let next = union.len() as u32;
        *union.entry(member).or_insert(next)
    };
    let mut places: Vec<Vec<u32>> = sets.map(|set| set.into_iter().map(&mut arrival).collect()).collect();
    let mut members: Vec<(T, u32)> = union.into_iter().collect();
    members.par_sort_unstable();
    let mut rank = vec![0; members.len()];
    for (place, &(_, arrival)) in members.iter().enumerate() {
        rank[arrival as usize] = place as u32;
    }
    places.iter_mut().flatten().for_each(|place| *place = rank[*place as usize]);
    (members.into_iter().map(|(member, _)| member).collect(), places)
}
