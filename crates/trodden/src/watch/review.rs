//! Parameters that only a few objects have set are looked at again when another object appears.
//!
//! A feed may well begin with one device's backlog, or with the first van of the morning.

use super::warm_up::{FirstLook, MOST_FIXES, WarmUp};
use crate::{
    base::{Period, Space},
    record,
    stored::v2,
    tracks::{Batch, TrackId, fixes::Remap},
};

/// More objects than this settle the parameters for good. So do [`MOST_FIXES`] rows with no new one.
const FEW_OBJECTS: usize = 3;

#[derive(Debug, Clone)]
pub(super) struct Review {
    /// The fixes that the parameters come from.
    sampled: Batch,
    /// The hashes of the objects that have had their say.
    objects: Vec<u64>,
    rows_since: usize,
    /// The rows from the first of a new object on.
    warm_up: Option<WarmUp>,
}

impl Review {
    /// `None` if the objects of `look` are enough, with those of the `earlier` review.
    pub fn after(look: &FirstLook, earlier: Option<&Self>) -> Option<Self> {
        let mut objects = [&*look.objects, earlier.map_or(&[], |review| &review.objects)].concat();
        objects.sort_unstable();
        objects.dedup();
        let is_open = objects.len() <= FEW_OBJECTS && look.fixes.len() < MOST_FIXES;
        is_open.then(|| Self { sampled: look.fixes.clone(), objects, rows_since: 0, warm_up: None })
    }

    /// Holds the rows from the first of a new object on, and returns those before.
    pub fn pass_known(&mut self, rows: &Batch, span: Period) -> Batch {
        let is_new: Vec<bool> =
            rows.tracks().map(TrackId::object_hash).map(|hash| !self.objects.contains(&hash)).collect();
        let mut known = Batch::new(rows.space(), rows.len());
        let mut held = Batch::new(rows.space(), 0);
        let mut remaps = [Remap::new(rows), Remap::new(rows)];
        known.drop_rows(rows.dropped());
        for (track, fix) in rows.rows() {
            if is_new[track as usize] && fix.time.is_known() && !self.is_over() {
                self.warm_up.get_or_insert_with(|| WarmUp::new(span)).widen_to(1);
            }
            if self.warm_up.is_some() {
                remaps[0].copy(track, fix, &mut held);
            } else {
                remaps[1].copy(track, fix, &mut known);
                self.rows_since += 1;
            }
        }
        self.warm_up.iter_mut().for_each(|warm_up| warm_up.hold(0, &held));
        known
    }

    pub fn is_over(&self) -> bool {
        self.rows_since >= MOST_FIXES
    }

    pub fn warm_up(&self) -> Option<&WarmUp> {
        self.warm_up.as_ref()
    }

    /// Once enough rows are held, what they show together with the earlier ones, and the rows themselves.
    pub fn look(&mut self, has_ended: bool, lateness: Option<Period>) -> Option<(FirstLook, Batch)> {
        let mut look = self.warm_up.as_mut()?.look((!has_ended).then_some(&[]), lateness)?;
        look.fixes.extend(&self.sampled);
        Some((look, self.warm_up.take()?.channels.pop()?))
    }

    pub fn is_in(&self, space: Space) -> bool {
        self.sampled.space() == space
            && self.sampled.times().iter().all(|time| time.is_known())
            && self.rows_since <= 1 << 40
            && self.warm_up.as_ref().is_none_or(|held| held.space == Some(space) && held.channels.len() == 1)
    }
}

record!(Review => v2::Review { sampled, objects, rows_since, warm_up });
