//! Who travelled somewhere, when, and how fast. It adds up, from segments to whole corridors.

mod activity;
mod objects;
mod registers;

use serde::{Deserialize, Serialize};

pub(crate) use self::{activity::Activity, objects::Objects};
use crate::{corridors::segments::Segment, record, stored::v2};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub(crate) struct Traffic {
    pub objects: Objects,
    pub activity: Activity,
    /// The distance travelled with a known speed, and its sum weighted by that speed. A mean over
    /// distance is not dragged down by waits.
    timed_m: f64,
    speed_sum: f64,
}

impl Traffic {
    #[inline(always)]
    pub fn add(&mut self, segment: &Segment) {
        self.objects.insert(segment.object);
        if !segment.time.is_invented() {
            self.activity.insert(segment.time);
            self.timed_m += segment.line.length_m;
            self.speed_sum += segment.line.length_m * f64::from(segment.speed_mps);
        }
    }

    /// Adds `other`, of whose distance only `share` lies here.
    #[inline]
    pub fn merge(&mut self, other: &Self, share: f64) {
        self.objects.merge(&other.objects);
        self.activity.merge(other.activity);
        self.timed_m += share * other.timed_m;
        self.speed_sum += share * other.speed_sum;
    }

    pub fn speed_mps(&self) -> Option<f64> {
        (self.timed_m > 0.0).then(|| self.speed_sum / self.timed_m)
    }

    fn is_sound(&self) -> bool {
        self.timed_m >= 0.0 && self.speed_sum >= 0.0
    }
}

record!(Traffic => v2::Traffic { objects, activity, timed_m, speed_sum } if Self::is_sound);
