//! Ways to let a row's neighbours have a say in its score.

use super::{Detector, DetectorOptions, Matrix, Neighbours, shift::medoid};
use crate::base::stats::mean_and_sd;

/// The neighbourhood that Yang, Rahardja and Fränti advise for averaging.
const FIXED_NEIGHBOURS: usize = 100;

/// What is done around the detectors. A neighbourhood includes the row itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Smoothing {
    /// Nothing.
    #[default]
    None,
    /// Neighbourhood averaging over 100 rows: the MiPo paper's NA(F). With several detectors, this is the
    /// regional ensemble.
    AverageFixed,
    /// The same over the detector's own number of neighbours: NA(V).
    Average,
    /// Neighbourhood representative: each row is replaced by the medoid of its neighbourhood first.
    Representative,
}

impl Smoothing {
    /// Scores `table`. The scores of several `detectors` are standardised, and then averaged.
    pub fn scores(self, table: &Matrix, detectors: &[Detector], options: DetectorOptions) -> Vec<f64> {
        let k = if self == Self::AverageFixed { FIXED_NEIGHBOURS } else { options.neighbours.get() };
        // A neighbourhood of all rows would give them all one score.
        let k = if k < table.len() { k } else { table.len().div_ceil(2) };
        let search = (self != Self::None && !table.is_empty()).then(|| Neighbours::new(table, k));
        let medoids = search.as_ref().filter(|_| self == Self::Representative).map(|search| {
            Matrix::from_values(
                table.columns(),
                search.of_new(table, |_, nearest| medoid(table, nearest)).concat(),
            )
        });
        let scores = combined(medoids.as_ref().unwrap_or(table), detectors, options);
        match search.filter(|_| medoids.is_none()) {
            Some(search) => search.of_new(table, |_, nearest| {
                nearest.iter().map(|near| scores[near.row]).sum::<f64>() / nearest.len() as f64
            }),
            None => scores,
        }
    }
}

fn combined(table: &Matrix, detectors: &[Detector], options: DetectorOptions) -> Vec<f64> {
    let scores = |detector: Detector| {
        let scores = detector.fit(table, options).scores;
        // ABOD's scores span many powers of ten, and no mean or threshold could use them as they are.
        let even = |score: f64| -(-score).max(f64::EPSILON.powi(4)).log10();
        if detector == Detector::Abod { scores.into_iter().map(even).collect() } else { scores }
    };
    if let &[only] = detectors {
        return scores(only);
    }
    let mut sums = vec![0.0; table.len()];
    for own in detectors.iter().copied().map(scores) {
        let (mean, sd) = mean_and_sd(own.iter().copied());
        let share = if sd > 0.0 { 1.0 / sd / detectors.len() as f64 } else { 0.0 };
        sums.iter_mut().zip(own).for_each(|(sum, score)| *sum += (score - mean) * share);
    }
    sums
}
