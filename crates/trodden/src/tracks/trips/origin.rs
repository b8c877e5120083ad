//! Receivers with no signal report 0, 0. That is also a place at sea, which a track may cross.

use crate::{
    base::Point,
    record,
    stored::v2,
    tracks::fixes::{DropReason, Dropped, Fix},
};

/// A fix at 0, 0 is real if the one before or after it lies within this many degrees.
const NEAR_DEGREES: f64 = 1.0;

/// Drops the fixes of a lon/lat track that lie at 0, 0 with no neighbour nearby.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct OriginFilter {
    came_from_nearby: bool,
    /// A fix at 0, 0 that the next one may yet vouch for.
    held: Option<Fix>,
}

impl OriginFilter {
    /// The fixes that may go on now, oldest first.
    #[inline]
    pub fn push(&mut self, fix: Fix, dropped: &mut Dropped) -> [Option<Fix>; 2] {
        let at_origin = fix.position == Point::default();
        if !at_origin {
            self.came_from_nearby = fix.position.x.abs().max(fix.position.y.abs()) < NEAR_DEGREES;
        }
        if self.came_from_nearby {
            return [self.held.take(), Some(fix)];
        }
        self.drop_held(dropped);
        if at_origin {
            self.held = Some(fix);
        }
        [None, (!at_origin).then_some(fix)]
    }

    pub fn held(&self) -> Option<Fix> {
        self.held
    }

    pub fn finish(&mut self, dropped: &mut Dropped) {
        self.drop_held(dropped);
        self.came_from_nearby = false;
    }

    fn drop_held(&mut self, dropped: &mut Dropped) {
        if self.held.take().is_some() {
            dropped.add(DropReason::ImpossiblePosition, 1);
        }
    }
}

record!(OriginFilter => v2::OriginFilter { came_from_nearby, held });
