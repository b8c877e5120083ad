//! FastMCD (Rousseeuw and Van Driessen 1999) on the distinct rows, with scikit-learn's corrections.

use nalgebra::DMatrix;
use rand::{SeedableRng, seq::index};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{
    Fit, Matrix, Model,
    covariance::{Covariance, by_columns},
    scoring_itself,
};
use crate::base::hash;

const STARTS: u64 = 200;
/// The starts are tried on at most this many rows.
const START_ROWS: usize = 1500;
const FINALISTS: usize = 10;
const MOST_STEPS: usize = 30;
/// The share of a normal distribution that the last fit keeps.
const KEPT: f64 = 0.975;

#[derive(Debug)]
struct Mcd(Covariance);

pub(super) fn fit(table: &Matrix, seed: u64) -> Fit {
    let points = by_columns(table.distinct().0);
    let random = |stream: u64| ChaCha8Rng::seed_from_u64(hash::mix(seed) ^ stream);
    let pick = |points: &DMatrix<f64>, count: usize, stream: u64| {
        points.select_columns(&index::sample(&mut random(stream), points.ncols(), count).into_vec())
    };
    let sample = pick(&points, points.ncols().min(START_ROWS), STARTS);
    let start = |stream: u64| concentrate(Covariance::of(pick(&sample, half(&sample), stream)), &sample, 2);
    let smallest = |mut all: Vec<Covariance>, count: usize| {
        all.sort_by(|a, b| a.volume().0.cmp(&b.volume().0).then(a.volume().1.total_cmp(&b.volume().1)));
        all.into_iter().take(count).collect::<Vec<_>>()
    };
    let finalists = smallest((0..STARTS).into_par_iter().map(start).collect(), FINALISTS);
    let best =
        smallest(finalists.into_par_iter().map(|one| concentrate(one, &sample, MOST_STEPS)).collect(), 1)
            .remove(0);
    let raw = concentrate(best, &points, MOST_STEPS);

    let chi_squared = |freedom: usize| ChiSquared::new(freedom as f64).expect("a table has a column");
    let own = chi_squared(table.columns());
    let wider = chi_squared(table.columns() + 2);
    let consistency = |share: f64| if share < 1.0 { share / wider.cdf(own.inverse_cdf(share)) } else { 1.0 };
    let distances =
        raw.scaled(consistency(half(&points) as f64 / points.ncols() as f64)).squared_distances(&points);
    let limit = own.inverse_cdf(KEPT);
    let kept: Vec<usize> = (0..points.ncols()).filter(|&point| distances[point] < limit).collect();
    let mcd = Mcd(Covariance::of(points.select_columns(&kept)).scaled(consistency(KEPT)));
    scoring_itself(mcd, table)
}

/// The number of points that a fit rests on.
fn half(points: &DMatrix<f64>) -> usize {
    (points.ncols() + points.nrows() + 1).div_ceil(2).min(points.ncols())
}

/// Refits to the half of the points nearest to `fit`, for as long as that shrinks it.
fn concentrate(mut fit: Covariance, points: &DMatrix<f64>, most_steps: usize) -> Covariance {
    for step in 0..most_steps {
        let distances = fit.squared_distances(points);
        let mut order = (0..points.ncols()).collect::<Vec<_>>();
        order.select_nth_unstable_by(half(points) - 1, |&a, &b| distances[a].total_cmp(&distances[b]));
        order.truncate(half(points));
        order.sort_unstable();
        let next = Covariance::of(points.select_columns(&order));
        if step > 0 && next.volume() >= fit.volume() {
            break;
        }
        fit = next;
    }
    fit
}

impl Model for Mcd {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.0.squared_distances(&by_columns(rows.clone()))
    }
}
