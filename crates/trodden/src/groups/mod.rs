//! Source-destination groups: which trips can fairly be compared with each other.

mod ends;
mod router;
mod tree;

use std::ops::Range;

pub(crate) use ends::{Ends, farthest_position};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::router::Router;
use crate::{Length, Point, Trips};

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
            Self::NoPeers => "not scored: too few other trips connect these places",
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

impl Groups {
    /// Groups are numbered from the largest down.
    pub fn find(trips: &Trips, grouping: Grouping, either_direction: bool) -> Self {
        let ends: Vec<_> = (0..trips.len())
            .into_par_iter()
            .map(|index| Ends::of(trips.space(), &trips.get(index)))
            .collect();
        let router = Router::fit(trips, &ends, grouping, either_direction);
        let place = |ends: &Option<Ends>| router.place(ends.as_ref().ok_or(Unscored::TooFewFixes)?);
        let routed: Vec<_> = ends.par_iter().map(place).collect();
        drop(ends);

        let mut sizes = vec![0; router.leaves()];
        routed.iter().flatten().for_each(|&(leaf, _)| sizes[leaf as usize] += 1);
        let mut leaves: Vec<usize> =
            (0..sizes.len()).filter(|&leaf| sizes[leaf] >= router.least_size()).collect();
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
        let round = leaves.iter().map(|&leaf| router.is_round(leaf)).collect();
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
