use std::num::NonZeroUsize;

use trodden::{CorridorOptions, Method};
use trodden_io::{Error, ReadOptions};

use super::count;

/// How micro-clusters become corridors.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Corridors")]
pub(crate) struct DrawingArgs {
    /// Use only movement from this time on
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Use only movement before this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// The fewest distinct objects that make a corridor [default: 3, or 2 among under five]
    #[arg(long, value_name = "N", value_parser = count)]
    min_objects: Option<NonZeroUsize>,
    /// The fewest passes that make a corridor (MinLns) [default: derived]
    #[arg(long, value_name = "N", value_parser = count)]
    min_traffic: Option<NonZeroUsize>,
    /// How corridors are drawn
    #[arg(long, default_value = "ridges")]
    method: MethodArg,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum MethodArg {
    /// Follow the traffic round bends, from junction to junction
    Ridges,
    /// As in the CC_TRS paper: DBSCAN over the micro-clusters, and a swept line for each cluster
    Paper,
    /// Batch TRACLUS, with no micro-clusters; only for `trodden corridors`
    Traclus,
}

impl DrawingArgs {
    pub fn is_traclus(&self) -> bool {
        self.method == MethodArg::Traclus
    }

    /// Times are in the zone of `reading`.
    pub fn options(&self, reading: &ReadOptions) -> trodden_io::Result<CorridorOptions> {
        let (from, until) =
            trodden_io::parse_time_range(self.from.as_deref(), self.until.as_deref(), reading)?;
        let method = if self.method == MethodArg::Paper { Method::Paper } else { Method::Ridges };
        Ok(CorridorOptions {
            method,
            from,
            until,
            min_objects: self.min_objects,
            min_traffic: self.min_traffic,
        })
    }

    /// The same where only the micro-clusters are kept.
    pub fn stream_options(&self, reading: &ReadOptions) -> trodden_io::Result<CorridorOptions> {
        if self.is_traclus() {
            return Err(Error::Option("TRACLUS needs all trips at once; choose another --method".into()));
        }
        self.options(reading)
    }

    /// The likeliest reason for finding nothing, and its remedy.
    pub fn why_none(&self) -> &'static str {
        if self.from.is_some() || self.until.is_some() {
            "check that --from and --until lie within the data, or widen them"
        } else if self.min_traffic.is_some() || self.min_objects.is_some_and(|objects| objects.get() > 1) {
            "lower --min-traffic or --min-objects"
        } else {
            "--min-objects 1 admits the ways of a single object, and --radius must be well under a way's length and over its scatter"
        }
    }
}
