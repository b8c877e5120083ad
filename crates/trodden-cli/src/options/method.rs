use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use trodden::{
    FeatureOptions, Form, Length, MethodOptions, Scorer,
    tabular::{DetectorOptions, Smoothing},
};

use super::count;

/// Which of MiPo's features a trip gets.
#[derive(Debug, Args)]
#[command(next_help_heading = "Features")]
pub(crate) struct FeatureArgs {
    /// The form of the table
    #[arg(long, default_value = "default")]
    features: FormArg,
    /// Bins of angle [default: 16, or for the paper's forms half the mean number of fixes, at most 30]
    #[arg(long, value_name = "N", value_parser = count)]
    bins: Option<NonZeroUsize>,
    /// Take the median distance of each bin, and not the mean
    #[arg(long)]
    medians: bool,
    /// Give shares of the fixes, and not counts
    #[arg(long)]
    shares: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FormArg {
    /// Places at equal distances along the trip
    Default,
    /// The authors' script
    Paper,
    /// Algorithm 2 of the paper
    Standard,
    /// Algorithm 1: bins round the full circle
    General,
    /// Equation 8: counts by quadrant
    Quadrants,
}

/// The settings of the published methods.
#[derive(Debug, Args)]
#[command(next_help_heading = "Published methods")]
pub(crate) struct MethodArgs {
    /// The k of the detectors that have one [default: 15]
    #[arg(long, value_name = "N", value_parser = count)]
    neighbours: Option<NonZeroUsize>,
    /// Let a trip's neighbours have a say in its score
    #[arg(long, value_name = "HOW")]
    smoothing: Option<SmoothingArg>,
    /// The side of the grid cells of ibat, iboat and atdc
    #[arg(long, value_name = "LENGTH", default_value = "200m")]
    cell: Length,
    /// Fixes the choices of the random methods
    #[arg(long, value_name = "N", default_value_t = DetectorOptions::default().seed)]
    seed: u64,
    #[command(flatten)]
    features: FeatureArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum SmoothingArg {
    /// Average over the 100 nearest trips: NA(F)
    AverageFixed,
    /// Average over --neighbours trips: NA(V)
    Average,
    /// Score the medoid of each neighbourhood
    Representative,
}

impl FeatureArgs {
    pub fn options(&self) -> FeatureOptions {
        let form = match self.features {
            FormArg::Default => Form::Plain,
            FormArg::Paper => Form::Script,
            FormArg::Standard => Form::Standard,
            FormArg::General => Form::General,
            FormArg::Quadrants => Form::Quadrants,
        };
        FeatureOptions { form, bins: self.bins, medians: self.medians, shares: self.shares }
    }
}

impl MethodArgs {
    /// Whether something was set that the default detector would ignore.
    pub fn are_set(&self) -> bool {
        self.neighbours.is_some() || self.are_tabular()
    }

    /// Whether something was set that only a tabular detector uses.
    pub fn are_tabular(&self) -> bool {
        self.smoothing.is_some() || self.features.options() != FeatureOptions::default()
    }

    pub fn options(&self, scorer: Scorer) -> MethodOptions {
        MethodOptions {
            scorer,
            features: self.features.options(),
            detector: DetectorOptions {
                neighbours: self.neighbours.unwrap_or(DetectorOptions::default().neighbours),
                seed: self.seed,
            },
            smoothing: match self.smoothing {
                None => Smoothing::None,
                Some(SmoothingArg::AverageFixed) => Smoothing::AverageFixed,
                Some(SmoothingArg::Average) => Smoothing::Average,
                Some(SmoothingArg::Representative) => Smoothing::Representative,
            },
            cell: self.cell,
        }
    }
}
