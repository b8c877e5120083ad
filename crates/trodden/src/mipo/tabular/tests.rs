use rand::{RngExt, SeedableRng};

use super::*;

fn with(neighbours: usize) -> DetectorOptions {
    DetectorOptions { neighbours: NonZeroUsize::new(neighbours).unwrap(), seed: 1 }
}

fn six_points() -> Matrix {
    Matrix::from_values(2, [0.0, 0.0, 1.0, 0.1, 0.3, 1.1, 1.2, 1.4, 0.6, 0.45, 5.0, 3.5])
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert!(!found.is_empty() && found.len() == expected.len(), "{what} has {} scores", found.len());
    for (found, expected) in found.iter().zip(expected) {
        // This way round, NaN fails.
        assert!(
            (found - expected).abs() <= tolerance * expected.abs().max(1.0),
            "{what}: {found} for {expected}"
        );
    }
}

#[test]
fn six_points_get_the_scores_of_a_separate_program() {
    for (detector, expected) in [
        (Detector::Odin, [3.0, 4.0, 5.0, 2.0, 4.0, 0.0].map(|degree| -degree / 3.0)),
        (Detector::Mod, [0.760_135, 0.605_247, 0.631_772, 1.092_750, 0.084_802, 5.349_789]),
    ] {
        assert_close(
            detector.fit(&six_points(), with(3)).scores(),
            &expected,
            1e-6,
            &format!("{detector:?}"),
        );
    }
}

#[test]
fn hand_worked_scores_on_a_line() {
    let line = Matrix::from_values(1, [0.0, 1.0, 3.0, 10.0]);
    // With one neighbour the rows move to 1, 0, 1, 3, then to 1, 1, 1, 1, and stay.
    assert_eq!(Detector::Dod.fit(&line, with(1)).scores(), [1.0, 0.0, 2.0, 9.0]);
    assert_eq!(Detector::DodPlus.fit(&line, with(1)).scores(), [1.0, 1.0, 2.0, 11.0]);
    // Only the row at 1 lies between its two neighbours.
    assert_eq!(Detector::Nc.fit(&line, with(2)).scores(), [1.0, 0.0, 1.0, 1.0]);
    // The distances to the second neighbour are 3, 2, 3 and 9.
    assert_eq!(Smoothing::Average.scores(&line, &[Detector::Knn], with(2)), [2.5, 2.5, 2.5, 6.0]);
    // The medoids of the neighbourhoods of three are 1, 1, 1 and 3.
    assert_eq!(Smoothing::Representative.scores(&line, &[Detector::Knn], with(3)), [0.0, 0.0, 0.0, 2.0]);
    let standardised = [-1.25, -2.25, -1.25, 4.75].map(|offset| offset / 7.6875_f64.sqrt());
    assert_close(
        &Smoothing::None.scores(&line, &[Detector::Knn; 2], with(2)),
        &standardised,
        1e-12,
        "the ensemble",
    );
}

/// Features of simulated trips, and PyOD's scores for them: see `tests/make_pyod_fixture.py`.
fn fixture(name: &str) -> Vec<f64> {
    let line =
        include_str!("pyod_fixture.txt").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    line.unwrap().split(' ').map(|number| number.parse().unwrap()).collect()
}

fn fixture_table(name: &str) -> Matrix {
    Matrix::from_values(fixture("columns")[0] as usize, fixture(name))
}

#[test]
fn the_deterministic_detectors_agree_with_pyod() {
    for (name, tolerance) in [
        ("knn", 1e-9),
        ("lof", 1e-6),
        ("abod", 1e-9),
        ("pca", 1e-6),
        ("copod", 1e-9),
        ("rod", 1e-6),
        ("svm", 5e-3),
    ] {
        let fitted = name.parse::<Detector>().unwrap().fit(&fixture_table("table"), with(15));
        assert_close(fitted.scores(), &fixture(name), tolerance, name);
        // PyOD's COPOD mixes new rows into its table, and its ROD draws its deviations from them.
        if !["copod", "rod"].contains(&name) {
            assert_close(
                &fitted.score(&fixture_table("new")).unwrap(),
                &fixture(&format!("{name}-new")),
                tolerance,
                name,
            );
        }
    }
}

#[test]
fn the_random_detectors_rank_as_close_to_pyod_as_its_own_seeds_do() {
    let ranks = |scores: &[f64]| -> Vec<f64> {
        scores.iter().map(|own| scores.iter().filter(|other| *other < own).count() as f64).collect()
    };
    let apart = |a: &[f64], b: &[f64]| matrix::distance(&ranks(a), &ranks(b));
    for name in ["iforest", "mcd"] {
        let theirs: Vec<Vec<f64>> = (0..4).map(|seed| fixture(&format!("{name}-{seed}"))).collect();
        let widest = theirs.iter().flat_map(|a| theirs.iter().map(|b| apart(a, b))).fold(0.0, f64::max);
        let ours = name.parse::<Detector>().unwrap().fit(&fixture_table("table"), with(15));
        let mean = theirs.iter().map(|other| apart(ours.scores(), other)).sum::<f64>() / 4.0;
        assert!(mean <= widest, "{name}: {mean} against {widest}");
    }
}

#[test]
fn copies_and_a_constant_column_do_not_push_an_outlier_down() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for others in [25, 80] {
        let cloud: Vec<[f64; 5]> = (0..others)
            .map(|_| {
                std::array::from_fn(|column| if column == 0 { 7.0 } else { random.random_range(0.0..1.0) })
            })
            .collect();
        let table = Matrix::from_values(
            5,
            [vec![[7.0, 6.0, 5.0, 7.0, 6.0]], vec![[7.0, 0.5, 0.4, 0.6, 0.5]; 30], cloud].concat().concat(),
        );
        for (detector, name) in Detector::ALL {
            let fitted = detector.fit(&table, DetectorOptions::default());
            let scores = fitted.scores();
            assert!(scores[1..=30].iter().all(|&copy| copy < scores[0]), "{name}");
            // NC counts weights, and cannot tell far from merely outside.
            assert!(detector == Detector::Nc || scores.iter().all(|&other| other <= scores[0]), "{name}");
            let new = fitted.score(&table.select([0, 1])).unwrap();
            assert!(new[0] > new[1] || detector == Detector::Nc, "{name} on new rows");
        }
    }
}

#[test]
fn tiny_and_flat_tables_get_finite_scores() {
    for (rows, columns, step) in
        (0..6).flat_map(|rows| [(rows, 1, 1.0), (rows, 6, 1.0), (rows, 6, 0.0), (40, 4, 0.0)])
    {
        let table =
            Matrix::from_values(columns, (0..rows * columns).map(|at| 0.1 + step * (at * at % 7) as f64));
        for (detector, name) in Detector::ALL {
            let fitted = detector.fit(&table, DetectorOptions::default());
            let new = fitted.score(&Matrix::from_values(columns, vec![9.0; columns])).unwrap();
            let smoothed = Smoothing::Representative.scores(
                &table,
                &[detector, Detector::Abod],
                DetectorOptions::default(),
            );
            assert!(
                fitted.scores().iter().chain(&new).chain(&smoothed).all(|score| score.is_finite()),
                "{name} on {rows} by {columns}"
            );
        }
    }
    assert!(Matrix::new(2, vec![1.0, f64::NAN]).is_err() && Matrix::new(2, vec![1.0]).is_err());
}
