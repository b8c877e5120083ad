//! Source-destination groups: which trips can fairly be compared with each other.

mod ends;
mod router;
mod tree;

use std::ops::Range;

pub(crate) use ends::{Ends, farthest_position};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::router::Router;
use crate::{Length, Point, Trip, Trips, hash};

/// How trips are put into groups.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub enum Grouping {
    /// Find the groups: tight where trips are dense, wider where they are sparse.
    #[default]
    Automatic,
    /// Compare every trip with every other.
    Single,
    /// The MiPo paper's group: the trips that start near one place and end near another.
    Between {
        /// Where they start.
        source: Point,
        /// Where they end.
        destination: Point,
        /// How near to each.
        radius: Length,
    },
}

/// A value for each trip, such as its vessel type. Only trips with the same value are compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Strata {
    names: Vec<String>,
    of_trip: Vec<u32>,
}

impl Strata {
    /// Takes the value of each of `trips` from `value`.
    pub fn new<'a>(trips: &'a Trips, value: impl Fn(Trip<'a>) -> &'a str) -> Self {
        let mut names = IndexSet::<_, RandomState>::default();
        let of_trip = trips.iter().map(|trip| names.insert_full(value(trip)).0 as u32).collect();
        Self { names: names.into_iter().map(str::to_owned).collect(), of_trip }
    }

    /// The value of one trip.
    pub fn name(&self, trip: usize) -> &str {
        &self.names[self.of_trip[trip] as usize]
    }
}

/// Why a trip has no score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unscored {
    /// Under three fixes show no route.
    TooFewFixes,
    /// It stayed within the scatter of a receiver.
    BarelyMoved,
    /// It does not run between the places that the user chose.
    OutsideGroup,
    /// Too few other trips run between its places: the paper's group outlier.
    NoPeers,
}

impl Unscored {
    /// The reason in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::TooFewFixes => "not scored: fewer than 3 fixes",
            Self::BarelyMoved => "not scored: barely moved",
            Self::OutsideGroup => "not scored: does not run between the chosen source and destination",
            Self::NoPeers => "not scored: a group outlier, since too few other trips connect these places",
        }
    }
}

/// A trip in a group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Member {
    pub trip: u32,
    /// Whether it runs against the group's direction, and is to be read backwards.
    pub reversed: bool,
}

/// Every trip's group, or why it has none.
#[derive(Debug, Clone)]
pub(crate) struct Groups {
    pub placements: Vec<Result<u32, Unscored>>,
    members: Vec<Member>,
    ranges: Vec<Range<usize>>,
    round: Vec<bool>,
}

/// The trips of one group.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Group<'a> {
    pub members: &'a [Member],
    /// Whether they return to where they started.
    pub round: bool,
}

impl Group<'_> {
    /// The places among the members of at most `limit` of them, picked by hash.
    pub fn pick(&self, trips: &Trips, limit: usize) -> Vec<usize> {
        hash::sample(0..self.members.len(), limit, |place| {
            trips.get(self.members[place].trip as usize).stable_hash()
        })
    }

    /// Those members.
    pub fn sample(&self, trips: &Trips, limit: usize) -> Vec<Member> {
        self.pick(trips, limit).into_iter().map(|place| self.members[place]).collect()
    }
}

impl Groups {
    /// Groups are numbered from the largest down.
    pub fn find(trips: &Trips, grouping: Grouping, either_direction: bool, strata: Option<&Strata>) -> Self {
        let ends: Vec<_> = (0..trips.len())
            .into_par_iter()
            .map(|index| Ends::of(trips.space(), &trips.get(index)))
            .collect();
        let stratum_of = |trip: usize| strata.map_or(0, |strata| strata.of_trip[trip] as usize);
        let mut parts = vec![Vec::new(); strata.map_or(1, |strata| strata.names.len())];
        (0..trips.len()).for_each(|trip| parts[stratum_of(trip)].push(trip));
        let routers: Vec<Router> = parts
            .into_par_iter()
            .map(|part| Router::fit(trips, &part, &ends, grouping, either_direction))
            .collect();
        // The leaves of all routers are numbered through.
        let (mut first_leaves, mut kinds) = (Vec::new(), Vec::new());
        for router in &routers {
            first_leaves.push(kinds.len() as u32);
            kinds.extend((0..router.leaves()).map(|leaf| (router.is_round(leaf), router.least_size())));
        }
        let place = |(trip, ends): (usize, &Option<Ends>)| {
            let (leaf, reversed) =
                routers[stratum_of(trip)].place(ends.as_ref().ok_or(Unscored::TooFewFixes)?)?;
            Ok((first_leaves[stratum_of(trip)] + leaf, reversed))
        };
        let routed: Vec<_> = ends.par_iter().enumerate().map(place).collect();
        drop(ends);

        let mut sizes = vec![0; kinds.len()];
        routed.iter().flatten().for_each(|&(leaf, _)| sizes[leaf as usize] += 1);
        let mut leaves: Vec<usize> = (0..sizes.len()).filter(|&leaf| sizes[leaf] >= kinds[leaf].1).collect();
        leaves.sort_by_key(|&leaf| std::cmp::Reverse(sizes[leaf]));
        let mut group_of = vec![None; sizes.len()];
        let (mut ranges, mut total) = (Vec::new(), 0);
        for (group, &leaf) in leaves.iter().enumerate() {
            group_of[leaf] = Some(group as u32);
            ranges.push(total..total);
            total += sizes[leaf];
        }

        let mut members = vec![Member::default(); total];
        let enrol = |(trip, routed): (usize, Result<(u32, bool), Unscored>)| {
            let (leaf, reversed) = routed?;
            let group = group_of[leaf as usize].ok_or(Unscored::NoPeers)?;
            let range = &mut ranges[group as usize];
            members[range.end] = Member { trip: trip as u32, reversed };
            range.end += 1;
            Ok(group)
        };
        let placements = routed.into_iter().enumerate().map(enrol).collect();
        let round = leaves.iter().map(|&leaf| kinds[leaf].0).collect();
        Self { placements, members, ranges, round }
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn get(&self, group: usize) -> Group<'_> {
        Group { members: &self.members[self.ranges[group].clone()], round: self.round[group] }
    }
}

#[cfg(test)]
mod tests;
