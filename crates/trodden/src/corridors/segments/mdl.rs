//! Finds where a path turns, by the minimum description length rule of TRACLUS (Lee, Han and Whang
//! 2007): a chord stands for some steps as long as it takes fewer bits, with its errors, than they do.

use super::{Line, Waypoint};
use crate::stored::{Damaged, Recorded, v2};

/// What a description costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Coding {
    /// Lengths up to this cost nothing. Without it, the cuts would depend on the unit of length.
    pub resolution_m: f64,
    /// Whether each cost is rounded up, as in the program of TRACLUS's authors.
    pub whole_bits: bool,
    /// The bits by which a chord may lose and still stand.
    pub advantage_bits: f64,
    /// Whether a step backwards forces a cut. It costs no more bits than it saves, so MDL misses it.
    pub directed: bool,
    /// A cut is forced after this many steps, since each new one is checked against all before it.
    pub most_steps: usize,
    /// A cut is also forced where the chord would grow longer than this.
    pub longest_m: f64,
}

impl Coding {
    /// Two to the power of the bits that a length costs.
    #[inline]
    fn states(&self, length_m: f64) -> f64 {
        let states = (length_m / self.resolution_m).max(1.0);
        if self.whole_bits { states.log2().ceil().exp2() } else { states }
    }

    fn chord_stands(&self, points: &[Waypoint]) -> bool {
        let Some(chord) = Line::between(points[0].place, points[points.len() - 1].place) else {
            return !self.directed;
        };
        let turns_back = |[from, to]: &[Waypoint; 2]| (to.place - from.place).dot(chord.heading) <= 0.0;
        if chord.length_m > self.longest_m || (self.directed && points.array_windows().any(turns_back)) {
            return false;
        }
        let extra_bits = |[from, to]: &[Waypoint; 2]| {
            let (perpendicular_m, angle_m) = chord.deviation_m([from.place, to.place], false);
            (self.states(perpendicular_m) * self.states(angle_m)
                / self.states((to.place - from.place).norm()))
            .log2()
        };
        self.states(chord.length_m).log2() + points.array_windows().map(extra_bits).sum::<f64>()
            <= self.advantage_bits
    }
}

/// The points of one path since its last cut.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Partitioner(Vec<Waypoint>);

impl Partitioner {
    /// Takes the next point, and returns the ends of a chord if that is now complete.
    #[inline]
    pub fn push(&mut self, point: Waypoint, coding: &Coding) -> Option<[Waypoint; 2]> {
        self.0.push(point);
        let steps = self.0.len() - 1;
        if steps < 2 || (steps <= coding.most_steps && coding.chord_stands(&self.0)) {
            return None;
        }
        let chord = [self.0[0], self.0[steps - 1]];
        self.0.drain(..steps - 1);
        Some(chord)
    }

    /// Ends the path, and returns its last chord.
    pub fn finish(&mut self) -> Option<[Waypoint; 2]> {
        let chord = if let [first, .., last] = *self.0 { Some([first, last]) } else { None };
        self.0.clear();
        chord
    }

    pub fn held(&self) -> &[Waypoint] {
        &self.0
    }
}

impl Recorded for Partitioner {
    type Record = Vec<v2::Waypoint>;

    fn to_record(&self) -> Self::Record {
        self.0.to_record()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Vec::from_record(record).map(Self)
    }
}
