//! Scores by a published method, in place of the default.

use std::{str::FromStr, sync::LazyLock};

use super::Grouped;
use crate::{
    base::{Error, Length, Point, Progress, Result},
    groups::Group,
    mipo::{
        baselines::Baseline,
        features::{FeatureOptions, GroupFrame},
        tabular::{Detector, DetectorOptions, Smoothing, centre_and_unit},
    },
};

/// What gives the scores.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scorer {
    /// MiPo+: a detector on MiPo's features, or an ensemble of several.
    Tabular(Vec<Detector>),
    /// A detector of trajectories.
    Baseline(Baseline),
}

impl Scorer {
    /// All names, in a sentence.
    pub fn choices() -> String {
        let tabular = Detector::ALL.map(|(_, name)| name).join(", ");
        let baselines = Baseline::ALL.map(|(_, name)| name).join(", ");
        format!("{tabular} on MiPo's features, several of those with commas, or {baselines}")
    }
}

impl FromStr for Scorer {
    type Err = Error;

    /// Takes a name, or the names of an ensemble joined by commas.
    fn from_str(text: &str) -> Result<Self> {
        static KNOWN: LazyLock<String> = LazyLock::new(|| format!("one of {}", Scorer::choices()));
        let tabular =
            || text.split(',').map(|name| name.trim().parse()).collect::<Result<_>>().map(Self::Tabular);
        text.parse().map(Self::Baseline).or_else(|_| tabular()).map_err(|_| Error::invalid(text, &KNOWN))
    }
}

impl std::fmt::Display for Scorer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        fn name<T: PartialEq>(all: &[(T, &'static str)], one: &T) -> &'static str {
            all.iter().find(|(known, _)| known == one).map_or("", |(_, name)| name)
        }
        match self {
            Self::Tabular(detectors) => f.write_str(
                &detectors.iter().map(|one| name(&Detector::ALL, one)).collect::<Vec<_>>().join(","),
            ),
            Self::Baseline(baseline) => f.write_str(name(&Baseline::ALL, baseline)),
        }
    }
}

/// A published method and its settings.
#[derive(Debug, Clone, PartialEq)]
pub struct MethodOptions {
    /// What gives the scores.
    pub scorer: Scorer,
    /// The table that a tabular detector gets.
    pub features: FeatureOptions,
    /// The neighbours and the seed.
    pub detector: DetectorOptions,
    /// What is done around a tabular detector.
    pub smoothing: Smoothing,
    /// The side of a baseline's grid cells.
    pub cell: Length,
}

impl Grouped<'_> {
    /// The score of each trip that has a group. A single group keeps the method's own scores. Those of
    /// several are made comparable, as robust deviations from their group's median.
    ///
    /// # Errors
    /// If there are too many bins, or if `progress` cancels.
    pub fn scores(&self, method: &MethodOptions, progress: &dyn Progress) -> Result<Vec<Option<f64>>> {
        let mipo = method.features.extractor(self.trips)?;
        let scores = self.each_group(|group| {
            let scores = match &method.scorer {
                Scorer::Tabular(detectors) => {
                    let table = method.features.table(&mipo, self.trips, group.members, group.round);
                    method.smoothing.scores(&method.features.scaled(&table), detectors, method.detector)
                }
                &Scorer::Baseline(baseline) => self.baseline_scores(group, baseline, method),
            };
            progress.advance(scores.len() as u64)?;
            Ok(if self.groups.len() > 1 { standardised(&scores) } else { scores })
        });
        Ok(self.by_trip(scores.into_iter().collect::<Result<_>>()?))
    }

    fn baseline_scores(&self, group: Group<'_>, baseline: Baseline, method: &MethodOptions) -> Vec<f64> {
        let layout = GroupFrame::as_published(self.trips, group.members, group.round);
        let order = group.pick(self.trips, usize::MAX);
        let draw = |&place: &usize| {
            let member = group.members[place];
            let mut line = Vec::<Point>::new();
            layout.draw(&self.trips.get(member.trip as usize), member.reversed, &mut line);
            line
        };
        let found =
            baseline.scores(&order.iter().map(draw).collect::<Vec<_>>(), method.cell, method.detector);
        let mut scores = vec![0.0; order.len()];
        order.into_iter().zip(found).for_each(|(place, score)| scores[place] = score);
        scores
    }
}

fn standardised(scores: &[f64]) -> Vec<f64> {
    let (centre, unit) = centre_and_unit(scores);
    scores.iter().map(|score| (score - centre) / unit).collect()
}
