//! What was learned from some trips, kept to score others.

use std::{collections::BTreeMap, sync::Arc};

use rayon::prelude::*;

use super::{COMPARED_TRIPS, Norm, Normals, OutlierOptions, Outliers, learn, signals_of};
use crate::{
    base::{Error, Point, Progress, Result, Space},
    groups::{Group, Groups, Routing, Strata},
    mipo::GroupOptions,
    outliers::reasons::Peers,
    record,
    stored::v2,
    tracks::{TripRules, Trips},
};

/// The rules for cutting trips, the groups, a bounded sample of each group's trips, and the threshold.
/// It holds real locations. It can be [stored](crate::stored), and is cheap to clone.
///
/// No trip is compared with itself, so the trips that it learned from get their old scores again.
///
/// ```
/// use trodden::{Model, OutlierOptions, Silent, TripOptions, tracks::cut_trips, find_trips, simulate::*};
///
/// let month = |fares| Simulation::new(&Scenario { fares, stands: 3, ..Scenario::default() });
/// let past = find_trips(&month(600)?.into_fixes().0, &TripOptions::default(), &Silent)?;
/// let (model, _) = Model::fit(&past, &OutlierOptions::default(), &Silent)?;
///
/// let today = cut_trips(&month(900)?.into_fixes().0, *model.rules(), &Silent)?;
/// let outliers = model.score(&today, None, None, &Silent)?;
/// let oddest = outliers.ranking()[0] as usize;
/// assert!(outliers.explanation(oddest).is_some_and(|why| why.to_string().contains("longer")));
/// # Ok::<(), trodden::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) space: Space,
    pub(crate) rules: TripRules,
    pub(crate) routing: Arc<Routing>,
    /// Where work is shared between machines, each has only its own groups.
    pub(crate) groups: Arc<BTreeMap<u32, Arc<GroupModel>>>,
    /// The threshold as it was drawn from the scores. Data faults are ranked just above it.
    pub(crate) drawn_threshold: f64,
    /// The threshold in use, which `top` or the user may have moved.
    pub(crate) threshold: f64,
    /// Whether the trips that it scores are those that it was made of, and so count in the sizes of its groups.
    is_for_own_trips: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct GroupModel {
    pub(super) norm: Norm,
    pub(super) peers: Peers,
    pub(super) usual_line: Vec<Point>,
}

impl GroupModel {
    pub(super) fn new(trips: &Trips, group: Group<'_>, norm: Norm) -> Arc<Self> {
        let peers = Peers::new(trips, &group.sample(trips, COMPARED_TRIPS), norm.usual.clone());
        Arc::new(Self { usual_line: trips.get(norm.usual.trip as usize).positions.to_vec(), norm, peers })
    }

    fn is_sound(&self) -> bool {
        !self.usual_line.is_empty()
    }
}

impl Model {
    /// Does what [`find_outliers`](super::find_outliers) does, and keeps what it learned.
    ///
    /// # Errors
    /// If `options` choose a published method, or if `progress` cancels.
    pub fn fit(trips: &Trips, options: &OutlierOptions, progress: &dyn Progress) -> Result<(Self, Outliers)> {
        if let Some(method) = &options.method {
            return Err(Error::invalid(
                &method.scorer,
                "the default detector, which alone can be kept as a model",
            ));
        }
        let (outliers, norms, drawn_threshold) = learn(trips, options, true, progress)?;
        let keep = |(group, norm)| (group as u32, GroupModel::new(trips, outliers.groups.get(group), norm));
        let model = Self {
            space: trips.space(),
            rules: *trips.rules(),
            routing: Arc::clone(&outliers.groups.routing),
            groups: Arc::new(norms.into_par_iter().enumerate().map(keep).collect()),
            drawn_threshold,
            threshold: outliers.threshold.unwrap_or(drawn_threshold),
            is_for_own_trips: false,
        };
        Ok((model, outliers))
    }

    /// The groups of some of the trips that `routing` was drawn from. Those hold all references of each of
    /// their groups, unless an `earlier` part has it.
    pub(crate) fn of_part(
        trips: &Trips,
        within: Option<&Strata>,
        routing: Arc<Routing>,
        threshold: f64,
        earlier: Option<&Self>,
    ) -> Self {
        let groups = Groups::routed(trips, &routing, within);
        let fit = |number: usize| {
            let group = Some(groups.get(number)).filter(|group| !group.members.is_empty())?;
            let known = earlier.and_then(|earlier| earlier.groups.get(&(number as u32)).cloned());
            Some((
                number as u32,
                known.unwrap_or_else(|| GroupModel::new(trips, group, Norm::fit(trips, group).0)),
            ))
        };
        let groups = Arc::new((0..groups.len()).into_par_iter().filter_map(fit).collect());
        Self {
            space: trips.space(),
            rules: *trips.rules(),
            routing,
            groups,
            drawn_threshold: threshold,
            threshold,
            is_for_own_trips: true,
        }
    }

    /// Scores, ranks, flags and explains `trips`. Each score depends on its own trip alone. A model of
    /// strata needs those of `trips` in `within`, and `top` flags that many in place of the threshold.
    ///
    /// # Errors
    /// If the coordinates are of another kind than the model's, or if `progress` cancels.
    pub fn score(
        &self,
        trips: &Trips,
        within: Option<&Strata>,
        top: Option<usize>,
        progress: &dyn Progress,
    ) -> Result<Outliers> {
        let mut outliers = self.unranked(trips, within, progress)?;
        outliers.demote_faults(trips, self.drawn_threshold, progress)?;
        outliers.flag(trips, self.threshold, top, progress)?;
        Ok(outliers)
    }

    pub(crate) fn unranked(
        &self,
        trips: &Trips,
        within: Option<&Strata>,
        progress: &dyn Progress,
    ) -> Result<Outliers> {
        if !trips.is_empty() && trips.space() != self.space {
            return Err(Error::invalid(
                trips.space().name(),
                "the kind of coordinates that the model learned from",
            ));
        }
        let groups = Groups::routed(trips, &self.routing, within);
        progress.begin("Scoring trips", groups.placements.iter().flatten().count() as u64);
        let score_group = |group: usize| match groups.get(group).members {
            [] => Ok(Vec::new()),
            members => signals_of(trips, members, &self.group(group as u32).norm, Vec::new(), progress),
        };
        let signals: Vec<_> = (0..groups.len()).into_par_iter().map(score_group).collect::<Result<_>>()?;
        let mut outliers = Outliers::unranked(groups, &signals, None, Normals::Saved(self.clone()));
        for (trip, verdict) in trips.iter().zip(&mut outliers.verdicts) {
            if let Ok(scored) = verdict {
                scored.peers +=
                    u32::from(!self.is_for_own_trips && !self.group(scored.group).norm.has_reference(&trip));
            }
        }
        Ok(outliers)
    }

    pub(super) fn group(&self, group: u32) -> &GroupModel {
        &self.groups[&group]
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.space
    }

    /// How its trips were cleaned and cut.
    pub fn rules(&self) -> &TripRules {
        &self.rules
    }

    /// How its trips were grouped, with the strata of the trips at hand.
    pub fn group_options(&self, within: Option<Strata>) -> GroupOptions {
        GroupOptions {
            grouping: self.routing.grouping,
            either_direction: self.routing.either_direction,
            within,
        }
    }

    /// The same model, flagging the trips above another score.
    pub fn with_threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// The score that a trip must exceed to be flagged.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    fn is_sound(&self) -> bool {
        let is_in_space = |group: &Arc<GroupModel>| {
            [&group.norm.usual, &group.peers.usual]
                .iter()
                .all(|usual| usual.layout.frame.space() == self.space)
                && group.usual_line.iter().all(|&position| self.space.contains(position))
        };
        self.groups.keys().copied().eq(0..self.routing.groups.len() as u32)
            && self.groups.values().all(is_in_space)
            && !self.drawn_threshold.is_nan()
            && !self.threshold.is_nan()
    }
}

record!(Model => v2::Model {
    space, rules, routing, groups, is_for_own_trips,
} unbounded { drawn_threshold, threshold } if Self::is_sound);

record!(GroupModel => v2::GroupModel { norm, peers, usual_line } if Self::is_sound);
