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
    /// Where tracks are cut into segments [default: mdl]
    #[arg(long)]
    partition: Option<PartitionArg>,
    /// The detail that MDL ignores
    #[arg(long, value_name = "LENGTH")]
    resolution: Option<Length>,
    /// When a micro-cluster expires [default: life]
    #[arg(long)]
    policy: Option<PolicyArg>,
    /// The most micro-clusters to keep [default: 1000000, or 100000 on a live feed]
    #[arg(long, value_name = "N", value_parser = super::count)]
    max_clusters: Option<NonZeroUsize>,
    /// How room is made beyond that [default: place]
    #[arg(long)]
    merge: Option<MergeArg>,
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
    pub fn given(&self) -> [Option<&'static str>; 9] {
        [
            self.radius.and(Some("radius")),
            self.life.and(Some("life")),
            self.gap.and(Some("gap")),
            self.max_speed.and(Some("max-speed")),
            self.partition.and(Some("partition")),
            self.resolution.and(Some("resolution")),
            self.policy.and(Some("policy")),
            self.max_clusters.and(Some("max-clusters")),
            self.merge.and(Some("merge")),
        ]
    }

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
            partition: match self.partition.unwrap_or(PartitionArg::Mdl) {
                PartitionArg::Mdl => Partition::Mdl,
                PartitionArg::Steps => Partition::Steps,
            },
            resolution: self.resolution,
            policy: match self.policy.unwrap_or(PolicyArg::Life) {
                PolicyArg::Life => Policy::Life,
                PolicyArg::Window => Policy::Window,
                PolicyArg::Forever => Policy::Forever,
            },
            max_clusters: self.max_clusters.unwrap_or(unset.max_clusters),
            merging: match self.merge.unwrap_or(MergeArg::Place) {
                MergeArg::Place => Merging::Place,
                MergeArg::Time => Merging::Time,
            },
        }
    }
}
