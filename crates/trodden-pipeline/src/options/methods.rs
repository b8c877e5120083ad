//! The settings of MiPo's features, and of the published detectors.

use std::num::NonZeroUsize;

use trodden::{
    Length,
    mipo::{
        FeatureOptions, Form, MethodOptions, Scorer,
        tabular::{DetectorOptions, Smoothing},
    },
};

use super::choices;
use crate::{Result, options};

const CELL_M: f64 = 200.0;

options! {
    /// Which of MiPo's features a trip gets.
    pub struct Featuring: "Features" {
        /// The form of the table
        features: Option<Form> => shown_as("FORM"),
        /// Bins of angle
        bins: Option<NonZeroUsize>
            => by_default("16, or for the paper's forms half the mean number of fixes, at most 30"),
        /// Take the median distance of each bin, and not the mean
        medians: bool,
        /// Give shares of the fixes, and not counts
        shares: bool,
    }
}

choices!(Form {
    "default" => Form::Plain, "Places at equal distances along the trip";
    "paper" => Form::Script, "The authors' script";
    "standard" => Form::Standard, "Algorithm 2 of the paper";
    "general" => Form::General, "Algorithm 1: bins round the full circle";
    "quadrants" => Form::Quadrants, "Equation 8: counts by quadrant";
});

options! {
    /// The settings of the published methods.
    pub struct Published: "Published methods" {
        /// The k of the detectors that have one
        neighbours: Option<NonZeroUsize> => by_default(DetectorOptions::default().neighbours),
        /// Let a trip's neighbours have a say in its score
        smoothing: Option<Smoothing> => shown_as("HOW"),
        /// The side of the grid cells of ibat, iboat and atdc
        cell: Option<Length> => by_default(format_args!("{CELL_M}m")),
        /// Fixes the choices of the random methods
        seed: Option<u64> => by_default(DetectorOptions::default().seed),
        /// Which of MiPo's features a trip gets.
        featuring: Featuring,
    }
}

choices!(Smoothing {
    "average-fixed" => Smoothing::AverageFixed, "Average over the 100 nearest trips: NA(F)";
    "average" => Smoothing::Average, "Average over --neighbours trips: NA(V)";
    "representative" => Smoothing::Representative, "Score the medoid of each neighbourhood";
});

impl Featuring {
    /// What the core takes.
    pub fn options(&self) -> FeatureOptions {
        let form = self.features.unwrap_or(FeatureOptions::default().form);
        FeatureOptions { form, bins: self.bins, medians: self.medians, shares: self.shares }
    }
}

impl Published {
    /// Whether something was set that the default detector would ignore.
    pub(crate) fn are_set(&self) -> bool {
        self.neighbours.is_some() || self.are_tabular()
    }

    /// Whether something was set that only a tabular detector uses.
    pub(crate) fn are_tabular(&self) -> bool {
        self.smoothing.is_some() || self.featuring.options() != FeatureOptions::default()
    }

    pub(crate) fn options(&self, scorer: Scorer) -> Result<MethodOptions> {
        let unset = DetectorOptions::default();
        Ok(MethodOptions {
            scorer,
            features: self.featuring.options(),
            detector: DetectorOptions {
                neighbours: self.neighbours.unwrap_or(unset.neighbours),
                seed: self.seed.unwrap_or(unset.seed),
            },
            smoothing: self.smoothing.unwrap_or(Smoothing::None),
            cell: self.cell.map_or_else(|| Length::from_metres(CELL_M), Ok)?,
        })
    }
}
