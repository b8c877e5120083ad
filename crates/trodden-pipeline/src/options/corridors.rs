//! How fixes become micro-clusters, and those become corridors.

use std::num::NonZeroUsize;

use trodden::{
    CorridorOptions, Length, Period, Setting, Speed, WatchOptions,
    corridors::{Merging, Method, Partition, Policy, StreamOptions},
};
use trodden_io::{ReadOptions, message, option, setting};

use super::{Reading, ValueKind, choices};
use crate::{Error, Message, Result, options};

options! {
    /// From rows to micro-clusters.
    pub struct Clustering: "Micro-clusters (each quantity is derived from the data, unless set)" {
        /// The finest detail: a segment joins a micro-cluster nearer than this, such as 200m
        radius: Option<Length>,
        /// How long a micro-cluster takes in segments, such as 6h
        life: Option<Period>,
        /// Never bridge a longer silence, such as 10min
        gap: Option<Period>,
        /// Drop fixes that imply a higher speed, such as 35kn, or `off`
        max_speed: Option<Setting<Speed>>,
        /// Where tracks are cut into segments
        partition: Option<Partition> => by_default("mdl"),
        /// The detail that MDL ignores
        resolution: Option<Length>,
        /// When a micro-cluster expires
        policy: Option<Policy> => by_default("life"),
        /// The most micro-clusters to keep
        max_clusters: Option<NonZeroUsize> => by_default("1000000, or 100000 on a live feed"),
        /// How room is made beyond that
        merge: Option<Merging> => by_default("place"),
        /// How to read rows.
        reading: Reading,
    }
}

choices!(Partition {
    "mdl" => Partition::Mdl, "Where they turn, by minimum description length";
    "steps" => Partition::Steps, "At every fix";
});

choices!(Policy {
    "life" => Policy::Life, "One life after its creation, as in CC_TRS";
    "window" => Policy::Window, "At the end of its time bin of one life";
    "forever" => Policy::Forever, "Never, as in TCMM";
});

choices!(Merging {
    "place" => Merging::Place, "Merge one place across time, then evict the lightest";
    "time" => Merging::Time, "Merge neighbours in time however far apart, as in the paper";
});

options! {
    /// From the rows of a live feed to micro-clusters.
    pub struct Streaming: "Event time" {
        /// How far behind the newest fix another may be, and still be used
        lateness: Option<Period> => by_default("derived, at least 1min"),
        /// Derive parameters from this much of the feed's own time
        warm_up: Option<Period> => by_default(WatchOptions::default().warm_up),
        /// From rows to micro-clusters.
        clustering: Clustering,
    }
}

options! {
    /// How micro-clusters become corridors.
    pub struct Drawing: "Corridors" {
        /// Use only movement from this time on
        from: Option<String> => shown_as("TIME").taking(ValueKind::Time),
        /// Use only movement before this time
        until: Option<String> => shown_as("TIME").taking(ValueKind::Time),
        /// The fewest distinct objects that make a corridor
        min_objects: Option<NonZeroUsize> => by_default("3, or 2 among under five"),
        /// The fewest passes that make a corridor (MinLns)
        min_traffic: Option<NonZeroUsize> => by_default("derived"),
        /// How corridors are drawn
        method: Option<DrawingMethod> => by_default("ridges"),
    }
}

/// How corridors are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DrawingMethod {
    /// From the micro-clusters.
    Summed(Method),
    /// From all trips at once.
    Traclus,
}

choices!(DrawingMethod {
    "ridges" => DrawingMethod::Summed(Method::Ridges), "Follow the traffic round bends, from junction to junction";
    "paper" => DrawingMethod::Summed(Method::Paper),
        "As in the CC_TRS paper: DBSCAN over the micro-clusters, and a swept line for each cluster";
    "traclus" => DrawingMethod::Traclus, "Batch TRACLUS, with no micro-clusters; only for `trodden corridors`";
});

impl Clustering {
    /// `unset` gives what the user has not.
    pub(crate) fn over(&self, unset: StreamOptions) -> StreamOptions {
        StreamOptions {
            radius: self.radius,
            life: self.life,
            gap: self.gap,
            max_speed: self.max_speed.unwrap_or(unset.max_speed),
            partition: self.partition.unwrap_or(unset.partition),
            resolution: self.resolution,
            policy: self.policy.unwrap_or(unset.policy),
            max_clusters: self.max_clusters.unwrap_or(unset.max_clusters),
            merging: self.merge.unwrap_or(unset.merging),
        }
    }
}

impl Streaming {
    /// What the core takes.
    pub fn options(&self) -> WatchOptions {
        let unset = WatchOptions::default();
        WatchOptions {
            stream: self.clustering.over(unset.stream),
            lateness: self.lateness,
            warm_up: self.warm_up.unwrap_or(unset.warm_up),
            ..unset
        }
    }
}

impl Drawing {
    pub(crate) fn is_traclus(&self) -> bool {
        self.method == Some(DrawingMethod::Traclus)
    }

    /// Times are in the zone of `reading`.
    pub(crate) fn options(&self, reading: &ReadOptions) -> Result<CorridorOptions> {
        let (from, until) =
            trodden_io::parse_time_range(self.from.as_deref(), self.until.as_deref(), reading)?;
        let method =
            if let Some(DrawingMethod::Summed(method)) = self.method { method } else { Method::Ridges };
        Ok(CorridorOptions {
            method,
            from,
            until,
            min_objects: self.min_objects,
            min_traffic: self.min_traffic,
        })
    }

    /// What the core takes where only the micro-clusters are kept. Times are in the zone of `reading`.
    ///
    /// # Errors
    /// If a time cannot be read, or the method needs more than micro-clusters.
    pub fn stream_options(&self, reading: &ReadOptions) -> Result<CorridorOptions> {
        if self.is_traclus() {
            return Err(Error::Option(message![
                "TRACLUS needs all trips at once; choose another ",
                option("method")
            ]));
        }
        self.options(reading)
    }

    /// The likeliest reason for finding nothing, and its remedy.
    pub(crate) fn why_none(&self) -> Message {
        if self.from.is_some() || self.until.is_some() {
            message![
                "check that ",
                option("from"),
                " and ",
                option("until"),
                " lie within the data, or widen them"
            ]
        } else if self.min_traffic.is_some() || self.min_objects.is_some_and(|objects| objects.get() > 1) {
            message!["lower ", option("min-traffic"), " or ", option("min-objects")]
        } else {
            message![
                setting("min-objects", 1),
                " admits the ways of a single object, and ",
                option("radius"),
                " must be well under a way's length and over its scatter"
            ]
        }
    }
}
