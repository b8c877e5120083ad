use rand::{RngExt, SeedableRng};

use super::*;
use crate::{
    base::{
        Error, Point, Silent, Space,
        geo::{Frame, Vec3},
    },
    testing::{default_trips, line, restored},
    tracks::Fixes,
};

const USUAL: [(f64, f64); 4] = [(0.0, 0.0), (1000.0, 600.0), (3000.0, 600.0), (4000.0, 0.0)];

/// `count` copies of a route, each with 10 m of noise.
fn noisy(route: &[(f64, f64)], count: usize) -> Vec<Vec<Point>> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(count as u64);
    let mut shake = |&(x, y): &(f64, f64)| {
        Point::new(x + random.random_range(-10.0..10.0), y + random.random_range(-10.0..10.0))
    };
    (0..count).map(|_| route.iter().map(&mut shake).collect()).collect()
}

fn score(space: Space, lines: &[Vec<Point>], options: &OutlierOptions) -> Vec<Scored> {
    let outliers = find_outliers(&default_trips(&Fixes::from_lines(space, lines)), options, &Silent).unwrap();
    outliers.verdicts().iter().map(|verdict| verdict.unwrap()).collect()
}

fn planar(lines: &[Vec<Point>]) -> Vec<Scored> {
    score(Space::Planar, lines, &OutlierOptions::default())
}

fn flagged(scores: &[Scored]) -> Vec<usize> {
    (0..scores.len()).filter(|&trip| scores[trip].flagged).collect()
}

#[test]
fn a_detour_a_mirrored_road_and_doubling_back_are_flagged() {
    let mut lines = noisy(&USUAL, 60);
    lines.push(line(&[(0.0, 0.0), (1000.0, 600.0), (2000.0, 1800.0), (3000.0, 600.0), (4000.0, 0.0)]));
    lines.push(line(&USUAL.map(|(x, y)| (x, -y))));
    lines.push(line(&[
        (0.0, 0.0),
        (1000.0, 600.0),
        (2500.0, 600.0),
        (1500.0, 600.0),
        (3000.0, 600.0),
        (4000.0, 0.0),
    ]));
    let scores = planar(&lines);
    assert_eq!(flagged(&scores), [60, 61, 62]);
    assert!(scores[61].signals.length < 0.01 && scores[61].signals.route > 10.0);
    assert!(scores[62].signals.doubling_back > 10.0);
}

#[test]
fn noise_on_a_straight_route_through_the_middle_is_not_flagged() {
    let straight: Vec<_> = (0..=50).map(|step| (100.0 * f64::from(step), 0.0)).collect();
    let flags: usize = (60..70).map(|count| flagged(&planar(&noisy(&straight, count))).len()).sum();
    assert!(flags <= 6, "{flags} of 645");
}

#[test]
fn a_second_popular_route_is_normal() {
    let lines = [noisy(&USUAL, 70), noisy(&USUAL.map(|(x, y)| (x, -y)), 30)].concat();
    assert!(planar(&lines)[70..].iter().all(|scored| !scored.flagged));
}

#[test]
fn a_round_trip_that_goes_elsewhere_is_flagged() {
    let tour = [(0.0, 0.0), (2000.0, 500.0), (3000.0, 0.0), (2000.0, -500.0), (0.0, 0.0)];
    let mut lines = noisy(&tour, 30);
    lines.push(line(&tour.map(|(x, y)| (y, x))));
    assert_eq!(flagged(&planar(&lines)), [30]);
}

#[test]
fn identical_trips_get_finite_scores_and_hide_no_outlier() {
    let mut lines = vec![line(&USUAL); 30];
    assert!(planar(&lines).iter().all(|scored| scored.score == 0.0 && !scored.flagged));
    lines.push(line(&[(0.0, 0.0), (2000.0, 1500.0), (4000.0, 0.0)]));
    assert_eq!(flagged(&planar(&lines)), [30]);
}

#[test]
fn scores_are_the_same_on_a_plane_at_the_antimeridian_and_at_the_pole() {
    let mut lines = noisy(&USUAL, 40);
    lines.push(line(&[(0.0, 0.0), (2000.0, 1500.0), (4000.0, 0.0)]));
    let flat = planar(&lines);
    for centre in [Point::new(179.99, -17.0), Point::new(30.0, 89.99)] {
        let space = Space::Geographic;
        let frame = Frame::new(space, space.embed(centre), Vec3::new(0.3, -1.0, 0.2));
        let lifted: Vec<Vec<Point>> =
            lines.iter().map(|line| line.iter().map(|&p| frame.lift(p)).collect()).collect();
        let round = score(space, &lifted, &OutlierOptions::default());
        assert!(
            flat.iter().zip(round).all(|(a, b)| (a.score - b.score).abs() < 0.3 && a.flagged == b.flagged),
            "{centre:?}"
        );
    }
}

#[test]
fn a_trip_the_other_way_is_normal_when_directions_are_pooled() {
    let mut lines = noisy(&USUAL, 40);
    lines[0].reverse();
    let groups =
        GroupOptions { grouping: crate::groups::Grouping::Single, either_direction: true, within: None };
    let single = OutlierOptions { groups, ..OutlierOptions::default() };
    let expected = planar(&noisy(&USUAL, 40));
    let pooled = score(Space::Planar, &lines, &single);
    assert!(expected.iter().zip(pooled).all(|(a, b)| (a.score - b.score).abs() < 0.2));
}

#[test]
fn a_budget_flags_exactly_the_top_ranks() {
    let options = OutlierOptions { top: Some(7), ..OutlierOptions::default() };
    let scores = score(Space::Planar, &noisy(&USUAL, 40), &options);
    assert_eq!(flagged(&scores).len(), 7);
    assert!(scores.iter().all(|scored| scored.flagged == (scored.rank <= 7)));
}

#[test]
fn trips_beyond_the_reference_sample_are_scored_on_the_same_scale() {
    let mut lines = noisy(&USUAL, 5000);
    lines.push(line(&[(0.0, 0.0), (2000.0, 1500.0), (4000.0, 0.0)]));
    let scores = planar(&lines);
    assert_eq!((scores[5000].rank, scores[5000].peers), (1, 5000));
    let usual = crate::base::stats::median(scores.iter().map(|scored| f64::from(scored.signals.route)));
    assert!((usual - 1.0).abs() < 0.05, "{usual}");
}

#[test]
fn the_progress_hook_can_cancel() {
    struct Impatient;
    impl Progress for Impatient {
        fn begin(&self, _: &'static str, _: u64) {}
        fn advance(&self, _: u64) -> Result<()> {
            Err(Error::Cancelled)
        }
    }
    let trips = default_trips(&Fixes::from_lines(Space::Planar, noisy(&USUAL, 10)));
    assert_eq!(find_outliers(&trips, &OutlierOptions::default(), &Impatient).err(), Some(Error::Cancelled));
}

#[test]
fn a_stored_model_gives_its_own_trips_their_old_verdicts_and_knows_no_peers_elsewhere() -> Result<()> {
    use crate::simulate::{Scenario, Simulation};
    let city = |seed| Simulation::new(&Scenario { fares: 2500, stands: 2, seed, ..Scenario::default() });
    let trips = default_trips(&city(1)?.into_fixes().0);
    let (model, own) = Model::fit(&trips, &OutlierOptions::default(), &Silent)?;
    let model = restored(&model);
    let again = model.score(&trips, None, None, &Silent)?;
    assert!(own.flagged() > 20 && own.ranking() == again.ranking());
    for trip in 0..trips.len() {
        let score =
            |outliers: &Outliers| outliers.verdicts()[trip].map(|scored| (scored.score, scored.flagged));
        assert_eq!((score(&own), own.explanation(trip)), (score(&again), again.explanation(trip)));
    }
    let elsewhere = model.score(&default_trips(&city(2)?.into_fixes().0), None, None, &Silent)?;
    assert!(elsewhere.verdicts().iter().all(|verdict| *verdict == Err(Unscored::NoPeers)));
    Ok(())
}
