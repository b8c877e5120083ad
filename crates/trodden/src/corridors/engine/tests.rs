use std::num::NonZeroUsize;

use super::*;
use crate::{
    base::{Length, Period, Point, Silent, Space},
    corridors::segments::Partition,
    simulate::{Scenario, Simulation, cab_name},
    testing::{fixes, line, restored, stored_bytes, summary},
    tracks::{Batch, DropReason, Fix, TrackId},
};

fn at_100_m() -> StreamOptions {
    StreamOptions { radius: Some(Length::derived(100.0)), ..StreamOptions::default() }
}

fn ends(stream: &Stream) -> Vec<Vec<Point>> {
    let rounded = |point: &Point| Point::new(point.x.round(), point.y.round());
    let clusters = stream.micro_clusters(&CorridorOptions::default());
    clusters.iter().map(|cluster| cluster.line.iter().map(rounded).collect()).collect()
}

#[test]
fn pushes_of_any_size_with_restarts_between_give_the_state_of_one_push() -> Result<()> {
    let simulation = || Simulation::new(&Scenario { fares: 1000, cabs: 20, ..Scenario::default() });
    let options =
        StreamOptions { max_clusters: NonZeroUsize::new(3000).unwrap(), ..StreamOptions::default() };
    let whole = summary(simulation()?.into_fixes().0, &options);
    assert!(whole.tally().merged > 0);

    let all: Vec<_> = simulation()?.flat_map(|slice| slice.fixes).collect();
    let mut stream = Stream::new(whole.rules);
    for (number, rows) in all.chunks(37).enumerate() {
        let mut batch = Batch::new(Space::Geographic, rows.len());
        for &(cab, fix) in rows {
            let track = batch.track(TrackId::object(&cab_name(cab)));
            batch.push(track, fix);
        }
        stream.push(batch.into(), &Silent)?;
        if number % 100 == 0 {
            stream = restored(&stream);
        }
    }
    stream.finish();
    assert!(stored_bytes(&stream) == stored_bytes(&whole));
    Ok(())
}

#[test]
fn silent_objects_are_forgotten_and_late_fixes_counted() -> Result<()> {
    let rows = [("a", 0.0, 0.0, 0.0), ("a", 10.0, 100.0, 0.0), ("a", 20.0, 200.0, 0.0)];
    let mut stream = Stream::new(StreamRules::derive(&fixes(Space::Planar, &rows), &at_100_m()));
    stream.push(fixes(Space::Planar, &rows), &Silent)?;
    assert_eq!(stream.tally().segments, 0);
    stream.push(fixes(Space::Planar, &[("b", 1000.0, 0.0, 0.0)]), &Silent)?;
    assert_eq!(stream.tally().segments, 1);
    stream.push(fixes(Space::Planar, &[("a", 30.0, 300.0, 0.0)]), &Silent)?;
    assert_eq!((stream.dropped().count(DropReason::Late), stream.rows_used()), (1, 4));
    Ok(())
}

#[test]
fn a_gap_is_not_bridged_and_standing_makes_no_segment() {
    let rows = [(0.0, 0.0), (10.0, 100.0), (20.0, 100.0), (700.0, 900.0), (710.0, 1000.0), (2000.0, 5000.0)];
    for (partition, stationary) in [(Partition::Mdl, 0), (Partition::Steps, 1)] {
        let options = StreamOptions { partition, gap: Some(Period::derived(600.0)), ..at_100_m() };
        let stream =
            summary(fixes(Space::Planar, &rows.map(|(seconds, x)| ("a", seconds, x, 0.0))), &options);
        assert_eq!(ends(&stream), [line(&[(0.0, 0.0), (100.0, 0.0)]), line(&[(900.0, 0.0), (1000.0, 0.0)])]);
        let dropped =
            [DropReason::LoneFix, DropReason::Stationary].map(|reason| stream.dropped().count(reason));
        assert_eq!(dropped, [1, stationary]);
    }
}

#[test]
fn mdl_cuts_at_a_corner_and_a_turn_round_in_any_unit() {
    for unit_m in [1.0, 0.001, 50.0] {
        let path = [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (3, 2), (3, 3), (3, 2), (3, 1)];
        let scaled =
            path.map(|(x, y)| Point::new(f64::from(x) * 90.0 * unit_m, f64::from(y) * 90.0 * unit_m));
        let options =
            StreamOptions { radius: Some(Length::derived(100.0 * unit_m)), ..StreamOptions::default() };
        let clusters = summary(Fixes::from_lines(Space::Planar, [scaled]), &options)
            .micro_clusters(&CorridorOptions::default());
        let lengths: Vec<f64> = clusters.iter().map(|cluster| (cluster.length_m / unit_m).round()).collect();
        assert_eq!(lengths, [270.0, 270.0, 180.0]);
    }
}

#[test]
fn a_time_range_is_honoured_after_merging_under_the_cap() -> Result<()> {
    // For 30 days, four vans drive a road at 10 m/s: the northern one on days 10 to 19.
    let day = |day: i32| Time::from_seconds(86_400.0 * f64::from(day));
    let mut batch = Batch::new(Space::Planar, 0);
    for (today, van) in (0..30).flat_map(|today| ["a", "b", "c", "d"].map(|van| (today, van))) {
        let track = batch.track(TrackId::object(van));
        let y = if today / 10 == 1 { 5000.0 } else { 0.0 };
        for step in (0..=30).map(f64::from) {
            batch.push(
                track,
                Fix::new(day(today).plus_seconds(43_200.0 + 10.0 * step), Point::new(100.0 * step, y)),
            );
        }
    }
    let stream =
        summary(batch.into(), &StreamOptions { max_clusters: NonZeroUsize::new(40).unwrap(), ..at_100_m() });
    assert!(stream.tally().merged > 200 && stream.tally().evicted == 0);
    for (from, until, y) in [(0, 10, 0.0), (11, 19, 5000.0), (20, 30, 0.0)] {
        let options =
            CorridorOptions { from: Some(day(from)), until: Some(day(until)), ..CorridorOptions::default() };
        let [found] = &stream.corridors(&options, &Silent)?.all[..] else {
            panic!("not one corridor from day {from}")
        };
        assert!(
            (found.line[0].y - y).abs() < 1.0 && found.speed_mps.is_some_and(|mps| (mps - 10.0).abs() < 0.01)
        );
        assert!((found.traffic / f64::from(4 * (until - from)) - 1.0).abs() < 0.1, "{}", found.traffic);
        assert!(day(from) <= found.first_seen && found.last_seen < day(until));
    }
    Ok(())
}
