use std::num::NonZeroUsize;

use crate::{Period, Setting, StreamOptions, StreamRules, TripRules, record, stored::v2};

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
    /// The rules of a [`Model`](crate::Model), if finished trips are wanted for it.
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

    /// The name of an option that is set here, and to another value in `kept`.
    pub(super) fn conflict_with(&self, kept: &Self) -> Option<&'static str> {
        let unset = Self::default();
        macro_rules! first_conflict {
            ($($name:literal: $($field:ident).+),+) => {
                None$(.or((self.$($field).+ != unset.$($field).+ && self.$($field).+ != kept.$($field).+).then_some($name)))+
            };
        }
        first_conflict!(
            "radius": stream.radius, "life": stream.life, "gap": stream.gap, "max-speed": stream.max_speed,
            "partition": stream.partition, "resolution": stream.resolution, "policy": stream.policy,
            "max-clusters": stream.max_clusters, "merge": stream.merging, "lateness": lateness
        )
    }
}

record!(WatchOptions => v2::WatchOptions {
    stream, lateness as lateness_s, warm_up as warm_up_s, strayings, trips,
});
