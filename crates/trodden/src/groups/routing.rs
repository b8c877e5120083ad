//! Sends any trip, seen before or not, to its group.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Ends, Grouping, Router, Strata, Unscored};
use crate::{record, stored::v2};

/// A trip's leaf, and whether it is to be read backwards there.
pub(crate) type Routed = Result<(u32, bool), Unscored>;

/// A router for each stratum, and which of their leaves are groups.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Routing {
    pub grouping: Grouping,
    pub either_direction: bool,
    /// Each stratum's router, and the number of its first leaf. One numbering runs through all routers.
    routers: BTreeMap<String, (Router, u32)>,
    group_of_leaf: Vec<Option<u32>>,
    /// The largest first.
    pub groups: Vec<GroupFacts>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct GroupFacts {
    pub trips: u64,
    /// Whether they return to where they started.
    pub round: bool,
}

impl Routing {
    /// It has no groups until it is [settled](Self::settle).
    pub fn new(routers: BTreeMap<String, Router>, grouping: Grouping, either_direction: bool) -> Self {
        let mut leaves = 0;
        let number = |(name, router): (String, Router)| {
            let first = leaves as u32;
            leaves += router.leaves();
            (name, (router, first))
        };
        let routers = routers.into_iter().map(number).collect();
        Self { grouping, either_direction, routers, group_of_leaf: vec![None; leaves], groups: Vec::new() }
    }

    pub fn route(&self, ends: &[Option<Ends>], strata: Option<&Strata>) -> Vec<Routed> {
        let routers: Vec<_> = Strata::names(strata).map(|name| self.routers.get(name)).collect();
        let place = |(trip, ends): (usize, &Option<Ends>)| {
            let ends = ends.as_ref().ok_or(Unscored::TooFewFixes)?;
            let (router, first_leaf) = routers[Strata::number(strata, trip)].ok_or(Unscored::NoPeers)?;
            router.place(ends).map(|(leaf, reversed)| (first_leaf + leaf, reversed))
        };
        ends.par_iter().with_min_len(256).enumerate().map(place).collect()
    }

    /// How many of the trips came to each leaf.
    pub fn count(&self, routed: &[Routed]) -> Vec<u64> {
        let mut sizes = vec![0; self.group_of_leaf.len()];
        routed.iter().flatten().for_each(|&(leaf, _)| sizes[leaf as usize] += 1);
        sizes
    }

    /// Makes groups of the leaves that enough trips came to.
    pub fn settle(&mut self, sizes: &[u64]) {
        let leaves = self
            .routers
            .values()
            .flat_map(|(router, _)| (0..router.leaves()).map(move |leaf| (router, leaf)));
        let mut full: Vec<(usize, GroupFacts)> = leaves
            .zip(sizes)
            .enumerate()
            .filter(|(_, ((router, _), trips))| **trips >= router.least_size())
            .map(|(number, ((router, leaf), &trips))| {
                (number, GroupFacts { trips, round: router.is_round(leaf) })
            })
            .collect();
        full.sort_by_key(|(_, facts)| std::cmp::Reverse(facts.trips));
        for (group, &(leaf, _)) in (0..).zip(&full) {
            self.group_of_leaf[leaf] = Some(group);
        }
        self.groups = full.into_iter().map(|(_, facts)| facts).collect();
    }

    pub fn group_of(&self, routed: Routed) -> Result<u32, Unscored> {
        self.group_of_leaf[routed?.0 as usize].ok_or(Unscored::NoPeers)
    }

    fn is_sound(&self) -> bool {
        let leaves = self.routers.values().try_fold(0, |leaves, (router, first)| {
            (*first as usize == leaves).then(|| leaves + router.leaves())
        });
        leaves == Some(self.group_of_leaf.len())
            && self.group_of_leaf.iter().flatten().all(|&group| (group as usize) < self.groups.len())
    }
}

record!(Routing => v2::Routing {
    grouping, either_direction, routers, group_of_leaf, groups,
} if Self::is_sound);

impl GroupFacts {
    fn is_sound(&self) -> bool {
        (1..u64::from(u32::MAX)).contains(&self.trips)
    }
}

record!(GroupFacts => v2::GroupFacts { trips, round } if Self::is_sound);
