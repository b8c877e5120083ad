use super::{Fit, Matrix, Model, Neighbours, knn::k_distance, matrix::distance};

#[derive(Debug)]
struct Odin {
    search: Neighbours,
    k_distances: Vec<f64>,
}

pub(super) fn fit(table: &Matrix, k: usize) -> Fit {
    let search = Neighbours::new(table, k);
    let all = search.of_own(|_, nearest| nearest.to_vec());
    let mut degrees = vec![0_u32; table.len()];
    all.iter().flatten().for_each(|near| degrees[near.row] += 1);
    // Ties go to the first copies of a row, and the others are no less usual.
    let (distinct, _, places) = table.distinct();
    let mut shared = vec![0; distinct.len()];
    for (&place, degree) in places.iter().zip(degrees) {
        shared[place] = degree.max(shared[place]);
    }
    let scores = places.iter().map(|&place| -f64::from(shared[place]) / k as f64).collect();
    (
        Box::new(Odin { k_distances: all.iter().map(|nearest| k_distance(&[], nearest)).collect(), search }),
        scores,
    )
}

impl Model for Odin {
    /// Counts the rows that would have a new one among their neighbours.
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        rows.each(|row| {
            let reaching = self
                .search
                .table
                .rows()
                .zip(&self.k_distances)
                .filter(|&(other, &reach)| distance(row, other) <= reach);
            -(reaching.count() as f64) / self.search.k as f64
        })
    }
}
