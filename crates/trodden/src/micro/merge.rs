//! Makes room when there are too many micro-clusters.

use std::{cmp::Reverse, collections::BinaryHeap};

use fearless_simd::{Level, dispatch};

use super::{LineIndex, Merging, MicroClusters};
use crate::StreamRules;

/// One cluster in this many goes at a time, so that the work for each stays constant.
const FREED_ONE_IN: usize = 8;
/// However loose two clusters are, they are one place only if their lines lie within this many radii.
const PLACE_RADII: f64 = 1.5;

impl MicroClusters {
    #[inline(never)]
    pub(super) fn make_room(&mut self, rules: &StreamRules) {
        let cap = rules.max_clusters.get();
        let excess = self.all.len() - (cap - cap / FREED_ONE_IN);
        let mut gone = vec![false; self.all.len()];
        let merged = match rules.merging {
            Merging::Place => self.merge_places(excess, &mut gone, rules),
            Merging::Time => self.merge_neighbours_in_time(excess, &mut gone),
        };
        self.tally.merged += merged as u64;
        self.evict_lightest(excess - merged, &mut gone);

        self.expired -= gone[..self.expired].iter().filter(|&&gone| gone).count();
        let mut gone = gone.into_iter();
        self.all.retain(|_| gone.next() == Some(false));
    }

    fn merge_into(&mut self, older: usize, newer: usize, gone: &mut [bool]) {
        let (before, rest) = self.all.split_at_mut(newer);
        before[older].merge(&rest[0]);
        gone[newer] = true;
    }

    /// Merges each cluster, oldest first, into the nearest older one of its place, until `wanted`
    /// are gone. Returns how many are.
    fn merge_places(&mut self, wanted: usize, gone: &mut [bool], rules: &StreamRules) -> usize {
        let radius_m = rules.radius.metres();
        let (mut older, mut merged) = (LineIndex::new(rules.space, radius_m), 0);
        dispatch!(Level::new(), simd => for id in 0..self.all.len() {
            if merged == wanted {
                break;
            }
            let (cluster, mut nearest) = (&self.all[id], (radius_m, 0));
            older.visit_within(simd, &cluster.line, PLACE_RADII * radius_m, |other| {
                let found = (cluster.distance_m(&self.all[other]), other);
                // The distance hardly sees the heading of a short line.
                if found < nearest && cluster.line.heading.dot(self.all[other].line.heading) > 0.0 {
                    nearest = found;
                }
            });
            if nearest.0 < radius_m {
                let old_centre = self.all[nearest.1].line.centre;
                self.merge_into(nearest.1, id, gone);
                older.update(simd, nearest.1, old_centre, &self.all[nearest.1].line);
                merged += 1;
            } else {
                older.insert(id, &cluster.line);
            }
        });
        merged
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
