//! Divides trips by their ends until each part is tight, or as small as a group should be.
//!
//! Both ends together are one point in six dimensions. Each cut is at right angles to the
//! direction of greatest spread, where it leaves the least variance (Otsu's rule). Unlike density
//! clustering, this cannot chain a whole downtown into one group.

use serde::{Deserialize, Serialize};

use super::Ends;
use crate::{record, stored::v2};

/// A cut between similar trips leaves at least this many on each side.
const GROUP_TRIPS: usize = 48;
/// Ends that spread less than this are one place: about a city block.
const PLACE_M: f64 = 150.0;
/// For long trips, so are ends that spread less than this share of the span.
const PLACE_SHARE: f64 = 0.02;
/// Trips whose ends spread more than this share of their span have too little in common.
const UNRELATED_SHARE: f64 = 0.3;
/// A trip whose ends lie this many times that spread from its leaf's is a stranger there.
const STRANGER: f64 = 2.0;
/// Two sides are clearly apart if their gap is this many times their own spread.
const CLEARLY_APART: f64 = 6.0;
const HISTOGRAM_BINS: usize = 64;
/// Spread and direction are measured on at most this many trips of a part.
const MEASURED_TRIPS: usize = 2048;
/// Cuts that peel off one trip at a time would otherwise take quadratic time.
const MAX_DEPTH: usize = 96;

type Key = [f64; 6];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tree {
    /// In pre-order, so the low side of a cut comes right after it.
    nodes: Vec<Node>,
    leaves: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Node {
    Cut { normal: Key, at: f64, low_nodes: usize, low_leaves: usize },
    Leaf { centre: Key, reach_m: f64 },
}

impl Tree {
    /// `usual_span_m` is the size of a typical trip of the whole input.
    pub fn grow(mut trips: Vec<Ends>, usual_span_m: f64) -> Self {
        if trips.is_empty() {
            return Self { nodes: Vec::new(), leaves: 0 };
        }
        // Even the shortest trips have something in common if their ends are this close.
        let related_m = (0.1 * usual_span_m).min(PLACE_M);
        Self::divide(&mut trips, related_m, MAX_DEPTH)
    }

    fn divide(trips: &mut [Ends], related_m: f64, depth_left: usize) -> Self {
        let part = Part::measure(trips);
        let unrelated_m = related_m.max(UNRELATED_SHARE * part.span_m);
        let cut = part.cut(trips, unrelated_m).filter(|_| depth_left > 0);
        let Some((normal, at)) = cut else {
            let leaf = Node::Leaf { centre: part.centre, reach_m: STRANGER * unrelated_m };
            return Self { nodes: vec![leaf], leaves: 1 };
        };
        let mut low_count = 0;
        for index in 0..trips.len() {
            let is_low = dot(&key(&trips[index]), &normal) < at;
            trips.swap(low_count, if is_low { index } else { low_count });
            low_count += usize::from(is_low);
        }
        let (low, high) = trips.split_at_mut(low_count);
        let divide = |side: &mut [Ends]| Self::divide(side, related_m, depth_left - 1);
        let (low, high) = rayon::join(|| divide(low), || divide(high));
        let node = Node::Cut { normal, at, low_nodes: low.nodes.len(), low_leaves: low.leaves };
        let nodes = std::iter::once(node).chain(low.nodes).chain(high.nodes).collect();
        Self { nodes, leaves: low.leaves + high.leaves }
    }

    pub fn leaves(&self) -> usize {
        self.leaves
    }

    /// The leaf that a trip falls in, unless it has nothing in common with the trips there.
    pub fn leaf_of(&self, ends: &Ends) -> Option<usize> {
        let key = key(ends);
        let mut node = 0;
        let mut leaf = 0;
        loop {
            match self.nodes.get(node)? {
                Node::Cut { normal, at, low_nodes, low_leaves } => {
                    let high = usize::from(dot(&key, normal) >= *at);
                    node += 1 + high * low_nodes;
                    leaf += high * low_leaves;
                }
                Node::Leaf { centre, reach_m } => {
                    let offset = minus(&key, centre);
                    return (per_end_m(dot(&offset, &offset)) <= *reach_m).then_some(leaf);
                }
            }
        }
    }

    fn is_sound(&self) -> bool {
        // The nodes and leaves of each subtree that has yet to meet its parent.
        let mut subtrees = Vec::new();
        for node in self.nodes.iter().rev() {
            let size = match *node {
                Node::Leaf { .. } => (1, 1),
                Node::Cut { low_nodes, low_leaves, .. } => {
                    let low = subtrees.pop();
                    let Some((high_nodes, high_leaves)) = subtrees.pop() else { return false };
                    if low != Some((low_nodes, low_leaves)) {
                        return false;
                    }
                    (1 + low_nodes + high_nodes, low_leaves + high_leaves)
                }
            };
            subtrees.push(size);
        }
        subtrees.pop().unwrap_or_default() == (self.nodes.len(), self.leaves)
    }
}

/// Where some trips' ends lie, and how they spread.
struct Part {
    centre: Key,
    covariance: [Key; 6],
    span_m: f64,
}

impl Part {
    fn measure(trips: &[Ends]) -> Self {
        let sample = trips.iter().step_by(trips.len().div_ceil(MEASURED_TRIPS).max(1));
        let share = 1.0 / sample.len().max(1) as f64;
        let mut part = Self { centre: [0.0; 6], covariance: [[0.0; 6]; 6], span_m: 0.0 };
        for ends in sample.clone() {
            add_scaled(&mut part.centre, &key(ends), share);
            part.span_m += ends.span_m * share;
        }
        for ends in sample {
            let offset = minus(&key(ends), &part.centre);
            for (row, factor) in part.covariance.iter_mut().zip(offset) {
                add_scaled(row, &offset, factor * share);
            }
        }
        part
    }

    /// The plane to cut along, as its normal and its offset, unless the part is to stay whole.
    fn cut(&self, trips: &[Ends], unrelated_m: f64) -> Option<(Key, f64)> {
        let spread_m = per_end_m((0..6).map(|axis| self.covariance[axis][axis]).sum());
        if spread_m <= PLACE_M.max(PLACE_SHARE * self.span_m).min(unrelated_m / 2.0) {
            return None;
        }
        let normal = self.main_axis()?;
        let histogram = Histogram::of(trips.iter().map(|ends| dot(&key(ends), &normal)))?;
        let free = histogram.best_cut(1)?;
        let gap_m = per_end_m(free.gap.powi(2));
        let within_m = (spread_m.powi(2) - free.variance / 2.0).max(0.0).sqrt();
        // Trips that end a good way from a tight crowd are other journeys, and not odd ones of this.
        if spread_m > unrelated_m
            || gap_m > (CLEARLY_APART * within_m).clamp(0.8 * unrelated_m, STRANGER * unrelated_m)
        {
            return Some((normal, free.at));
        }
        histogram.best_cut(GROUP_TRIPS).map(|cut| (normal, cut.at))
    }

    /// The direction of greatest spread, by power iteration.
    fn main_axis(&self) -> Option<Key> {
        let widest = (0..6).max_by(|&a, &b| self.covariance[a][a].total_cmp(&self.covariance[b][b]))?;
        let mut axis = self.covariance[widest];
        for _ in 0..8 {
            let next = self.covariance.map(|row| dot(&row, &axis));
            let norm = Some(dot(&next, &next).sqrt()).filter(|norm| norm.is_normal())?;
            axis = next.map(|value| value / norm);
        }
        Some(axis)
    }
}

struct Cut {
    at: f64,
    /// The distance between the means of the sides, and the variance that it accounts for.
    gap: f64,
    variance: f64,
}

struct Histogram {
    bins: [Bin; HISTOGRAM_BINS],
}

#[derive(Clone, Copy)]
struct Bin {
    count: usize,
    sum: f64,
    least: f64,
    most: f64,
}

impl Histogram {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.collect();
        let bounds = (f64::INFINITY, f64::NEG_INFINITY);
        let (low, high) = values.iter().fold(bounds, |(low, high), &value| (low.min(value), high.max(value)));
        let bins_per_m = Some(HISTOGRAM_BINS as f64 / (high - low)).filter(|scale| scale.is_finite())?;
        let mut bins = [Bin { count: 0, sum: 0.0, least: bounds.0, most: bounds.1 }; HISTOGRAM_BINS];
        for value in values {
            let bin = &mut bins[(((value - low) * bins_per_m) as usize).min(HISTOGRAM_BINS - 1)];
            *bin = Bin {
                count: bin.count + 1,
                sum: bin.sum + value,
                least: bin.least.min(value),
                most: bin.most.max(value),
            };
        }
        Some(Self { bins })
    }

    /// The cut that leaves the least variance and at least `least` values a side.
    fn best_cut(&self, least: usize) -> Option<Cut> {
        let (count, sum) =
            self.bins.iter().fold((0, 0.0), |(count, sum), bin| (count + bin.count, sum + bin.sum));
        let mut low_count = 0;
        let mut low_sum = 0.0;
        let mut low_edge = 0.0;
        let mut best = None;
        let mut best_variance = 0.0;
        for bin in self.bins.iter().filter(|bin| bin.count > 0) {
            if low_count >= least && count - low_count >= least {
                let lows = low_count as f64;
                let highs = (count - low_count) as f64;
                let gap = (sum - low_sum) / highs - low_sum / lows;
                let variance = gap * gap * lows * highs / (count as f64).powi(2);
                if variance > best_variance {
                    best = Some(Cut { at: f64::midpoint(low_edge, bin.least), gap, variance });
                    best_variance = variance;
                }
            }
            low_count += bin.count;
            low_sum += bin.sum;
            low_edge = bin.most;
        }
        best
    }
}

/// The root mean square distance of one end, from the squared distance of both.
fn per_end_m(squared: f64) -> f64 {
    (squared / 2.0).sqrt()
}

fn key(Ends { source, destination, .. }: &Ends) -> Key {
    [source.x, source.y, source.z, destination.x, destination.y, destination.z]
}

fn dot(a: &Key, b: &Key) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn minus(a: &Key, b: &Key) -> Key {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

fn add_scaled(sum: &mut Key, addend: &Key, factor: f64) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += addend * factor);
}

record!(Tree => v2::Tree { nodes, leaves } if Self::is_sound);

record!(enum Node => v2::Node {
    Cut { normal, at as at_m, low_nodes, low_leaves }, Leaf { centre, reach_m },
});
