//! ROD as PyOD has it. Its time grows with the cube of the columns.

use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::{Fit, Matrix, Model, scoring_itself};
use crate::base::{
    geo::Vec3,
    stats::{median, quantile},
};

/// The ranges that acute and obtuse angles are squeezed into.
const TARGETS: [(f64, f64); 2] = [(0.001, 0.955), (FRAC_PI_2 + 0.001, 2.186)];
const MOST_STEPS: usize = 1000;

#[derive(Debug)]
struct Rod {
    /// `None` for up to three columns, which are one subspace.
    scaling: Option<Vec<(f64, f64)>>,
    subspaces: Vec<Subspace>,
}

#[derive(Debug)]
struct Subspace {
    columns: [usize; 3],
    centre: Vec3,
    /// The ranges of the acute and the obtuse angles.
    sources: [(f64, f64); 2],
    usual_cost: f64,
    deviation: f64,
}

pub(super) fn fit(table: &Matrix) -> Fit {
    let robust = |column: usize| {
        let mut values: Vec<f64> = table.column(column).collect();
        let [low, middle, high] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values, share).unwrap_or(0.0));
        (middle, if high > low { high - low } else { 1.0 })
    };
    let scaling: Option<Vec<_>> = (table.columns() > 3).then(|| (0..table.columns()).map(robust).collect());
    let scaled = scaling.as_ref().map_or_else(|| table.clone(), |scaling| table.rescaled(scaling));
    let count = table.columns().max(3);
    let triples: Vec<[usize; 3]> = (0..count)
        .flat_map(|a| (a + 1..count).flat_map(move |b| (b + 1..count).map(move |c| [a, b, c])))
        .collect();
    let subspaces = triples.into_par_iter().map(|columns| Subspace::fit(&scaled, columns)).collect();
    scoring_itself(Rod { scaling, subspaces }, table)
}

fn point(row: &[f64], columns: [usize; 3]) -> Vec3 {
    let [x, y, z] = columns.map(|column| row.get(column).copied().unwrap_or(0.0));
    Vec3::new(x, y, z)
}

impl Subspace {
    fn fit(table: &Matrix, columns: [usize; 3]) -> Self {
        let points: Vec<Vec3> = table.rows().map(|row| point(row, columns)).collect();
        let mut distinct = points.clone();
        distinct
            .sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
        distinct.dedup();
        let mut space = Self {
            columns,
            centre: geometric_median(&distinct),
            sources: TARGETS,
            usual_cost: 0.0,
            deviation: 0.0,
        };
        let polar: Vec<(f64, f64)> = points.iter().map(|&point| space.polar(point)).collect();
        for &(angle, _) in &polar {
            let (low, high) = &mut space.sources[usize::from(angle > FRAC_PI_2)];
            *low = low.min(angle);
            *high = high.max(angle);
        }
        let costs: Vec<f64> = polar.into_iter().map(|polar| space.cost(polar)).collect();
        space.usual_cost = median(costs.iter().copied());
        let deviations = || costs.iter().map(|cost| (cost - space.usual_cost).abs());
        let usual = median(deviations());
        // Where most rows are copies, the others must still differ among themselves.
        space.deviation = if usual > 0.0 {
            usual
        } else {
            median(deviations().filter(|&deviation| deviation > 0.0)).max(1e-100)
        };
        space
    }

    /// The angle between the centre and the offset from it, and the length of that offset.
    fn polar(&self, point: Vec3) -> (f64, f64) {
        let offset = point - self.centre;
        let cos = offset.dot(self.centre) / (offset.norm() * self.centre.norm());
        (if cos.is_finite() { cos.clamp(-1.0, 1.0).acos() } else { FRAC_PI_2 }, offset.norm())
    }

    fn cost(&self, (angle, length): (f64, f64)) -> f64 {
        let side = usize::from(angle > FRAC_PI_2);
        let (low, high) = self.sources[side];
        let (to_low, to_high) = TARGETS[side];
        let cos = (to_low + (angle - low) / (high - low) * (to_high - to_low)).cos();
        length.powi(3) * cos * (1.0 - cos * cos)
    }

    fn deviations(&self, row: &[f64]) -> f64 {
        0.6745 * (self.cost(self.polar(point(row, self.columns))) - self.usual_cost).abs() / self.deviation
    }
}

/// Weiszfeld's steps, with Vardi and Zhang's rule for landing on a point.
fn geometric_median(points: &[Vec3]) -> Vec3 {
    let mut centre = points.iter().fold(Vec3::default(), |sum, &point| sum + point) / points.len() as f64;
    for _ in 0..MOST_STEPS {
        let mut pull = Vec3::default();
        let mut total = 0.0;
        let mut is_on_point = false;
        for &point in points {
            let distance = (point - centre).norm();
            let weight = if distance > 0.0 { distance.recip() } else { 0.0 };
            pull += (point - centre) * weight;
            total += weight;
            is_on_point = is_on_point || distance == 0.0;
        }
        let share = if is_on_point { (1.0 - pull.norm().recip()).max(0.0) } else { 1.0 };
        let step = if total > 0.0 { pull * (share / total) } else { Vec3::default() };
        centre += step;
        if step.norm() < 1e-5 {
            break;
        }
    }
    centre
}

impl Model for Rod {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        let Some(scaling) = &self.scaling else { return rows.each(|row| self.subspaces[0].deviations(row)) };
        rows.rescaled(scaling).each(|row| {
            self.subspaces.iter().map(|space| 1.0 / (1.0 + (-space.deviations(row)).exp())).sum::<f64>()
                / self.subspaces.len() as f64
        })
    }
}
