use std::num::NonZeroUsize;

use proptest::prelude::*;

use super::*;
use crate::{
    base::{
        Length, Period, Point, Space,
        geo::{Frame, Vec3},
    },
    corridors::{engine::StreamOptions, segments::Line},
    testing::{flat_segment, seeded},
    tracks::Fixes,
};

/// A radius of 10 m and a life of 100 s.
fn rules() -> StreamRules {
    let radius = Some(Length::derived(10.0));
    let life = Some(Period::derived(100.0));
    let nothing = Fixes::from_lines(Space::Planar, [[]; 0]);
    StreamRules::derive(&nothing, &StreamOptions { radius, life, ..StreamOptions::default() })
}

fn clustered(segments: &[Segment], rules: &StreamRules) -> MicroClusters {
    let mut clusters = MicroClusters::default();
    clusters.extend(segments, rules);
    clusters
}

/// Segments 20 m long that head east, from their `y` and their time.
fn eastwards(rows: &[(f64, f64)]) -> Vec<Segment> {
    rows.iter().map(|&(y, seconds)| flat_segment([0.0, y, 20.0, y], seconds)).collect()
}

/// The `y` and the count of each cluster.
fn places(clusters: &MicroClusters) -> Vec<(f64, f64)> {
    clusters.all.iter().map(|cluster| (cluster.line.centre.y, cluster.count)).collect()
}

#[test]
fn a_segment_joins_only_below_the_radius() {
    let clusters = clustered(&eastwards(&[(0.0, 0.0), (10.0, 1.0), (4.0, 2.0), (16.0, 3.0)]), &rules());
    assert_eq!(places(&clusters), [(2.0, 2.0), (13.0, 2.0)]);
    assert_eq!(clusters.tally.ssq_m2, 16.0 + 36.0);
    assert_eq!(clusters.final_ssq_m2(&eastwards(&[(0.0, 0.0), (113.0, 0.0)]), &rules()), 4.0 + 10_000.0);
}

#[test]
fn each_policy_expires_clusters_at_its_own_time() {
    let segments = eastwards(&[(50.0, 0.0), (0.0, 90.0), (0.0, 110.0), (0.0, 189.0), (0.0, 190.0)]);
    let counts = |policy| places(&clustered(&segments, &StreamRules { policy, ..rules() }))[1..].to_vec();
    assert_eq!(counts(Policy::Life), [(0.0, 3.0), (0.0, 1.0)]);
    assert_eq!(counts(Policy::Window), [(0.0, 1.0), (0.0, 3.0)]);
    assert_eq!(counts(Policy::Forever), [(0.0, 4.0)]);
}

fn capped(rows: &[(f64, f64)], cap: usize, merging: Merging) -> MicroClusters {
    clustered(
        &eastwards(rows),
        &StreamRules { max_clusters: NonZeroUsize::new(cap).unwrap(), merging, ..rules() },
    )
}

#[test]
fn room_is_made_within_one_place_before_anything_is_evicted() {
    let rows = [(0.0, 0.0), (500.0, 200.0), (2.0, 400.0), (900.0, 600.0), (900.0, 601.0), (2000.0, 800.0)];
    let merged = capped(&rows[..5], 3, Merging::Place);
    assert_eq!(places(&merged), [(1.0, 2.0), (500.0, 1.0), (900.0, 2.0)]);
    assert_eq!(merged.all[0].traffic.activity.last(), Time::from_seconds(400.0));

    let evicted = capped(&rows, 3, Merging::Place);
    assert_eq!(places(&evicted), [(1.0, 2.0), (900.0, 2.0), (2000.0, 1.0)]);
    assert_eq!((evicted.tally.merged, evicted.tally.evicted, evicted.tally.evicted_segments), (1, 1, 1));
}

#[test]
fn the_papers_rule_merges_the_nearest_neighbours_in_time() {
    let rows = [(0.0, 0.0), (500.0, 200.0), (2.0, 400.0), (900.0, 600.0)];
    assert_eq!(places(&capped(&rows, 3, Merging::Time)), [(0.0, 1.0), (251.0, 2.0), (900.0, 1.0)]);
}

/// Algorithm 1 with no index.
fn by_plain_scan(segments: &[Segment], rules: &StreamRules) -> Vec<MicroCluster> {
    let mut clusters: Vec<MicroCluster> = Vec::new();
    for segment in segments {
        let living = clusters
            .iter_mut()
            .filter(|cluster| segment.time.seconds_since(cluster.born) < rules.life.seconds());
        let nearest = living
            .map(|cluster| (segment.line.distance_m(&cluster.line), cluster))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, cluster)) = nearest.filter(|(distance_m, _)| *distance_m < rules.radius.metres()) {
            cluster.add_line(&segment.line);
            cluster.traffic.add(segment);
        } else {
            clusters.push(MicroCluster::new(segment));
        }
    }
    clusters
}

/// Rows of a start and an offset, a quarter of a second apart, with their ends moved by `place`.
fn placed(rows: &[[f64; 4]], place: impl Fn(Point) -> Vec3) -> Vec<Segment> {
    let segment = |(&[x, y, east, north], index): (&[f64; 4], i32)| {
        let line = Line::between(place(Point::new(x, y)), place(Point::new(x + east, y + north)))?;
        Some(Segment { line, ..flat_segment([0.0, 0.0, 1.0, 0.0], f64::from(index) / 4.0) })
    };
    rows.iter().zip(0..).filter_map(segment).collect()
}

fn crowd() -> impl Strategy<Value = Vec<[f64; 4]>> {
    prop::collection::vec([-25.0..25.0, -25.0..25.0, -20.0..20.0, -20.0..20.0], 0..1500)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn the_index_assigns_as_a_plain_scan_does(
        mut rows in crowd(),
        with_ties: bool,
        centre in prop::sample::select(vec![None, Some((45.0, 35.445)), Some((180.0, 0.0)), Some((0.0, -90.0))]),
    ) {
        if with_ties {
            rows.as_flattened_mut().iter_mut().for_each(|value| *value = (*value / 5.0).round() * 5.0);
        }
        let space = if centre.is_some() { Space::Geographic } else { Space::Planar };
        let (x, y) = centre.unwrap_or((5e6, 5e6));
        let frame = Frame::new(space, space.embed(Point::new(x, y)), Vec3::default());
        let segments = placed(&rows, |point| space.embed(frame.lift(point)));
        let rules = StreamRules { space, ..rules() };
        prop_assert!(clustered(&segments, &rules).all == by_plain_scan(&segments, &rules));
    }

    #[test]
    fn rotating_and_shifting_change_no_assignment(rows in crowd(), angle in 0.0..7.0_f64, shift_m in -5e6..5e6) {
        let members = |angle: f64, shift_m: f64| {
            let (sin, cos) = angle.sin_cos();
            let moved = placed(&rows, |Point { x, y }| Vec3::new(x * cos - y * sin + shift_m, x * sin + y * cos, 0.0));
            clustered(&moved, &rules()).all.iter().map(|cluster| (cluster.count, cluster.traffic.activity)).collect::<Vec<_>>()
        };
        prop_assert!(members(angle, shift_m) == members(0.0, 0.0));
    }

    #[test]
    fn the_cap_holds_and_every_segment_is_accounted_for(rows in crowd(), cap in 1..200_usize, by_time: bool) {
        let merging = if by_time { Merging::Time } else { Merging::Place };
        let rules = StreamRules { max_clusters: NonZeroUsize::new(cap).unwrap(), merging, ..rules() };
        let MicroClusters { all, tally, .. } = clustered(&placed(&rows, |point| Space::Planar.embed(point)), &rules);
        prop_assert!(all.len() <= cap && all.is_sorted_by_key(|cluster| cluster.born));
        prop_assert_eq!(all.iter().map(|cluster| cluster.count as u64).sum::<u64>() + tally.evicted_segments, tally.segments);
    }
}
