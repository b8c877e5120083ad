use rand::{RngExt, SeedableRng};

use super::*;
use crate::{
    base::{
        Length, Point, Silent, Space,
        geo::line::{self, Walker},
    },
    mipo::{
        features::Form,
        tabular::{DetectorOptions, Smoothing, distance},
    },
    testing::{default_trips, line as points},
    tracks::Fixes,
};

/// Four routes between two places, one the mirror of another, with 60, 30, 20 and 10 trips.
fn four_routes() -> (Trips, Vec<usize>) {
    let bends = [(60, 0.0, 0.0), (30, 700.0, 700.0), (20, -700.0, -700.0), (10, 1400.0, 0.0)];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut lines = Vec::new();
    let mut truth = Vec::new();
    for (route, (trips, early, late)) in bends.into_iter().enumerate() {
        let path = points(&[(0.0, 0.0), (1500.0, early), (3500.0, late), (5000.0, 0.0)]);
        for _ in 0..trips {
            let fixes = random.random_range(20..60);
            let mut walker = Walker::new(&path);
            let fix = |fix: i32| {
                let Point { x, y } =
                    walker.advance_to(line::length_m(&path) * f64::from(fix) / f64::from(fixes));
                Point::new(x + random.random_range(-20.0..20.0), y + random.random_range(-20.0..20.0))
            };
            lines.push((0..=fixes).map(fix).collect::<Vec<_>>());
            truth.push(route);
        }
    }
    (default_trips(&Fixes::from_lines(Space::Planar, lines)), truth)
}

#[test]
fn routes_are_found_with_their_shares() {
    let (trips, truth) = four_routes();
    let routes = Grouped::new(&trips, &GroupOptions::default()).routes();
    assert_eq!(
        routes.iter().map(|route| (120.0 * route.share).round()).collect::<Vec<_>>(),
        [60.0, 30.0, 20.0, 10.0]
    );
    for (number, route) in routes.iter().enumerate() {
        assert!(
            route.trips.iter().all(|&trip| truth[trip] == number) && route.trips.contains(&route.typical)
        );
    }
}

#[test]
fn one_example_in_ten_labels_the_rest() {
    let (trips, truth) = four_routes();
    let names = ["a", "b", "c", "d"];
    let found = Grouped::new(&trips, &GroupOptions::default())
        .classify(|trip| if trip % 10 == 0 { names[truth[trip]] } else { "" });
    assert!(
        found
            .iter()
            .zip(&truth)
            .all(|(found, &route)| found.as_ref().is_some_and(|found| *found.label == *names[route]))
    );
}

#[test]
fn similar_trips_are_those_of_a_plain_scan() {
    let (trips, truth) = four_routes();
    let grouped = Grouped::new(&trips, &GroupOptions::default());
    let shapes = grouped.shapes(grouped.groups.get(0));
    let mut plain: Vec<_> = (0..120)
        .filter(|&trip| trip != 115)
        .map(|trip| (trip, distance(shapes.row(115), shapes.row(trip))))
        .collect();
    plain.sort_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(grouped.similar(115, 30).unwrap(), plain[..30]);
    assert!(plain[..9].iter().all(|&(trip, _)| truth[trip] == 3));
}

#[test]
fn injected_outliers_are_found_and_thinning_is_harmless() -> Result<()> {
    let (trips, _) = four_routes();
    let method = MethodOptions {
        scorer: "knn".parse()?,
        features: FeatureOptions { form: Form::Plain, ..FeatureOptions::default() },
        detector: DetectorOptions { neighbours: 3.try_into().unwrap(), seed: 1 },
        smoothing: Smoothing::None,
        cell: Length::derived(200.0),
    };
    for (alteration, aucs) in [
        (Alteration::Detour, 0.95..1.01),
        (Alteration::Perturbation, 0.9..1.01),
        (Alteration::Thinning, 0.2..0.85),
    ] {
        let options = InjectOptions { alterations: vec![alteration], share: 0.1, seed: 1 };
        let injected = Grouped::new(&trips, &GroupOptions::default()).inject(&options)?;
        let altered = |trip: usize| injected.iter().find(|one| one.trip == trip);
        let line = |trip: usize| {
            altered(trip)
                .map_or(trips.get(trip).positions.to_vec(), |one| one.fixes.iter().map(|fix| fix.1).collect())
        };
        let changed = default_trips(&Fixes::from_lines(Space::Planar, (0..120).map(line)));
        let scores = Grouped::new(&changed, &GroupOptions::default()).scores(&method, &Silent)?;
        let quality =
            Quality::of(scores.into_iter().zip((0..120).map(|trip| altered(trip).is_some())), None).unwrap();
        assert!(injected.len() == 12 && aucs.contains(&quality.roc_auc), "{alteration:?}: {quality:?}");
    }
    Ok(())
}

#[test]
fn a_switch_between_equal_routes_plants_nothing_and_averaging_keeps_an_outlier() -> Result<()> {
    let straight = |bulge: f64| {
        (0..=20)
            .map(|step| Point::new(250.0 * f64::from(step), bulge * f64::from(step * (20 - step))))
            .collect::<Vec<_>>()
    };
    let same = default_trips(&Fixes::from_lines(Space::Planar, vec![straight(0.0); 30]));
    let options = InjectOptions { alterations: vec![Alteration::RouteSwitch], share: 0.2, seed: 1 };
    assert_eq!(Grouped::new(&same, &GroupOptions::default()).inject(&options)?, []);

    let line = Matrix::from_values(1, (0..30).map(|row| if row == 0 { -100.0 } else { f64::from(row) }));
    let scores = Smoothing::AverageFixed.scores(
        &line,
        &[crate::mipo::tabular::Detector::Knn],
        DetectorOptions::default(),
    );
    assert!(scores[1..].iter().all(|&score| score < scores[0]));
    Ok(())
}

#[test]
fn doubling_back_adds_half_and_a_switch_keeps_the_ends() -> Result<()> {
    let (trips, _) = four_routes();
    let options = InjectOptions {
        alterations: vec![Alteration::DoublingBack, Alteration::RouteSwitch],
        share: 0.5,
        seed: 2,
    };
    let injected = Grouped::new(&trips, &GroupOptions::default()).inject(&options)?;
    for wanted in &options.alterations {
        assert!(injected.iter().filter(|one| one.alteration == *wanted).count() >= 10, "{wanted:?}");
    }
    for Injected { trip, alteration, fixes } in injected {
        let path: Vec<Point> = fixes.iter().map(|fix| fix.1).collect();
        assert!(
            path[0].distance(Point::default()) < 30.0
                && path[path.len() - 1].distance(Point::new(5000.0, 0.0)) < 30.0
        );
        let grown = line::length_m(&path) / trips.get(trip).length_m;
        assert!(
            if alteration == Alteration::DoublingBack {
                (1.4..1.6).contains(&grown)
            } else {
                path.len() < 60
            },
            "{grown}"
        );
    }
    Ok(())
}
