use trodden::{Period, WatchOptions};

use super::StreamArgs;

/// How a live feed is put in order and summed up.
#[derive(Debug, clap::Args)]
pub(crate) struct FeedArgs {
    /// How far behind the newest fix another may be, and still be used [default: derived, at least 1min]
    #[arg(long, value_name = "DURATION", help_heading = "Event time")]
    lateness: Option<Period>,
    /// Derive parameters from this much of the feed's own time [default: 30min]
    #[arg(long, value_name = "DURATION", help_heading = "Event time")]
    warm_up: Option<Period>,
    #[command(flatten)]
    pub stream: StreamArgs,
}

impl FeedArgs {
    /// The names of the options that are set.
    pub fn given(&self) -> Vec<&'static str> {
        let own = [self.lateness.and(Some("lateness")), self.warm_up.and(Some("warm-up"))];
        self.stream.given().into_iter().chain(own).flatten().collect()
    }

    pub fn options(&self) -> WatchOptions {
        let unset = WatchOptions::default();
        WatchOptions {
            stream: self.stream.over(unset.stream),
            lateness: self.lateness,
            warm_up: self.warm_up.unwrap_or(unset.warm_up),
            ..unset
        }
    }
}
