use serde::{Deserialize, Serialize};

use super::{Ends, Grouping, Unscored, tree::Tree};
use crate::{
    base::{
        Space,
        geo::{GPS_SCATTER_M, Vec3},
        stats::median,
    },
    record,
    stored::v2,
};

/// Groups are drawn from at most this many trips.
pub(crate) const SAMPLE_TRIPS: usize = 1 << 20;

/// Sends any trip, seen before or not, to a leaf: a group, if enough trips arrive there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Router {
    rule: Rule,
    /// Where directions are pooled, one-way trips are turned to run this way.
    forward: Option<Vec3>,
    least_span_m: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Rule {
    /// The leaves of `round` are numbered after those of `one_way`.
    Trees {
        one_way: Tree,
        round: Tree,
    },
    Single {
        round: bool,
    },
    Between {
        source: Vec3,
        destination: Vec3,
        radius_m: f64,
    },
}

impl Router {
    /// Draws the groups of one stratum, from a sample in the order of its hashes.
    pub fn fit(
        space: Space,
        sample: &(impl Iterator<Item = Ends> + Clone),
        grouping: Grouping,
        either_direction: bool,
    ) -> Self {
        let sample = || sample.clone();
        let usual_span_m = median(sample().take(10_000).map(|ends| ends.span_m));
        let mut router = Self {
            rule: Rule::Single { round: false },
            forward: either_direction.then(|| main_direction(sample())),
            least_span_m: GPS_SCATTER_M.min(0.05 * usual_span_m),
        };
        router.rule = match grouping {
            Grouping::Single => Rule::Single { round: Ends::are_mostly_round(sample()) },
            Grouping::Between { source, destination, radius } => {
                let embed = |point| space.embed(point);
                Rule::Between {
                    source: embed(source),
                    destination: embed(destination),
                    radius_m: radius.metres(),
                }
            }
            Grouping::Automatic => {
                let moved = sample().filter(|ends| ends.span_m > router.least_span_m);
                let (round, one_way) = moved.map(|ends| router.oriented(&ends).0).partition(Ends::is_round);
                Rule::Trees {
                    one_way: Tree::grow(one_way, usual_span_m),
                    round: Tree::grow(round, usual_span_m),
                }
            }
        };
        router
    }

    /// A trip's leaf, and whether it is to be read backwards there.
    pub fn place(&self, ends: &Ends) -> Result<(u32, bool), Unscored> {
        if ends.span_m <= self.least_span_m {
            return Err(Unscored::BarelyMoved);
        }
        let (oriented, reversed) = self.oriented(ends);
        match &self.rule {
            Rule::Single { .. } => Ok((0, reversed)),
            Rule::Trees { one_way, round } => {
                let (tree, first) = if ends.is_round() { (round, one_way.leaves()) } else { (one_way, 0) };
                let leaf = tree.leaf_of(&oriented).ok_or(Unscored::NoPeers)?;
                Ok(((first + leaf) as u32, reversed))
            }
            &Rule::Between { source, destination, radius_m } => {
                let fits = |ends: &Ends| {
                    (ends.source - source).norm() <= radius_m
                        && (ends.destination - destination).norm() <= radius_m
                };
                match (fits(ends), self.forward.is_some() && fits(&ends.reversed())) {
                    (true, true) => Ok((0, reversed)),
                    (false, false) => Err(Unscored::OutsideGroup),
                    (_, backwards) => Ok((0, backwards)),
                }
            }
        }
    }

    fn oriented(&self, ends: &Ends) -> (Ends, bool) {
        let reversed = self
            .forward
            .is_some_and(|forward| ends.clockwise.unwrap_or_else(|| ends.chord().dot(forward) < 0.0));
        (if reversed { ends.reversed() } else { *ends }, reversed)
    }

    pub fn leaves(&self) -> usize {
        match &self.rule {
            Rule::Trees { one_way, round } => one_way.leaves() + round.leaves(),
            Rule::Single { .. } | Rule::Between { .. } => 1,
        }
    }

    pub fn is_round(&self, leaf: usize) -> bool {
        match self.rule {
            Rule::Trees { ref one_way, .. } => leaf >= one_way.leaves(),
            Rule::Single { round } => round,
            Rule::Between { source, destination, radius_m } => (destination - source).norm() <= radius_m,
        }
    }

    /// The fewest trips that make a group. A user who names the group gets an answer sooner.
    pub fn least_size(&self) -> u64 {
        if matches!(self.rule, Rule::Trees { .. }) { 5 } else { 3 }
    }

    fn is_sound(&self) -> bool {
        self.least_span_m >= 0.0
    }
}

/// The line that most chords run along. Trips at right angles to it may be turned either way, so
/// this puts the seam where the fewest are.
fn main_direction(sample: impl Iterator<Item = Ends>) -> Vec3 {
    let chords = sample.filter(|ends| !ends.is_round()).filter_map(|ends| ends.chord().unit());
    chords.fold(Vec3::default(), |sum, chord| if sum.dot(chord) < 0.0 { sum - chord } else { sum + chord })
}

record!(Router => v2::Router { rule, forward, least_span_m } if Self::is_sound);

record!(enum Rule => v2::RoutingRule {
    Trees { one_way, round }, Single { round }, Between { source, destination, radius_m },
});
