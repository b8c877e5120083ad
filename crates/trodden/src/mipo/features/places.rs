use crate::base::{
    Point,
    geo::line::{self, Walker},
};

/// Features come from this many places at equal distances along a trip, and not from the fixes, so
/// that neither the fix rate nor a wait at a light changes them.
pub(crate) const PLACES: usize = 96;

/// A trip at equal distances, in metres on its group's map.
pub(crate) struct Places {
    pub xs: [f32; PLACES],
    pub ys: [f32; PLACES],
    pub length_m: f64,
}

impl Places {
    #[inline(always)]
    pub fn along(line: &[Point]) -> Self {
        let mut places = Self { xs: [0.0; PLACES], ys: [0.0; PLACES], length_m: line::length_m(line) };
        let mut walker = Walker::new(line);
        let spacing_m = places.length_m / PLACES as f64;
        for place in 0..PLACES {
            let point = walker.advance_to((place as f64 + 0.5) * spacing_m);
            (places.xs[place], places.ys[place]) = (point.x as f32, point.y as f32);
        }
        places
    }

    /// By how much the way between one place and each other is longer than `chords` times its chord. At
    /// two, a corner or a semicircle has no surplus; going back the way one came has all its length.
    #[inline(always)]
    pub fn surpluses_m(&self, from: usize, chords: f32) -> [f32; PLACES] {
        let mut surpluses_m = [0.0; PLACES];
        let spacing_m = (self.length_m / PLACES as f64) as f32;
        for (to, surplus_m) in (0_i32..).zip(&mut surpluses_m) {
            let x = self.xs[to as usize] - self.xs[from];
            let y = self.ys[to as usize] - self.ys[from];
            *surplus_m = (to - from as i32).abs() as f32 * spacing_m - chords * (x * x + y * y).sqrt();
        }
        surpluses_m
    }
}
