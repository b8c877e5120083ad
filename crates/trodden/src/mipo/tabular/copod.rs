use rayon::prelude::*;

use super::{Fit, Matrix, Model, scoring_itself};
use crate::base::stats::mean_and_sd;

#[derive(Debug)]
struct Copod {
    /// The sorted values of each column, and its third central moment.
    columns: Vec<(Vec<f64>, f64)>,
    /// The surprise of a tail, by the number of rows in it.
    surprises: Vec<f64>,
}

pub(super) fn fit(table: &Matrix) -> Fit {
    let study = |column: usize| {
        let mut values = table.column(column).collect::<Vec<_>>();
        let (mean, _) = mean_and_sd(table.column(column));
        values.sort_unstable_by(f64::total_cmp);
        (values, table.column(column).map(|value| (value - mean).powi(3)).sum())
    };
    // A new row may lie beyond all others, and then makes a tail of its own.
    let surprises =
        (0..=table.len()).map(|rows| (table.len() as f64 / (rows as f64).max(0.5)).ln()).collect();
    scoring_itself(
        Copod { columns: (0..table.columns()).into_par_iter().map(study).collect(), surprises },
        table,
    )
}

impl Model for Copod {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        let of_column = |(column, (sorted, skew)): (usize, &(Vec<f64>, f64))| -> Vec<f64> {
            let surprise = |value: f64| {
                let below = sorted.partition_point(|&other| other < value);
                let is_unique = sorted.get(below) == Some(&value) && sorted.get(below + 1) != Some(&value);
                let up_to =
                    if is_unique { below + 1 } else { sorted.partition_point(|&other| other <= value) };
                let left = self.surprises[up_to];
                let right = self.surprises[sorted.len() - below];
                let skewed = if *skew <= 0.0 { left } else { 0.0 } + if *skew >= 0.0 { right } else { 0.0 };
                skewed.max(f64::midpoint(left, right))
            };
            rows.column(column).map(surprise).collect()
        };
        let columns: Vec<_> = self.columns.par_iter().enumerate().map(of_column).collect();
        (0..rows.len()).map(|row| columns.iter().map(|column| column[row]).sum()).collect()
    }
}
