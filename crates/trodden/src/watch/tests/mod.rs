mod faults;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::{
    base::{Length, Period, Point, Setting, Silent},
    corridors::{CorridorIds, CorridorOptions, StreamOptions},
    outliers::Kind,
    simulate::{Scenario, Simulation, cab_name},
    testing::{default_trips, restored, stored_bytes, summary},
    tracks::{DropReason, Fix, TrackId},
};

type Row = (u32, Fix);

fn fleet(fares: usize) -> Simulation {
    Simulation::new(&Scenario { fares, cabs: 30, stands: 5, ..Scenario::default() }).unwrap()
}

fn rows(fares: usize) -> Vec<Row> {
    fleet(fares).flat_map(|slice| slice.fixes).collect()
}

fn batch(rows: &[Row]) -> Batch {
    let mut batch = Batch::new(Space::Geographic, rows.len());
    for &(cab, fix) in rows {
        let track = batch.track(TrackId::object(&cab_name(cab)));
        batch.push(track, fix);
    }
    batch
}

fn bytes(stream: &Stream) -> Vec<u8> {
    stored_bytes(stream)
}

fn fixed() -> WatchOptions {
    let mut options = WatchOptions::default();
    options.stream = StreamOptions {
        radius: Some(Length::derived(80.0)),
        life: Some(Period::derived(3600.0)),
        gap: Some(Period::derived(60.0)),
        max_speed: Setting::Off,
        ..options.stream
    };
    options
}

/// Feeds the channels in random turns and chunks, with restarts between.
fn watched(channels: &[Vec<Row>], options: WatchOptions, seed: u64) -> (Stream, Findings) {
    let mut watch = Watch::new(options);
    let mut all = Findings::default();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut rest = channels.iter().map(Vec::as_slice).collect::<Vec<_>>();
    let mut keep = |found: Findings| {
        all.strayings.extend(found.strayings);
        all.trips.extend(found.trips);
        all.rewinds.extend(found.rewinds);
    };
    watch.widen_to(channels.len());
    while rest.iter().any(|rows| !rows.is_empty()) {
        let channel = random.random_range(0..rest.len());
        let chunk = random.random_range(0..2000).min(rest[channel].len());
        watch.take(channel, &batch(rest[channel].split_off(..chunk).unwrap())).unwrap();
        keep(watch.advance(&[]));
        if random.random_bool(0.2) {
            watch = restored(&watch);
        }
    }
    let Finished { stream, findings, .. } = watch.finish();
    keep(findings);
    (stream, all)
}

#[test]
fn a_feed_in_order_or_a_little_out_of_it_gives_the_summary_of_a_file_run() {
    let mut rows = rows(400);
    let whole = bytes(&summary(batch(&rows).into(), &fixed().stream));
    assert!(bytes(&watched(&[rows.clone()], fixed(), 1).0) == whole);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    rows.sort_by_cached_key(|(_, fix)| fix.time.plus_seconds(random.random_range(0.0..50.0)));
    assert!(bytes(&watched(&[rows], fixed(), 2).0) == whole);
}

#[test]
fn nothing_depends_on_batches_turns_or_restarts() {
    let mut rows = rows(600);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (_, fix) in rows.iter_mut().step_by(97) {
        fix.time = fix.time.plus_seconds([-1e8, -400.0, -20.0, 500.0, 1e8][random.random_range(0..5)]);
    }
    let channels =
        [0, 1, 2].map(|channel| rows.iter().copied().filter(|(cab, _)| cab % 3 == channel).collect());
    let [(one, first), (other, second)] =
        [1, 2].map(|seed| watched(&channels, WatchOptions::default(), seed));
    assert!(bytes(&one) == bytes(&other));
    assert!(!first.strayings.is_empty() && first.strayings == second.strayings);
    assert_eq!(one.rows_used() + one.dropped().total(), rows.len() as u64);
}

#[test]
fn a_clock_that_is_years_ahead_costs_only_its_own_fixes() {
    let clean = rows(100);
    let segments = watched(std::slice::from_ref(&clean), fixed(), 1).0.tally().segments;
    for (place, burst, objects) in [(0, 1, 1), (0, 50, 1), (5000, 1, 1), (5000, 500, 1), (5000, 500, 9)] {
        let wild = |step: u32| {
            (
                99 + step % objects,
                Fix::new(clean[0].1.time.plus_seconds(1e8 + f64::from(step)), Point::new(1.0, 1.0)),
            )
        };
        let mut rows = clean.clone();
        rows.splice(place..place, (0..burst).map(wild));
        let stream = watched(&[rows], fixed(), 1).0;
        let dropped = [DropReason::Future, DropReason::Late].map(|reason| stream.dropped().count(reason));
        assert_eq!((dropped, stream.tally().segments), ([burst.into(), 0], segments), "{burst} at {place}");
    }
}

#[test]
fn a_feed_that_pauses_for_a_month_goes_on_and_a_late_fix_is_counted() {
    let mut rows = rows(100);
    rows[5000..].iter_mut().for_each(|(_, fix)| fix.time = fix.time.plus_seconds(30.0 * 86_400.0));
    rows.insert(6000, rows[10]);
    let mut watch = Watch::new(fixed());
    watch.take(0, &batch(&rows)).unwrap();
    watch.advance(&[]);
    let Standing { waiting, dropped, .. } = watch.standing();
    assert!(waiting < 20);
    assert_eq!([DropReason::Future, DropReason::Late].map(|reason| dropped.count(reason)), [0, 1]);
}

#[test]
fn in_a_quiet_feed_one_object_moves_the_clock() {
    let trip = |cab: u32| {
        (0..100).map(move |step| {
            (
                cab,
                Fix::new(
                    Time::from_seconds(f64::from(3600 * cab + 10 * step)),
                    Point::new(1.0 + f64::from(step) / 1e3, 1.0),
                ),
            )
        })
    };
    let mut watch = Watch::new(fixed());
    watch.take(0, &batch(&(0..9).flat_map(trip).collect::<Vec<_>>())).unwrap();
    watch.advance(&[]);
    assert_eq!(watch.standing().waiting, 7);
}

#[test]
fn a_wrong_date_among_the_first_rows_changes_no_parameter() {
    let clean = rows(300);
    let rules = |rows: Vec<Row>| {
        let rules = *watched(&[rows], WatchOptions::default(), 1).0.rules();
        (rules.radius, rules.life, rules.gap)
    };
    for (place, seconds) in [(0, 1e8), (50, -3e6)] {
        let mut rows = clean.clone();
        rows.insert(
            place,
            (clean[place].0, Fix { time: clean[place].1.time.plus_seconds(seconds), ..clean[place].1 }),
        );
        assert_eq!(rules(rows), rules(clean.clone()));
    }
}

#[test]
fn the_last_fixes_of_a_channel_that_falls_idle_are_used() {
    let rows = rows(300);
    let mut watch = Watch::new(fixed());
    watch.take(0, &batch(&rows)).unwrap();
    watch
        .take(
            1,
            &batch(
                &[&rows[..3000], &rows[9000..9002]]
                    .concat()
                    .into_iter()
                    .map(|(cab, fix)| (cab + 100, fix))
                    .collect::<Vec<_>>(),
            ),
        )
        .unwrap();
    watch.advance(&[false, true]);
    assert_eq!(watch.finish().stream.dropped().count(DropReason::Late), 0);
}

#[test]
fn a_channel_holds_the_others_up_until_it_is_idle() {
    let mut watch = Watch::new(fixed());
    watch.widen_to(2);
    watch.take(0, &batch(&rows(100))).unwrap();
    watch.advance(&[false, false]);
    assert_eq!((watch.standing().used, watch.wants(0), watch.wants(1)), (0, false, true));
    watch.advance(&[false, true]);
    assert!(watch.standing().used > 5000);
}

#[test]
fn finished_trips_are_those_of_a_file_run() {
    let whole = default_trips(&fleet(200).into_fixes().0);
    let (_, found) = watched(&[rows(200)], WatchOptions { trips: Some(*whole.rules()), ..fixed() }, 1);
    let facts =
        |trip: crate::tracks::Trip<'_>| (trip.track.clone(), trip.times.to_vec(), trip.length_m.to_bits());
    let mut live: Vec<_> = found.trips.iter().flat_map(Trips::iter).map(facts).collect();
    live.sort();
    assert!(live.len() == 200 && live == whole.iter().map(facts).collect::<Vec<_>>());
}

#[test]
fn a_detour_raises_one_alert_while_it_is_under_way_and_usual_fares_next_to_none() {
    let (fixes, mut fares) = fleet(3000).into_fixes();
    fares.sort_by_key(|fare| (fare.cab, fare.start_time));
    let strayings = watched(&[rows(3000)], WatchOptions::default(), 1).1.strayings;
    let mut detours = Vec::new();
    let mut false_alerts = 0;
    for (trip, fare) in default_trips(&fixes).iter().zip(&fares) {
        let is_its = |one: &&Straying| {
            one.track == *trip.track && (trip.start_time()..trip.end_time()).contains(&one.time)
        };
        let alerts = strayings.iter().filter(is_its).count();
        match &fare.oddity {
            Some(oddity) if oddity.kind == Kind::Detour => detours.push(alerts),
            Some(_) => {}
            None => false_alerts += alerts,
        }
    }
    assert!(10 * detours.iter().filter(|&&alerts| alerts == 1).count() >= 9 * detours.len(), "{detours:?}");
    assert!(detours.len() > 20 && false_alerts < 30, "{false_alerts}");
}

#[test]
fn a_boat_against_a_one_way_lane_is_told_from_one_that_leaves_it() {
    let mut rows = Vec::new();
    for boat in 0..42 {
        for step in 0..100 {
            let east = f64::from(if boat == 40 { 99 - step } else { step });
            let north = if boat == 41 { (east - 50.0).max(0.0) } else { 0.0 };
            let time = Time::from_seconds(f64::from(2000 * boat + 10 * step));
            rows.push((boat, Fix::new(time, Point::new(10.0 + 0.001 * east, 0.002 * north))));
        }
    }
    let strayings = watched(&[rows], fixed(), 1).1.strayings;
    let found: Vec<_> = strayings.iter().map(|one| (&*one.track.object, one.wrong_way)).collect();
    assert_eq!(found, [("cab-41", true), ("cab-42", false)]);
}

#[test]
fn corridors_keep_their_ids_as_traffic_grows_and_ranges_are_looked_at() {
    let rows = rows(1500);
    let mut ids = CorridorIds::default();
    let mut look = |rows: &[Row], until: Option<Time>| {
        let options = CorridorOptions { until, ..CorridorOptions::default() };
        let found = summary(batch(rows).into(), &fixed().stream).corridors(&options, &Silent).unwrap();
        ids.assign(&found, Space::Geographic, until.is_none()).into_iter().zip(found.all).collect::<Vec<_>>()
    };
    let before = look(&rows[..rows.len() * 3 / 4], None);
    let early = look(&rows, Some(rows[5000].1.time));
    assert!(
        look(&rows[..rows.len() * 3 / 4], None) == before && look(&rows, Some(rows[5000].1.time)) == early
    );
    let after = look(&rows, None);
    let is_kept = |(id, old): &&(u64, crate::corridors::Corridor)| {
        after.iter().any(|(same, new)| {
            same == id
                && new.line.iter().any(|&place| {
                    old.line.iter().any(|&other| Space::Geographic.distance_m(place, other) < 50.0)
                })
        })
    };
    assert!(
        4 * before.iter().filter(is_kept).count() >= 3 * before.len(),
        "{} of {}",
        before.iter().filter(is_kept).count(),
        before.len()
    );
}
