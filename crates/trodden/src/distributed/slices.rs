//! Joins parcels of fixes into slices of a size that is worth working on, and safe to hold.

use foldhash::HashSet;

use super::parcel::UNTIMED;
use crate::{
    base::Space,
    tracks::{Batch, DropReason, Fixes, TrackId, fixes::Remap},
};

/// Whole tracks, or a stretch of time of the tracks of one large shard.
pub(super) struct Slice {
    pub fixes: Fixes,
    pub starts_tracks: bool,
    pub ends_tracks: bool,
}

pub(super) struct Slicer {
    slice_fixes: usize,
    /// The shards that have come whole, and the one that is coming.
    whole: Batch,
    coming: Batch,
    place: (i64, i64),
    /// If part of that one has been handed on, the hashes of its tracks that have times.
    timed: Option<HashSet<u64>>,
}

impl Slicer {
    pub fn new(space: Space, slice_fixes: usize) -> Self {
        Self {
            slice_fixes,
            whole: Batch::new(space, 0),
            coming: Batch::new(space, 0),
            place: (-1, 0),
            timed: None,
        }
    }

    pub fn push(&mut self, place: (i64, i64), rows: &Batch) -> Vec<Slice> {
        let before = std::mem::replace(&mut self.place, place);
        let mut slices = Vec::new();
        if before.0 != place.0 {
            self.end_shard(before.1, &mut slices);
        } else if before.1 != place.1
            && (self.coming.len() >= self.slice_fixes || (self.timed.is_some() && place.1 == UNTIMED))
        {
            let starts_tracks = self.timed.is_none();
            self.timed.get_or_insert_default().extend(self.coming.tracks().map(TrackId::stable_hash));
            slices.push(Slice {
                starts_tracks,
                ends_tracks: place.1 == UNTIMED,
                fixes: taken(&mut self.coming),
            });
        }
        if self.whole.len() >= self.slice_fixes {
            slices.insert(0, self.whole_slice());
        }
        match self.timed.as_ref().filter(|_| place.1 == UNTIMED) {
            Some(timed) => {
                let mut remap = Remap::new(rows);
                self.coming.drop_rows(rows.dropped());
                for (track, fix) in rows.rows() {
                    if timed.contains(&rows.names(track, 0).0.stable_hash()) {
                        self.coming.drop_row(DropReason::NoTime);
                    } else {
                        remap.copy(track, fix, &mut self.coming);
                    }
                }
            }
            None => self.coming.extend(rows),
        }
        slices
    }

    pub fn finish(&mut self) -> Vec<Slice> {
        let mut slices = Vec::new();
        self.end_shard(self.place.1, &mut slices);
        slices.push(self.whole_slice());
        slices
    }

    fn end_shard(&mut self, last_slot: i64, slices: &mut Vec<Slice>) {
        if self.timed.take().is_some() && last_slot != UNTIMED {
            slices.push(Slice { starts_tracks: false, ends_tracks: true, fixes: taken(&mut self.coming) });
        } else {
            self.whole.extend(&std::mem::replace(&mut self.coming, Batch::new(self.whole.space(), 0)));
        }
    }

    fn whole_slice(&mut self) -> Slice {
        Slice { starts_tracks: true, ends_tracks: true, fixes: taken(&mut self.whole) }
    }
}

fn taken(rows: &mut Batch) -> Fixes {
    Fixes::new(vec![std::mem::replace(rows, Batch::new(rows.space(), 0))], true)
        .expect("one batch has one kind of coordinates")
}
