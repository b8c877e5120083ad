//! Outlier detectors for any table of numbers, and what may follow them.
//!
//! ```
//! use trodden::mipo::tabular::{Detector, DetectorOptions, Matrix};
//!
//! let table = Matrix::new(2, vec![0.0, 0.0, 1.0, 0.1, 0.3, 1.1, 1.2, 1.4, 5.0, 3.5])?;
//! let fitted = Detector::Lof.fit(&table, DetectorOptions::default());
//! assert!(fitted.scores()[4] > fitted.scores()[0]);
//! assert!(fitted.score(&Matrix::new(2, vec![40.0, 40.0])?)?[0] > fitted.scores()[4]);
//! # Ok::<(), trodden::Error>(())
//! ```

mod abod;
mod copod;
mod covariance;
mod iforest;
mod knn;
mod lof;
mod matrix;
mod mcd;
mod nc;
mod neighbours;
mod odin;
mod pca;
mod rod;
mod scan;
mod shift;
mod smoothing;
mod svm;
mod threshold;

use std::{num::NonZeroUsize, str::FromStr};

pub(crate) use self::{iforest::average_path, matrix::distance, neighbours::Neighbours, scan::Scanner};
pub use self::{
    matrix::Matrix,
    smoothing::Smoothing,
    threshold::{Threshold, centre_and_unit},
};
use crate::base::{Error, Result};

/// A way to score the rows of a table. Higher is always more unusual.
///
/// Those that PyOD has give its scores, except where identical rows would break it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detector {
    /// The distance to the k-th neighbour (Ramaswamy, Rastogi and Shim 2000).
    Knn,
    /// The local outlier factor (Breunig et al. 2000).
    Lof,
    /// Minus the variance of the angles between neighbours (Kriegel, Schubert and Zimek 2008).
    Abod,
    /// Minus the number of rows that have it as a neighbour, over k (Hautamäki et al. 2004).
    Odin,
    /// The negative weights that its neighbours need to rebuild it.
    Nc,
    /// How far it moves towards the mean of its neighbours (Yang, Rahardja and Fränti 2021).
    Mod,
    /// That, plus how far its neighbours move.
    ModPlus,
    /// How far it moves towards the medoid of its neighbours.
    Dod,
    /// That, plus how far its neighbours move.
    DodPlus,
    /// The isolation forest (Liu, Ting and Zhou 2008).
    IForest,
    /// The squared Mahalanobis distance under the minimum covariance determinant (Rousseeuw 1984).
    Mcd,
    /// The one-class support vector machine (Schölkopf et al. 2001).
    Svm,
    /// PyOD's weighted distances to the principal axes.
    Pca,
    /// Tail probabilities, column by column (Li et al. 2020).
    Copod,
    /// Rotation costs in every three columns (Almardeny, Boujnah and Cleary 2020).
    Rod,
}

/// The settings of a [`Detector`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DetectorOptions {
    /// The k of the detectors that have one. A table with no more other rows than that uses half of them.
    pub neighbours: NonZeroUsize,
    /// Fixes the choices of the random detectors.
    pub seed: u64,
}

impl Default for DetectorOptions {
    /// 15 neighbours, as in the MiPo paper.
    fn default() -> Self {
        Self { neighbours: NonZeroUsize::MIN.saturating_add(14), seed: 1 }
    }
}

/// What a detector has learned.
trait Model: std::fmt::Debug + Send + Sync {
    fn score(&self, rows: &Matrix) -> Vec<f64>;
}

/// A model, and the scores of the rows that it learned from.
type Fit = (Box<dyn Model>, Vec<f64>);

/// For models that score their own rows as they would any others.
fn scoring_itself(model: impl Model + 'static, table: &Matrix) -> Fit {
    let scores = model.score(table);
    (Box::new(model), scores)
}

/// A detector that has learned from a table.
#[derive(Debug)]
pub struct Fitted {
    model: Option<Box<dyn Model>>,
    columns: usize,
    scores: Vec<f64>,
}

impl Detector {
    /// Every detector, with its name.
    pub const ALL: [(Self, &str); 15] = [
        (Self::Knn, "knn"),
        (Self::Lof, "lof"),
        (Self::Abod, "abod"),
        (Self::Odin, "odin"),
        (Self::Nc, "nc"),
        (Self::Mod, "mod"),
        (Self::ModPlus, "mod+"),
        (Self::Dod, "dod"),
        (Self::DodPlus, "dod+"),
        (Self::IForest, "iforest"),
        (Self::Mcd, "mcd"),
        (Self::Svm, "svm"),
        (Self::Pca, "pca"),
        (Self::Copod, "copod"),
        (Self::Rod, "rod"),
    ];

    /// Learns from `table`, and scores its rows. With under two rows, every score is 0.
    pub fn fit(self, table: &Matrix, options: DetectorOptions) -> Fitted {
        let columns = table.columns();
        if table.len() < 2 {
            return Fitted { model: None, columns, scores: vec![0.0; table.len()] };
        }
        // If all other rows were neighbours, every row would be measured by the outlier.
        let k = Some(options.neighbours.get())
            .filter(|&k| k < table.len() - 1)
            .unwrap_or(((table.len() - 1) / 2).max(1));
        let (model, scores) = match self {
            Self::Knn => knn::fit(table, k),
            Self::Lof => lof::fit(table, k),
            Self::Abod => abod::fit(table, k),
            Self::Odin => odin::fit(table, k),
            Self::Nc => nc::fit(table, k),
            Self::Mod | Self::ModPlus => shift::fit(table, k, shift::mean, self == Self::ModPlus),
            Self::Dod | Self::DodPlus => shift::fit(table, k, shift::medoid, self == Self::DodPlus),
            Self::IForest => iforest::fit(table, options.seed),
            Self::Mcd => mcd::fit(table, options.seed),
            Self::Svm => svm::fit(table),
            Self::Pca => pca::fit(table),
            Self::Copod => copod::fit(table),
            Self::Rod => rod::fit(table),
        };
        Fitted { model: Some(model), columns, scores }
    }
}

impl FromStr for Detector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        found
            .map(|(detector, _)| detector)
            .ok_or_else(|| Error::invalid(text, "a detector, such as lof, knn or abod"))
    }
}

impl Fitted {
    /// The scores of the rows that it learned from. No row counts as its own neighbour.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The scores of new rows, on the same scale. Each is scored alone.
    ///
    /// # Errors
    /// If they have another number of columns.
    pub fn score(&self, rows: &Matrix) -> Result<Vec<f64>> {
        if rows.columns() != self.columns {
            let shapes = format!("{} columns, against {}", rows.columns(), self.columns);
            return Err(Error::invalid(shapes, "as many as the detector learned from"));
        }
        Ok(self.model.as_ref().map_or_else(|| vec![0.0; rows.len()], |model| model.score(rows)))
    }
}

#[cfg(test)]
mod tests;
