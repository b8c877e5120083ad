//! MOD and DOD: every row moves to the mean or the medoid of its neighbours, three times over, and
//! outliers move farthest. The "+" forms are not published; these are the readings nearest to the
//! MiPo paper's results.

use super::{Fit, Matrix, Model, Neighbours, matrix::distance, neighbours::Neighbour};

const ROUNDS: usize = 3;

/// Where some rows of a table meet.
type Centre = fn(&Matrix, &[Neighbour]) -> Vec<f64>;

#[derive(Debug)]
struct Shift {
    centre: Centre,
    /// The table before each round.
    rounds: Vec<Neighbours>,
    /// The shifts of the table's rows, if those of the neighbours count too.
    plus: Option<Vec<f64>>,
}

pub(super) fn mean(table: &Matrix, rows: &[Neighbour]) -> Vec<f64> {
    (0..table.columns())
        .map(|column| rows.iter().map(|near| table.row(near.row)[column]).sum::<f64>() / rows.len() as f64)
        .collect()
}

/// The row with the least summed city-block distance to the others.
pub(super) fn medoid(table: &Matrix, rows: &[Neighbour]) -> Vec<f64> {
    let apart = |a: &Neighbour, b: &Neighbour| {
        table.row(a.row).iter().zip(table.row(b.row)).map(|(a, b)| (a - b).abs()).sum::<f64>()
    };
    let totals = rows.iter().map(|own| (rows.iter().map(|other| apart(own, other)).sum::<f64>(), own.row));
    table.row(totals.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, row)| row)).to_vec()
}

pub(super) fn fit(table: &Matrix, k: usize, centre: Centre, plus: bool) -> Fit {
    let mut rounds = Vec::new();
    let mut moved = table.clone();
    for _ in 0..ROUNDS {
        let search = Neighbours::new(&moved, k);
        moved = Matrix::from_values(
            table.columns(),
            search.of_own(|_, nearest| centre(&search.table, nearest)).concat(),
        );
        rounds.push(search);
    }
    let mut scores = shifts(table, &moved);
    let shift = Shift { centre, rounds, plus: plus.then(|| scores.clone()) };
    if let Some(all) = &shift.plus {
        add(&mut scores, shift.rounds[0].of_own(|_, nearest| sum_of(all, nearest)));
    }
    (Box::new(shift), scores)
}

fn shifts(from: &Matrix, to: &Matrix) -> Vec<f64> {
    from.rows().zip(to.rows()).map(|(from, to)| distance(from, to)).collect()
}

fn sum_of(shifts: &[f64], nearest: &[Neighbour]) -> f64 {
    nearest.iter().map(|near| shifts[near.row]).sum()
}

fn add(scores: &mut [f64], more: Vec<f64>) {
    scores.iter_mut().zip(more).for_each(|(score, more)| *score += more);
}

impl Model for Shift {
    fn score(&self, rows: &Matrix) -> Vec<f64> {
        let step = |moved: Matrix, search: &Neighbours| {
            Matrix::from_values(
                rows.columns(),
                search.of_new(&moved, |_, nearest| (self.centre)(&search.table, nearest)).concat(),
            )
        };
        let mut scores = shifts(rows, &self.rounds.iter().fold(rows.clone(), step));
        if let Some(all) = &self.plus {
            add(&mut scores, self.rounds[0].of_new(rows, |_, nearest| sum_of(all, nearest)));
        }
        scores
    }
}
