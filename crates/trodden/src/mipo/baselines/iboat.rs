use rayon::prelude::*;

use super::{Cells, REFERENCE_TRIPS};
use crate::base::Point;

/// A window that fewer trips support is anomalous: theta.
const LEAST_SUPPORT: f64 = 0.05;
/// How sharply the weight of a step falls as its support passes that: lambda.
const SHARPNESS: f64 = 150.0;
/// The place of a trip that no longer supports the window.
const OUT: u32 = u32::MAX;

pub(super) fn scores(cells: &Cells, lines: &[Vec<Point>]) -> Vec<f64> {
    // For each cell, the trips that come within one cell of it, and how far along they first do.
    let references = lines.len().min(REFERENCE_TRIPS);
    let mut passers: Vec<Vec<(u32, u32)>> = vec![Vec::new(); cells.len()];
    for (trip, own) in (0..).zip(&cells.trips[..references]) {
        for (place, near) in
            (0..).zip(own).flat_map(|(place, &cell)| cells.around(cell).map(move |near| (place, near)))
        {
            if passers[near].last().is_none_or(|&(last, _)| last != trip) {
                passers[near].push((trip, place));
            }
        }
    }
    let score = |(trip, line): (usize, &Vec<Point>)| {
        let everyone: Vec<u32> = (0..references).map(|other| if other == trip { OUT } else { 0 }).collect();
        // Keeps the trips that pass a cell no earlier than the one before, and counts them.
        let narrow = |places: &mut Vec<u32>, cell: usize| {
            let before = std::mem::replace(places, vec![OUT; references]);
            let mut count = 0;
            for &(other, place) in
                passers[cell].iter().filter(|&&(other, place)| before[other as usize] <= place)
            {
                places[other as usize] = place;
                count += 1;
            }
            count
        };
        let mut places = everyone.clone();
        let mut supporters = references - usize::from(trip < references);
        let mut score = 0.0;
        for (fix, &point) in line.iter().enumerate() {
            let before = std::mem::replace(&mut supporters, narrow(&mut places, cells.at(point)));
            let support = supporters as f64 / before.max(1) as f64;
            if support < LEAST_SUPPORT {
                places.clone_from(&everyone);
                supporters = narrow(&mut places, cells.at(point));
            }
            score += line[fix.saturating_sub(1)].distance(point)
                / (1.0 + (SHARPNESS * (support - LEAST_SUPPORT)).exp());
        }
        score
    };
    lines.par_iter().enumerate().map(score).collect()
}
