use super::{Fit, Matrix, Model, Neighbours, knn::k_distance, neighbours::Neighbour};

#[derive(Debug)]
struct Lof {
    search: Neighbours,
    k_distances: Vec<f64>,
    densities: Vec<f64>,
}

pub(super) fn fit(table: &Matrix, k: usize) -> Fit {
    let search = Neighbours::new(table, k);
    let all = search.of_own(|_, nearest| nearest.to_vec());
    let k_distances: Vec<f64> = all.iter().map(|nearest| k_distance(&[], nearest)).collect();
    // Over k copies of a row would be infinitely dense, and make outliers of everything near them.
    let least = k_distances
        .iter()
        .copied()
        .filter(|&distance| distance > 0.0)
        .reduce(f64::min)
        .map_or(1.0, |least| least / 2.0);
    let k_distances = k_distances.into_iter().map(|distance| distance.max(least)).collect();
    let mut lof = Lof { search, k_distances, densities: Vec::new() };
    lof.densities = all.iter().map(|nearest| lof.density(nearest)).collect();
    let scores = all.iter().map(|nearest| lof.factor(nearest)).collect();
    (Box::new(lof), scores)
}

impl Lof {
    fn density(&self, nearest: &[Neighbour]) -> f64 {
        nearest.len() as f64
            / nearest.iter().map(|near| near.distance.max(self.k_distances[near.row])).sum::<f64>()
    }

    fn factor(&self, nearest: &[Neighbour]) -> f64 {
        nearest.iter().map(|near| self.densities[near.row]).sum::<f64>()
            / nearest.len() as f64
            / self.density(nearest)
    }
}

impl Model for Lof {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.search.of_new(rows, |_, nearest| self.factor(nearest))
    }
}
