//! Makes room when there are too many micro-clusters.

use std::{cmp::Reverse, collections::BinaryHeap};

use fearless_simd::{Simd, dispatch};

use super::{LineIndex, Merging, MicroCluster, MicroClusters};
use crate::base::simd::instruction_set;
use crate::corridors::{engine::StreamRules, traffic::Objects};

/// At the cap, one cluster in this many is freed at once, which spreads the cost of making room.
const FREED_ONE_IN: usize = 8;
/// However loose two clusters are, they are one place only if their lines lie within this many radii.
const PLACE_RADII: f64 = 1.5;

impl MicroClusters {
    #[inline(never)]
    pub(super) fn make_room(&mut self, rules: &StreamRules) {
        let cap = rules.max_clusters.get();
        let excess = self.all.len() - (cap - cap / FREED_ONE_IN);
        let mut gone = vec![false; self.all.len()];
        let mut merged = match rules.merging {
            Merging::Place => self.merge_places(excess, &mut gone, rules),
            Merging::Time => self.merge_neighbours_in_time(excess, &mut gone),
        };
        // Those that stood apart before nearly all still do, so they get a second look only when room is short.
        if 2 * merged < excess || self.all.len() - merged > cap {
            self.places = None;
            if std::mem::take(&mut self.apart) > 0 {
                merged += self.merge_places(excess - merged, &mut gone, rules);
            }
            self.places = None;
            self.evict_lightest(excess - merged, &mut gone);
        }
        self.tally.merged += merged as u64;
        for count in [&mut self.expired, &mut self.apart] {
            *count -= gone[..*count].iter().filter(|&&gone| gone).count();
        }
        let mut gone = gone.into_iter();
        self.all.retain(|_| gone.next() == Some(false));
        self.compact_object_counts();
    }

    /// With ever-new ids, the clusters' lists of objects would go on growing long after their number has stopped.
    /// A fleet that is small enough to be counted exactly keeps them.
    fn compact_object_counts(&mut self) {
        let mut fleet = Objects::default();
        let is_small = self.all.iter().all(|cluster| {
            fleet.merge(&cluster.traffic.objects);
            fleet.is_exact()
        });
        if !is_small {
            self.all.iter_mut().for_each(|cluster| cluster.traffic.objects.compact());
        }
    }

    /// Takes in clusters that were made elsewhere. They may be half again over the cap until they are settled.
    pub fn absorb(&mut self, clusters: Vec<MicroCluster>, rules: &StreamRules) {
        self.all.extend(clusters);
        if self.all.len() - self.all.len() / 3 > rules.max_clusters.get() {
            self.settle(rules);
        }
    }

    /// Puts them in an order that does not depend on how they came, and within the cap. None is then living.
    pub fn settle(&mut self, rules: &StreamRules) {
        let key = |cluster: &MicroCluster| {
            (
                cluster.born,
                [cluster.line.centre.x, cluster.line.centre.y, cluster.line.length_m].map(f64::to_bits),
            )
        };
        self.all.sort_unstable_by_key(key);
        self.expired = self.all.len();
        self.apart = 0;
        self.index = None;
        self.places = None;
        if self.all.len() > rules.max_clusters.get() {
            self.make_room(rules);
        }
    }

    fn merge_into(&mut self, older: usize, newer: usize, gone: &mut [bool]) {
        let (before, rest) = self.all.split_at_mut(newer);
        before[older].merge(&rest[0]);
        gone[newer] = true;
    }

    /// Merges each cluster that is not known to stand apart, oldest first, into the nearest older one of its place, until `wanted`
    /// are gone. Returns how many are.
    fn merge_places(&mut self, wanted: usize, gone: &mut [bool], rules: &StreamRules) -> usize {
        let (first, mut older) =
            self.places.take().unwrap_or_else(|| (0, LineIndex::new(rules.space, rules.radius.metres())));
        // These will neither move nor be renumbered, so they stay in the index for the next time.
        let lasting = self.apart.min(self.expired);
        let mut next = first;
        let mut merged = 0;
        dispatch!(instruction_set(), simd => {
            while merged < wanted && next < self.all.len() {
                let is_due = next >= self.apart && !gone[next];
                if is_due && let Some(home) = self.place_of(simd, next, &older, rules.radius.metres()) {
                    let old_centre = self.all[home].line.centre;
                    self.merge_into(home, next, gone);
                    older.update(simd, home, old_centre, &self.all[home].line);
                    merged += 1;
                } else if !gone[next] {
                    older.insert(next, &self.all[next].line);
                }
                next += 1;
            }
            (lasting..next).filter(|&id| !gone[id]).for_each(|id| older.remove(simd, id, self.all[id].line.centre));
        });
        self.apart = next.max(self.apart);
        self.places = Some((lasting.min(next), older));
        merged
    }

    /// The nearest of the `older` clusters within the radius. If there is none, the nearest by the distance
    /// with extent, which takes much longer to find.
    #[inline(always)]
    fn place_of<S: Simd>(&self, simd: S, id: usize, older: &LineIndex, radius_m: f64) -> Option<usize> {
        let cluster = &self.all[id];
        let reach_m = PLACE_RADII * radius_m;
        let distance_m = |other: usize| cluster.line.distance_m(&self.all[other].line);
        // The distances hardly see the heading of a short line.
        let is_aligned = |other: usize| cluster.line.heading.dot(self.all[other].line.heading) > 0.0;
        let (plain, plain_m) = older.nearest(simd, &cluster.line, reach_m, distance_m)?;
        if plain_m < radius_m && is_aligned(plain) {
            return Some(plain);
        }
        let extent = cluster.extent();
        let mut nearest = (radius_m, 0);
        older.visit_within(simd, &cluster.line, reach_m, |other| {
            if is_aligned(other) && distance_m(other) < reach_m {
                let found = (
                    cluster
                        .line
                        .distance_with_extent_m(&self.all[other].line, extent + self.all[other].extent()),
                    other,
                );
                nearest = if found < nearest { found } else { nearest };
            }
        });
        (nearest.0 < radius_m).then_some(nearest.1)
    }

    /// The paper's Algorithm 2: merges the nearest pairs of clusters that follow each other in time.
    /// Living clusters take part only if the expired ones are too few.
    fn merge_neighbours_in_time(&mut self, wanted: usize, gone: &mut [bool]) -> usize {
        let count = if self.expired > wanted { self.expired } else { self.all.len() };
        let mut before: Vec<Option<usize>> = (0..count).map(|id| id.checked_sub(1)).collect();
        let mut after: Vec<Option<usize>> = (1..=count).map(|id| (id < count).then_some(id)).collect();
        // The bits of distances sort as the distances do.
        let pair =
            |this: &Self, a: usize, b: usize| Reverse((this.all[a].distance_m(&this.all[b]).to_bits(), a, b));
        let mut pairs: BinaryHeap<_> = (1..count).map(|id| pair(self, id - 1, id)).collect();
        let mut merged = 0;
        while merged < wanted
            && let Some(next @ Reverse((_, older, newer))) = pairs.pop()
        {
            if gone[older] || gone[newer] || next != pair(self, older, newer) {
                continue;
            }
            self.merge_into(older, newer, gone);
            merged += 1;
            after[older] = after[newer];
            if let Some(following) = after[older] {
                before[following] = Some(older);
                pairs.push(pair(self, older, following));
            }
            pairs.extend(before[older].map(|preceding| pair(self, preceding, older)));
        }
        merged
    }

    /// Forgets the `count` clusters with the fewest objects and then the least travel, oldest first.
    fn evict_lightest(&mut self, count: usize, gone: &mut [bool]) {
        let Some(last) = count.checked_sub(1) else { return };
        let weigh = |id: usize| (self.all[id].traffic.objects.count(), self.all[id].count as u64, id);
        let mut weights: Vec<_> = (0..self.all.len()).filter(|&id| !gone[id]).map(weigh).collect();
        weights.select_nth_unstable(last);
        for &(_, segments, id) in &weights[..count] {
            gone[id] = true;
            self.tally.evicted_segments += segments;
        }
        self.tally.evicted += count as u64;
    }
}
