//! Source-destination groups: which trips can fairly be compared with each other.

mod ends;
mod router;
mod routing;
mod tree;

use std::{ops::Range, sync::Arc};

pub(crate) use ends::{Ends, farthest_position};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::routing::Routed;
pub(crate) use self::{
    router::{Router, SAMPLE_TRIPS},
    routing::Routing,
};
use crate::{
    base::{Length, Point, hash},
    record,
    stored::v2,
    tracks::{Trip, Trips},
};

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

    /// With no strata, all trips share the empty name.
    pub(crate) fn names(strata: Option<&Self>) -> impl Iterator<Item = &str> {
        strata
            .into_iter()
            .flat_map(|strata| &strata.names)
            .map(String::as_str)
            .chain(strata.is_none().then_some(""))
    }

    /// The place of a trip's value among those.
    pub(crate) fn number(strata: Option<&Self>, trip: usize) -> usize {
        strata.map_or(0, |strata| strata.of_trip[trip] as usize)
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
    pub routing: Arc<Routing>,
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
        let ends = Ends::of_all(trips);
        let draw = |(name, picked): (&str, Vec<usize>)| {
            let sample = picked.iter().filter_map(|&trip| ends[trip]);
            (name.to_owned(), Router::fit(trips.space(), &sample, grouping, either_direction))
        };
        let routers = Self::samples(trips, &ends, strata).into_par_iter().map(draw).collect();
        let mut routing = Routing::new(routers, grouping, either_direction);
        let routed = routing.route(&ends, strata);
        drop(ends);
        routing.settle(&routing.count(&routed));
        Self::enrol(Arc::new(routing), &routed)
    }

    /// The trips of each stratum that its groups are drawn from, in the order of their hashes.
    pub fn samples<'a>(
        trips: &Trips,
        ends: &[Option<Ends>],
        strata: Option<&'a Strata>,
    ) -> Vec<(&'a str, Vec<usize>)> {
        let mut parts: Vec<_> = Strata::names(strata).map(|name| (name, Vec::new())).collect();
        for trip in (0..trips.len()).filter(|&trip| ends[trip].is_some()) {
            parts[Strata::number(strata, trip)].1.push(trip);
        }
        parts.par_iter_mut().for_each(|(_, part)| {
            *part = hash::sample(part.iter().copied(), SAMPLE_TRIPS, |trip| trips.get(trip).stable_hash());
        });
        parts
    }

    /// Puts trips into groups that were drawn before.
    pub fn routed(trips: &Trips, routing: &Arc<Routing>, strata: Option<&Strata>) -> Self {
        Self::enrol(Arc::clone(routing), &routing.route(&Ends::of_all(trips), strata))
    }

    fn enrol(routing: Arc<Routing>, routed: &[Routed]) -> Self {
        let placements: Vec<_> = routed.iter().map(|&routed| routing.group_of(routed)).collect();
        let mut ranges = vec![0..0; routing.groups.len()];
        let mut total = 0;
        placements.iter().flatten().for_each(|&group| ranges[group as usize].end += 1);
        for range in &mut ranges {
            (*range, total) = (total..total, total + range.end);
        }
        let mut members = vec![Member::default(); total];
        for (trip, pair) in (0..).zip(placements.iter().zip(routed)) {
            if let (&Ok(group), &Ok((_, reversed))) = pair {
                let range = &mut ranges[group as usize];
                members[range.end] = Member { trip, reversed };
                range.end += 1;
            }
        }
        Self { placements, members, ranges, routing }
    }

    /// Whether all of `trips`, as one group, are round trips.
    pub fn are_mostly_round(trips: &Trips) -> bool {
        Ends::are_mostly_round(Ends::of_all(trips).into_iter().flatten())
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn get(&self, group: usize) -> Group<'_> {
        Group { members: &self.members[self.ranges[group].clone()], round: self.routing.groups[group].round }
    }
}

record!(enum Grouping => v2::Grouping {
    Automatic, Single, Between { source, destination, radius as radius_m },
});

#[cfg(test)]
mod tests;
