use std::num::NonZeroUsize;

use crate::{
    base::{Period, Setting},
    corridors::{StreamOptions, StreamRules},
    record,
    stored::v2,
    tracks::TripRules,
};

/// Fewer than a file run keeps, so that a checkpoint is small and a query quick.
const MAX_CLUSTERS: NonZeroUsize = NonZeroUsize::new(100_000).expect("it is not zero");

/// The user's wishes for a live feed. The default derives everything from the first fixes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WatchOptions {
    /// How fixes become micro-clusters.
    pub stream: StreamOptions,
    /// How far behind the newest fix another may be, and still be used.
    pub lateness: Option<Period>,
    /// The stretch of the feed's own time that parameters are derived from.
    pub warm_up: Period,
    /// Whether to report objects that leave the corridors.
    pub strayings: bool,
    /// The rules of a [`Model`](crate::outliers::Model), if finished trips are wanted for it.
    pub trips: Option<TripRules>,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self {
            stream: StreamOptions { max_clusters: MAX_CLUSTERS, ..StreamOptions::default() },
            lateness: None,
            warm_up: Period::derived(1800.0),
            strayings: true,
            trips: None,
        }
    }
}

impl WatchOptions {
    /// These options with all that has been derived filled in.
    pub(super) fn settled(self, rules: &StreamRules, lateness: Period) -> Self {
        let stream = StreamOptions {
            radius: Some(rules.radius),
            life: Some(rules.life),
            gap: Some(rules.gap),
            max_speed: rules.speed_limit.map_or(Setting::Off, |limit| Setting::Fixed(limit.speed)),
            resolution: Some(rules.resolution),
            ..self.stream
        };
        Self { stream, lateness: Some(lateness), ..self }
    }

    /// The names of the options on parameters that have another value in `other`.
    pub(super) fn differences_from(&self, other: &Self) -> Vec<&'static str> {
        let own = &self.stream;
        let differences = [
            ("radius", own.radius != other.stream.radius),
            ("life", own.life != other.stream.life),
            ("gap", own.gap != other.stream.gap),
            ("max-speed", own.max_speed != other.stream.max_speed),
            ("partition", own.partition != other.stream.partition),
            ("resolution", own.resolution != other.stream.resolution),
            ("policy", own.policy != other.stream.policy),
            ("max-clusters", own.max_clusters != other.stream.max_clusters),
            ("merge", own.merging != other.stream.merging),
            ("lateness", self.lateness != other.lateness),
            ("warm-up", self.warm_up != other.warm_up),
        ];
        differences.into_iter().filter_map(|(name, differs)| differs.then_some(name)).collect()
    }
}

record!(WatchOptions => v2::WatchOptions {
    stream, lateness as lateness_s, warm_up as warm_up_s, strayings, trips,
});
