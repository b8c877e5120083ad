//! Two uses of MiPo's features: finding similar trips, and labelling trips from examples.

use super::Grouped;
use crate::{groups::Unscored, mipo::tabular::Neighbours};

/// The examples that vote on a trip.
const VOTERS: usize = 5;
/// Nearer examples count no more, in metres.
const SAME_ROUTE_M: f64 = 1.0;

/// The label of a trip.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction {
    /// The label with the most votes, each weighed by its nearness. An example keeps its own.
    pub label: Box<str>,
    /// Its share of the votes.
    pub confidence: f64,
    /// How far the nearest example is. A trip unlike all of them still gets a label.
    pub distance_m: f64,
}

impl Grouped<'_> {
    /// The `count` trips of its group nearest to `trip`, nearest first, each with its distance: the root mean
    /// square of the differences in their features, in metres.
    ///
    /// # Errors
    /// With why it has no group.
    pub fn similar(&self, trip: usize, count: usize) -> Result<Vec<(usize, f64)>, Unscored> {
        let group = self.groups.get(self.group_of(trip)? as usize);
        let shapes = self.shapes(group);
        let own = shapes.select(group.members.iter().position(|member| member.trip as usize == trip));
        let nearest = Neighbours::new(&shapes, count.min(shapes.len()) + 1)
            .of_new(&own, |_, nearest| nearest.to_vec())
            .concat();
        let others = nearest.into_iter().map(|near| (group.members[near.row].trip as usize, near.distance));
        Ok(others.filter(|&(other, _)| other != trip).take(count).collect())
    }

    /// Labels each trip whose group has examples. `label` gives a trip's label, which is empty unless it is one.
    pub fn classify<'l>(&self, label: impl Fn(usize) -> &'l str + Sync) -> Vec<Option<Prediction>> {
        let predictions = self.each_group(|group| {
            let labels: Vec<&str> = group.members.iter().map(|member| label(member.trip as usize)).collect();
            let examples: Vec<usize> = (0..labels.len()).filter(|&place| !labels[place].is_empty()).collect();
            if examples.is_empty() {
                return Vec::new();
            }
            let shapes = self.shapes(group);
            let mut voted = Neighbours::new(&shapes.select(examples.iter().copied()), VOTERS).of_new(
                &shapes,
                |_, nearest| {
                    let votes = || {
                        nearest.iter().map(|near| {
                            (labels[examples[near.row]], near.distance.max(SAME_ROUTE_M).powi(-2))
                        })
                    };
                    let total =
                        |label: &str| votes().filter(|vote| vote.0 == label).map(|vote| vote.1).sum::<f64>();
                    let winner = votes()
                        .rev()
                        .map(|vote| vote.0)
                        .max_by(|a, b| total(a).total_cmp(&total(b)))
                        .unwrap_or_default();
                    Prediction {
                        label: winner.into(),
                        confidence: total(winner) / votes().map(|vote| vote.1).sum::<f64>(),
                        distance_m: nearest[0].distance,
                    }
                },
            );
            for place in examples {
                voted[place] = Prediction { label: labels[place].into(), confidence: 1.0, distance_m: 0.0 };
            }
            voted
        });
        self.by_trip(predictions)
    }
}
