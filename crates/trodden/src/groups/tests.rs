use std::collections::BTreeSet;

use super::*;
use crate::{
    base::Space,
    testing::{default_trips, line},
    tracks::Fixes,
};

/// `count` bent trips between two places, their ends scattered over `scatter_m`.
fn route(count: usize, from: (f64, f64), to: (f64, f64), scatter_m: f64) -> Vec<Vec<Point>> {
    let scatter =
        |seed: usize| (crate::base::hash::mix(seed as u64) as f64 / u64::MAX as f64 - 0.5) * scatter_m;
    let near = |(x, y): (f64, f64), seed: usize| (x + scatter(seed), y + scatter(seed + 1));
    let middle = (f64::midpoint(from.0, to.0) + 900.0, f64::midpoint(from.1, to.1) + 900.0);
    (0..count).map(|trip| line(&[near(from, 4 * trip), middle, near(to, 4 * trip + 2)])).collect()
}

fn placements(lines: &[Vec<Point>], grouping: Grouping, either: bool) -> Vec<Result<u32, Unscored>> {
    Groups::find(&default_trips(&Fixes::from_lines(Space::Planar, lines)), grouping, either, None).placements
}

const A: (f64, f64) = (0.0, 0.0);
const B: (f64, f64) = (5000.0, 0.0);
const C: (f64, f64) = (0.0, 6000.0);

#[test]
fn each_pair_of_places_is_one_group_however_unequal_their_traffic() {
    let lines =
        [route(1000, A, B, 200.0), route(30, B, A, 200.0), route(6, A, C, 200.0), route(2, C, B, 200.0)];
    let expected = [vec![Ok(0); 1000], vec![Ok(1); 30], vec![Ok(2); 6], vec![Err(Unscored::NoPeers); 2]];
    assert_eq!(placements(&lines.concat(), Grouping::Automatic, false), expected.concat());
}

#[test]
fn the_same_districts_make_more_groups_when_more_trips_connect_them() {
    let groups = |trips| {
        let placed = placements(&route(trips, A, B, 2000.0), Grouping::Automatic, false);
        placed.into_iter().map(Result::unwrap).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(groups(80), 1);
    assert!(groups(4000) > 30);
}

#[test]
fn either_direction_pools_there_and_back() {
    let lines = [route(20, A, B, 100.0), route(20, B, A, 100.0)].concat();
    let between = Grouping::Between {
        source: Point::new(A.0, A.1),
        destination: Point::new(B.0, B.1),
        radius: Length::derived(200.0),
    };
    for grouping in [Grouping::Automatic, between] {
        assert_eq!(placements(&lines, grouping, true), [Ok(0); 40]);
    }
    assert_eq!(placements(&lines, between, false), [[Ok(0); 20], [Err(Unscored::OutsideGroup); 20]].concat());
}

#[test]
fn round_trips_are_grouped_by_their_base_and_apart_from_short_hops() {
    let hops = (0..8).map(|_| line(&[A, (100.0, 10.0), (200.0, 0.0)])).collect();
    let lines = [route(12, A, A, 40.0), route(10, C, C, 40.0), hops].concat();
    let expected = [vec![Ok(0); 12], vec![Ok(1); 10], vec![Ok(2); 8]].concat();
    assert_eq!(placements(&lines, Grouping::Automatic, false), expected);
}

#[test]
fn trips_with_no_route_say_why() {
    let lines = [vec![line(&[A, B]), line(&[A, A, A])], route(5, A, B, 0.0)].concat();
    let placed = placements(&lines, Grouping::Single, false);
    assert_eq!(placed[..3], [Err(Unscored::TooFewFixes), Err(Unscored::BarelyMoved), Ok(0)]);
}
