//! Faults of real files: each gives the right result, or an error with its cause and remedy.

use crate::support::{Folder, NOON, Row, fleet_as, gzip, plain_fleet, shuffled, track, trips_of};

#[test]
fn row_order_does_not_matter_even_between_fixes_of_one_time() {
    let text = plain_fleet() + &format!("a,{},-8.5951,41.1251\n", NOON + 60);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    lines[1..].reverse();
    let expected = trips_of(&text);
    assert_eq!(expected.dropped("repeated_time"), 1);
    assert_eq!(trips_of(lines.concat()).csv, expected.csv);
    assert_eq!(trips_of(shuffled(&text)).csv, expected.csv);
}

#[test]
fn the_hour_that_comes_twice_lasts_an_hour() {
    let text = "trip,time,lon,lat\n1,2018-10-28T02:30+02:00,10,50\n1,2018-10-28T02:30+01:00,10.1,50\n";
    assert_eq!(trips_of(text).numbers("duration_s"), [3600.0]);
}

#[test]
fn the_antimeridian_is_crossed_and_drawn_the_short_way() {
    for west in [-179.99, 180.01] {
        let folder = Folder::with("in.csv", track(100, [(179.99, 0.0), (west, 0.0)]));
        assert_eq!(folder.run("trips in.csv").numbers("length_m"), [2226.4]);
        folder.succeed("trips in.csv -o out.geojson");
        assert!(
            folder.read("out.geojson").contains("[[[179.99,0.0],[180.0,0.0]],[[-180.0,0.0],[-179.99,0.0]]]")
        );
    }
}

#[test]
fn a_long_track_has_its_geodesic_length() {
    // The meridian arcs of WGS 84 from the equator to 40° and to 54°.
    let expected_m = 4_429_529.0 + 5_985_917.0;
    let outcome = trips_of(track(600, (-400..=540).map(|tenths| (-20.0, f64::from(tenths) / 10.0))));
    assert!((outcome.numbers("length_m")[0] / expected_m - 1.0).abs() < 1e-5);
}

#[test]
fn a_bad_position_costs_only_its_own_row_wherever_it_stands() {
    let expected = trips_of(plain_fleet()).csv;
    for (position, reason) in [
        ("181,91", "impossible_position"),
        ("0,0", "impossible_position"),
        (",", "no_position"),
        ("NA,NA", "no_position"),
        ("NaN,41.125", "no_position"),
        ("-9.14,38.7", "impossible_speed"),
    ] {
        for time in [NOON - 30, NOON + 330, NOON + 690] {
            let outcome = trips_of(format!("{}a,{time},{position}\n", plain_fleet()));
            assert_eq!((&outcome.csv, outcome.dropped(reason)), (&expected, 1), "{position} at {time}");
        }
    }
}

#[test]
fn trips_with_no_object_or_no_time_are_kept() {
    let text = "object,trip,time,lon,lat\n,1,100,10,50\n,1,200,10.01,50\na,2,,11,50\na,2,,11.01,50\n";
    let outcome = trips_of(text);
    assert_eq!(outcome.column("object"), ["", "a"]);
    assert_eq!(outcome.column("duration_s"), ["100.0", ""]);
}

#[test]
fn two_ships_with_one_id_make_no_zigzag() {
    for every in [2, 3, 7] {
        let ship =
            |step: i32| (f64::from(step) / 1000.0 + if step % every == 0 { 120.0 } else { 10.0 }, 35.0);
        let outcome = trips_of(track(30, (0..200).map(ship)));
        assert!(outcome.numbers("length_m").iter().all(|&metres| metres < 20_000.0), "{}", outcome.csv);
        assert!(outcome.count("rows_used") >= 100);
    }
}

#[test]
fn a_lone_fix_and_an_empty_line_are_accounted_for() {
    assert_eq!(trips_of(plain_fleet() + "c,1529064000,-8,41\n").dropped("lone_fix"), 1);
    let outcome = trips_of("TRIP_ID,TIMESTAMP,POLYLINE\n1,100,[]\n2,100,\"[[-8.6,41.1],[-8.601,41.1]]\"\n");
    assert_eq!((outcome.numbers("duration_s"), outcome.dropped("no_position")), (vec![15.0], 1));
}

#[test]
fn a_meter_flag_may_be_spelled_in_any_way() {
    let trips = |on: [&str; 4], off: [&str; 4]| {
        let line = |row: &Row| {
            let step = (row.time - NOON) as usize / 60;
            format!("{},{}", if step % 6 < 4 { on } else { off }[step % 4], row.plain())
        };
        trips_of(fleet_as("occupied,object,time,lon,lat\n", line))
    };
    let mixed = trips(["1", "1.0", "true", "TRUE"], ["0", "0.0", "false", "FALSE"]);
    assert_eq!(mixed.numbers("points"), [4.0; 4]);
    assert_eq!(mixed.csv, trips(["1"; 4], ["0"; 4]).csv);
}

#[test]
fn ids_stay_as_they_are_written() {
    for ids in [["7", "007"], ["3946", "3946e0"], ["1372636858620000589", "1372636858620000590"]] {
        let text = plain_fleet()
            .replace("\na,", &format!("\n{},", ids[0]))
            .replace("\nb,", &format!("\n{},", ids[1]));
        assert_eq!(trips_of(text).column("object"), ids);
    }
    let json = fleet_as("", |row| {
        let id = 9_007_199_254_740_992_u64 + u64::from(row.object == "b");
        format!("{{\"mmsi\":{id},\"time\":{},\"lon\":{},\"lat\":{}}}\n", row.time, row.lon, row.lat)
    });
    let objects = Folder::with("in.ndjson", json).run("trips in.ndjson").column("object");
    assert_eq!(objects, ["9007199254740992", "9007199254740993"]);
}

#[test]
fn trips_that_share_an_id_stay_apart() {
    let restarting = fleet_as("trip,object,time,lon,lat\n", |row| format!("1,{}", row.plain()));
    assert_eq!(trips_of(restarting).numbers("points"), [12.0, 12.0]);
    let rounded = "TRIP_ID,TIMESTAMP,POLYLINE\n\
                   1.37E+18,100,\"[[-8.6,41.1],[-8.601,41.1]]\"\n1.37E+18,100,\"[[-8.7,41.1],[-8.701,41.1]]\"\n";
    assert_eq!(trips_of(rounded).numbers("points"), [2.0, 2.0]);
}

fn dated(date: &str) -> String {
    fleet_as("object,time,lon,lat\n", |row| {
        format!("{},{date} {},{},{}\n", row.object, row.clock(), row.lon, row.lat)
    })
}

#[test]
fn what_is_ambiguous_is_never_guessed() {
    let xy = plain_fleet().replace("lon,lat", "x,y");
    let swapped = track(60, (0..10).map(|step| (37.7, -122.4 + f64::from(step) / 1000.0)));
    for (text, words, remedy) in [
        (dated("01/06/2018"), "--time-format", "--time-format day-first"),
        (xy, "--lon x --lat y", "--lon x --lat y"),
        (dated(""), "no date", "--time none"),
        (swapped, "swapped", "--lon lat --lat lon"),
    ] {
        let folder = Folder::with("in.csv", text);
        folder.refuse("trips in.csv", 1, &[words]);
        assert_eq!(
            folder.run(&format!("trips in.csv {remedy}")).summary["rows_dropped"],
            serde_json::json!({})
        );
    }
}

#[test]
fn any_row_settles_day_and_month() {
    // Enough rows lie between to put the telling one in another block.
    let filler = "a,01/06/2018 12:00:00,-8.6,41.125\n".repeat(40_000);
    for (last, start) in [("13/06/2018", "2018-06-01T12:00:00Z"), ("06/13/2018", "2018-01-06T12:00:00Z")] {
        let outcome = trips_of(format!("{}{filler}c,{last} 12:00,-8,41\n", dated("01/06/2018")));
        assert_eq!(outcome.column("start_time"), [start, start]);
    }
}

#[test]
fn broken_text_loses_no_row_in_silence() {
    let noted = fleet_as("note,object,time,lon,lat\n", |row| {
        format!("{},{}", if row.time == NOON { "\"5" } else { "" }, row.plain())
    });
    assert_eq!(trips_of(noted).csv, trips_of(plain_fleet()).csv);

    let cut = trips_of(plain_fleet() + "b,1529064720,-8.5");
    assert!(cut.dropped("unreadable") == 1 && cut.notes.contains("line 26"), "{}", cut.notes);

    let packed = gzip(&plain_fleet());
    Folder::with("in.csv.gz", &packed[..packed.len() - 12]).refuse("trips in.csv.gz", 1, &["in.csv.gz"]);
}

#[test]
fn a_file_that_gives_nothing_is_an_error() {
    let garbled = plain_fleet() + &"a,soon,-8.6,41.1\n".repeat(30);
    Folder::with("in.csv", garbled).refuse("trips in.csv", 1, &["30 of 54", "line 26", "`soon`"]);
    Folder::with("in.csv", track(60, [(10.0, 50.0); 30])).refuse(
        "trips in.csv",
        1,
        &["no trip", "nothing moves"],
    );
}

#[test]
fn a_formula_is_guarded_in_csv_only() {
    let folder = Folder::with("in.csv", plain_fleet().replace("\na,", "\n=1+1,").replace("\nb,", "\n-12,"));
    assert_eq!(folder.run("trips in.csv").column("object"), ["-12", "'=1+1"]);
    folder.succeed("trips in.csv -o out.ndjson");
    assert!(folder.read("out.ndjson").contains(r#""object":"=1+1""#));
}

#[test]
fn a_fleet_is_not_taken_for_one_object() {
    let folder = Folder::with("in.csv", plain_fleet().replacen("object", "cow", 1));
    folder.refuse("trips in.csv", 1, &["(`cow`)", "--object"]);
    assert_eq!(folder.run("trips in.csv --object cow").csv, trips_of(plain_fleet()).csv);
    let one = track(60, (0..50).map(|step| (f64::from(step) / 100.0, 50.0))).replacen("object", "cow", 1);
    assert_eq!(trips_of(one).numbers("points"), [50.0]);
}

#[test]
fn unix_times_under_an_unknown_name_are_not_ignored() {
    Folder::with("in.csv", plain_fleet().replacen("time", "posted", 1)).refuse(
        "trips in.csv",
        1,
        &["--time posted"],
    );
}

#[test]
fn a_slow_reporter_among_fast_ones_keeps_its_trip() {
    let fast = track(10, (0..500).map(|step| (f64::from(step) / 1000.0, 50.0)));
    let slow = track(900, (0..20).map(|step| (f64::from(step) / 10.0, 51.0))).replace("\na,", "\nb,");
    assert_eq!(trips_of(fast + slow.split_once('\n').unwrap().1).numbers("points"), [500.0, 20.0]);
}

#[test]
fn a_meter_that_is_never_off_leaves_the_cutting_to_gaps() {
    let next_day = |row: &Row| Row { time: row.time + 86_400, ..*row }.plain();
    let text =
        fleet_as("active,object,time,lon,lat\n", |row| format!("1,{}1,{}", row.plain(), next_day(row)));
    assert_eq!(trips_of(text).numbers("points"), [12.0; 4]);
}

#[test]
fn files_that_are_not_read_are_named() {
    let folder = Folder::with("all/1.csv", plain_fleet());
    folder.write("all/2.csv.xz", [0; 9]);
    assert!(folder.run("trips all").notes.contains("2.csv.xz"));
    folder.refuse("trips all/2.csv.xz", 1, &[".xz files are not read"]);
    folder.write("in.json", r#"{"time":{"0":1},"lon":{"0":1},"lat":{"0":1}}"#);
    folder.refuse("trips in.json", 1, &["orient=\"records\""]);
    folder.refuse("trips all/1.csv --crs EPSG:32633", 1, &["degrees", "--crs"]);
}
