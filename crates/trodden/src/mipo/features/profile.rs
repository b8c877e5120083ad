use std::sync::LazyLock;

use fearless_simd::dispatch;

use super::{Form, GroupFrame, MiPo, PLACES, Places, mipo::Binned};
use crate::{base::Point, base::simd::instruction_set, groups::Member, tracks::Trips};

/// Loops are looked for from every so many places.
const LOOP_STRIDE: usize = 6;

/// The bins of angle. Any number from 12 to 32 does equally well.
pub(crate) const SECTORS: usize = 16;
static MIPO: LazyLock<MiPo> =
    LazyLock::new(|| MiPo::new(Form::Plain, SECTORS).expect("the bins are few").shares(true));

/// MiPo's sectors, its share left of the axis, and the length.
pub(crate) const SHAPE_COLUMNS: usize = SECTORS + 2;

/// One trip as numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Profile {
    /// All in metres: the share left of the axis is scaled by half the group's span.
    pub shape: [f32; SHAPE_COLUMNS],
    pub length_m: f32,
    /// The length beyond the straight line between the trip's own ends.
    pub excess_m: f32,
    /// The most that any one stretch is longer than twice its chord.
    pub loop_m: f32,
    pub duration_s: Option<f32>,
}

impl Profile {
    pub fn of_all(trips: &Trips, members: &[Member], layout: &GroupFrame) -> Vec<Self> {
        let mut line = Vec::new();
        let mut profiles = Vec::with_capacity(members.len());
        let mut binned = Binned::default();
        dispatch!(instruction_set(), _simd => for member in members {
            let trip = trips.get(member.trip as usize);
            layout.draw(&trip, member.reversed, &mut line);
            profiles.push(Self::of(&line, trip.duration_s(), layout.half_span_m as f32, &mut binned));
        });
        profiles
    }

    #[inline(always)]
    fn of(line: &[Point], duration_s: Option<f64>, half_span_m: f32, binned: &mut Binned) -> Self {
        let places = Places::along(line);
        let length_m = places.length_m;
        let mut shape = [0.0; SHAPE_COLUMNS];
        MIPO.extract(&places.xs, &places.ys, half_span_m, binned, &mut shape);
        // The share on the right says nothing more, and makes room for the length.
        shape[SECTORS] *= half_span_m;
        shape[SECTORS + 1] = length_m as f32;
        Self {
            shape,
            length_m: length_m as f32,
            excess_m: (length_m - line[0].distance(line[line.len() - 1])) as f32,
            loop_m: loop_m(&places),
            duration_s: duration_s.map(|seconds| seconds as f32),
        }
    }
}

#[inline(always)]
fn loop_m(places: &Places) -> f32 {
    let mut worst = [0.0_f32; PLACES];
    for from in (0..PLACES).step_by(LOOP_STRIDE) {
        for (worst_m, surplus_m) in worst.iter_mut().zip(places.surpluses_m(from, 2.0)) {
            *worst_m = if surplus_m > *worst_m { surplus_m } else { *worst_m };
        }
    }
    worst.into_iter().fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::line;

    #[test]
    fn doubling_back_is_a_loop_and_a_corner_is_not() {
        let corner = Profile::of(
            &line(&[(-500.0, 0.0), (0.0, 500.0), (500.0, 0.0)]),
            None,
            500.0,
            &mut Binned::default(),
        );
        assert_eq!((corner.loop_m, corner.excess_m.round()), (0.0, 414.0));

        // 300 m on, 300 m back and 300 m on again is 900 m for a chord of 300 m; out and back is 600 m for none.
        let back = Profile::of(
            &line(&[(-500.0, 0.0), (200.0, 0.0), (-100.0, 0.0), (500.0, 0.0)]),
            None,
            500.0,
            &mut Binned::default(),
        );
        assert_eq!(back.excess_m, 600.0);
        assert!((back.loop_m - 600.0).abs() < 50.0, "{}", back.loop_m);
    }

    #[test]
    fn extra_fixes_on_the_same_path_change_nothing() {
        let sparse = line(&[(-400.0, 0.0), (0.0, 300.0), (400.0, 0.0)]);
        let dense = line(&[(-400.0, 0.0), (-400.0, 0.0), (-200.0, 150.0), (0.0, 300.0), (400.0, 0.0)]);
        let [a, b] = [sparse, dense].map(|line| Profile::of(&line, None, 400.0, &mut Binned::default()));
        assert!(a.shape.iter().zip(b.shape).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
