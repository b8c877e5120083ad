use proptest::prelude::*;
use rand::{SeedableRng, seq::SliceRandom};

use super::*;
use crate::{
    base::{Point, Setting, Silent, Space, Time},
    testing::{default_trips, fixes, restored, seeded},
    tracks::fixes::{Batch, DropReason, Dropped, Fix, TrackId},
};

type Row = (&'static str, f64, f64, f64);

/// `count` fixes eastwards along y = 0.
fn drive(count: usize, interval_s: f64, speed_mps: f64) -> Vec<Row> {
    (0..count).map(|i| i as f64 * interval_s).map(|t| ("a", t, t * speed_mps, 0.0)).collect()
}

fn planar_trips(rows: &[Row]) -> Trips {
    default_trips(&fixes(Space::Planar, rows))
}

fn sizes(trips: &Trips) -> Vec<usize> {
    trips.iter().map(|trip| trip.positions.len()).collect()
}

#[test]
fn one_wild_fix_is_dropped_wherever_it_is_for_cattle_cabs_and_aircraft() {
    for (interval_s, speed_mps, error_m) in [(3600.0, 0.05, 40e3), (60.0, 10.0, 5e3), (1.0, 230.0, 5e3)] {
        for wild in 0..70 {
            let mut rows = drive(70, interval_s, speed_mps);
            rows[wild].3 = error_m;
            let trips = planar_trips(&rows);
            assert_eq!(sizes(&trips), [69], "fix {wild} at {speed_mps} m/s");
            assert!(trips.get(0).positions.iter().all(|p| p.y == 0.0));
            assert_eq!(trips.dropped().count(DropReason::Jump), 1);
        }
    }
}

#[test]
fn a_few_wild_fixes_that_agree_are_dropped_wherever_they_are() {
    for first in 0..67 {
        let mut rows = drive(70, 10.0, 10.0);
        rows[first..first + 4].iter_mut().for_each(|row| row.3 = 9e3);
        assert_eq!(sizes(&planar_trips(&rows)), [66], "from fix {first}");
    }
}

#[test]
fn a_wild_fix_after_a_long_silence_does_not_cost_the_next_trip() {
    let mut rows = drive(60, 10.0, 10.0);
    rows[30..].iter_mut().for_each(|row| row.1 += 86_400.0);
    rows[30].3 = 50e3;
    assert_eq!(sizes(&planar_trips(&rows)), [30, 29]);
}

#[test]
fn a_lasting_relocation_starts_a_new_trip_and_loses_nothing() {
    let mut rows = drive(100, 10.0, 10.0);
    rows[47..].iter_mut().for_each(|row| row.3 = 80e3);
    assert_eq!(sizes(&planar_trips(&rows)), [47, 53]);
}

#[test]
fn two_ships_with_one_id_make_no_zigzag() {
    for offset_s in [0.0, 5.0] {
        let mut rows = drive(100, 10.0, 5.0);
        rows.extend(drive(100, 10.0, 5.0).into_iter().map(|(id, t, x, _)| (id, t + offset_s, x, 200e3)));
        let trips = planar_trips(&rows);
        assert_eq!(sizes(&trips), [100]);
        assert_eq!(trips.get(0).length_m, 4950.0);
    }
}

#[test]
fn a_helicopter_among_ships_keeps_its_fixes_unless_the_user_set_the_limit() -> Result<()> {
    let mut rows = drive(60_000, 10.0, 5.0);
    rows.extend(drive(20, 10.0, 70.0).into_iter().map(|(_, t, x, y)| ("b", t, x, y)));
    let trips = planar_trips(&rows);
    assert_eq!(trips.rules().speed_limit.map(|limit| limit.speed.mps()), Some(10.0));
    assert_eq!(sizes(&trips), [60_000, 20]);

    let strict = TripOptions { max_speed: Setting::Fixed("10m/s".parse()?), ..TripOptions::default() };
    assert_eq!(sizes(&find_trips(&fixes(Space::Planar, &rows), &strict, &Silent)?), [60_000]);
    Ok(())
}

#[test]
fn a_feed_that_repeats_a_stale_position_and_catches_up_is_one_trip() {
    let mut rows = drive(200, 1.0, 200.0);
    rows[100..130].iter_mut().for_each(|row| row.2 = 20_000.0);
    assert_eq!(sizes(&planar_trips(&rows)), [200]);
}

#[test]
fn of_two_fixes_at_one_time_the_one_on_the_way_is_kept() {
    let mut rows = drive(20, 10.0, 10.0);
    rows.extend([("a", 50.0, 500.0, -90.0), rows[7]]);
    let trips = planar_trips(&rows);
    assert_eq!(trips.get(0).length_m, 1900.0);
    assert_eq!(trips.dropped().count(DropReason::RepeatedTime), 2);
}

#[test]
fn zero_zero_is_dropped_unless_the_track_passes_there() {
    let far = [("a", 0.0, 0.0, 0.0), ("a", 60.0, 8.0, 50.0), ("a", 120.0, 8.01, 50.0), ("b", 0.0, 0.0, 0.0)];
    let trips = default_trips(&fixes(Space::Geographic, &far));
    assert_eq!((sizes(&trips), trips.dropped().count(DropReason::ImpossiblePosition)), (vec![2], 2));

    let through = [("a", 0.0, 0.0, 0.0), ("a", 60.0, 0.01, 0.0), ("a", 120.0, 0.02, 0.0)];
    assert_eq!(sizes(&default_trips(&fixes(Space::Geographic, &through))), [3]);
}

#[test]
fn a_stop_ends_a_trip_on_arrival_and_starts_the_next_on_departure() {
    let mut rows = drive(200, 10.0, 10.0);
    for (index, row) in rows.iter_mut().enumerate().skip(50) {
        row.2 = 5000.0 + 100.0 * index.saturating_sub(150) as f64;
    }
    let trips = planar_trips(&rows);
    let spans: Vec<_> = trips.iter().map(|trip| (trip.start_time(), trip.end_time())).collect();
    let at = Time::from_seconds;
    assert_eq!(spans, [(at(0.0), at(500.0)), (at(1500.0), at(1990.0))]);
    assert_eq!(trips.dropped().count(DropReason::Stationary), 99);
}

#[test]
fn a_flag_or_a_trip_column_is_followed_even_across_a_gap() -> Result<()> {
    let cut = |id: TrackId<&str>| {
        let mut batch = Batch::new(Space::Planar, 0);
        let track = batch.track(id);
        for (t, active) in [(0, false), (60, true), (120, true), (9000, true), (9060, false), (9120, true)] {
            let fix = Fix::new(Time::from_seconds(t.into()), Point::new(t.into(), 0.0));
            batch.push(track, Fix { meter: active.into(), ..fix });
        }
        Fixes::new(vec![batch], true).map(|fixes| sizes(&default_trips(&fixes)))
    };
    assert_eq!(cut(TrackId::object("cab"))?, [3, 1]);
    assert_eq!(cut(TrackId::trip("7"))?, [6]);
    Ok(())
}

/// The sizes of the trips of one id. Each run is its start in hours, its first x, and its fixes, which go east at 10 m/s.
fn marked_sizes(runs: &[(f64, f64, u32)]) -> Vec<usize> {
    let mut batch = Batch::new(Space::Planar, 0);
    let track = batch.track(TrackId::trip("7"));
    for &(start_h, x, fixes) in runs {
        for seconds in (0..fixes).map(|fix| 60.0 * f64::from(fix)) {
            let time = Time::from_seconds(3600.0 * start_h + seconds);
            batch.push(track, Fix::new(time, Point::new(x + 10.0 * seconds, 0.0)));
        }
    }
    let fixes = Fixes::from(batch);
    let trips = default_trips(&fixes);
    assert_eq!(trips.fixes_used() as u64 + trips.dropped().total(), fixes.len() as u64);
    sizes(&trips)
}

#[test]
fn a_trip_id_is_split_only_where_it_plainly_returns() {
    // The same run on three days, twice in a day, and another run on the next day.
    assert_eq!(marked_sizes(&[(0.0, 0.0, 30), (24.0, 0.0, 31), (48.0, 0.0, 32)]), [30, 31, 32]);
    assert_eq!(marked_sizes(&[(0.0, 0.0, 30), (3.0, 0.0, 31)]), [30, 31]);
    assert_eq!(marked_sizes(&[(0.0, 0.0, 30), (24.0, 50e3, 31)]), [30, 31]);
    // A lorry's rest, a lunch break, and a ship that is out of range for a week.
    assert_eq!(marked_sizes(&[(0.0, 0.0, 500), (22.0, 300e3, 400)]), [900]);
    assert_eq!(marked_sizes(&[(0.0, 0.0, 30), (3.0, 18e3, 31)]), [61]);
    assert_eq!(marked_sizes(&[(0.0, 0.0, 60), (80.0, 2.9e6, 1), (168.0, 6e6, 60)]), [121]);
}

#[test]
fn a_fix_with_a_wrong_date_does_not_stretch_its_trip() {
    for wrong_h in [-172_032.0, -24.0, 24.0, 172_032.0] {
        assert_eq!(marked_sizes(&[(0.0, 0.0, 30), (wrong_h, 9e3, 1)]), [30], "{wrong_h} h");
    }
    assert_eq!(marked_sizes(&[(-172_032.0, 0.0, 5), (0.0, 3e3, 30)]), [30]);
}

#[test]
fn untimed_fixes_keep_their_row_order() {
    let line = crate::testing::line(&[(5.0, 0.0), (1.0, 0.0), (1.0, 0.0), (9e5, 0.0)]);
    let trips = default_trips(&Fixes::from_lines(Space::Planar, [&line]));
    assert_eq!((trips.get(0).positions, trips.get(0).duration_s()), (&line[..], None));
}

fn messy_rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (0..3usize, 0..400u32, prop_oneof![9 => -300.0..300.0, 1 => -1e6..1e6]);
    let to_row = |(object, tick, error): (usize, u32, f64)| {
        let t = f64::from(tick) * 20.0;
        (["a", "b", ""][object], t, 3.0 * t.min(4000.0), error.round())
    };
    prop::collection::vec(row.prop_map(to_row), 0..400)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn every_row_is_used_or_dropped_whatever_the_order(mut rows in messy_rows(), seed: u64) {
        let first = planar_trips(&rows);
        prop_assert_eq!(first.fixes_used() as u64 + first.dropped().total(), rows.len() as u64);
        prop_assert!(first.iter().all(|trip| trip.times.is_sorted_by(|a, b| a < b)));

        rows.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        let second = planar_trips(&rows);
        prop_assert_eq!(first.dropped(), second.dropped());
        prop_assert!(first.iter().map(|trip| trip.positions).eq(second.iter().map(|trip| trip.positions)));
    }

    #[test]
    fn a_track_saved_and_restored_after_every_fix_gives_the_same_trips(mut rows in messy_rows()) {
        rows.retain(|row| row.0 == "a");
        prop_assume!(!rows.is_empty());
        let fixes = fixes(Space::Planar, &rows);
        let unbroken = default_trips(&fixes);
        let rules = unbroken.rules();
        let mut state = (Cleaner::new(Space::Planar, rules.speed_limit), Splitter::new(Space::Planar, rules, Marking::None));
        let mut raw = vec![];
        let mut cleaned = vec![];
        let mut dropped = Dropped::default();
        let mut found = vec![];
        let mut keep = |trip: &[_]| found.push(trip.len());
        fixes.load_track(0, &mut raw, &mut dropped);
        for fix in raw.into_iter().map(Some).chain([None]) {
            state = restored(&state);
            match fix {
                Some(fix) => state.0.push(fix, &mut cleaned, &mut dropped),
                None => state.0.finish(&mut cleaned, &mut dropped),
            }
            cleaned.drain(..).for_each(|fix| state.1.push(fix, &mut keep, &mut dropped));
        }
        state.1.finish(&mut keep, &mut dropped);
        prop_assert_eq!((found, dropped), (sizes(&unbroken), unbroken.dropped()));
    }
}
