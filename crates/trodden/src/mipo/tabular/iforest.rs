use rand::{
    RngExt, SeedableRng,
    seq::{SliceRandom, index},
};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Fit, Matrix, Model, scoring_itself};
use crate::base::hash;

const TREES: u64 = 100;
const SAMPLE_ROWS: usize = 256;
/// The base-2 logarithm of that.
const MOST_DEPTH: usize = 8;
const LEAVES: usize = 1 << MOST_DEPTH;

/// A full tree, with the children of node `n` at `2n` and `2n + 1`. Below a real leaf every row goes
/// left, so that a walk takes no branch.
#[derive(Debug)]
struct Tree {
    splits: [(u32, f64); LEAVES],
    paths: [f64; LEAVES],
}

#[derive(Debug)]
struct Forest {
    trees: Vec<Tree>,
    usual_path: f64,
}

/// The mean depth at which one of `rows` is isolated in a random tree.
pub(crate) fn average_path(rows: usize) -> f64 {
    match rows {
        0 | 1 => 0.0,
        2 => 1.0,
        _ => {
            2.0 * (((rows - 1) as f64).ln() + std::f64::consts::EULER_GAMMA)
                - 2.0 * (rows - 1) as f64 / rows as f64
        }
    }
}

pub(super) fn fit(table: &Matrix, seed: u64) -> Fit {
    let size = table.len().min(SAMPLE_ROWS);
    let grow = |number: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(hash::mix(seed) ^ number);
        let mut tree = Tree { splits: [(0, f64::INFINITY); LEAVES], paths: [0.0; LEAVES] };
        let mut rows: Vec<&[f64]> =
            index::sample(&mut random, table.len(), size).into_iter().map(|row| table.row(row)).collect();
        let mut columns: Vec<usize> = (0..table.columns()).collect();
        tree.grow(1, &mut rows, size.next_power_of_two().ilog2(), &mut columns, &mut random);
        tree
    };
    scoring_itself(
        Forest { trees: (0..TREES).into_par_iter().map(grow).collect(), usual_path: average_path(size) },
        table,
    )
}

impl Tree {
    fn grow(
        &mut self,
        node: usize,
        rows: &mut [&[f64]],
        most_depth: u32,
        columns: &mut [usize],
        random: &mut ChaCha8Rng,
    ) {
        let depth = node.ilog2();
        let mut untried = if depth < most_depth && rows.len() > 1 { &mut *columns } else { &mut [] };
        while let (&mut [column], rest) = std::mem::take(&mut untried).partial_shuffle(random, 1) {
            untried = rest;
            let values = || rows.iter().map(|row| row[column]);
            let low = values().fold(f64::INFINITY, f64::min);
            let high = values().fold(f64::NEG_INFINITY, f64::max);
            if low < high {
                let at = random.random_range(low..high);
                self.splits[node] = (column as u32, at);
                let mut lows = 0;
                for index in 0..rows.len() {
                    rows.swap(lows, index);
                    lows += usize::from(rows[lows][column] <= at);
                }
                let (left, right) = rows.split_at_mut(lows);
                self.grow(2 * node, left, most_depth, columns, random);
                return self.grow(2 * node + 1, right, most_depth, columns, random);
            }
        }
        self.paths[(node << (MOST_DEPTH - depth as usize)) - LEAVES] =
            f64::from(depth) + average_path(rows.len());
    }

    fn path(&self, row: &[f64]) -> f64 {
        let descend = |node: usize, _| {
            let (column, at) = self.splits[node % LEAVES];
            2 * node + usize::from(row[column as usize] > at)
        };
        self.paths[(0..MOST_DEPTH).fold(1, descend) % LEAVES]
    }
}

impl Model for Forest {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        rows.each(|row| {
            (-self.trees.iter().map(|tree| tree.path(row)).sum::<f64>() / TREES as f64 / self.usual_path)
                .exp2()
        })
    }
}
