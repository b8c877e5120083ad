//! The distance travelled, by place and heading, over all times.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use fearless_simd::{dispatch, f32x16, prelude::*};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{
    base::{
        Space,
        geo::{Buckets, CellKey, Grid, Vec3},
        simd::instruction_set,
    },
    corridors::micro::MicroCluster,
};

/// The side of a patch, in units of the scale.
pub(super) const PATCH: f64 = 0.5;
/// Each component of a heading is rounded to steps of one over this: about 20 degrees.
const HEADING_STEPS: f64 = 3.0;
/// Where there would be more patches, or more samples of lines, the scale grows.
const MOST_PATCHES: usize = 4_000_000;
const MOST_SAMPLES: f64 = 50e6;
const LANES: usize = 16;

/// The traffic in one small square, with one heading.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Patch {
    pub place: Vec3,
    pub heading: Vec3,
    pub travelled_m: f64,
    pub across_variance_m2: f64,
    /// Where its members stand: the layer, and the range in that.
    layer: u32,
    first: u32,
    count: u32,
}

pub(super) struct Field<'a> {
    pub space: Space,
    pub scale_m: f64,
    /// Neighbours lie together.
    pub patches: Vec<Patch>,
    index: Buckets<Run>,
    /// Each patch's offset from the first of its run, and its heading, for vector instructions to sift.
    columns: [Vec<f32>; 6],
    pub clusters: &'a [MicroCluster],
    /// For each heading, the clusters of one patch after another.
    members: Vec<Vec<u32>>,
}

/// Up to [`LANES`] patches of one layer within one cell, with the place and the heading of the first.
struct Run {
    place: Vec3,
    heading: Vec3,
    patches: Range<u32>,
}

/// A rectangle on the ground, and the headings that count in it.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub centre: Vec3,
    /// Unit vectors along it and across it.
    pub axes: [Vec3; 2],
    pub half_sides_m: [f64; 2],
    /// The least cosine of a heading's angle with the first axis.
    pub least_cos: f64,
}

/// The patches of one heading, and their members.
type Layer = (IndexMap<CellKey, Patch, RandomState>, Vec<u32>);

impl<'a> Field<'a> {
    pub fn new(clusters: &'a [MicroCluster], space: Space, radius_m: f64) -> Self {
        let mut by_heading: BTreeMap<[u8; 3], Vec<u32>> = BTreeMap::new();
        for (cluster, id) in clusters.iter().zip(0..).filter(|(cluster, _)| cluster.travelled_m() > 0.0) {
            let Vec3 { x, y, z } = cluster.line.heading;
            by_heading
                .entry([x, y, z].map(|part| (HEADING_STEPS * (part + 1.0) + 0.5) as u8))
                .or_default()
                .push(id);
        }
        let by_heading: Vec<Vec<u32>> = by_heading.into_values().collect();
        let total_m: f64 = clusters.iter().map(|cluster| cluster.line.length_m).sum();
        let scale_m = radius_m.max(total_m / (PATCH * MOST_SAMPLES));
        let patches = Vec::new();
        let members = Vec::new();
        let index = Buckets::new(space, 1.0, []);
        let mut field =
            Self { space, scale_m, patches, index, columns: Default::default(), clusters, members };
        let layers: Vec<Layer> = loop {
            let made = AtomicUsize::new(0);
            match by_heading.par_iter().with_max_len(1).map(|ids| field.spread(ids, &made)).collect() {
                Some(layers) => break layers,
                None => field.scale_m *= 2.0,
            }
        };

        field.gather(layers);
        field
    }

    fn gather(&mut self, layers: Vec<Layer>) {
        let cell_m = 2.0 * self.scale_m;
        let grid = Grid::new(self.space, cell_m);
        let mut order = Vec::new();
        for ((patches, _), layer) in layers.iter().zip(0_u32..) {
            order
                .extend(patches.values().zip(0_u32..).map(|(patch, id)| (grid.cell(patch.place), layer, id)));
        }
        order.par_sort_unstable();
        let patch =
            |&(_, layer, id): &(_, u32, u32)| Patch { layer, ..layers[layer as usize].0[id as usize] };
        self.patches = order.par_iter().map(patch).collect();
        self.members = layers.into_iter().map(|(_, members)| members).collect();
        let mut runs = Vec::new();
        let mut first = 0;
        for size in
            order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).flat_map(|run| run.chunks(LANES)).map(<[_]>::len)
        {
            let Patch { place, heading, .. } = self.patches[first];
            for patch in &self.patches[first..first + size] {
                let offset = patch.place - place;
                let own = patch.heading;
                for (column, value) in
                    self.columns.iter_mut().zip([offset.x, offset.y, offset.z, own.x, own.y, own.z])
                {
                    column.push(value as f32);
                }
            }
            runs.push((place, Run { place, heading, patches: first as u32..(first + size) as u32 }));
            first += size;
        }
        self.columns.iter_mut().for_each(|column| column.extend([0.0; LANES]));
        self.index = Buckets::new(self.space, cell_m, runs);
    }

    /// Visits the patches in a window, and a few at its edges.
    #[inline(always)]
    pub fn visit_within(&self, window: &Window, mut visit: impl FnMut(u32, &Patch)) {
        let Window { centre, axes, half_sides_m, least_cos } = *window;
        // Headings within one layer differ by up to 33 degrees.
        let least_run_cos = if least_cos > 0.0 {
            0.84 * least_cos - 0.55 * (1.0 - least_cos * least_cos).sqrt()
        } else {
            -2.0
        };
        let limits_m = half_sides_m.map(|half_m| (1.001 * half_m) as f32);
        let rounded = axes.map(|axis| [axis.x as f32, axis.y as f32, axis.z as f32]);
        dispatch!(instruction_set(), simd => self.index.visit_near(centre, half_sides_m[0].hypot(half_sides_m[1]), #[inline(always)] |run| {
            if run.heading.dot(axes[0]) <= least_run_cos {
                return;
            }
            let first = run.patches.start as usize;
            let offset = run.place - centre;
                        let [along, across] = [0, 1].map(|axis| offset.dot(axes[axis]) as f32);
            let inside = (self.dots(simd, first, 0, rounded[0]) + along).abs().simd_lt(limits_m[0])
                & (self.dots(simd, first, 0, rounded[1]) + across).abs().simd_lt(limits_m[1])
                & self.dots(simd, first, 3, rounded[0]).simd_gt(least_cos as f32 - 0.001);
            let mut lanes = inside.to_bitmask() & ((1 << run.patches.len()) - 1);
            while lanes != 0 {
                let id = first + lanes.trailing_zeros() as usize;
                visit(id as u32, &self.patches[id]);
                lanes &= lanes - 1;
            }
        }));
    }

    /// The products of `axis` with the vectors in three of the columns, for the patches from `first` on.
    #[inline(always)]
    fn dots<S: Simd>(&self, simd: S, first: usize, column: usize, axis: [f32; 3]) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        for (values, factor) in self.columns[column..].iter().zip(axis) {
            sum += f32x16::from_slice(simd, &values[first..first + LANES]) * factor;
        }
        sum
    }

    /// The clusters that run through a patch.
    pub fn members(&self, patch: u32) -> &[u32] {
        let Patch { layer, first, count, .. } = self.patches[patch as usize];
        &self.members[layer as usize][first as usize..][..count as usize]
    }

    /// How many times a cluster is a member of some patch.
    pub fn samples(&self, cluster: &MicroCluster) -> usize {
        (cluster.line.length_m / (PATCH * self.scale_m)) as usize + 1
    }

    /// Spreads clusters of one heading along their lines. `None` if the patches `made` are too many.
    fn spread(&self, ids: &[u32], made: &AtomicUsize) -> Option<Layer> {
        let grid = Grid::new(self.space, PATCH * self.scale_m);
        let mut patches = IndexMap::<_, Patch, _>::default();
        let mut visits = Vec::new();
        for chunk in ids.chunks(256) {
            let before = patches.len();
            for &id in chunk {
                let cluster = &self.clusters[id as usize];
                let line = &cluster.line;
                let samples = self.samples(cluster);
                let share = 1.0 / samples as f64;
                let travelled_m = share * cluster.travelled_m();
                let variance_m2 = cluster.across_variance_m2();
                for sample in 0..samples {
                    let place = self.space.on_chord(line.at((sample as f64 + 0.5) * share), line.length_m);
                    let entry = patches.entry(grid.cell(place));
                    visits.push((entry.index() as u32, id));
                    entry.or_default().add(place, line.heading, travelled_m, variance_m2);
                }
            }
            let new = patches.len() - before;
            if made.fetch_add(new, Ordering::Relaxed) + new > MOST_PATCHES {
                return None;
            }
        }
        let mut members = vec![0; visits.len()];
        let mut end = 0;
        for patch in patches.values_mut() {
            end += patch.count;
            patch.first = end;
            patch.heading = patch.heading.unit().unwrap_or_default();
        }
        for (patch, cluster) in visits {
            let first = &mut patches[patch as usize].first;
            *first -= 1;
            members[*first as usize] = cluster;
        }
        Some((patches, members))
    }
}

impl Patch {
    #[inline]
    fn add(&mut self, place: Vec3, heading: Vec3, travelled_m: f64, variance_m2: f64) {
        self.count += 1;
        self.travelled_m += travelled_m;
        let share = travelled_m / self.travelled_m;
        let offset = place - self.place;
        let between_m2 = (1.0 - share) * offset.cross(heading).norm_squared();
        self.across_variance_m2 += share * (variance_m2 + between_m2 - self.across_variance_m2);
        self.place += offset * share;
        self.heading += (heading - self.heading) * share;
    }
}
