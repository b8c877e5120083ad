//! Options as the command line spells them, for programs that drive the engines themselves.

use clap::Parser;
use trodden::{
    CorridorOptions, FeatureOptions, GroupOptions, Space, StreamOptions, TripOptions, WatchOptions,
    tabular::Threshold,
};
use trodden_io::{ReadOptions, SavedModel, Within};

use crate::options::{DrawingArgs, FeatureArgs, FeedArgs, FlagArgs, GroupArgs, ReadArgs, TripArgs};

/// Those of `trodden outliers` and `trodden features` that name no file.
#[derive(Debug, Parser)]
#[command(no_binary_name = true)]
pub struct TripSettings {
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    cutting: TripArgs,
    #[command(flatten)]
    groups: GroupArgs,
    #[command(flatten)]
    flags: FlagArgs,
    #[command(flatten)]
    features: FeatureArgs,
}

/// Those of `trodden corridors` and `trodden watch` that name no file.
#[derive(Debug, Parser)]
#[command(no_binary_name = true)]
pub struct CorridorSettings {
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    feed: FeedArgs,
    #[command(flatten)]
    drawing: DrawingArgs,
}

#[expect(clippy::missing_errors_doc, reason = "each fails if an option is invalid")]
impl TripSettings {
    /// From words such as `--gap=30min`.
    pub fn of(arguments: &[String]) -> anyhow::Result<Self> {
        Ok(Self::try_parse_from(arguments)?)
    }

    /// What trips must share, by the options or else by the model.
    pub fn within(&self, model: Option<&SavedModel>) -> trodden_io::Result<Option<Within>> {
        self.groups.within(&self.reading, model)
    }

    /// How rows are read, with the columns that are kept and the one that `within` needs.
    pub fn reading(&self, within: Option<&Within>) -> trodden_io::Result<ReadOptions> {
        self.reading.keeping(self.kept(), None, within)
    }

    /// The columns that results show.
    pub fn kept(&self) -> &[String] {
        &self.cutting.keep
    }

    /// How trips are cut.
    pub fn cutting(&self) -> TripOptions {
        self.cutting.options()
    }

    /// How they are grouped, but for strata.
    pub fn groups(&self, space: Space) -> trodden_io::Result<GroupOptions> {
        self.groups.options(space)
    }

    /// The rule for the threshold.
    pub fn threshold(&self) -> Option<Threshold> {
        self.flags.threshold()
    }

    /// Which of MiPo's features a trip gets.
    pub fn features(&self) -> FeatureOptions {
        self.features.options()
    }
}

#[expect(clippy::missing_errors_doc, reason = "each fails if an option is invalid")]
impl CorridorSettings {
    /// From words such as `--radius=200m`.
    pub fn of(arguments: &[String]) -> anyhow::Result<Self> {
        Ok(Self::try_parse_from(arguments)?)
    }

    /// How rows are read.
    pub fn reading(&self) -> trodden_io::Result<ReadOptions> {
        self.reading.options()
    }

    /// How a live feed is summed up.
    pub fn watching(&self) -> WatchOptions {
        self.feed.options()
    }

    /// How a whole table is.
    pub fn streaming(&self) -> StreamOptions {
        self.feed.stream.options()
    }

    /// How corridors are drawn.
    pub fn drawing(&self) -> trodden_io::Result<CorridorOptions> {
        self.drawing.stream_options(&self.reading()?)
    }
}
