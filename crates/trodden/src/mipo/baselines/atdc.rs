use rayon::prelude::*;

use super::{Cells, REFERENCE_TRIPS};

/// A trip whose surplus over all others is within this is a core normal.
const NORMAL: f64 = 0.05;
const NEAREST: usize = 10;
/// The authors' score for a trip that shares no cell.
const UNRELATED: f64 = 10_000.0;

fn ratio(surplus: f64, shared: f64) -> f64 {
    if shared > 0.0 { surplus / shared } else { UNRELATED }
}

pub(super) fn scores(cells: &Cells) -> Vec<f64> {
    let trips = &cells.trips;
    let size = |trip: usize| cells.trips[trip].len() as f64;
    let mut visits = vec![0.0; cells.len()];
    trips.iter().flatten().for_each(|&cell| visits[cell as usize] += 1.0);
    let all_cells: f64 = visits.iter().sum();
    let against_all = |trip: usize| {
        ratio(
            trips.len() as f64 * size(trip) - all_cells,
            trips[trip].iter().map(|&cell| visits[cell as usize] - 1.0).sum(),
        )
    };
    let first: Vec<f64> = (0..trips.len()).map(against_all).collect();

    let cores: Vec<usize> =
        (0..trips.len()).filter(|&trip| first[trip].abs() <= NORMAL).take(REFERENCE_TRIPS).collect();
    let mut visitors = vec![Vec::new(); cells.len()];
    for (core, &trip) in cores.iter().enumerate() {
        trips[trip].iter().for_each(|&cell| visitors[cell as usize].push(core));
    }
    let against_cores = |trip: usize| {
        let mut shared: Vec<(u32, usize)> = cores.iter().map(|&core| (0, core)).collect();
        trips[trip].iter().flat_map(|&cell| &visitors[cell as usize]).for_each(|&core| shared[core].0 += 1);
        let count = NEAREST.min(cores.len());
        shared.select_nth_unstable_by_key(count - 1, |&(cells, core)| (std::cmp::Reverse(cells), core));
        let nearest = || shared[..count].iter();
        ratio(
            nearest().map(|&(_, core)| size(trip) - size(core)).sum(),
            nearest().map(|&(cells, _)| f64::from(cells)).sum(),
        )
    };
    let score = |trip: usize| {
        if cores.is_empty() || first[trip].abs() <= NORMAL { first[trip] } else { against_cores(trip) }
    };
    (0..trips.len()).into_par_iter().map(score).collect()
}
