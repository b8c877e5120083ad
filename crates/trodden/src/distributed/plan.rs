use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Step, subtotal::Subtotal};
use crate::{
    base::{Result, Silent, Space},
    corridors::{CorridorOptions, Corridors, StreamOptions, StreamRules, micro::MicroClusters},
    groups::{Grouping, Router, Routing},
    mipo::tabular::Threshold,
    outliers::{Model, scores::draw_threshold},
    tracks::{
        Dropped, TripOptions, TripRules,
        trips::sample::{Census, Sample},
    },
};

/// What the user wants.
#[derive(Debug, Clone)]
pub enum Goal {
    /// Trips, and perhaps their scores.
    Trips {
        /// How they are cut.
        cutting: TripOptions,
        /// How they are grouped.
        grouping: Grouping,
        /// Whether trips from B to A are pooled with those from A to B.
        either_direction: bool,
        /// How the threshold is drawn, if not by the two-stage MAD.
        threshold: Option<Threshold>,
        /// What to score by, in place of those three.
        model: Option<Model>,
    },
    /// Corridors.
    Corridors(StreamOptions, CorridorOptions),
}

/// Where the rows went.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Account {
    /// The rows that are part of the result.
    pub used: u64,
    /// The others.
    pub dropped: Dropped,
    /// The trips.
    pub trips: u64,
    /// Whether the segments of some track went by the order of its fixes.
    pub has_untimed: bool,
}

impl std::ops::AddAssign for Account {
    fn add_assign(&mut self, other: Self) {
        self.used = self.used + other.used;
        self.trips = self.trips + other.trips;
        self.dropped += other.dropped;
        self.has_untimed |= other.has_untimed;
    }
}

/// All that has been concluded so far. It is small, and can be serialised.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    /// What the coordinates mean.
    pub space: Space,
    /// About how many fixes a worker holds at a time.
    pub chunk_fixes: usize,
    pub(super) census: Census,
    /// Known from [`Step::SampleFixes`] on, if trips are wanted.
    pub trip_rules: Option<TripRules>,
    /// Known from [`Step::SampleFixes`] on, if corridors are wanted.
    pub stream_rules: Option<StreamRules>,
    /// Known from [`Step::SampleEnds`], [`Step::CountTrips`] or [`Step::Cluster`] on.
    pub account: Account,
    pub(super) routing: Option<Arc<Routing>>,
    pub(super) drawn_threshold: Option<f64>,
    /// The score above which trips are flagged. It may be set, to flag more or fewer.
    pub threshold: Option<f64>,
    /// After [`Step::Cluster`]: the corridors, what the online phase did, and the number of micro-clusters.
    pub corridors: Option<(Corridors, crate::corridors::Tally, usize)>,
}

impl Plan {
    /// Before the first step.
    pub fn new(space: Space) -> Self {
        Self {
            space,
            chunk_fixes: 1 << 20,
            census: Census::default(),
            trip_rules: None,
            stream_rules: None,
            account: Account::default(),
            routing: None,
            drawn_threshold: None,
            threshold: None,
            corridors: None,
        }
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.routing.as_ref().map_or(0, |routing| routing.groups.len())
    }

    pub(super) fn conclude(
        &mut self,
        step: Step,
        goal: &Goal,
        tally: Subtotal,
        mut clusters: MicroClusters,
    ) -> Result<()> {
        match (step, goal) {
            (Step::CountFixes, _) => self.census = tally.census,
            (Step::SampleFixes, _) => self.derive(
                &Sample::new(self.space, self.census.clone(), tally.stretches.into_iter().collect()),
                goal,
            ),
            (Step::CountTrips, _) => self.account = tally.account,
            (Step::SampleEnds, &Goal::Trips { grouping, either_direction, .. }) => {
                let draw = |(stratum, mut ends): (String, Vec<(u64, _)>)| {
                    ends.sort_unstable_by_key(|&(hash, _)| hash);
                    (
                        stratum,
                        Router::fit(
                            self.space,
                            &ends.iter().map(|&(_, ends)| ends),
                            grouping,
                            either_direction,
                        ),
                    )
                };
                let routing =
                    Routing::new(tally.ends.into_iter().map(draw).collect(), grouping, either_direction);
                self.account = tally.account;
                self.routing = Some(routing.into());
            }
            (Step::CountGroups, _) => {
                self.routing.iter_mut().for_each(|routing| Arc::make_mut(routing).settle(&tally.leaf_sizes));
            }
            (Step::SampleScores, &Goal::Trips { threshold, .. }) => {
                let mut scores: Vec<f64> = tally.scores.into_iter().map(|(_, score)| score).collect();
                scores.sort_unstable_by(f64::total_cmp);
                self.drawn_threshold = Some(draw_threshold(&scores, threshold, false));
                self.threshold = self.drawn_threshold;
            }
            (Step::Cluster, Goal::Corridors(_, drawing)) if let Some(rules) = self.stream_rules => {
                clusters.tally += tally.clustering;
                clusters.settle(&rules);
                let done = clusters.tally;
                let count = clusters.all.len();
                let found =
                    crate::corridors::Stream::of_clusters(rules, clusters).corridors(drawing, &Silent)?;
                self.account = tally.account;
                self.corridors = Some((found, done, count));
            }
            _ => {}
        }
        Ok(())
    }

    fn derive(&mut self, sample: &Sample, goal: &Goal) {
        match goal {
            Goal::Trips { cutting, model, .. } => {
                let own = TripRules::of_sample(sample, cutting);
                self.trip_rules = Some(model.as_ref().map_or(own, |model| model.rules.over(own, cutting)));
                self.routing = model.as_ref().map(|model| Arc::clone(&model.routing));
                self.threshold = model.as_ref().map(Model::threshold);
            }
            Goal::Corridors(options, _) => self.stream_rules = Some(StreamRules::of_sample(sample, options)),
        }
    }
}
