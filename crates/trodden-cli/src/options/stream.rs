use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use trodden::{Length, Merging, Partition, Period, Policy, Setting, Speed, StreamOptions};

/// How fixes become micro-clusters.
#[derive(Debug, Args)]
#[command(next_help_heading = "Micro-clusters (each quantity is derived from the data, unless set)")]
pub(crate) struct StreamArgs {
    /// The finest detail: a segment joins a micro-cluster nearer than this, such as 200m
    #[arg(long, value_name = "LENGTH")]
    radius: Option<Length>,
    /// How long a micro-cluster takes in segments, such as 6h
    #[arg(long, value_name = "DURATION")]
    life: Option<Period>,
    /// Never bridge a longer silence, such as 10min
    #[arg(long, value_name = "DURATION")]
    gap: Option<Period>,
    /// Drop fixes that imply a higher speed, such as 35kn, or `off`
    #[arg(long, value_name = "SPEED")]
    max_speed: Option<Setting<Speed>>,
    /// Where tracks are cut into segments
    #[arg(long, default_value = "mdl")]
    partition: PartitionArg,
    /// The detail that MDL ignores
    #[arg(long, value_name = "LENGTH")]
    resolution: Option<Length>,
    /// When a micro-cluster expires
    #[arg(long, default_value = "life")]
    policy: PolicyArg,
    /// The most micro-clusters to keep [default: 1000000, or 100000 on a live feed]
    #[arg(long, value_name = "N", value_parser = super::count)]
    max_clusters: Option<NonZeroUsize>,
    /// How room is made beyond that
    #[arg(long, default_value = "place")]
    merge: MergeArg,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum PartitionArg {
    /// Where they turn, by minimum description length
    Mdl,
    /// At every fix
    Steps,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum PolicyArg {
    /// One life after its creation, as in CC_TRS
    Life,
    /// At the end of its time bin of one life
    Window,
    /// Never, as in TCMM
    Forever,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum MergeArg {
    /// Merge one place across time, then evict the lightest
    Place,
    /// Merge neighbours in time however far apart, as in the paper
    Time,
}

impl StreamArgs {
    pub fn options(&self) -> StreamOptions {
        self.over(StreamOptions::default())
    }

    /// `unset` gives the cap, unless the user has.
    pub fn over(&self, unset: StreamOptions) -> StreamOptions {
        StreamOptions {
            radius: self.radius,
            life: self.life,
            gap: self.gap,
            max_speed: self.max_speed.unwrap_or_default(),
            partition: match self.partition {
                PartitionArg::Mdl => Partition::Mdl,
                PartitionArg::Steps => Partition::Steps,
            },
            resolution: self.resolution,
            policy: match self.policy {
                PolicyArg::Life => Policy::Life,
                PolicyArg::Window => Policy::Window,
                PolicyArg::Forever => Policy::Forever,
            },
            max_clusters: self.max_clusters.unwrap_or(unset.max_clusters),
            merging: match self.merge {
                MergeArg::Place => Merging::Place,
                MergeArg::Time => Merging::Time,
            },
        }
    }
}
