//! MiPo (Yang, Tan and Rahardja 2022): a trip in polar coordinates about the middle point between
//! its source and destination, summed up in bins of equal angle.

use std::f64::consts::{PI, TAU};

use crate::{
    base::{Error, Result, stats::median},
    record,
    stored::v2,
};

const LANES: usize = 32;
/// Far more than any trip has use for.
const MOST_BINS: usize = 360;

/// Which columns a trip gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Algorithm 1: a distance and a count for each bin of the full circle.
    General,
    /// Algorithm 2: a distance for each bin, which covers both sides of the axis, and a count for each
    /// side. The source and the destination count as points of the first and the last bin.
    Standard,
    /// Equation 8: the same with a count for each quadrant.
    Quadrants,
    /// The authors' script: as `Standard`, but the source and the destination add nothing to their bins' sums.
    Script,
    /// Trodden's own: as `Standard`, but with only the trip's points. A bin that the trip skips, as it does close
    /// to the middle, gets its least distance, so that noise there cannot make a large difference.
    Plain,
}

/// The feature extractor. An empty bin copies the distance of the one before.
///
/// ```
/// use trodden::mipo::{Form, MiPo};
///
/// // The source is at (-5, 0) and the destination at (5, 0).
/// let row = MiPo::new(Form::Standard, 3)?.of_points(&[(-5.0, 0.0), (0.0, 8.0), (5.0, 0.0)], 5.0);
/// assert_eq!(row, [5.0, 8.0, 5.0, 3.0, 0.0]);
/// # Ok::<(), trodden::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct MiPo {
    form: Form,
    /// The cosines of the borders between folded bins.
    borders: Vec<f32>,
    medians: bool,
    shares: bool,
}

/// Each point's distance from the middle, its bin, and the count that it adds to.
#[derive(Debug, Default)]
pub(crate) struct Binned {
    distances: Vec<f32>,
    bins: Vec<u32>,
    tallies: Vec<u32>,
    /// The summed distances and the count of each bin.
    sums: Vec<[(f32, f32); 2]>,
}

impl MiPo {
    /// With means and counts.
    ///
    /// # Errors
    /// Unless there are 1 to 360 bins.
    pub fn new(form: Form, bins: usize) -> Result<Self> {
        if !(1..=MOST_BINS).contains(&bins) {
            return Err(Error::invalid(bins, "a number of bins from 1 to 360"));
        }
        // As a sine, the border at a right angle is exactly 0.
        let borders =
            (1..bins).map(|border| (PI * (0.5 - border as f64 / bins as f64)).sin() as f32).collect();
        Ok(Self { form, borders, medians: false, shares: false })
    }

    /// Chooses the median distance of each bin, which a wild fix does not move.
    pub fn medians(self, medians: bool) -> Self {
        Self { medians, ..self }
    }

    /// Chooses shares in place of counts, which the fix rate does not move.
    pub fn shares(self, shares: bool) -> Self {
        Self { shares, ..self }
    }

    fn bins(&self) -> usize {
        self.borders.len() + 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.bins()
            + match self.form {
                Form::General => self.bins(),
                Form::Quadrants => 4,
                _ => 2,
            }
    }

    /// The names of the columns. Left and right are as seen from the source.
    pub fn names(&self) -> Vec<String> {
        let numbers = || (1..=self.bins()).map(|bin| bin.to_string());
        let tallies: Vec<String> = match self.form {
            Form::General => numbers().collect(),
            Form::Quadrants => {
                ["left_early", "left_late", "right_late", "right_early"].map(String::from).into()
            }
            _ => ["left", "right"].map(String::from).into(),
        };
        let tally = if self.shares { "share" } else { "count" };
        numbers()
            .map(|bin| format!("distance_{bin}"))
            .chain(tallies.iter().map(|name| format!("{tally}_{name}")))
            .collect()
    }

    /// The row of a trip on a map whose origin is the middle, with the source at `-half_span` on the x axis.
    pub fn of_points(&self, points: &[(f32, f32)], half_span: f32) -> Vec<f32> {
        let (xs, ys): (Vec<_>, Vec<_>) = points.iter().copied().unzip();
        let mut row = vec![0.0; self.columns()];
        self.extract(&xs, &ys, half_span, &mut Binned::default(), &mut row);
        row
    }

    /// The paper's "MiPo-": the row of points that are already an angle and a distance. Angles are in radians,
    /// from the source and over the left side.
    pub fn of_polar(&self, points: &[(f32, f32)], half_span: f32) -> Vec<f32> {
        let mut binned = Binned::default();
        let mut row = vec![0.0; self.columns()];
        binned.distances.extend(points.iter().map(|&(_, distance)| distance));
        let turns = points.iter().map(|&(angle, _)| f64::from(angle) / TAU);
        self.bin_turns(
            turns.map(|turn| if (0.0..1.0).contains(&turn) { turn } else { turn.rem_euclid(1.0) }),
            &mut binned,
        );
        self.sum_up(&mut binned, half_span, &mut row);
        row
    }

    #[inline(always)]
    pub(crate) fn extract(
        &self,
        xs: &[f32],
        ys: &[f32],
        half_span: f32,
        binned: &mut Binned,
        row: &mut [f32],
    ) {
        let points = || xs.iter().zip(ys);
        binned.distances.resize(xs.len(), 0.0);
        for (distance, (x, y)) in binned.distances.iter_mut().zip(points()) {
            *distance = (x * x + y * y).sqrt();
        }
        if matches!(self.form, Form::General | Form::Quadrants) {
            let turn =
                |(&x, &y): (&f32, &f32)| (f64::from(y + 0.0).atan2(f64::from(0.0 - x)) / TAU).rem_euclid(1.0);
            self.bin_turns(points().map(turn), binned);
        } else {
            binned.tallies.resize(xs.len(), 0);
            binned.tallies.iter_mut().zip(ys).for_each(|(side, &y)| *side = u32::from(y < 0.0));
            binned.bins.resize(xs.len(), 0);
            let lanes =
                binned.bins.chunks_mut(LANES).zip(xs.chunks(LANES)).zip(binned.distances.chunks(LANES));
            for ((bins, xs), distances) in lanes {
                bins.copy_from_slice(&self.borders_passed(xs, distances)[..bins.len()]);
            }
        }
        self.sum_up(binned, half_span, row);
    }

    /// The bins of a few points. Counting the borders that each has passed vectorises, which an arc tangent would not.
    #[inline(always)]
    fn borders_passed(&self, xs: &[f32], distances: &[f32]) -> [u32; LANES] {
        let mut cosines = [1.0; LANES];
        let mut passed = [0; LANES];
        for ((cosine, x), &distance) in cosines.iter_mut().zip(xs).zip(distances) {
            *cosine = if distance > 0.0 { -x / distance } else { 1.0 };
        }
        for &border in &self.borders {
            for lane in 0..LANES {
                passed[lane] += u32::from(cosines[lane] <= border);
            }
        }
        passed
    }

    /// Bins angles that are shares of a full turn.
    fn bin_turns(&self, turns: impl Iterator<Item = f64>, binned: &mut Binned) {
        let part = |share: f64, parts: usize| ((share * parts as f64) as u32).min(parts as u32 - 1);
        let place = |turn: f64| match self.form {
            Form::General => (part(turn, self.bins()), part(turn, self.bins())),
            Form::Quadrants => (part(2.0 * turn.min(1.0 - turn), self.bins()), part(turn, 4)),
            _ => (part(2.0 * turn.min(1.0 - turn), self.bins()), u32::from(turn > 0.5)),
        };
        (binned.bins, binned.tallies) = turns.map(place).unzip();
    }

    #[inline(always)]
    fn sum_up(&self, binned: &mut Binned, half_span: f32, row: &mut [f32]) {
        let (distances, tallies) = row.split_at_mut(self.bins());
        let whole = if self.shares { binned.tallies.len().max(1) as f32 } else { 1.0 };
        for (tally, total) in (0..).zip(tallies) {
            *total = binned.tallies.iter().map(|&own| u32::from(own == tally)).sum::<u32>() as f32 / whole;
        }
        if !matches!(self.form, Form::General | Form::Plain) {
            binned.bins.extend([0, self.borders.len() as u32]);
            binned.distances.extend([if self.form == Form::Script { 0.0 } else { half_span }; 2]);
        }
        // Neighbouring points share a bin, and with two sets of sums they need not wait for each other.
        binned.sums.clear();
        binned.sums.resize(distances.len(), [(0.0, 0.0); 2]);
        let points = || binned.bins.iter().zip(&binned.distances);
        for (point, (&bin, distance)) in points().enumerate() {
            let (sum, count) = &mut binned.sums[bin as usize][point % 2];
            *sum += distance;
            *count += 1.0;
        }
        let is_filled = |[even, odd]: &[(f32, f32); 2]| even.1 + odd.1 > 0.0;
        let first = binned.sums.iter().position(is_filled);
        let end = binned.sums.iter().rposition(is_filled);
        let nearest = || binned.distances.iter().copied().fold(f32::INFINITY, f32::min);
        let skipped = (self.form == Form::Plain && !binned.sums.iter().all(is_filled)).then(nearest);
        let mut last = half_span;
        for ((bin, distance), [even, odd]) in (0..).zip(distances).zip(&binned.sums) {
            let inside =
                || points().filter(|&(&own, _)| own == bin).map(|(_, &distance)| f64::from(distance));
            let sum = even.0 + odd.0;
            let count = even.1 + odd.1;
            let typical = if self.medians { median(inside()) as f32 } else { sum / count };
            last = if count > 0.0 { typical } else { last };
            let is_between = first < Some(bin as usize) && Some(bin as usize) < end;
            *distance = skipped.filter(|_| count == 0.0 && is_between).unwrap_or(last);
        }
    }
}

record!(enum Form => v2::FeatureForm { General, Standard, Quadrants, Script, Plain });

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// All 5 from the middle, at 0, 37, 127, 217 and 180 degrees from the source.
    const TRIP: [(f32, f32); 5] = [(-5.0, 0.0), (-4.0, 3.0), (3.0, 4.0), (4.0, -3.0), (5.0, 0.0)];

    #[test]
    fn a_hand_worked_trip_in_every_form() -> Result<()> {
        let row = |form, bins| MiPo::new(form, bins).map(|mipo| mipo.of_points(&TRIP, 5.0));
        assert_eq!(row(Form::Script, 3)?, [10.0 / 3.0, 10.0 / 3.0, 15.0 / 4.0, 4.0, 1.0]);
        assert_eq!(row(Form::Standard, 3)?, [5.0, 5.0, 5.0, 4.0, 1.0]);
        assert_eq!(row(Form::Quadrants, 2)?, [5.0, 5.0, 2.0, 1.0, 2.0, 0.0]);
        assert_eq!(row(Form::General, 3)?, [5.0, 5.0, 5.0, 2.0, 3.0, 0.0]);
        Ok(())
    }

    #[test]
    fn a_median_ignores_a_wild_fix_and_shares_add_up_to_one() -> Result<()> {
        let mipo = MiPo::new(Form::Plain, 1)?.medians(true).shares(true);
        assert_eq!(
            mipo.of_points(&[(0.0, 3.0), (0.0, 4.0), (0.0, 6.0), (0.0, -900.0)], 5.0),
            [5.0, 0.75, 0.25]
        );
        assert_eq!(mipo.names(), ["distance_1", "share_left", "share_right"]);
        Ok(())
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn polar_points_give_the_same_row(
            points in prop::collection::vec((-1e4_f32..1e4, -1e4_f32..1e4), 0..30),
            form in prop::sample::select(vec![Form::General, Form::Standard, Form::Quadrants, Form::Script, Form::Plain]),
            bins in 1..40_usize,
        ) {
            let mipo = MiPo::new(form, bins)?;
            let polar: Vec<_> = points.iter().map(|&(x, y)| (y.atan2(-x), (x * x + y * y).sqrt())).collect();
            prop_assert_eq!(mipo.of_polar(&polar, 7.0), mipo.of_points(&points, 7.0));
        }
    }
}
