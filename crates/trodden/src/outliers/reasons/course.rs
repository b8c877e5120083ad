use std::ops::Range;

use crate::{
    base::{Point, Space, Time},
    mipo::features::{GroupFrame, PLACES, Places},
    tracks::Trip,
};

/// An object that stays within this distance is standing.
const STANDING_M: f64 = 75.0;

/// A shorter stay is a red light, or slow travel.
const LEAST_STOP_S: f64 = 120.0;
/// A loop is this many times as long as its chord. A route round three sides of a square is none.
const LOOP_CHORDS: f32 = 4.0;

/// One trip on its group's map, in its own direction.
pub(super) struct Course<'a> {
    pub line: Vec<Point>,
    pub times: &'a [Time],
    /// The distance travelled at each fix.
    pub along_m: Vec<f64>,
    pub places: Places,
}

impl<'a> Course<'a> {
    pub fn new(trip: &Trip<'a>, layout: &GroupFrame) -> Self {
        let mut line = Vec::new();
        layout.draw(trip, false, &mut line);
        let steps_m = line.array_windows().map(|&[from, to]| from.distance(to));
        let along_m = std::iter::once(0.0).chain(steps_m).scan(0.0, |sum, step_m| {
            *sum += step_m;
            Some(*sum)
        });
        Self { times: trip.times, along_m: along_m.collect(), places: Places::along(&line), line }
    }

    pub fn length_m(&self) -> f64 {
        self.along_m[self.along_m.len() - 1]
    }

    pub fn chord_m(&self) -> f64 {
        self.line[0].distance(self.line[self.line.len() - 1])
    }

    /// The part of the way that some of the places stand for.
    pub fn stretch_m(&self, places: Range<usize>) -> Range<f64> {
        let spacing_m = self.length_m() / PLACES as f64;
        places.start as f64 * spacing_m..places.end as f64 * spacing_m
    }

    /// A stretch as distances along the trip's own fixes, whose scatter the map leaves out.
    pub fn as_recorded(&self, stretch_m: &Range<f64>, trip: &Trip<'_>, space: Space) -> Range<f64> {
        let recorded_m = |along_m: f64, fix: usize| {
            let fix = fix.clamp(1, self.line.len() - 1);
            let step_m = |&[from, to]: &[Point; 2]| space.distance_m(from, to);
            let share =
                (along_m - self.along_m[fix - 1]) / (self.along_m[fix] - self.along_m[fix - 1]).max(1e-9);
            let before_m =
                trip.positions[..fix].array_windows().map(step_m).fold(0.0, |sum, step_m| sum + step_m);
            before_m + share.clamp(0.0, 1.0) * step_m(&[trip.positions[fix - 1], trip.positions[fix]])
        };
        let Range { start, end } = *stretch_m;
        let first = self.along_m.partition_point(|&at| at < start);
        let last = self.along_m.partition_point(|&at| at <= end);
        recorded_m(start, first)..recorded_m(end, last)
    }

    /// Where and for how many seconds it stood longest, and the seconds of all stops a quarter as long.
    pub fn stops(&self) -> (Range<f64>, f64, f64) {
        let mut anchor = 0;
        let mut stops = vec![(0.0..0.0, 0.0)];
        for fix in 1..=self.line.len() {
            if self.line.get(fix).is_none_or(|point| point.distance(self.line[anchor]) > STANDING_M) {
                stops.push((
                    self.along_m[anchor]..self.along_m[fix - 1],
                    self.times[fix - 1].seconds_since(self.times[anchor]),
                ));
                anchor = fix;
            }
        }
        stops.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (stretch_m, longest_s) = stops[0].clone();
        let long_ones = stops
            .iter()
            .map(|stop| stop.1)
            .take_while(|&seconds| seconds >= LEAST_STOP_S.max(longest_s / 4.0));
        (stretch_m, longest_s, long_ones.sum::<f64>().max(longest_s))
    }

    /// The stretch that is most a loop, and its length as one. Going there, back and
    /// there again makes two such stretches, and this spans both.
    pub fn worst_loop(&self) -> (Range<f64>, f64) {
        let starts = || (0..PLACES).step_by(2).map(|from| (from, self.places.surpluses_m(from, LOOP_CHORDS)));
        let highest = |surpluses_m: &[f32]| surpluses_m.iter().copied().fold(0.0, f32::max);
        let worst: Vec<f32> = starts().map(|(_, surpluses_m)| highest(&surpluses_m)).collect();
        let worst_m = highest(&worst);
        let is_end = |&surplus_m: &f32| surplus_m >= 0.8 * worst_m;
        let first = worst.iter().position(is_end).unwrap_or(0);
        let last = worst.iter().rposition(is_end).unwrap_or(0);
        (self.stretch_m(2 * first..2 * last + 1), worst_m.into())
    }
}
