use std::{cmp::Ordering, ops::Range, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Batch, DropReason, Dropped, Fix, TrackId};
use crate::{Error, Point, Result, Space, Time};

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
}

impl Fixes {
    /// Joins batches, given in the order of the input. `flagged` says that [`Fix::active`] comes
    /// from a meter, so that trips are to be cut by it.
    ///
    /// # Errors
    /// If planar and lon/lat batches are mixed.
    pub fn new(mut batches: Vec<Batch>, flagged: bool) -> Result<Self> {
        let space = batches.iter().find(|batch| !batch.is_empty()).map_or(Space::Planar, |batch| batch.space);
        if batches.iter().any(|batch| batch.space != space && !batch.is_empty()) {
            return Err(Error::invalid("lon/lat mixed with x/y", "one kind of coordinates"));
        }
        batches.par_iter_mut().for_each(Batch::group_by_track);
        let (tracks, track_of) = unite(batches.iter_mut().map(|batch| std::mem::take(&mut batch.tracks)));
        let (attributes, tag_of) =
            unite(batches.iter_mut().map(|batch| std::mem::take(&mut batch.attributes)));

        let mut pieces = Vec::new();
        let mut dropped = Dropped::default();
        for (index, batch) in batches.iter_mut().enumerate() {
            let piece = |(track, rows)| Piece { track: track_of[index][track], batch: index as u32, rows };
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

    /// Whether a meter flag marks the trips.
    pub fn is_flagged(&self) -> bool {
        self.flagged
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

    /// Consecutive tracks in lots of about `fixes` fixes: the units of parallel work.
    pub(crate) fn lots(&self, fixes: usize) -> Vec<Range<usize>> {
        let (mut lots, mut start, mut held) = (Vec::new(), 0, 0);
        for track in 0..self.tracks.len() {
            held += self.track_len(track);
            if held >= fixes || track + 1 == self.tracks.len() {
                lots.push(start..track + 1);
                (start, held) = (track + 1, 0);
            }
        }
        lots
    }

    /// Fills `fixes` with one track in time order, or in row order if it has no times. A timed
    /// track has no place for fixes without a time, so those are dropped.
    pub(crate) fn load_track(&self, track: usize, fixes: &mut Vec<Fix>, dropped: &mut Dropped) {
        fixes.clear();
        for piece in self.pieces(track) {
            fixes.extend(self.batches[piece.batch as usize].fixes(piece.rows.clone()));
        }
        if fixes.iter().any(|fix| fix.time.is_known()) {
            fixes.sort_unstable_by(|a, b| a.time.cmp(&b.time).then_with(|| tie_break(a, b)));
            let untimed = fixes.partition_point(|fix| !fix.time.is_known());
            dropped.add(DropReason::NoTime, fixes.drain(..untimed).count());
        }
    }
}

impl From<Batch> for Fixes {
    /// The fixes of a single batch, with no meter flag.
    fn from(batch: Batch) -> Self {
        Self::new(vec![batch], false).expect("one batch has one kind of coordinates")
    }
}

/// Orders fixes of one time by their content, so that row order cannot matter.
fn tie_break(a: &Fix, b: &Fix) -> Ordering {
    let by_place = a.position.x.total_cmp(&b.position.x).then(a.position.y.total_cmp(&b.position.y));
    by_place.then((b.active, b.tag).cmp(&(a.active, a.tag)))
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
