use trodden::{Period, WatchOptions};

use super::StreamArgs;

/// How a live feed is put in order and summed up.
#[derive(Debug, clap::Args)]
pub(crate) struct FeedArgs {
    /// How far behind the newest fix another may be, and still be used [default: derived, at least 1min]
    #[arg(long, value_name = "DURATION", help_heading = "Event time")]
    lateness: Option<Period>,
    /// Derive parameters from this much of the feed's own time
    #[arg(long, value_name = "DURATION", help_heading = "Event time", default_value_t = WatchOptions::default().warm_up)]
    warm_up: Period,
    #[command(flatten)]
    pub stream: StreamArgs,
}

impl FeedArgs {
    pub fn options(&self) -> WatchOptions {
        let unset = WatchOptions::default();
        WatchOptions {
            stream: self.stream.over(unset.stream),
            lateness: self.lateness,
            warm_up: self.warm_up,
            ..unset
        }
    }
}
