//! Scores every trip against the others of its group, and ranks them all on one scale.

mod comparison;
mod norm;
mod objects;
mod signals;

use foldhash::HashMap;
use rayon::prelude::*;

use self::norm::Norm;
pub(crate) use self::norm::Usual;
pub use self::{comparison::GroupView, objects::ObjectRecord, signals::Signals};
use crate::{
    Explanation, GroupOptions, Grouped, MethodOptions, Progress, Result, Trips, Unscored,
    groups::{Group, Groups, Member},
    reasons::Peers,
    tabular::Threshold,
};

/// Iglewicz and Hoaglin's customary limit for deviations from a median.
const FLAG_DEVIATIONS: f64 = 3.5;
/// Where all trips are alike, noise alone passes any threshold drawn from them. So a flag also
/// takes twice the evidence of a typical trip.
const LEAST_THRESHOLD: f64 = 1.0;
/// The scores of flagged data faults lie within this much above the threshold.
const FAULT_BAND: f64 = 0.01;
/// A flagged trip is laid beside at most this many of its group.
const COMPARED_TRIPS: usize = 256;
/// Trips in one unit of parallel work, within a large group.
const LOT_TRIPS: usize = 1024;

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
    usuals: Vec<Usual>,
}

/// Groups, scores, ranks, flags and explains `trips`.
///
/// Time is linear in the number of trips, because each is compared with a bounded sample of its
/// group. The result does not depend on the number of threads.
///
/// # Errors
/// If a method's options are invalid, or if `progress` cancels.
pub fn find_outliers(trips: &Trips, options: &OutlierOptions, progress: &dyn Progress) -> Result<Outliers> {
    progress.begin("Grouping trips", 0);
    let grouped = Grouped::new(trips, &options.groups);
    let passes = 1 + u64::from(options.method.is_some());
    progress.begin("Scoring trips", passes * grouped.groups.placements.iter().flatten().count() as u64);
    let published = options.method.as_ref().map(|method| grouped.scores(method, progress)).transpose()?;
    let groups = grouped.groups;
    let score_group = |group| group_signals(trips, groups.get(group), progress);
    let (usuals, signals): (Vec<_>, Vec<_>) =
        (0..groups.len()).into_par_iter().map(score_group).collect::<Result<_>>()?;

    // Members stand in the order of the trips, so each group's signals are met in turn.
    let mut remaining: Vec<_> = signals.iter().map(|signals| signals.iter()).collect();
    let verdicts = groups.placements.iter().enumerate().map(|(trip, &placement)| {
        let group = placement?;
        let peers = signals[group as usize].len() as u32 - 1;
        let &signals = remaining[group as usize].next().ok_or(Unscored::NoPeers)?;
        let score = published.as_ref().and_then(|scores| scores[trip]).unwrap_or_else(|| signals.score());
        Ok(Scored { score, signals, rank: 0, flagged: false, group, peers })
    });
    let (verdicts, explanations) = (verdicts.collect(), HashMap::default());
    let mut outliers =
        Outliers { verdicts, explanations, ranking: Vec::new(), threshold: None, groups, usuals };

    let scores: Vec<f64> = outliers.verdicts.iter().flatten().map(|scored| scored.score).collect();
    let mut threshold = options.threshold.unwrap_or(Threshold::Mad(FLAG_DEVIATIONS)).of(&scores);
    if published.is_none() {
        threshold = threshold.max(LEAST_THRESHOLD);
        outliers.explain(trips, |scored| scored.score > threshold, progress)?;
        outliers.demote_faults(threshold);
    } else if options.threshold.is_none() {
        // Many methods give most trips next to the same score, and the MAD alone would flag all others.
        threshold = threshold.max(Threshold::Sd(3.0).of(&scores));
    }
    outliers.rank(threshold, options.top);
    outliers.explain(trips, |scored| scored.flagged, progress)?;
    Ok(outliers)
}

fn group_signals(trips: &Trips, group: Group<'_>, progress: &dyn Progress) -> Result<(Usual, Vec<Signals>)> {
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
    Ok((norm.usual, signals.into_iter().flatten().collect()))
}

impl Outliers {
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
            let group = due[0].1.group as usize;
            let sample =
                self.groups.get(group).sample(trips, COMPARED_TRIPS).into_iter().map(|member| member.trip);
            let peers = Peers::new(trips, sample, self.usuals[group].clone());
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
    fn demote_faults(&mut self, threshold: f64) {
        for (&trip, _) in self.explanations.iter().filter(|(_, found)| found.kind.is_fault()) {
            if let Ok(Scored { score, .. }) = &mut self.verdicts[trip as usize] {
                *score = threshold + FAULT_BAND * (1.0 - 0.9 / (1.0 + *score - threshold));
            }
        }
    }

    fn rank(&mut self, threshold: f64, top: Option<usize>) {
        let score = |verdict: &Verdict| verdict.as_ref().map_or(f64::NEG_INFINITY, |scored| scored.score);
        let mut order: Vec<(f64, u32)> = self.verdicts.iter().map(score).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let flagged = top.unwrap_or_else(|| order.partition_point(|&(score, _)| score > threshold));
        for (place, &(_, trip)) in order.iter().enumerate() {
            if let Ok(scored) = &mut self.verdicts[trip as usize] {
                (scored.rank, scored.flagged) = (place as u32 + 1, place < flagged);
            }
        }
        let threshold =
            if top.is_some() { order.get(flagged).map(|&(score, _)| score) } else { Some(threshold) };
        self.threshold = threshold.filter(|threshold| threshold.is_finite() && !self.usuals.is_empty());
        self.ranking = order.into_iter().map(|(_, trip)| trip).collect();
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
