//! The incremental engine: push fixes, and ask for corridors at any moment.

mod feed;
mod rules;

use std::borrow::Cow;

pub(crate) use self::feed::Feed;
pub use self::rules::{StreamOptions, StreamRules};
use crate::{
    base::{Error, Progress, Result, Time},
    corridors::{
        drawing,
        drawing::{Corridor, CorridorOptions, Corridors},
        micro::{MicroCluster, MicroClusters, Tally},
        segments::Segment,
    },
    record,
    stored::{is_count, v2},
    tracks::{Dropped, Fixes},
};

/// A large push is replayed in waves of about this many fixes, so that few segments exist at a time.
const WAVE_FIXES: usize = 1 << 16;
/// Each wave looks at every track, so there must not be too many.
const MOST_WAVES: usize = 128;

/// The corridors of some fixes. What the options leave open is derived from them.
///
/// # Errors
/// If `progress` cancels.
pub fn find_corridors(
    fixes: Fixes,
    clustering: &StreamOptions,
    drawing: &CorridorOptions,
    progress: &dyn Progress,
) -> Result<Corridors> {
    let mut stream = Stream::new(StreamRules::derive(&fixes, clustering));
    stream.push(fixes, progress)?;
    stream.finish();
    stream.corridors(drawing, progress)
}

/// A bounded summary of all the movement pushed into it: the online phase of CC_TRS.
///
/// The state is the micro-clusters, up to their cap, and a few fixes for each object heard from
/// within the gap. It can be [stored](crate::stored), and it does not depend on how the fixes were split into pushes.
#[derive(Debug, Clone)]
pub struct Stream {
    rules: StreamRules,
    feed: Feed,
    clusters: MicroClusters,
    rows: u64,
    has_untimed: bool,
}

impl Stream {
    /// An empty summary.
    pub fn new(rules: StreamRules) -> Self {
        Self { rules, feed: Feed::default(), clusters: MicroClusters::default(), rows: 0, has_untimed: false }
    }

    pub(crate) fn of_clusters(rules: StreamRules, clusters: MicroClusters) -> Self {
        Self { clusters, ..Self::new(rules) }
    }

    /// Replays `fixes` in time order. Fixes older than the newest of an earlier push are late, and
    /// dropped. Tracks with no times all start together, before any timed one, at a fix a second.
    ///
    /// # Errors
    /// If the coordinates are of another kind than the rules', or if `progress` cancels. The stream
    /// then holds part of the fixes.
    pub fn push(&mut self, mut fixes: Fixes, progress: &dyn Progress) -> Result<()> {
        if !fixes.is_empty() && fixes.space() != self.rules.space {
            return Err(Error::invalid("lon/lat mixed with x/y", "one kind of coordinates"));
        }
        self.has_untimed |= fixes.invent_times();
        let mut last_wave = Vec::new();
        self.push_timed(&fixes, &mut last_wave, progress)?;
        self.cluster(&mut last_wave);
        Ok(())
    }

    pub(crate) fn cluster(&mut self, segments: &mut Vec<Segment>) {
        self.clusters.extend(&std::mem::take(segments), &self.rules);
    }

    /// Clusters `segments`, and leaves the last wave of new ones there.
    pub(crate) fn push_timed(
        &mut self,
        fixes: &Fixes,
        segments: &mut Vec<Segment>,
        progress: &dyn Progress,
    ) -> Result<()> {
        progress.begin("Clustering", fixes.len() as u64);
        self.rows += fixes.dropped().total();
        self.feed.dropped += fixes.dropped();
        let mut replay = self.feed.replay(fixes, &self.rules);
        for now in fixes.time_quantiles(fixes.len().div_ceil(WAVE_FIXES).min(MOST_WAVES)) {
            // Clustering cannot be shared between threads, so the others prepare the next wave meanwhile.
            let ((), (taken, next)) =
                rayon::join(|| self.clusters.extend(segments, &self.rules), || replay.advance_to(now));
            self.rows += taken as u64;
            *segments = next;
            progress.advance(taken as u64)?;
        }
        Ok(())
    }

    /// Ends every track, so that its last few fixes count too.
    pub fn finish(&mut self) {
        self.clusters.extend(&self.feed.finish(&self.rules), &self.rules);
    }

    /// Ends every track and every micro-cluster's life, so that earlier fixes can follow.
    pub(crate) fn rewind(&mut self) {
        self.clusters.extend(&self.feed.rewind(&self.rules), &self.rules);
        self.clusters.expire_all(&self.rules);
    }

    /// The same as [`Self::rewind`], and what follows has other parameters.
    pub(crate) fn go_on_with(&mut self, rules: StreamRules) {
        self.rewind();
        self.clusters.forget_indexes();
        self.rules = rules;
    }

    /// The offline phase: the corridors of the movement so far.
    ///
    /// # Errors
    /// If `progress` cancels.
    pub fn corridors(&self, options: &CorridorOptions, progress: &dyn Progress) -> Result<Corridors> {
        drawing::find(&self.clusters_within(options), &self.rules, options, progress)
    }

    /// The micro-clusters in the time range of `options`, oldest first, each as its representative line.
    pub fn micro_clusters(&self, options: &CorridorOptions) -> Vec<Corridor> {
        self.clusters_within(options)
            .iter()
            .map(|cluster| Corridor::of_cluster(cluster, self.rules.space))
            .collect()
    }

    fn clusters_within(&self, options: &CorridorOptions) -> Cow<'_, [MicroCluster]> {
        if options.from.is_none() && options.until.is_none() {
            return Cow::Borrowed(&self.clusters.all);
        }
        let from = options.from.unwrap_or(Time::UNKNOWN);
        let until = options.until.unwrap_or(Time::END);
        self.clusters.all.iter().filter_map(|cluster| cluster.within(from, until)).collect()
    }

    /// The CC_TRS paper's SSQ: the sum of squared distances from each segment of `fixes` to the nearest
    /// of all micro-clusters as they are now. Unlike the stream, it holds all those segments in memory.
    pub fn final_ssq_m2(&self, mut fixes: Fixes) -> f64 {
        fixes.invent_times();
        let mut feed = Feed::default();
        let mut segments = feed.replay(&fixes, &self.rules).advance_to(Time::END).1;
        segments.extend(feed.finish(&self.rules));
        self.clusters.final_ssq_m2(&segments, &self.rules)
    }

    /// The parameters.
    pub fn rules(&self) -> &StreamRules {
        &self.rules
    }

    /// What the online phase has done.
    pub fn tally(&self) -> Tally {
        self.clusters.tally
    }

    /// The number of micro-clusters, living or not.
    pub fn cluster_count(&self) -> usize {
        self.clusters.all.len()
    }

    /// The rows pushed that were not dropped.
    pub fn rows_used(&self) -> u64 {
        self.rows - self.feed.dropped.total()
    }

    /// The rows pushed that are in no segment.
    pub fn dropped(&self) -> Dropped {
        self.feed.dropped
    }

    /// Whether some track had no times, so that the order of its fixes was used.
    pub fn has_untimed(&self) -> bool {
        self.has_untimed
    }

    fn is_sound(&self) -> bool {
        is_count(self.rows)
            && self.feed.rows_dropped_or_held() <= u128::from(self.rows)
            && self.feed.is_in(self.rules.space)
            && self.clusters.all.len() <= self.rules.max_clusters.get()
            && self.clusters.all.iter().all(|cluster| cluster.line.is_in(self.rules.space))
    }
}

record!(Stream => v2::Stream { rules, feed, clusters, rows, has_untimed } if Self::is_sound);

#[cfg(test)]
mod tests;
