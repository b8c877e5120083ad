//! A few sick devices must not silence or flood what the watch says of the healthy ones.

use std::collections::BTreeSet;

use super::*;

const ROLLOVER_S: f64 = 1024.0 * 7.0 * 86_400.0;
/// The number of the first sick device.
const SICK: u32 = 900;

fn misdated(like: Fix, count: u32, devices: u32, ahead_s: f64) -> impl Iterator<Item = Row> {
    (0..count).map(move |step| {
        let position = Point::new(like.position.x + f64::from(step) / 1e4, like.position.y);
        (
            SICK + step % devices,
            Fix { time: like.time.plus_seconds(ahead_s + f64::from(step)), position, ..like },
        )
    })
}

fn with_burst(clean: &[Row], place: usize, count: u32, devices: u32, ahead_s: f64) -> Vec<Row> {
    let mut rows = clean.to_vec();
    rows.splice(place..place, misdated(clean[place].1, count, devices, ahead_s));
    rows
}

/// With a copy of one cab's fixes, as `spoil` changes them.
fn with_twin(clean: &[Row], cab: u32, twin: u32, mut spoil: impl FnMut(Fix) -> Fix) -> Vec<Row> {
    let both = |&(own, fix): &Row| [Some((own, fix)), (own == cab).then(|| (twin, spoil(fix)))];
    clean.iter().flat_map(both).flatten().collect()
}

fn late(stream: &Stream) -> u64 {
    stream.dropped().count(DropReason::Late)
}

fn radius_m(stream: &Stream) -> f64 {
    stream.rules().radius.metres()
}

/// The healthy cabs with an alert, and the ten minutes that it began in.
fn alerts(findings: &Findings) -> BTreeSet<(Box<str>, i64)> {
    let sick: Vec<String> = (SICK..SICK + 9).map(cab_name).collect();
    let healthy =
        findings.strayings.iter().filter(|one| !sick.iter().any(|name| **name == *one.track.object));
    healthy.map(|one| (one.track.object.clone(), one.since.micros().unwrap() / 600_000_000)).collect()
}

fn spoiled(clean: &[Row], random: &mut ChaCha8Rng) -> (String, Vec<Row>) {
    let offsets_s = [ROLLOVER_S, -ROLLOVER_S, 29.0 * 86_400.0, 86_400.0, 7200.0, -7200.0, 30.0];
    let offset_s = offsets_s[random.random_range(0..offsets_s.len())];
    let twin = SICK + random.random_range(0..3);
    let cab = random.random_range(0..30);
    let first = clean[0].1;
    match random.random_range(0..7) {
        0 | 1 => {
            let place = [0, 300, random.random_range(0..clean.len())][random.random_range(0..3)];
            let count = [8, 80, 1000][random.random_range(0..3)];
            let devices = random.random_range(1..=3);
            (
                format!("{count} rows of {devices} at {place}, {offset_s} s"),
                with_burst(clean, place, count, devices, offset_s),
            )
        }
        2 => {
            let shifted = |fix: Fix| Fix { time: fix.time.plus_seconds(offset_s), ..fix };
            (format!("a clock off by {offset_s} s"), with_twin(clean, cab, twin, shifted))
        }
        3 => {
            let mut is_first = true;
            let stuck = |fix: Fix| {
                if std::mem::take(&mut is_first) { fix } else { Fix::new(fix.time, Point::default()) }
            };
            ("stuck at 0, 0".to_owned(), with_twin(clean, cab, twin, stuck))
        }
        4 => {
            let mut scatter = || random.random_range(-3.0..3.0);
            let wild = |fix: Fix| Fix {
                position: Point::new(fix.position.x + scatter(), fix.position.y + scatter()),
                ..fix
            };
            ("positions at random".to_owned(), with_twin(clean, cab, twin, wild))
        }
        5 => {
            ("a frozen clock".to_owned(), with_twin(clean, cab, twin, |fix| Fix { time: first.time, ..fix }))
        }
        _ => {
            let one = with_twin(clean, cab, twin, |fix| Fix { time: fix.time.plus_seconds(0.5), ..fix });
            let far = |fix: Fix| Fix { position: Point::new(fix.position.x + 0.3, fix.position.y), ..fix };
            ("a shared id".to_owned(), with_twin(&one, (cab + 1) % 30, twin, far))
        }
    }
}

#[test]
fn devices_that_are_spoiled_at_random_leave_the_others_alone() {
    let scenario = Scenario { fares: 700, cabs: 30, stands: 5, unusual_share: 0.08, ..Scenario::default() };
    let clean: Vec<Row> = Simulation::new(&scenario).unwrap().flat_map(|slice| slice.fixes).collect();
    let (usual, usual_findings) = watched(std::slice::from_ref(&clean), WatchOptions::default(), 0);
    let usual_alerts = alerts(&usual_findings);
    assert!(usual_alerts.len() > 10);
    for seed in 0..24 {
        let (fault, rows) = spoiled(&clean, &mut ChaCha8Rng::seed_from_u64(seed));
        let sick_rows = (rows.len() - clean.len()) as u64;
        let (stream, findings) = watched(std::slice::from_ref(&rows), WatchOptions::default(), seed);
        let found = alerts(&findings);
        let shared = found.intersection(&usual_alerts).count();
        assert!(
            10 * shared >= 7 * found.union(&usual_alerts).count(),
            "{fault}: {shared} of {}",
            found.len()
        );
        assert!(late(&stream) <= sick_rows && stream.rows_used() >= usual.rows_used() * 99 / 100, "{fault}");
        assert!((radius_m(&stream) / radius_m(&usual)).ln().abs() < 0.2, "{fault}: {} m", radius_m(&stream));
        assert_eq!(stream.rows_used() + stream.dropped().total(), rows.len() as u64, "{fault}");
    }
}

#[test]
fn a_lone_cab_gets_its_time_back_however_many_of_its_rows_are_misdated() {
    let clean: Vec<Row> = rows(600).into_iter().filter(|&(cab, _)| cab == 0).collect();
    for (count, ahead_s) in [(8, ROLLOVER_S), (200, ROLLOVER_S), (8, 7200.0), (200, 86_400.0)] {
        let mut rows = clean.clone();
        for (_, fix) in &mut rows[1000..1000 + count] {
            fix.time = fix.time.plus_seconds(ahead_s);
        }
        let [(one, findings), (other, _)] =
            [1, 2].map(|seed| watched(std::slice::from_ref(&rows), fixed(), seed));
        assert_eq!(late(&one), 0, "{count} rows, {ahead_s} s");
        assert_eq!(findings.rewinds.len(), usize::from(count > 8 || ahead_s < 86_400.0));
        assert!(bytes(&one) == bytes(&other));
    }
}

#[test]
fn three_wrong_clocks_that_are_alone_at_night_cost_the_morning_nothing() {
    let mut clean = rows(300);
    let dusk = clean[15_000].1;
    clean[15_000..].iter_mut().for_each(|(_, fix)| fix.time = fix.time.plus_seconds(8.0 * 3600.0));
    for ahead_s in [ROLLOVER_S, -ROLLOVER_S, 86_400.0] {
        let night = (0..5000).map(|step| {
            (SICK + step % 3, Fix { time: dusk.time.plus_seconds(ahead_s + 5.0 * f64::from(step)), ..dusk })
        });
        let rows = [&clean[..15_000], &night.collect::<Vec<_>>(), &clean[15_000..]].concat();
        let stream = watched(&[rows], fixed(), 1).0;
        assert_eq!(late(&stream), if ahead_s < 0.0 { 5000 } else { 0 }, "{ahead_s} s");
    }
}

#[test]
fn the_devices_that_a_feed_begins_with_do_not_keep_its_parameters() {
    let clean = rows(300);
    let usual = watched(std::slice::from_ref(&clean), WatchOptions::default(), 1).0;
    for (devices, ahead_s) in [(2, ROLLOVER_S), (3, -ROLLOVER_S), (1, -86_400.0), (1, 7200.0)] {
        let rows = with_burst(&clean, 0, 3000, devices, ahead_s);
        let [stream, again] =
            [1, 2].map(|seed| watched(std::slice::from_ref(&rows), WatchOptions::default(), seed).0);
        assert!(
            (radius_m(&stream) / radius_m(&usual)).ln().abs() < 0.2,
            "{ahead_s} s: {} m",
            radius_m(&stream)
        );
        assert!(stream.rows_used() > usual.rows_used() && late(&stream) == 0, "{ahead_s} s");
        assert!(bytes(&stream) == bytes(&again));
    }
}

#[test]
fn a_backlog_of_hours_from_one_device_does_not_turn_a_fleet_s_time_back() {
    let clean = rows(600);
    let (stream, findings) = watched(&[with_burst(&clean, 40_000, 9000, 1, -10_000.0)], fixed(), 1);
    assert_eq!((late(&stream), findings.rewinds.len()), (9000, 0));
}

#[test]
fn five_vans_outvote_a_fast_clock_that_set_out_with_the_first() {
    let fix = |minute: u32, ahead_s: f64| {
        Fix::new(
            Time::from_seconds(1.7e9 + ahead_s + 60.0 * f64::from(minute)),
            Point::new(f64::from(minute) / 100.0, 50.0),
        )
    };
    let mut rows = Vec::new();
    for minute in (0..2000).step_by(2) {
        rows.extend((0..5).filter(|van| minute >= 20 * van).map(|van| (van, fix(minute, f64::from(van)))));
        rows.push((SICK, fix(minute, 3.0 * 86_400.0)));
    }
    let options = WatchOptions { lateness: Some(Period::derived(98.0)), ..WatchOptions::default() };
    assert!(late(&watched(&[rows], options, 1).0) < 30);
}

#[test]
fn rows_that_are_sent_again_are_late_and_do_not_turn_the_clock_back() {
    let clean = rows(300);
    for (place, again) in [(20_000, 5000..15_000), (clean.len(), 0..20_000)] {
        let rows = [&clean[..place], &clean[again.clone()], &clean[place..]].concat();
        let (stream, findings) = watched(&[rows], fixed(), 1);
        assert_eq!((late(&stream), findings.rewinds.len()), (again.len() as u64, 0));
    }
}

#[test]
fn a_receiver_that_has_lost_its_position_does_not_hold_the_clustering_back() {
    let clean = rows(300);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut wild = || Point::new(random.random_range(-170.0..170.0), random.random_range(-80.0..80.0));
    let spoils: [&mut dyn FnMut() -> Point; 2] = [&mut Point::default, &mut wild];
    for spoil in spoils {
        let start = clean[0].1.time.plus_seconds(900.0);
        let rows =
            with_twin(
                &clean,
                0,
                SICK,
                |fix| if fix.time < start { fix } else { Fix::new(fix.time, spoil()) },
            );
        let mut watch = Watch::new(WatchOptions::default());
        watch.take(0, &batch(&rows)).unwrap();
        watch.advance(&[]);
        watch.advance(&[]);
        let so_far = watch.stream().unwrap().tally().segments;
        assert!(so_far > watch.finish().stream.tally().segments * 8 / 10);
    }
}

#[test]
fn one_device_that_is_hours_behind_does_not_delay_the_others() {
    let rows = with_twin(&rows(100), 0, SICK, |fix| Fix { time: fix.time.plus_seconds(-10_000.0), ..fix });
    let mut watch = Watch::new(WatchOptions::default());
    watch.take(0, &batch(&rows)).unwrap();
    assert!(watch.finish().options.lateness.unwrap().seconds() <= 600.0);
}

#[test]
fn two_clocks_that_take_turns_do_not_make_the_lateness_days() {
    let lone: Vec<Row> = rows(300).into_iter().filter(|&(cab, _)| cab == 0).collect();
    let mut watch = Watch::new(WatchOptions::default());
    let rows = with_twin(&lone, 0, SICK, |fix| Fix { time: fix.time.plus_seconds(259_200.0), ..fix });
    watch.take(0, &batch(&rows)).unwrap();
    assert_eq!(watch.finish().options.lateness.unwrap().seconds(), 60.0);
}
