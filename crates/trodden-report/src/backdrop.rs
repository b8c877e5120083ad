//! The data's own density, as a sample of its fixes.

use serde::Serialize;
use trodden::{Fixes, Point, Space};

use crate::geometry::{Quantiser, differences};

const MOST_DOTS: usize = 200_000;
/// Land outlines are good to a few kilometres, so they come only with data wider than this many degrees.
const LAND_DEGREES: f64 = 1.0;

#[derive(Debug, Serialize)]
pub(crate) struct Backdrop {
    fixes: usize,
    dots: Vec<i64>,
    /// The cells at the south-west and north-east of nearly all dots.
    bounds: [[i64; 2]; 2],
    #[serde(skip)]
    pub wants_land: bool,
}

impl Backdrop {
    pub fn is_empty(&self) -> bool {
        self.fixes == 0
    }

    /// Also returns the grid that suits the data, unless one is given.
    pub fn of(fixes: &Fixes, grid: Option<Quantiser>) -> (Quantiser, Self) {
        // Picking by the position itself makes the sample the same in any order of rows.
        let bar = (u64::MAX / fixes.len().max(1) as u64).saturating_mul(MOST_DOTS as u64);
        let is_picked = |point: &Point| {
            let mixed =
                (point.x.to_bits() ^ point.y.to_bits().rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) <= bar
        };
        let mut sample: Vec<Point> = fixes.positions().filter(is_picked).collect();
        sample.extend(fixes.positions().take(usize::from(sample.is_empty())));

        let geographic = fixes.space() == Space::Geographic;
        let [xs, ys] =
            [|point: &Point| point.x, |point: &Point| point.y].map(|axis| range(sample.iter().map(axis)));
        let quantiser = if let Some(grid) = grid {
            grid
        } else if geographic {
            let across_seam = range(sample.iter().map(|point| point.x.rem_euclid(360.0)));
            let xs = if across_seam[1] - across_seam[0] < xs[1] - xs[0] - 1.0 { across_seam } else { xs };
            Quantiser { geographic, origin: [xs, ys].map(|[low, high]| f64::midpoint(low, high)), unit: 1e-5 }
        } else {
            let unit = ((xs[1] - xs[0]).max(ys[1] - ys[0]) / 1e5).clamp(1e-6, 1.0);
            Quantiser { geographic, origin: [xs, ys].map(|[low, high]| f64::midpoint(low, high)), unit }
        };

        let mut cells: Vec<[i64; 2]> = sample.into_iter().map(|point| quantiser.cell(point)).collect();
        let [xs, ys] =
            [0, 1].map(|axis| range(cells.iter().map(|cell| cell[axis] as f64)).map(|end| end as i64));
        // Bands keep the differences small.
        cells.sort_unstable_by_key(|&[x, y]| (y >> 6, x, y));
        cells.dedup();
        let wants_land =
            geographic && (xs[1] - xs[0]).max(ys[1] - ys[0]) as f64 * quantiser.unit > LAND_DEGREES;
        let bounds = [[xs[0], ys[0]], [xs[1], ys[1]]];
        (quantiser, Self { fixes: fixes.len(), dots: differences(cells), bounds, wants_land })
    }
}

/// The least and the greatest, without the few wild values at each end.
fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut values: Vec<f64> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return [0.0; 2] };
    [last / 200, last - last / 200].map(|place| *values.select_nth_unstable_by(place, f64::total_cmp).1)
}
