use std::num::NonZeroUsize;

use trodden::tabular::Threshold;

/// Which trips are flagged.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Scores and flags")]
pub(crate) struct FlagArgs {
    /// Flag the N most unusual trips [default: those above a threshold drawn from the scores]
    #[arg(long, value_name = "N", value_parser = super::count)]
    top: Option<NonZeroUsize>,
    /// Draw that threshold by one of the published two-stage rules
    #[arg(long, value_name = "RULE", conflicts_with = "top")]
    threshold: Option<ThresholdArg>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ThresholdArg {
    /// The median plus 3 deviations from it
    Mad,
    /// The mean plus 3 standard deviations
    Sd,
    /// The upper quartile plus 1.5 interquartile ranges
    Iqr,
}

impl FlagArgs {
    pub fn top(&self) -> Option<usize> {
        self.top.map(NonZeroUsize::get)
    }

    pub fn threshold(&self) -> Option<Threshold> {
        self.threshold.map(|rule| match rule {
            ThresholdArg::Mad => Threshold::Mad(3.0),
            ThresholdArg::Sd => Threshold::Sd(3.0),
            ThresholdArg::Iqr => Threshold::Iqr(1.5),
        })
    }
}
