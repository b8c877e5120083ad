//! The online phase of CC_TRS (Riyadh et al. 2017): each segment joins the nearest living
//! micro-cluster within the radius, or starts one.

mod cluster;
mod index;
mod merge;

use fearless_simd::{Simd, dispatch};
use serde::{Deserialize, Serialize};

pub(crate) use self::cluster::MicroCluster;
use self::index::LineIndex;
use crate::{
    base::Time,
    base::simd::instruction_set,
    corridors::{engine::StreamRules, segments::Segment},
    record,
    stored::{is_count, v2},
};

/// Traffic is added after this many segments. In a loop of its own, its cache misses overlap.
const BURST: usize = 256;

/// How long a micro-cluster takes in segments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Policy {
    /// For one life from its creation, as in CC_TRS.
    #[default]
    Life,
    /// Until its time bin of one life ends, as in the baseline that CC_TRS calls TCMM.
    Window,
    /// For good, as in TCMM (Li, Lee, Li and Han 2010).
    Forever,
}

/// How room is made when there are too many micro-clusters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Merging {
    /// Merge one place across time, oldest first, and only then evict the lightest clusters.
    #[default]
    Place,
    /// Merge the nearest neighbours in time, however far apart they lie, as in the paper.
    Time,
}

/// What the online phase has done.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The segments taken in.
    pub segments: u64,
    /// Their total length.
    pub length_m: f64,
    /// The sum of each segment's squared distance from the micro-cluster that it joined.
    pub ssq_m2: f64,
    /// Micro-clusters that were merged into another to make room.
    pub merged: u64,
    /// Micro-clusters that were forgotten to make room.
    pub evicted: u64,
    /// The segments in those.
    pub evicted_segments: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.segments += other.segments;
        self.length_m += other.length_m;
        self.ssq_m2 += other.ssq_m2;
        self.merged += other.merged;
        self.evicted += other.evicted;
        self.evicted_segments += other.evicted_segments;
    }
}

#[derive(Debug, Default)]
pub(crate) struct MicroClusters {
    /// Oldest first. So they expire from the front, and the paper's periodic sweep is not needed.
    pub all: Vec<MicroCluster>,
    expired: usize,
    /// How many of the oldest clusters are known to have no older one to merge into.
    apart: usize,
    /// Where the time bins of [`Policy::Window`] start.
    first_time: Option<Time>,
    pub tally: Tally,
    /// The spatial index of the living clusters. It is built again whenever it is missing.
    index: Option<LineIndex>,
    /// How many of the oldest clusters are indexed as targets for merging, and that index.
    places: Option<(usize, LineIndex)>,
}

/// A copy is for looking at, and has no use for the indexes.
impl Clone for MicroClusters {
    fn clone(&self) -> Self {
        Self { all: self.all.clone(), index: None, places: None, ..*self }
    }
}

impl MicroClusters {
    /// Takes segments in time order.
    pub fn extend(&mut self, mut segments: &[Segment], rules: &StreamRules) {
        let mut index = self.index.take().unwrap_or_else(|| self.index_from(self.expired, rules));
        let mut homes = Vec::new();
        while !segments.is_empty() {
            homes.clear();
            dispatch!(instruction_set(), simd => for segment in segments.iter().take(BURST) {
                self.expire(simd, segment.time, rules, &mut index);
                homes.push(self.assign(simd, segment, rules.radius.metres(), &mut index));
                if self.all.len() > rules.max_clusters.get() {
                    break;
                }
            });
            dispatch!(instruction_set(), _simd => for (&home, segment) in homes.iter().zip(segments) {
                self.all[home].traffic.add(segment);
            });
            segments = &segments[homes.len()..];
            if self.all.len() > rules.max_clusters.get() {
                self.make_room(rules);
                index = self.index_from(self.expired, rules);
            }
        }
        self.index = Some(index);
    }

    #[inline(always)]
    fn expire<S: Simd>(&mut self, simd: S, now: Time, rules: &StreamRules, index: &mut LineIndex) {
        let first = *self.first_time.get_or_insert(now);
        let life_s = rules.life.seconds();
        let bin = |time: Time| (time.seconds_since(first) / life_s) as u64;
        while let Some(oldest) = self.all.get(self.expired)
            && match rules.policy {
                Policy::Life => now.seconds_since(oldest.born) >= life_s,
                Policy::Window => bin(now) != bin(oldest.born),
                Policy::Forever => false,
            }
        {
            index.remove(simd, self.expired, oldest.line.centre);
            self.expired += 1;
        }
    }

    /// Clusters expire from the front, so one that was born in the future would keep all later ones alive.
    pub fn expire_all(&mut self, rules: &StreamRules) {
        if rules.policy != Policy::Forever {
            self.expired = self.all.len();
            self.index = None;
            self.first_time = None;
        }
    }

    /// Drops the spatial indexes, which hold only for one radius.
    pub fn forget_indexes(&mut self) {
        self.index = None;
        self.places = None;
        self.apart = 0;
    }

    /// Adds a segment's line to the nearest cluster or a new one, and returns that.
    #[inline(always)]
    fn assign<S: Simd>(&mut self, simd: S, segment: &Segment, radius_m: f64, index: &mut LineIndex) -> usize {
        self.tally.segments += 1;
        self.tally.length_m += segment.line.length_m;
        let all = &self.all;
        let nearest = index.nearest(
            simd,
            &segment.line,
            radius_m,
            #[inline(always)]
            |id| segment.line.distance_m(&all[id].line),
        );
        if let Some((id, distance_m)) = nearest {
            let cluster = &mut self.all[id];
            let old_centre = cluster.line.centre;
            cluster.add_line(&segment.line);
            index.update(simd, id, old_centre, &cluster.line);
            self.tally.ssq_m2 += distance_m * distance_m;
            id
        } else {
            index.insert(self.all.len(), &segment.line);
            self.all.push(MicroCluster::of_line(segment.line, segment.time));
            self.all.len() - 1
        }
    }

    fn index_from(&self, first: usize, rules: &StreamRules) -> LineIndex {
        let mut index = LineIndex::new(rules.space, rules.radius.metres());
        for (id, cluster) in self.all.iter().enumerate().skip(first) {
            index.insert(id, &cluster.line);
        }
        index
    }

    /// The paper's measure of quality: the sum of squared distances from each of `segments` to the
    /// nearest of all clusters, living or not.
    pub fn final_ssq_m2(&self, segments: &[Segment], rules: &StreamRules) -> f64 {
        let index = self.index_from(0, rules);
        let radius_m = rules.radius.metres();
        let nearest_m = |segment: &Segment| {
            let distance_m = |id: usize| segment.line.distance_m(&self.all[id].line);
            // A segment's cluster may have drifted, or have been evicted.
            let near =
                dispatch!(instruction_set(), simd => index.nearest(simd, &segment.line, 2.0 * radius_m, distance_m)).map(|(_, distance_m)| distance_m);
            near.unwrap_or_else(|| (0..self.all.len()).map(distance_m).fold(f64::INFINITY, f64::min))
        };
        segments.iter().map(|segment| nearest_m(segment).powi(2)).sum()
    }

    fn is_sound(&self) -> bool {
        self.expired.max(self.apart) <= self.all.len()
    }
}

record!(enum Policy => v2::Policy { Life, Window, Forever });

record!(enum Merging => v2::Merging { Place, Time });

record!(MicroClusters => v2::MicroClusters {
    all, expired, apart, first_time as first_time_us, tally,
} rebuilt { index, places } if Self::is_sound);

impl Tally {
    fn is_sound(&self) -> bool {
        [self.segments, self.merged, self.evicted, self.evicted_segments].into_iter().all(is_count)
            && self.length_m >= 0.0
            && self.ssq_m2 >= 0.0
    }
}

record!(Tally => v2::Tally {
    segments, length_m, ssq_m2, merged, evicted, evicted_segments,
} if Self::is_sound);

#[cfg(test)]
mod tests;
