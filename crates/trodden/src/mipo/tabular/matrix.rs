use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::base::{Error, Result};

/// Beyond this, products of a few values would overflow.
const LARGEST: f64 = 1e30;

/// A table of finite numbers, row after row.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    /// Checks some values.
    ///
    /// # Errors
    /// If they do not fill whole rows, or if one is not a number within ±10³⁰.
    pub fn new(columns: usize, values: Vec<f64>) -> Result<Self> {
        if columns == 0 || !values.len().is_multiple_of(columns) {
            return Err(Error::invalid(columns, "a number of columns that the values fill"));
        }
        match values.iter().find(|value| !(-LARGEST..=LARGEST).contains(*value)) {
            Some(value) => Err(Error::invalid(value, "a finite number within ±1e30")),
            None => Ok(Self { columns, values }),
        }
    }

    pub(crate) fn from_values(columns: usize, values: impl IntoIterator<Item = f64>) -> Self {
        Self { columns, values: values.into_iter().collect() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.columns
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// All rows.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    /// All values, row after row.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    /// The least and the greatest value of a column.
    pub(crate) fn range(&self, column: usize) -> (f64, f64) {
        self.column(column)
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
    }

    pub(crate) fn stacked(mut self, below: Self) -> Self {
        self.values.extend(below.values);
        self
    }

    pub(crate) fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::from_values(self.columns, rows.into_iter().flat_map(|row| self.row(row)).copied())
    }

    /// Each value less its column's centre, over its column's unit.
    pub(crate) fn rescaled(&self, centres_and_units: &[(f64, f64)]) -> Self {
        let mut scaled = self.clone();
        for row in scaled.values.chunks_exact_mut(self.columns) {
            row.iter_mut()
                .zip(centres_and_units)
                .for_each(|(value, (centre, unit))| *value = (*value - centre) / unit);
        }
        scaled
    }

    /// A number for each row, worked out in parallel.
    pub(crate) fn each(&self, score: impl Fn(&[f64]) -> f64 + Sync + Send) -> Vec<f64> {
        self.values.par_chunks_exact(self.columns).map(score).collect()
    }

    /// The table without repeated rows, how often each occurs, and where each of these rows stands there.
    pub(crate) fn distinct(&self) -> (Self, Vec<usize>, Vec<usize>) {
        let mut seen = IndexMap::<Vec<u64>, (usize, usize), RandomState>::default();
        let place = |(index, row): (usize, &[f64])| {
            let entry = seen.entry(row.iter().map(|value| (value + 0.0).to_bits()).collect());
            let place = entry.index();
            entry.or_insert((index, 0)).1 += 1;
            place
        };
        let places = self.rows().enumerate().map(place).collect();
        (
            self.select(seen.values().map(|&(first, _)| first)),
            seen.values().map(|&(_, copies)| copies).collect(),
            places,
        )
    }
}

#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}
