use super::{Fit, Matrix, Model, Neighbours, neighbours::Neighbour};

#[derive(Debug)]
struct Knn(Neighbours);

pub(super) fn fit(table: &Matrix, k: usize) -> Fit {
    let search = Neighbours::new(table, k);
    let scores = search.of_own(k_distance);
    (Box::new(Knn(search)), scores)
}

pub(super) fn k_distance(_: &[f64], nearest: &[Neighbour]) -> f64 {
    nearest.last().map_or(0.0, |last| last.distance)
}

impl Model for Knn {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.0.of_new(rows, k_distance)
    }
}
