use std::collections::HashMap;

use rand::{RngExt, SeedableRng};

use super::*;
use crate::{
    base::{
        Point, Silent, Space, Time,
        geo::line::{self, Walker},
        stats::median,
    },
    outliers::scores::{OutlierOptions, Outliers, find_outliers},
    simulate::{Scenario, Simulation, cab_name},
    testing::{default_trips, line as points},
    tracks::{Batch, Fix, TrackId},
};

const USUAL: [(f64, f64); 4] = [(0.0, 0.0), (0.0, 2000.0), (4000.0, 2000.0), (4000.0, 0.0)];

/// A fix every 10 s at 10 m/s, as seconds and a position.
fn drive(route: &[(f64, f64)]) -> Vec<(f64, Point)> {
    let route = points(route);
    let mut walker = Walker::new(&route);
    let steps = (0..=(line::length_m(&route) / 100.0).ceil() as u32).map(f64::from);
    steps.map(|step| (10.0 * step, walker.advance_to(100.0 * step))).collect()
}

/// The odd trips come first, and then 60 usual ones. All have 5 m of noise.
fn among_usual(odd: &[Vec<(f64, Point)>]) -> Outliers {
    let mut batch = Batch::new(Space::Planar, 0);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for (number, trip) in odd.iter().chain(&vec![drive(&USUAL); 60]).enumerate() {
        let track = batch.track(TrackId::trip(&number.to_string()));
        for &(seconds, Point { x, y }) in trip {
            let shaken = Point::new(x + random.random_range(-5.0..5.0), y + random.random_range(-5.0..5.0));
            batch.push(track, Fix::new(Time::from_seconds(seconds), shaken));
        }
    }
    find_outliers(&default_trips(&batch.into()), &OutlierOptions::default(), &Silent).unwrap()
}

fn changed(change: impl Fn(usize, f64, Point) -> Option<(f64, Point)>) -> Vec<(f64, Point)> {
    drive(&USUAL)
        .into_iter()
        .enumerate()
        .filter_map(|(fix, (seconds, at))| change(fix, seconds, at))
        .collect()
}

fn detour() -> Vec<(f64, Point)> {
    drive(&[
        USUAL[0],
        USUAL[1],
        (1000.0, 2000.0),
        (1000.0, 3000.0),
        (3000.0, 3000.0),
        (3000.0, 2000.0),
        USUAL[2],
        USUAL[3],
    ])
}

#[test]
fn a_hand_worked_detour_in_words() {
    assert_eq!(
        among_usual(&[detour(), detour()]).explanation(0).unwrap().to_string(),
        "2 km (25%) longer than the usual 8 km; left the usual route after 3 km for 4 km; 1 of 61 similar trips went this way"
    );
}

#[test]
fn each_kind_is_named_and_located() {
    let shifted = |at: Point, by_m: f64| Point::new(at.x, at.y + by_m);
    let cases = [
        (drive(&USUAL.map(|(x, y)| (x, -y))), Kind::OtherRoute, 0.0..8000.0),
        (drive(&[USUAL[0], (0.0, 500.0), (4000.0, 500.0), USUAL[3]]), Kind::Shortcut, 500.0..4500.0),
        (
            drive(&[USUAL[0], USUAL[1], (3000.0, 2000.0), (2000.0, 2000.0), USUAL[2], USUAL[3]]),
            Kind::DoublingBack,
            4000.0..7000.0,
        ),
        (changed(|_, seconds, at| Some((3.0 * seconds, at))), Kind::Slow, 0.0..8000.0),
        (
            changed(|fix, seconds, at| (!(11..70).contains(&fix)).then_some((seconds, at))),
            Kind::DataFault(Fault::Gap),
            1000.0..5000.0,
        ),
        (
            changed(|fix, seconds, at| {
                Some((seconds, shifted(at, if (30..50).contains(&fix) { 3000.0 } else { 0.0 })))
            }),
            Kind::DataFault(Fault::Jump),
            2900.0..10_800.0,
        ),
        (
            changed(|fix, seconds, at| {
                Some((
                    seconds,
                    shifted(at, if (30..50).contains(&fix) && fix % 2 == 0 { 150.0 } else { 0.0 }),
                ))
            }),
            Kind::DataFault(Fault::Noise),
            2900.0..6500.0,
        ),
    ];
    for (trip, kind, stretch_m) in cases {
        let outliers = among_usual(&[trip]);
        let found = outliers.explanation(0).unwrap();
        let miss_m =
            (found.stretch_m.start - stretch_m.start).abs().max((found.stretch_m.end - stretch_m.end).abs());
        assert!(found.kind == kind && miss_m < 350.0, "{kind:?}: {found:?}");
    }
}

#[test]
fn a_trip_that_ends_half_way_is_another_journey_and_no_shortcut() {
    let outliers = among_usual(&[drive(&[USUAL[0], USUAL[1], (2500.0, 2000.0)])]);
    assert_eq!((outliers.verdicts()[0], outliers.flagged()), (Err(crate::groups::Unscored::NoPeers), 0));
}

/// Adds `seconds` of standing after each of some fixes.
fn with_stops(trip: &[(f64, Point)], stops: &[usize], seconds: u32) -> Vec<(f64, Point)> {
    let fixes = trip
        .iter()
        .enumerate()
        .flat_map(|(fix, &(_, at))| vec![at; 1 + usize::from(stops.contains(&fix)) * seconds as usize / 10]);
    fixes.zip(0..).map(|(at, step)| (10.0 * f64::from(step), at)).collect()
}

#[test]
fn a_reason_names_both_a_detour_and_a_stop_and_adds_stops_up() {
    let outliers =
        among_usual(&[with_stops(&detour(), &[10], 3000), with_stops(&drive(&USUAL), &[10, 30, 50], 400)]);
    let [both, stops] = [0, 1].map(|trip| outliers.explanation(trip).unwrap());
    assert!(both.kind == Kind::Detour && both.to_string().contains("stood for 50 min"), "{both}");
    assert!(
        stops.kind == Kind::LongStop && stops.to_string().starts_with("stood for 20 min in all"),
        "{stops}"
    );
}

#[test]
fn a_long_stop_is_timed() {
    let mut trip = changed(|fix, seconds, at| Some((if fix > 30 { seconds + 1800.0 } else { seconds }, at)));
    trip.extend(
        (1..=180).map(|wait| (300.0 + 10.0 * f64::from(wait), Point::new(1000.0, 2000.0))).step_by(6),
    );
    let words = among_usual(&[trip]).explanation(0).unwrap().to_string();
    assert_eq!(words, "stood for 29 min after 3 km; took 43 min against the usual 13 min");
}

#[test]
fn faults_rank_below_journeys_and_a_small_one_hides_no_detour() {
    let wild = changed(|fix, seconds, at| {
        Some((seconds, if (30..50).contains(&fix) { Point::new(at.x, 5000.0) } else { at }))
    });
    let mut patchy = detour();
    patchy.drain(3..12);
    let outliers = among_usual(&[wild, patchy]);
    assert_eq!((&outliers.ranking()[..2], outliers.flagged()), (&[1, 0][..], 2));
    assert_eq!(
        [0, 1].map(|trip| outliers.explanation(trip).unwrap().kind),
        [Kind::DataFault(Fault::Jump), Kind::Detour]
    );
}

#[test]
fn the_simulated_oddities_get_their_kind_and_their_stretch() -> crate::base::Result<()> {
    let (fixes, fares) = Simulation::new(&Scenario { seed: 5, ..Scenario::default() })?.into_fixes();
    let truth: HashMap<_, _> =
        fares.iter().map(|fare| ((cab_name(fare.cab), fare.start_time), fare)).collect();
    let trips = default_trips(&fixes);
    let outliers = find_outliers(&trips, &OutlierOptions::default(), &Silent)?;
    let mut right = 0;
    let mut overlaps = Vec::new();
    for (index, trip) in trips.iter().enumerate() {
        if let Some((found, oddity)) = outliers
            .explanation(index)
            .zip(truth[&(trip.track.object.to_string(), trip.start_time())].oddity.as_ref())
        {
            let a = &found.stretch_m;
            let b = &oddity.stretch_m;
            right += usize::from(found.kind == oddity.kind);
            overlaps
                .push((a.end.min(b.end) - a.start.max(b.start)) / (a.end.max(b.end) - a.start.min(b.start)));
        }
    }
    assert!(overlaps.len() > 100 && 10 * right >= 9 * overlaps.len(), "{right} of {}", overlaps.len());
    assert!(median(overlaps) > 0.7);
    Ok(())
}
