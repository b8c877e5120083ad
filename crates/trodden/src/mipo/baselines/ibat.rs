use rand::{RngExt, SeedableRng, seq::index};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Cells;
use crate::{base::hash, mipo::tabular::average_path};

const TRIALS: u64 = 100;
const SAMPLE_TRIPS: usize = 256;

/// A bit for each trip of a sample.
type Set = [u64; SAMPLE_TRIPS / 64];

pub(super) fn scores(cells: &Cells, seed: u64) -> Vec<f64> {
    let trips = cells.trips.len();
    let trials: Vec<Vec<f32>> =
        (0..TRIALS).into_par_iter().map(|trial| draws(cells, hash::mix(seed) ^ trial)).collect();
    let usual = average_path((trips - 1).min(SAMPLE_TRIPS)).max(1.0);
    let mean = |trip: usize| trials.iter().map(|draws| f64::from(draws[trip])).sum::<f64>() / TRIALS as f64;
    (0..trips).map(|trip| (-mean(trip) / usual).exp2()).collect()
}

/// For each trip, how many of its cells must be drawn until no other trip of one sample has them all.
fn draws(cells: &Cells, seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let sample = index::sample(&mut random, cells.trips.len(), cells.trips.len().min(SAMPLE_TRIPS));
    let mut visitors = vec![Set::default(); cells.len()];
    let mut all = Set::default();
    let mut bit_of = vec![None; cells.trips.len()];
    for (bit, trip) in sample.into_iter().enumerate() {
        cells.trips[trip].iter().for_each(|&cell| visitors[cell as usize][bit / 64] |= 1 << (bit % 64));
        all[bit / 64] |= 1 << (bit % 64);
        bit_of[trip] = Some(bit);
    }
    let mut undrawn = Vec::new();
    let isolate = |(own, bit): (&Vec<u32>, Option<usize>)| {
        let mut left = all;
        if let Some(bit) = bit {
            left[bit / 64] ^= 1 << (bit % 64);
        }
        undrawn.clone_from(own);
        while left != Set::default() && !undrawn.is_empty() {
            let cell = undrawn.swap_remove(random.random_range(0..undrawn.len()));
            left.iter_mut().zip(visitors[cell as usize]).for_each(|(left, visitors)| *left &= visitors);
        }
        // A short trip runs out of cells without being isolated, and must not count as if it were.
        let others = left.iter().map(|bits| bits.count_ones() as usize).sum::<usize>();
        ((own.len() - undrawn.len()) as f64 + average_path(others + 1)) as f32
    };
    cells.trips.iter().zip(bit_of).map(isolate).collect()
}
