//! Columns whose names mislead, or say too little. Their values decide.

use serde_json::{Value, json};

use crate::support::{Folder, NOON, Outcome, Row, fleet, fleet_as, gzip, plain_fleet, trips_of};

const DAY_S: i64 = 86_400;

#[track_caller]
fn assert_plain(outcome: &Outcome) {
    assert_eq!(outcome.csv, trips_of(plain_fleet()).csv, "{}", outcome.notes);
}

fn iso(row: &Row) -> String {
    format!("2018-06-15T{}Z", row.clock())
}

fn of_records(record: impl Fn(&Row) -> Value) -> Outcome {
    Folder::with("in.ndjson", fleet_as("", |row| format!("{}\n", record(row)))).run("trips in.ndjson")
}

/// One trip that goes north a degree at each of these times.
fn at_times(header: &str, times: &[&str]) -> String {
    let row = |(step, time): (usize, &&str)| format!("a,{time},10,{}\n", 50.0 + step as f64 / 100.0);
    format!("trip,{header},lon,lat\n") + &times.iter().enumerate().map(row).collect::<String>()
}

#[test]
fn dates_in_digits_or_with_the_year_first_are_dates() {
    for (header, times, start, duration_s) in [
        ("time", ["20230630", "20230701", "20230702"], "2023-06-30T00:00:00Z", 2 * DAY_S),
        ("time", ["2023063018", "2023070100", "2023070106"], "2023-06-30T18:00:00Z", DAY_S / 2),
        ("time", ["230615235900", "230616000000", "230616000100"], "2023-06-15T23:59:00Z", 120),
        (
            "time",
            ["20230615080000500", "20230615080100500", "20230615080200500"],
            "2023-06-15T08:00:00.5Z",
            120,
        ),
        ("time", ["23-06-15 23:59", "23-06-16 00:00", "23-06-16 00:01"], "2023-06-15T23:59:00Z", 120),
        ("time", ["15/06/23 23:59", "16/06/23 00:00", "16/06/23 00:01"], "2023-06-15T23:59:00Z", 120),
        (
            "date,time",
            ["2023-06-15,1800", "2023-06-16,0", "2023-06-16,600"],
            "2023-06-15T18:00:00Z",
            DAY_S / 2,
        ),
        ("date,time", ["20230615,28770", "20230615,28830", "20230615,28890"], "2023-06-15T07:59:30Z", 120),
        (
            "date,clock",
            ["15.06.2023,8:00", "15.06.2023,8:01", "15.06.2023,8:02"],
            "2023-06-15T08:00:00Z",
            120,
        ),
        (
            "Time [America/New_York]",
            ["2023-06-15 08:00", "2023-06-15 08:01", "2023-06-15 08:02"],
            "2023-06-15T12:00:00Z",
            120,
        ),
        ("time (ms)", ["0", "60000", "120000"], "1970-01-01T00:00:00Z", 120),
    ] {
        let outcome = trips_of(at_times(header, &times));
        assert_eq!(outcome.column("start_time"), [start], "{times:?}");
        assert_eq!(outcome.numbers("duration_s"), [duration_s as f64], "{times:?}");
    }
}

#[test]
fn times_that_fit_two_readings_stop_the_run() {
    for (header, times, option) in [
        ("time", ["230615080000", "230615080100", "230615080200"], "--time-format"),
        ("date,time", ["2023-06-15,600", "2023-06-15,610", "2023-06-15,620"], "--time-format"),
        ("Time (CST)", ["2023-06-15 08:00", "2023-06-15 08:01", "2023-06-15 08:02"], "--timezone"),
        (
            "sent,got",
            [
                "2023-06-15 08:00,2023-06-15 09:00",
                "2023-06-15 08:01,2023-06-15 09:01",
                "2023-06-15 08:02,2023-06-15 09:02",
            ],
            "--time",
        ),
        ("year,month,day", ["2023,6,15", "2023,6,16", "2023,6,17"], "--time none"),
    ] {
        Folder::with("in.csv", at_times(header, &times)).refuse("trips in.csv", 1, &[option]);
    }
}

#[test]
fn files_of_one_day_each_show_together_that_the_year_is_first() {
    let folder = Folder::new();
    for day in [15, 16] {
        let times = [0, 1].map(|minute| format!("23/06/{day} 08:0{minute}"));
        folder.write(&format!("days/{day}.csv"), at_times("time", &[&times[0], &times[1]]));
    }
    assert_eq!(
        folder.run("trips days").column("start_time"),
        ["2023-06-15T08:00:00Z", "2023-06-16T08:00:00Z"]
    );
}

#[test]
fn a_column_that_is_not_the_time_of_the_fix_gives_way_with_a_word() {
    for wrong in [|row: &Row| (row.time % 3600 / 7 % 60).to_string(), |_: &Row| NOON.to_string()] {
        let line =
            |row: &Row| format!("{},{},{},{},{}\n", row.object, wrong(row), iso(row), row.lon, row.lat);
        let outcome = trips_of(fleet_as("object,timestamp,measured,lon,lat\n", line));
        assert_plain(&outcome);
        assert!(outcome.notes.contains("`measured` is used"), "{}", outcome.notes);
    }
}

#[test]
fn positions_in_the_ways_of_loggers_and_apps() {
    type Line = fn(&Row) -> String;
    let layouts: [(&str, Line); 6] = [
        ("lat,ns,lon,ew", |row| format!("{},N,{},W", row.lat, -row.lon)),
        ("lat,a,lon,b", |row| {
            format!("{:.4},north,{:.4},west", 4100.0 + 60.0 * row.lat.fract(), 800.0 - 60.0 * row.lon.fract())
        }),
        ("lat,lon", |row| format!("{:.0},{:.0}", row.lat * 1e7, row.lon * 1e7)),
        ("lat_e6,lon_e6", |row| format!("{:.0},{:.0}", row.lat * 1e6, row.lon * 1e6)),
        ("latlng", |row| format!("\"[{}, {}]\"", row.lat, row.lon)),
        ("\"Position (lon, lat)\"", |row| format!("\"{}, {}\"", row.lon, row.lat)),
    ];
    for (header, position) in layouts {
        let line = |row: &Row| format!("{},{},{}\n", row.object, row.time, position(row));
        assert_plain(&trips_of(fleet_as(&format!("object,time,{header}\n"), line)));
    }
}

#[test]
fn nested_records_as_ais_and_transit_feeds_have_them() {
    assert_plain(&of_records(|row| {
        let time = format!("2018-06-15 {}.000 +0000 UTC", row.clock());
        json!({
            "Message": {"PositionReport": {"Latitude": row.lat, "Longitude": row.lon, "Timestamp": row.time % 60}},
            "MessageType": "PositionReport",
            "MetaData": {"MMSI": row.object, "latitude": row.lat, "longitude": row.lon, "time_utc": time},
        })
    }));
    assert_plain(&of_records(
        |row| json!({"id": row.time, "vehicle": {"vehicle": {"id": row.object}, "timestamp": row.time, "position": {"lat": row.lat, "lon": row.lon}}}),
    ));
    let two_places = |row: &Row| json!({"time": row.time, "at": {"lat": row.lat, "lon": row.lon}, "to": {"lat": row.lat, "lon": -row.lon}});
    Folder::with("in.json", json!(fleet().iter().map(two_places).collect::<Vec<_>>()).to_string()).refuse(
        "trips in.json",
        1,
        &["`at.lon`", "--lon"],
    );
}

#[test]
fn lines_with_a_time_as_the_last_number_of_each_position() {
    let kepler = json!({"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [[10, 50, 0, NOON], [10, 50.01, 0, NOON + 90]]}});
    let postgis = format!("wkt\n\"LINESTRING M (10 50 {NOON}, 10 50.01 {})\"\n", NOON + 90);
    for (name, text) in [("in.geojson", kepler.to_string()), ("in.csv", postgis)] {
        assert_eq!(
            Folder::with(name, text).run(&format!("trips {name}")).numbers("duration_s"),
            [90.0],
            "{name}"
        );
    }
}

#[test]
fn a_coordinate_system_is_honoured_wherever_the_file_states_it() {
    let ewkt = "wkt\n\"SRID=32632;LINESTRING (500000 5540000, 500000 5541000)\"\n";
    let line = r#"{"type":"Feature","properties":{},"geometry":{"type":"LineString","coordinates":[[500000,5540000],[500000,5541000]]}}"#;
    let late = |features: usize| {
        format!(
            r#"{{"features":[{}],"crs":{{"type":"name","properties":{{"name":"EPSG:32632"}}}}}}"#,
            vec![line; features].join(",")
        )
    };
    for (name, text) in [("in.csv", ewkt.to_owned()), ("in.geojson", late(1)), ("in.geojson", late(12_000))] {
        let outcome = Folder::with(name, text).run(&format!("trips {name}"));
        // UTM shrinks its central meridian to 0.9996.
        assert_eq!(
            (outcome.numbers("length_m")[0], &outcome.summary["parameters"]["coordinates"]),
            (1000.4, &json!("lon/lat"))
        );
    }
}

#[test]
fn animals_of_one_name_in_two_studies_are_two_and_other_names_stay() {
    let header = "study-name,individual-local-identifier,timestamp,location-long,location-lat\n";
    let line = |row: &Row| format!("{},{}", row.object, Row { object: "Queen", ..*row }.plain());
    let text = fleet_as(header, line) + &fleet_as("", |row| format!("a,{}", row.plain()));
    assert_eq!(trips_of(text).column("object"), ["a", "b", "Queen (a)", "Queen (b)"]);
}

#[test]
fn a_returning_trip_id_gets_its_start_and_gap_does_not_claim_to_cut() {
    let next_day = |row: &Row| Row { time: row.time + DAY_S, ..*row }.plain();
    let line = |row: &Row| {
        if row.object == "a" {
            format!("7,{}7,{}", row.plain(), next_day(row))
        } else {
            format!("8,{}", row.plain())
        }
    };
    let outcome =
        Folder::with("in.csv", fleet_as("trip,object,time,lon,lat\n", line)).run("trips in.csv --gap 10s");
    assert_eq!(outcome.column("trip"), ["7@2018-06-15T12:00:00Z", "7@2018-06-16T12:00:00Z", "8"]);
    assert!(!outcome.notes.contains("at gaps") && outcome.notes.contains("--trip none"), "{}", outcome.notes);
}

#[test]
fn a_meter_ends_a_fare_at_days_of_silence_and_a_cab_without_one_keeps_its_trips() {
    let line = |row: &Row| {
        let step = (row.time - NOON) / 60;
        let flag = if row.object == "b" { "" } else { ["0", "1"][usize::from(step > 1)] };
        format!("{flag},{}", Row { time: row.time + step / 7 * 3 * DAY_S, ..*row }.plain())
    };
    assert_eq!(
        trips_of(fleet_as("occupied,object,time,lon,lat\n", line)).numbers("points"),
        [5.0, 5.0, 7.0, 5.0]
    );
}

#[test]
fn a_count_of_passengers_is_no_meter_even_if_its_first_rows_look_like_one() {
    let row =
        |step: i64| format!("{},bus,{},{},50\n", step / 150 % 4, NOON + 10 * step, step as f64 / 1000.0);
    let folder = Folder::with(
        "in.csv",
        "occupancy,object,time,lon,lat\n".to_owned() + &(0..700).map(row).collect::<String>(),
    );
    assert_eq!(folder.run("trips in.csv").numbers("points"), [700.0]);
    assert_eq!(folder.run("trips in.csv --active occupancy").numbers("points"), [450.0]);
}

#[test]
fn a_gpx_route_keeps_its_order_whatever_its_times() {
    let point = |(lat, minute): (f64, u8)| {
        format!(r#"<rtept lat="{lat}" lon="10"><time>2023-06-15T08:0{minute}:00Z</time></rtept>"#)
    };
    let route = |minutes: [u8; 3]| {
        let points: String = [50.0, 50.01, 50.02].into_iter().zip(minutes).map(point).collect();
        Folder::with("in.gpx", format!("<gpx><rte>{points}</rte></gpx>")).run("trips in.gpx")
    };
    let [drawn, planned] = [route([0, 4, 2]), route([0, 2, 4])];
    assert_eq!(drawn.numbers("length_m"), planned.numbers("length_m"));
    assert_eq!([drawn.column("duration_s"), planned.column("duration_s")], [[""], ["240.0"]]);
}

#[test]
fn a_condition_on_times_reads_them_as_the_fixes_do() {
    let times = ["05/06/2023,23:30", "06/06/2023,00:30", "06/06/2023,23:30", "13/06/2023,00:30"];
    let folder = Folder::with("in.csv", at_times("date,time", &times));
    for (options, points) in [
        ("--where date=2023-06-06", 2.0),
        ("--where time<=2023-06-06", 3.0),
        ("--where time>=2023-06-06 --timezone UTC+8", 3.0),
        ("--where time>=2023-06-06T00:00Z --timezone UTC+8", 2.0),
        ("--where date>06/06/2023 --time-format day-first", 1.0),
    ] {
        assert_eq!(folder.run(&format!("trips in.csv {options}")).numbers("points"), [points], "{options}");
    }
}

#[test]
fn no_file_of_a_folder_is_passed_over_in_silence() {
    let folder = Folder::new();
    let of = |object| {
        fleet_as("object,time,lon,lat\n", |row| row.plain().repeat(usize::from(row.object == object)))
    };
    for (name, text) in
        [("_a.csv", &*of("a")), ("000000_0", &of("b")), ("_SUCCESS", ""), ("Makefile", "all: none")]
    {
        folder.write(&format!("in/{name}"), text);
    }
    let outcome = folder.run("trips in");
    assert_plain(&outcome);
    assert!(outcome.notes.contains("1 of the files were not read, such as in/Makefile"), "{}", outcome.notes);
}

#[test]
fn a_json_key_that_comes_late_is_named_and_can_be_used() {
    let early = "{\"time\":0,\"lon\":1,\"lat\":1}\n".repeat(6000);
    let late = fleet_as("", |row| {
        format!("{}\n", json!({"mmsi": row.object, "time": row.time, "lon": row.lon, "lat": row.lat}))
    });
    let folder = Folder::with("in.ndjson", early + &late);
    folder.refuse("trips in.ndjson", 1, &["line 6001", "--object mmsi"]);
    assert_plain(&folder.run("trips in.ndjson --object mmsi"));
    folder.refuse("trips in.ndjson --object imo", 1, &["no column `imo`"]);
}

#[test]
fn losing_a_third_of_the_rows_brings_a_warning_with_the_likely_cause() {
    let doubled = trips_of(fleet_as("object,time,lon,lat\n", |row| row.plain().repeat(2)));
    assert!(
        doubled.notes.contains("warning: 24 of 48 rows were dropped, and most repeat a time"),
        "{}",
        doubled.notes
    );
    assert!(!trips_of(plain_fleet()).notes.contains("warning"));
}

#[test]
fn standard_input_is_not_overwritten() {
    let folder = Folder::with("in.csv", plain_fleet());
    let input = std::fs::File::open(folder.path("in.csv")).unwrap();
    let output = folder.command("trips - -o in.csv").stdin(input).output().unwrap();
    assert_eq!((output.status.code(), folder.read("in.csv")), (Some(2), plain_fleet()));
}

#[test]
fn blank_lines_take_no_memory() {
    let folder =
        Folder::with("in.csv.gz", [gzip(&plain_fleet()), gzip(&"\n".repeat(1 << 20)).repeat(48)].concat());
    let capped =
        format!("ulimit -d 400000; exec {} trips in.csv.gz --threads 2", env!("CARGO_BIN_EXE_trodden"));
    let output =
        std::process::Command::new("sh").args(["-c", &capped]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), trips_of(plain_fleet()).csv);
}

#[test]
fn trips_read_back_as_they_were_written() {
    let across =
        "object,time,lon,lat\na,1529064000,179.99,1\na,1529064100,-179.99,1.01\na,1529064200,-179.98,1\n";
    let small_plane = "trip,time,x,y\n1,0,1,1\n1,10,4,5\n";
    for (text, options) in [(&*plain_fleet(), ""), (across, ""), (small_plane, "--crs planar")] {
        let folder = Folder::with("in.csv", text);
        let expected = folder.run(&format!("trips in.csv {options}")).csv;
        for name in ["out.parquet", "out.geojson", "out.ndjson"] {
            folder.succeed(&format!("trips in.csv {options} -o {name}"));
            if !options.is_empty() && name != "out.parquet" {
                folder.refuse(&format!("trips {name}"), 1, &["--crs planar"]);
            }
            let needed = if name == "out.parquet" { "" } else { options };
            assert_eq!(folder.run(&format!("trips {name} {needed}")).csv, expected, "{name}");
        }
    }
}

#[test]
fn what_another_column_leaves_open_about_the_times_is_asked() {
    let rows = |date: &str, zone: &str| {
        let row = |minute: u32| format!("{date},08:0{minute}:00,{zone},8.50{minute},47.3\n");
        format!("date,time,time zone,lon,lat\n{}", (0..6).map(row).collect::<String>())
    };
    Folder::with("in.csv", rows("45092", "UTC")).refuse("trips in.csv", 1, &["`date`", "day numbers"]);
    let folder = Folder::with("in.csv", rows("2023-06-15", "America/Denver"));
    folder.refuse("trips in.csv", 1, &["--timezone America/Denver", "--timezone UTC"]);
    assert_eq!(
        folder.run("trips in.csv --timezone America/Denver").column("start_time"),
        ["2023-06-15T14:00:00Z"]
    );
}
