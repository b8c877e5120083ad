//! Scores every trip against the others of its group, and ranks them all on one scale.

mod norm;
mod signals;

use rayon::prelude::*;
pub use signals::Signals;

use self::norm::Norm;
use crate::{
    Grouping, Progress, Result, Trips, Unscored,
    detectors::two_stage_mad,
    groups::{Group, Groups, Member},
};

/// Iglewicz and Hoaglin's customary limit for deviations from a median.
const FLAG_DEVIATIONS: f64 = 3.5;
/// Where all trips are alike, noise alone passes any threshold drawn from them. So a flag also
/// takes twice the evidence of a typical trip.
const LEAST_THRESHOLD: f64 = 1.0;
/// Trips in one unit of parallel work, within a large group.
const LOT_TRIPS: usize = 1024;

/// How trips are compared and flagged. The default needs no tuning.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct OutlierOptions {
    /// Which trips are compared with each other.
    pub grouping: Grouping,
    /// Whether trips from B to A are pooled with those from A to B.
    pub either_direction: bool,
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
    groups: usize,
}

/// Groups, scores, ranks and flags `trips`.
///
/// Time is linear in the number of trips, because each is compared with a bounded sample of its
/// group. The result does not depend on the number of threads.
///
/// # Errors
/// If `progress` cancels.
pub fn find_outliers(trips: &Trips, options: &OutlierOptions, progress: &dyn Progress) -> Result<Outliers> {
    progress.begin("Grouping trips", 0);
    let groups = Groups::find(trips, options.grouping, options.either_direction);
    progress.begin("Scoring trips", groups.placements.iter().flatten().count() as u64);
    let score_group = |group| group_signals(trips, groups.get(group), progress);
    let signals: Vec<_> = (0..groups.len()).into_par_iter().map(score_group).collect::<Result<_>>()?;

    // Members stand in the order of the trips, so each group's signals are met in turn.
    let mut remaining: Vec<_> = signals.iter().map(|signals| signals.iter()).collect();
    let verdicts = groups.placements.iter().map(|&placement| {
        let group = placement?;
        let peers = signals[group as usize].len() as u32 - 1;
        let &signals = remaining[group as usize].next().ok_or(Unscored::NoPeers)?;
        Ok(Scored { score: signals.score(), signals, rank: 0, flagged: false, group, peers })
    });
    Ok(Outliers::ranked(verdicts.collect(), options.top, groups.len()))
}

fn group_signals(trips: &Trips, group: Group<'_>, progress: &dyn Progress) -> Result<Vec<Signals>> {
    let (norm, references) = Norm::fit(trips, group);
    progress.advance(references.len() as u64)?;
    let mut signals = vec![None; group.members.len()];
    for (member, found) in references {
        signals[member] = Some(found);
    }
    let lots = signals.par_chunks_mut(LOT_TRIPS).zip(group.members.par_chunks(LOT_TRIPS));
    lots.try_for_each(|(signals, members)| {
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
    fn ranked(mut verdicts: Vec<Verdict>, top: Option<usize>, groups: usize) -> Self {
        let score = |verdict: &Verdict| verdict.as_ref().map_or(f64::NEG_INFINITY, |s| s.score);
        let mut order: Vec<(f64, u32)> = verdicts.iter().map(score).zip(0..).collect();
        let scores: Vec<f64> = verdicts.iter().flatten().map(|scored| scored.score).collect();
        let (drawn, ()) = rayon::join(
            || {
                (top.is_none() && !scores.is_empty())
                    .then(|| two_stage_mad(&scores, FLAG_DEVIATIONS).max(LEAST_THRESHOLD))
            },
            || order.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))),
        );
        let flagged = top.unwrap_or_else(|| order.partition_point(|&(score, _)| Some(score) > drawn));
        for (place, &(_, trip)) in order.iter().enumerate() {
            if let Ok(scored) = &mut verdicts[trip as usize] {
                (scored.rank, scored.flagged) = (place as u32 + 1, place < flagged);
            }
        }
        let threshold = drawn.or_else(|| order[..scores.len()].get(flagged).map(|&(score, _)| score));
        Self { verdicts, ranking: order.into_iter().map(|(_, trip)| trip).collect(), threshold, groups }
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
        self.groups
    }
}

#[cfg(test)]
mod tests;
