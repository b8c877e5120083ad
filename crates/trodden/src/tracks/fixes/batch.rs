use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DropReason, Dropped, Fix, Meter, TrackId};
use crate::{
    base::{Point, Space, Time},
    record,
    stored::v2,
};

/// Some consecutive rows of an input. Threads fill a batch each, and [`Fixes`](super::Fixes)
/// joins them without copying the rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Batch {
    pub(super) space: Space,
    pub(super) tracks: IndexSet<TrackId, RandomState>,
    /// Consecutive rows of one track: its index in `tracks`, and the row after their last.
    runs: Vec<(u32, u32)>,
    pub(super) times: Vec<Time>,
    pub(super) positions: Vec<Point>,
    pub(super) meters: Vec<Meter>,
    /// Empty in data with no attributes.
    pub(super) tags: Vec<u32>,
    pub(super) attributes: IndexSet<Box<[Box<str>]>, RandomState>,
    pub(super) dropped: Dropped,
}

impl Equivalent<TrackId> for TrackId<&str> {
    fn equivalent(&self, key: &TrackId) -> bool {
        self == key
    }
}

impl Batch {
    /// An empty batch with room for `rows`. It can hold up to `u32::MAX`.
    pub fn new(space: Space, rows: usize) -> Self {
        Self {
            space,
            tracks: IndexSet::default(),
            runs: Vec::new(),
            times: Vec::with_capacity(rows),
            positions: Vec::with_capacity(rows),
            meters: Vec::with_capacity(rows),
            tags: Vec::new(),
            attributes: IndexSet::default(),
            dropped: Dropped::default(),
        }
    }

    /// The handle that [`Self::push`] takes for the fixes of a track.
    pub fn track(&mut self, id: TrackId<&str>) -> u32 {
        let known = self.tracks.get_index_of(&id);
        known.unwrap_or_else(|| self.tracks.insert_full(id.to_owned()).0) as u32
    }

    /// The [`Fix::tag`] for one value of each attribute column. Tag every fix, or none.
    pub fn tag(&mut self, values: &[Box<str>]) -> u32 {
        let known = self.attributes.get_index_of(values);
        known.unwrap_or_else(|| self.attributes.insert_full(values.into()).0) as u32
    }

    /// Adds a fix to a track, or counts it as dropped if there is no such position.
    #[inline]
    pub fn push(&mut self, track: u32, fix: Fix) {
        let Some(position) = self.space.checked(fix.position) else {
            let missing = fix.position.x.is_nan() || fix.position.y.is_nan();
            return self.drop_row(if missing {
                DropReason::NoPosition
            } else {
                DropReason::ImpossiblePosition
            });
        };
        self.append(track, Fix { position, ..fix });
    }

    #[inline]
    fn append(&mut self, track: u32, fix: Fix) {
        self.times.push(fix.time);
        self.positions.push(fix.position);
        self.meters.push(fix.meter);
        if !self.attributes.is_empty() {
            self.tags.push(fix.tag);
        }
        let end = self.times.len() as u32;
        match self.runs.last_mut() {
            Some(run) if run.0 == track => run.1 = end,
            _ => self.runs.push((track, end)),
        }
    }

    /// Counts a row that gave no fix.
    pub fn drop_row(&mut self, reason: DropReason) {
        self.dropped.add(reason, 1);
    }

    /// Gives each fix the time that `revise` returns for its index and its time, or else drops it. This is
    /// for a reader that learns late how its dates were meant.
    pub fn revise_times(&mut self, mut revise: impl FnMut(usize, Time) -> Result<Time, DropReason>) {
        let mut revised = Self { dropped: self.dropped, ..Self::new(self.space, self.len()) };
        let mut remap = Remap::new(self);
        for (index, (track, fix)) in self.rows().enumerate() {
            match revise(index, fix.time) {
                Ok(time) => remap.copy(track, Fix { time, ..fix }, &mut revised),
                Err(reason) => revised.drop_row(reason),
            }
        }
        *self = revised;
    }

    /// Gives another name to each object for which `new_name` has one.
    pub fn rename_objects<'a>(&mut self, new_name: impl Fn(&str) -> Option<&'a str>) {
        let old_tracks = std::mem::take(&mut self.tracks);
        let rename = |id: &TrackId| {
            self.track(TrackId { object: new_name(&id.object).unwrap_or(&id.object), ..id.borrowed() })
        };
        let handles: Vec<u32> = old_tracks.iter().map(rename).collect();
        self.runs.iter_mut().for_each(|(track, _)| *track = handles[*track as usize]);
    }

    /// Turns every meter on, for a reader that learns late that its column was none.
    pub fn forget_meter(&mut self) {
        self.meters.fill(Meter::On);
    }

    /// Frees the room that was reserved for rows that never came.
    pub fn shrink(&mut self) {
        if 2 * self.len() < self.times.capacity() {
            self.times.shrink_to_fit();
            self.positions.shrink_to_fit();
            self.meters.shrink_to_fit();
        }
    }

    /// Counts rows that were dropped elsewhere.
    pub(crate) fn drop_rows(&mut self, dropped: Dropped) {
        self.dropped += dropped;
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The positions of the fixes, in the order of the rows.
    pub fn positions(&self) -> &[Point] {
        &self.positions
    }

    pub(crate) fn times(&self) -> &[Time] {
        &self.times
    }

    /// The tracks, in the order of their handles.
    pub(crate) fn tracks(&self) -> impl ExactSizeIterator<Item = &TrackId> {
        self.tracks.iter()
    }

    /// Each fix with the handle of its track, in the order of the rows.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u32, Fix)> {
        self.runs().flat_map(|(track, rows)| self.fixes(rows).map(move |fix| (track as u32, fix)))
    }

    /// What the handle of a track and a tag stand for.
    pub(crate) fn names(&self, track: u32, tag: u32) -> (&TrackId, &[Box<str>]) {
        (&self.tracks[track as usize], self.attributes.get_index(tag as usize).map_or(&[], |values| values))
    }

    /// Adds the rows of another batch.
    pub(crate) fn extend(&mut self, other: &Self) {
        let mut remap = Remap::new(other);
        other.rows().for_each(|(track, fix)| remap.copy(track, fix, self));
        self.dropped += other.dropped;
    }

    pub(crate) fn joined(batches: &[Self]) -> Option<Self> {
        let mut all = Self::new(batches.first()?.space, batches.iter().map(Self::len).sum());
        for batch in batches {
            all.extend(batch);
        }
        Some(all)
    }

    /// A batch of a few of its [rows](Self::rows).
    pub(crate) fn select(&self, rows: &[(u32, Fix)]) -> Self {
        let mut few = Self::new(self.space, rows.len());
        for run in rows.chunk_by(|a, b| (a.0, a.1.tag) == (b.0, b.1.tag)) {
            let (track, attributes) = self.names(run[0].0, run[0].1.tag);
            let track = few.track(track.borrowed());
            let tag = if attributes.is_empty() { 0 } else { few.tag(attributes) };
            for &(_, fix) in run {
                few.append(track, Fix { tag, ..fix });
            }
        }
        few
    }

    /// The rows of some batches as one, by time and otherwise in their order.
    pub fn in_time_order(batches: &[Self]) -> Option<Self> {
        let all = Self::joined(batches)?;
        let mut rows: Vec<_> = all.rows().collect();
        let mut remap = Remap::new(&all);
        rows.par_sort_by_key(|(_, fix)| fix.time);
        let mut sorted = Self { dropped: all.dropped, ..Self::new(all.space, all.len()) };
        for (track, fix) in rows {
            remap.copy(track, fix, &mut sorted);
        }
        Some(sorted)
    }

    /// Takes out the fixes before `time`, and the count of dropped rows.
    pub(crate) fn take_before(&mut self, time: Time) -> Self {
        let mut parts = [Self::new(self.space, 0), Self::new(self.space, self.len())];
        let mut remaps = [Remap::new(self), Remap::new(self)];
        for (track, fix) in self.rows() {
            let part = usize::from(fix.time < time);
            remaps[part].copy(track, fix, &mut parts[part]);
        }
        let [later, earlier] = parts;
        Self { dropped: std::mem::replace(self, later).dropped, ..earlier }
    }

    /// The number of fixes kept.
    pub fn len(&self) -> usize {
        self.times.len()
    }

    /// Whether no fix was kept.
    pub fn is_empty(&self) -> bool {
        self.times.is_empty()
    }

    /// The rows that gave no fix.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }

    /// Each run of rows, with the index of its track.
    pub(super) fn runs(&self) -> impl Iterator<Item = (usize, Range<u32>)> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|run| run.1));
        self.runs.iter().zip(starts).map(|(&(track, end), start)| (track as usize, start..end))
    }

    pub(super) fn fixes(&self, rows: Range<u32>) -> impl Iterator<Item = Fix> {
        (rows.start as usize..rows.end as usize).map(|row| Fix {
            time: self.times[row],
            position: self.positions[row],
            meter: self.meters[row],
            tag: self.tags.get(row).copied().unwrap_or(0),
        })
    }

    /// Brings the rows of each track together, so that each has one run. A run is in time order, and
    /// otherwise in the order of the rows.
    pub(super) fn group_by_track(&mut self) {
        let is_in_order =
            |(_, rows): (usize, Range<u32>)| self.times[rows.start as usize..rows.end as usize].is_sorted();
        if self.runs.is_sorted_by(|a, b| a.0 < b.0) && self.runs().all(is_in_order) {
            return;
        }
        let mut next_row = vec![0; self.tracks.len() + 1];
        for (track, rows) in self.runs() {
            next_row[track + 1] += rows.len();
        }
        for track in 0..self.tracks.len() {
            next_row[track + 1] += next_row[track];
        }
        let mut order = vec![0; self.len()];
        for (track, rows) in self.runs() {
            for row in rows {
                order[next_row[track]] = row;
                next_row[track] += 1;
            }
        }
        self.runs = (0..self.tracks.len()).map(|track| (track as u32, next_row[track] as u32)).collect();
        for (_, rows) in self.runs() {
            order[rows.start as usize..rows.end as usize].sort_by_key(|&row| self.times[row as usize]);
        }
        reorder(&mut self.times, &order);
        reorder(&mut self.positions, &order);
        reorder(&mut self.meters, &order);
        reorder(&mut self.tags, &order);
    }

    fn is_sound(&self) -> bool {
        let rows = self.len();
        self.positions.len() == rows
            && self.meters.len() == rows
            && self.tags.len() <= rows
            && self.runs.last().map_or(0, |run| run.1 as usize) == rows
            && self.runs().all(|(track, rows)| track < self.tracks.len() && !rows.is_empty())
            && self.tags.iter().all(|&tag| (tag as usize) < self.attributes.len())
            && self.positions.iter().all(|&position| self.space.contains(position))
    }
}

/// Copies fixes of one batch into one other, and looks each track and tag up there only once.
pub(crate) struct Remap<'a> {
    from: &'a Batch,
    tracks: Vec<Option<u32>>,
    tags: Vec<Option<u32>>,
}

impl<'a> Remap<'a> {
    pub fn new(from: &'a Batch) -> Self {
        Self { from, tracks: vec![None; from.tracks.len()], tags: vec![None; from.attributes.len()] }
    }

    #[inline]
    pub fn copy(&mut self, track: u32, fix: Fix, to: &mut Batch) {
        let track = track as usize;
        let tag = fix.tag as usize;
        let from = self.from;
        let track = *self.tracks[track].get_or_insert_with(|| to.track(from.tracks[track].borrowed()));
        let tag = self
            .tags
            .get_mut(tag)
            .map_or(0, |known| *known.get_or_insert_with(|| to.tag(&from.attributes[tag])));
        to.append(track, Fix { tag, ..fix });
    }
}

fn reorder<T: Copy>(column: &mut [T], order: &[u32]) {
    let old = column.to_vec();
    for (value, &row) in column.iter_mut().zip(order) {
        *value = old[row as usize];
    }
}

record!(Batch => v2::Batch {
    space, tracks, runs, times as times_us, positions, meters, tags, attributes, dropped,
} if Self::is_sound);
