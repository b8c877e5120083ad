//! MiPo (Yang, Tan and Rahardja 2022): a trip in polar coordinates about the middle point between
//! its group's source and destination, summed up in sectors of equal angle.

/// Sectors between the source and the destination. A sector covers both sides of the axis.
pub(crate) const SECTORS: usize = 16;

/// The cosines of the borders between sectors: cos(πk/16).
const BORDERS: [f32; SECTORS - 1] = [
    0.980_785_3,
    0.923_879_5,
    0.831_469_6,
    std::f32::consts::FRAC_1_SQRT_2,
    0.555_570_24,
    0.382_683_43,
    0.195_090_32,
    0.0,
    -0.195_090_32,
    -0.382_683_43,
    -0.555_570_24,
    -std::f32::consts::FRAC_1_SQRT_2,
    -0.831_469_6,
    -0.923_879_5,
    -0.980_785_3,
];

/// The mean distance from the middle in each sector, and the share of the points that lie left of
/// the axis. The source lies at `-half_span_m` on the x axis. An empty sector copies the one before.
#[inline(always)]
pub(super) fn extract<const POINTS: usize>(
    xs: &[f32; POINTS],
    ys: &[f32; POINTS],
    half_span_m: f32,
) -> ([f32; SECTORS], f32) {
    let (mut distances, mut sectors) = ([0.0; POINTS], [0_u32; POINTS]);
    for point in 0..POINTS {
        let distance = (xs[point] * xs[point] + ys[point] * ys[point]).sqrt();
        distances[point] = distance;
        // Counting the borders passed vectorises, which an arc tangent would not.
        sectors[point] = BORDERS.iter().map(|border| u32::from(-xs[point] < border * distance)).sum();
    }
    let (mut sums, mut counts) = ([0.0; SECTORS], [0.0_f32; SECTORS]);
    for (sector, distance) in sectors.into_iter().zip(distances) {
        for slot in 0..SECTORS {
            let inside = f32::from(u8::from(slot as u32 == sector));
            sums[slot] += inside * distance;
            counts[slot] += inside;
        }
    }
    let mut last = half_span_m;
    let means = std::array::from_fn(|sector| {
        if counts[sector] > 0.0 {
            last = sums[sector] / counts[sector];
        }
        last
    });
    (means, ys.iter().map(|&y| u32::from(y >= 0.0)).sum::<u32>() as f32 / POINTS as f32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_hand_worked_trip() {
        // At 0, 36.9, 126.9, 143.1 and 180 degrees from the source: sectors 0, 3, 11, 12 and 15.
        let (means, left) = extract(&[-5.0, -8.0, 3.0, 12.0, 5.0], &[0.0, 6.0, 4.0, -9.0, 0.0], 5.0);
        assert_eq!(means, [5., 5., 5., 10., 10., 10., 10., 10., 10., 10., 10., 5., 15., 15., 15., 5.]);
        assert_eq!(left, 0.8);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn sectors_match_the_arc_tangent(x in -1e4_f32..1e4, y in -1e4_f32..1e4) {
            let sector = (y.abs().atan2(-x) / std::f32::consts::PI * SECTORS as f32) as usize;
            let (means, _) = extract(&[x], &[y], -1.0);
            prop_assert_eq!(means.iter().position(|&mean| mean >= 0.0), Some(sector));
        }
    }
}
