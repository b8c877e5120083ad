use serde::{Deserialize, Serialize};

use crate::{
    base::{Time, geo::Vec3},
    corridors::{
        segments::{Extent, Line, Segment},
        traffic::Traffic,
    },
    record,
    stored::{is_count, v2},
};

/// The paper's temporal micro-cluster: a summary of similar segments.
///
/// The paper keeps sums and sums of squares. Those cancel at map coordinates, and average headings
/// of 179° and -179° to 0°. So this keeps means, squared deviations, and a sum of unit vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct MicroCluster {
    /// The representative line: the mean of the members.
    pub line: Line,
    /// The number of members. It has a fraction where only part of the cluster's time is asked for.
    pub count: f64,
    /// The length of the sum of the members' headings.
    pub resultant: f64,
    centre_m2: f64,
    across_m2: f64,
    length_m2: f64,
    pub born: Time,
    pub traffic: Traffic,
}

impl MicroCluster {
    pub fn new(segment: &Segment) -> Self {
        let mut cluster = Self::of_line(segment.line, segment.time);
        cluster.traffic.add(segment);
        cluster
    }

    /// A cluster of one line, whose traffic is yet to be added.
    pub(super) fn of_line(line: Line, born: Time) -> Self {
        let traffic = Traffic::default();
        Self {
            line,
            count: 1.0,
            resultant: 1.0,
            centre_m2: 0.0,
            across_m2: 0.0,
            length_m2: 0.0,
            born,
            traffic,
        }
    }

    #[inline(always)]
    pub(super) fn add_line(&mut self, line: &Line) {
        self.pool(line, 1.0, line.heading);
    }

    pub fn merge(&mut self, other: &Self) {
        self.pool(&other.line, other.count, other.line.heading * other.resultant);
        self.centre_m2 += other.centre_m2;
        self.across_m2 += other.across_m2;
        self.length_m2 += other.length_m2;
        self.born = self.born.min(other.born);
        self.traffic.merge(&other.traffic, 1.0);
    }

    /// Chan's update for `count` more members with the mean `line`.
    #[inline(always)]
    fn pool(&mut self, line: &Line, count: f64, headings: Vec3) {
        let share = count / (self.count + count);
        let weight = self.count * share;
        let offset = line.centre - self.line.centre;
        let longer_m = line.length_m - self.line.length_m;
        let sum = self.line.heading * self.resultant + headings;
        self.resultant = sum.norm();
        if self.resultant > 1e-9 {
            self.line.heading = sum / self.resultant;
        }
        self.line.centre += offset * share;
        self.line.length_m += longer_m * share;
        self.centre_m2 += weight * offset.norm_squared();
        self.across_m2 += weight * offset.cross(self.line.heading).norm_squared();
        self.length_m2 += weight * longer_m * longer_m;
        self.count += count;
    }

    /// The part that was seen from `from` up to `until`, if any. Members are taken to be spread
    /// evenly over the times when the cluster was active.
    pub fn within(&self, from: Time, until: Time) -> Option<Self> {
        let (activity, share) = self.traffic.activity.within(from, until);
        (share > 0.0).then(|| {
            let mut traffic = Traffic::default();
            traffic.merge(&self.traffic, share);
            traffic.activity = activity;
            let [count, resultant, centre_m2, across_m2, length_m2] =
                [self.count, self.resultant, self.centre_m2, self.across_m2, self.length_m2]
                    .map(|sum| sum * share);
            Self {
                line: self.line,
                count,
                resultant,
                centre_m2,
                across_m2,
                length_m2,
                born: self.born,
                traffic,
            }
        })
    }

    /// The distance that the members made good along the heading. Scatter at rest cancels out of it.
    pub fn travelled_m(&self) -> f64 {
        self.resultant * self.line.length_m
    }

    /// The variance of the members' centres across the heading.
    pub fn across_variance_m2(&self) -> f64 {
        self.across_m2 / self.count
    }

    pub fn extent(&self) -> Extent {
        let concentration = (self.resultant / self.count).min(1.0);
        let [centre_m, length_m] =
            [self.centre_m2, self.length_m2].map(|squares| (squares / self.count).sqrt());
        Extent::new(centre_m, length_m, (-2.0 * concentration.ln()).sqrt())
    }

    /// The paper's distance with extent.
    pub fn distance_m(&self, other: &Self) -> f64 {
        self.line.distance_with_extent_m(&other.line, self.extent() + other.extent())
    }

    fn is_sound(&self) -> bool {
        self.count >= 1.0
            && is_count(self.count as u64)
            && (0.0..=1.001 * self.count).contains(&self.resultant)
            && [self.centre_m2, self.across_m2, self.length_m2].iter().all(|&squares| squares >= 0.0)
    }
}

record!(MicroCluster => v2::MicroCluster {
    line, count, resultant, centre_m2, across_m2, length_m2, born as born_us, traffic,
} if Self::is_sound);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::flat_segment;

    fn cluster(lines: &[[f64; 4]]) -> MicroCluster {
        let mut cluster = MicroCluster::new(&flat_segment(lines[0], 0.0));
        for &line in &lines[1..] {
            cluster.add_line(&flat_segment(line, 0.0).line);
        }
        cluster
    }

    #[test]
    fn a_hand_worked_distance_with_extent() {
        let tight = cluster(&[[0.0, 0.0, 10.0, 0.0], [0.0, 2.0, 10.0, 2.0]]);
        let loose = cluster(&[[0.0, 5.0, 8.0, 5.0], [0.0, 9.0, 12.0, 9.0]]);
        assert_eq!(tight.line.distance_m(&loose.line), 6.0);
        assert_eq!((loose.extent().length_m, loose.across_variance_m2()), (2.0, 4.0));
        assert!((tight.distance_m(&loose) - (6.0 - 1.0 - 5.0_f64.sqrt())).abs() < 1e-12);
    }

    #[test]
    fn headings_either_side_of_west_average_to_west() {
        assert_eq!(cluster(&[[0.0, 0.0, -57.0, 1.0], [0.0, 0.0, -57.0, -1.0]]).line.heading.x, -1.0);
    }

    #[test]
    fn a_small_spread_survives_large_coordinates_and_merging() {
        let line =
            |index: i32| [0.0, 5e6 + 0.1 * f64::from(index % 2), 10.0, 5e6 + 0.1 * f64::from(index % 2)];
        let mut merged = cluster(&(0..301).map(line).collect::<Vec<_>>());
        merged.merge(&cluster(&(301..1000).map(line).collect::<Vec<_>>()));
        assert!((merged.across_variance_m2() - 0.0025).abs() < 1e-8 && merged.count == 1000.0);
    }
}
