//! Scores every trip against the others of its group, and ranks them all on one scale.

mod comparison;
mod model;
mod norm;
mod objects;
mod signals;

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use self::norm::Norm;
pub(crate) use self::norm::{REFERENCE_TRIPS, Usual};
pub use self::{comparison::GroupView, model::Model, objects::ObjectRecord, signals::Signals};
use crate::{
    base::{Progress, Result, hash},
    groups::{Groups, Member, Unscored},
    mipo::{GroupOptions, Grouped, MethodOptions, tabular::Threshold},
    outliers::reasons::{Explanation, Peers},
    tracks::Trips,
};

/// Where all trips are alike, noise alone passes any threshold drawn from them. So a flag also
/// takes twice the evidence of a typical trip.
const LEAST_THRESHOLD: f64 = 1.0;
/// The scores of flagged data faults lie within this much above the threshold.
const FAULT_BAND: f64 = 0.01;
/// A flagged trip is laid beside at most this many of its group.
const COMPARED_TRIPS: usize = 256;
/// The threshold is drawn from the scores of at most this many trips.
pub(crate) const THRESHOLD_TRIPS: usize = 1 << 21;
/// Trips in one unit of parallel work, within a large group.
const CHUNK_TRIPS: usize = 1024;

/// How trips are compared and flagged. The default needs no tuning.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct OutlierOptions {
    /// Which trips are compared with each other.
    pub groups: GroupOptions,
    /// A published method to score by, in place of Trodden's own. Reasons are found in the same way.
    pub method: Option<MethodOptions>,
    /// How the threshold is drawn from the scores, if not by the two-stage MAD.
    pub threshold: Option<Threshold>,
    /// Flag this many trips, instead of those above a threshold drawn from the scores.
    pub top: Option<usize>,
}

/// How one trip compares with its group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scored {
    /// Higher is more unusual, on one scale for all groups.
    pub score: f64,
    /// The evidence that the score is made of.
    pub signals: Signals,
    /// The place in the ranking, from 1.
    pub rank: u32,
    /// Whether it is worth a look.
    pub flagged: bool,
    /// Its group, counting from 0 for the largest.
    pub group: u32,
    /// The number of other trips in that group.
    pub peers: u32,
}

/// A trip's score, or why it has none.
pub type Verdict = std::result::Result<Scored, Unscored>;

/// The verdict on every trip.
#[derive(Debug, Clone)]
pub struct Outliers {
    verdicts: Vec<Verdict>,
    ranking: Vec<u32>,
    threshold: Option<f64>,
    explanations: HashMap<u32, Explanation>,
    groups: Groups,
    normals: Normals,
}

/// What the trips were compared with.
#[derive(Debug, Clone)]
enum Normals {
    /// The trips were compared with each other.
    Own(Vec<Usual>),
    Saved(Model),
}

/// Groups, scores, ranks, flags and explains `trips`.
///
/// Time is linear in the number of trips, because each is compared with a bounded sample of its
/// group. The result does not depend on the number of threads.
///
/// # Errors
/// If a method's options are invalid, or if `progress` cancels.
pub fn find_outliers(trips: &Trips, options: &OutlierOptions, progress: &dyn Progress) -> Result<Outliers> {
    learn(trips, options, false, progress).map(|(outliers, ..)| outliers)
}

/// Also returns each group's norm, if they are to be kept, and the threshold as drawn from the scores.
fn learn(
    trips: &Trips,
    options: &OutlierOptions,
    keep_norms: bool,
    progress: &dyn Progress,
) -> Result<(Outliers, Vec<Norm>, f64)> {
    progress.begin("Grouping trips", 0);
    let grouped = Grouped::new(trips, &options.groups);
    let passes = 1 + u64::from(options.method.is_some());
    progress.begin("Scoring trips", passes * grouped.groups.placements.iter().flatten().count() as u64);
    let published = options.method.as_ref().map(|method| grouped.scores(method, progress)).transpose()?;
    let groups = grouped.groups;
    let score_group = |group| {
        let (norm, known) = Norm::fit(trips, groups.get(group));
        let signals = signals_of(trips, groups.get(group).members, &norm, known, progress)?;
        Ok((norm.usual.clone(), (signals, keep_norms.then_some(norm))))
    };
    let (usuals, (signals, norms)): (Vec<_>, (Vec<_>, Vec<_>)) =
        (0..groups.len()).into_par_iter().map(score_group).collect::<Result<_>>()?;
    let mut outliers = Outliers::unranked(groups, &signals, published.as_deref(), Normals::Own(usuals));

    let scores: Vec<f64> = outliers.score_sample(trips).into_iter().map(|(_, score)| score).collect();
    let threshold = draw_threshold(&scores, options.threshold, published.is_some());
    if published.is_none() {
        outliers.demote_faults(trips, threshold, progress)?;
    }
    outliers.flag(trips, threshold, options.top, progress)?;
    Ok((outliers, norms.into_iter().flatten().collect(), threshold))
}

pub(crate) fn draw_threshold(scores: &[f64], rule: Option<Threshold>, is_published: bool) -> f64 {
    match (is_published, rule) {
        (false, _) => rule.unwrap_or(Threshold::USUAL).of(scores).max(LEAST_THRESHOLD),
        (true, None) => Threshold::of_any_detector(scores),
        (true, Some(rule)) => rule.of(scores),
    }
}

/// The signals of all `members`, of which those at some places are `known` already.
fn signals_of(
    trips: &Trips,
    members: &[Member],
    norm: &Norm,
    known: Vec<(usize, Signals)>,
    progress: &dyn Progress,
) -> Result<Vec<Signals>> {
    progress.advance(known.len() as u64)?;
    let mut signals = vec![None; members.len()];
    for (member, found) in known {
        signals[member] = Some(found);
    }
    let chunks = signals.par_chunks_mut(CHUNK_TRIPS).zip(members.par_chunks(CHUNK_TRIPS));
    chunks.try_for_each(|(signals, members)| {
        let (open, others): (Vec<_>, Vec<Member>) =
            signals.iter_mut().zip(members.iter().copied()).filter(|(signals, _)| signals.is_none()).unzip();
        for (open, found) in open.into_iter().zip(norm.signals(trips, &others)) {
            *open = Some(found);
        }
        progress.advance(others.len() as u64)
    })?;
    Ok(signals.into_iter().flatten().collect())
}

impl Outliers {
    /// `signals` are those of each group's members. `published` scores take the place of their own.
    fn unranked(
        groups: Groups,
        signals: &[Vec<Signals>],
        published: Option<&[Option<f64>]>,
        normals: Normals,
    ) -> Self {
        // Members stand in the order of the trips, so each group's signals are met in turn.
        let mut remaining: Vec<_> = signals.iter().map(|signals| signals.iter()).collect();
        let verdicts = groups.placements.iter().enumerate().map(|(trip, &placement)| {
            let group = placement?;
            let peers = (groups.routing.groups[group as usize].trips - 1) as u32;
            let &signals = remaining[group as usize].next().ok_or(Unscored::NoPeers)?;
            let score = published.and_then(|scores| scores[trip]).unwrap_or_else(|| signals.score());
            Ok(Scored { score, signals, rank: 0, flagged: false, group, peers })
        });
        let verdicts = verdicts.collect();
        let explanations = HashMap::default();
        Self { verdicts, explanations, ranking: Vec::new(), threshold: None, groups, normals }
    }

    /// The scores that a threshold is drawn from, each with the hash of its trip.
    pub(crate) fn score_sample(&self, trips: &Trips) -> Vec<(u64, f64)> {
        let scored = trips
            .iter()
            .zip(&self.verdicts)
            .filter_map(|(trip, verdict)| Some((trip.stable_hash(), verdict.ok()?.score)));
        let mut sample = scored.collect();
        hash::keep_lowest(&mut sample, THRESHOLD_TRIPS);
        sample
    }

    /// Gives an explanation to the trips that `wants` picks, and takes it from the others.
    fn explain(
        &mut self,
        trips: &Trips,
        wants: impl Fn(&Scored) -> bool,
        progress: &dyn Progress,
    ) -> Result<()> {
        let wanted = |trip: u32| self.verdicts[trip as usize].ok().filter(&wants);
        self.explanations.retain(|&trip, _| wanted(trip).is_some());
        let lacking = |trip: u32| wanted(trip).filter(|_| !self.explanations.contains_key(&trip));
        let mut due: Vec<(u32, Scored)> =
            (0..trips.len() as u32).filter_map(|trip| Some((trip, lacking(trip)?))).collect();
        due.sort_by_key(|(_, scored)| scored.group);
        progress.begin("Explaining", due.len() as u64);
        let of_group = |due: &[(u32, Scored)]| {
            let group = due[0].1.group;
            let peers = match &self.normals {
                Normals::Own(usuals) => {
                    let sample = self.groups.get(group as usize).sample(trips, COMPARED_TRIPS);
                    Cow::Owned(Peers::new(trips, &sample, usuals[group as usize].clone()))
                }
                Normals::Saved(model) => Cow::Borrowed(&model.group(group).peers),
            };
            let explain = |&(trip, scored): &(u32, Scored)| {
                (trip, Explanation::of(trips, trip, scored.signals, &peers))
            };
            let found: Vec<_> = due.par_iter().with_min_len(16).map(explain).collect();
            progress.advance(due.len() as u64).map(|()| found)
        };
        let found: Vec<_> =
            due.par_chunk_by(|a, b| a.1.group == b.1.group).map(of_group).collect::<Result<_>>()?;
        self.explanations.extend(found.into_iter().flatten());
        Ok(())
    }

    /// Keeps data faults flagged and in their order, but only just.
    fn demote_faults(&mut self, trips: &Trips, threshold: f64, progress: &dyn Progress) -> Result<()> {
        self.explain(trips, |scored| scored.score > threshold, progress)?;
        for (&trip, _) in self.explanations.iter().filter(|(_, found)| found.kind.is_fault()) {
            if let Ok(Scored { score, .. }) = &mut self.verdicts[trip as usize] {
                *score = threshold + FAULT_BAND * (1.0 - 0.9 / (1.0 + *score - threshold));
            }
        }
        Ok(())
    }

    /// Ranks all trips, and flags and explains the first.
    fn flag(
        &mut self,
        trips: &Trips,
        threshold: f64,
        top: Option<usize>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let score = |verdict: &Verdict| verdict.as_ref().map_or(f64::NEG_INFINITY, |scored| scored.score);
        let mut order: Vec<(f64, u32)> = self.verdicts.iter().map(score).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let flagged = top.unwrap_or_else(|| order.partition_point(|&(score, _)| score > threshold));
        for (place, &(_, trip)) in order.iter().enumerate() {
            if let Ok(scored) = &mut self.verdicts[trip as usize] {
                scored.rank = place as u32 + 1;
                scored.flagged = place < flagged;
            }
        }
        let threshold =
            if top.is_some() { order.get(flagged).map(|&(score, _)| score) } else { Some(threshold) };
        self.threshold = threshold.filter(|threshold| threshold.is_finite() && self.groups.len() > 0);
        self.ranking = order.into_iter().map(|(_, trip)| trip).collect();
        self.explain(trips, |scored| scored.flagged, progress)
    }

    /// Why a trip is unusual, if it is flagged.
    pub fn explanation(&self, trip: usize) -> Option<&Explanation> {
        self.explanations.get(&(trip as u32))
    }

    /// The verdict on each trip, in the order of the [`Trips`].
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The indices of all trips, from the most unusual down, with the unscored ones last.
    pub fn ranking(&self) -> &[u32] {
        &self.ranking
    }

    /// The score that a trip must exceed to be flagged. Under a budget it is the highest score
    /// left unflagged.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// The number of trips that have a score.
    pub fn scored(&self) -> usize {
        self.ranking.partition_point(|&trip| self.verdicts[trip as usize].is_ok())
    }

    /// The number of trips that are flagged.
    pub fn flagged(&self) -> usize {
        self.ranking.partition_point(|&trip| self.verdicts[trip as usize].is_ok_and(|scored| scored.flagged))
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.groups.len()
    }
}

#[cfg(test)]
mod tests;
