//! The same fleet in every format, spelling and container gives the same trips.

use std::{io::Write, process::Stdio};

use serde_json::json;

use crate::support::{Folder, NOON, Row, fleet, fleet_as, gzip, plain_fleet, trips_of};

#[track_caller]
fn assert_reads_as_plain(name: &str, content: impl AsRef<[u8]>, options: &str) {
    let outcome = Folder::with(name, &content).run(&format!("trips {name} {options}"));
    let shown = String::from_utf8_lossy(content.as_ref());
    assert_eq!(outcome.csv, trips_of(plain_fleet()).csv, "{shown}");
    assert_eq!(outcome.count("rows_read"), 24, "{shown}");
}

#[test]
fn the_plain_fleet_makes_two_trips() {
    // 0.055° along the parallels of 41.125° and 41.25°, by the radius of the ellipsoid there.
    assert_eq!(
        trips_of(plain_fleet()).csv,
        "trip,object,start_time,end_time,points,length_m,duration_s\n\
         a@2018-06-15T12:00:00Z,a,2018-06-15T12:00:00Z,2018-06-15T12:11:00Z,12,4618.7,660.0\n\
         b@2018-06-15T12:00:00Z,b,2018-06-15T12:00:00Z,2018-06-15T12:11:00Z,12,4609.9,660.0\n"
    );
}

#[test]
fn text_as_people_and_spreadsheets_save_it() {
    let plain = plain_fleet();
    for text in [
        plain.replace(',', "\t"),
        plain.replace(',', "|"),
        plain.replace(',', "   "),
        plain.replace(',', ", "),
        plain.replace(',', ";").replace('.', ","),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', "\n\n,,,\n"),
        plain.replace('\n', ",,\n"),
        plain.trim_end().to_owned(),
        fleet_as("note,object,time,lon,lat\n", |row| {
            format!("{},{}", if row.time == NOON { "\0" } else { "" }, row.plain())
        }),
        format!("\u{feff}{plain}"),
        format!("sep=,\nFleet export, June\nColumns: time, lat, lon\n\n{plain}"),
        plain.replacen('\n', "\n,s,degrees_east,degrees_north\n", 1),
        plain.replacen("object,time,lon,lat", "Vehicle ID,TIMESTAMP,Longitude (°),Latitude (°)", 1),
        fleet_as("note,object,time,lon,lat\n", |row| format!("\"one,\n\"\"two\"\"\",{}", row.plain())),
    ] {
        assert_reads_as_plain("in.csv", text, "");
    }
    assert_reads_as_plain("in.txt", fleet_as("", Row::plain), "--columns object,time,lon,lat");
}

#[test]
fn encodings() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", plain_fleet()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_reads_as_plain("in.csv", utf16, "");

    let latin1 = |text: String| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    assert_reads_as_plain(
        "in.csv",
        latin1(fleet_as("port,object,time,lon,lat\n", |row| format!("Århus,{}", row.plain()))),
        "",
    );
    let folder = Folder::with("in.csv", latin1(plain_fleet().replace("\nb,", "\nø,")));
    folder.refuse("trips in.csv", 1, &["line 14", "--encoding"]);
    assert_eq!(folder.run("trips in.csv --encoding windows-1252").column("object"), ["a", "ø"]);
}

#[test]
fn spellings_of_time() {
    type Spelling = fn(&Row) -> String;
    let spellings: [(Spelling, &str); 9] = [
        (|row| format!("2018-06-15T{}Z", row.clock()), ""),
        (|row| format!("2018-06-15 {}.000", row.clock()), ""),
        (|row| format!("15/06/2018 {}", row.clock()), ""),
        (|row| format!("6/15/2018 {} PM", row.clock()), ""),
        (|row| format!("{}000", row.time), ""),
        (|row| format!("{}000000000", row.time), ""),
        (|row| format!("2018-06-15 13{}", &row.clock()[2..]), "--timezone Europe/Lisbon"),
        (|row| format!("{}_166_2018", row.clock()), "--time-format %H:%M:%S_%j_%Y"),
        (|row| format!("{}", 25_569.0 + row.time as f64 / 86_400.0), "--time-format excel"),
    ];
    for (time, options) in spellings {
        let line = |row: &Row| format!("{},{},{},{}\n", row.object, time(row), row.lon, row.lat);
        assert_reads_as_plain("in.csv", fleet_as("object,time,lon,lat\n", line), options);
    }
    for (date, separator) in [("2018-06-15", ":"), ("2018-06-15 00:00:00", ":"), ("20180615", "")] {
        let apart = |row: &Row| {
            format!("{},{date},{},{},{}\n", row.object, row.clock().replace(':', separator), row.lon, row.lat)
        };
        assert_reads_as_plain("in.csv", fleet_as("object,date,time,lon,lat\n", apart), "");
    }
}

#[test]
fn the_column_names_of_producers() {
    for header in [
        "MMSI,BaseDateTime,LON,LAT",
        "individual-local-identifier,timestamp,location-long,location-lat",
        "icao24,time,lon,lat",
        "uid,datetime,lng,lat",
    ] {
        assert_reads_as_plain("in.csv", fleet_as(&format!("{header}\n"), Row::plain), "");
    }
}

#[test]
fn movebank_names_the_animal_and_hides_rows() {
    let header =
        "visible,tag-local-identifier,individual-local-identifier,timestamp,location-long,location-lat\n";
    let outcome = trips_of(fleet_as(header, |row| format!("{},tag,{}", row.time != NOON + 60, row.plain())));
    assert_eq!((outcome.column("object"), outcome.dropped("filtered")), (vec!["a".into(), "b".into()], 2));
}

#[test]
fn a_position_in_one_field() {
    let wkt = |row: &Row| format!("{},{},POINT ({} {})\n", row.object, row.time, row.lon, row.lat);
    assert_reads_as_plain("in.csv", fleet_as("object,time,geometry\n", wkt), "");
    let pair = |row: &Row| format!("{},{},\"{},{}\"\n", row.object, row.time, row.lat, row.lon);
    assert_reads_as_plain("in.csv", fleet_as("object,time,position\n", pair), "");
}

#[test]
fn json_in_its_three_forms() {
    let record = |row: &Row| json!({"object": row.object, "time": row.time, "lon": row.lon, "lat": row.lat});
    let records: Vec<_> = fleet().iter().map(record).collect();
    assert_reads_as_plain("in.json", format!("{:#}", json!(records)), "");
    assert_reads_as_plain("in.ndjson", fleet_as("", |row| format!("{}\r\n", record(row))), "");

    let feature = |row: &Row| {
        let geometry = json!({"type": "Point", "coordinates": [row.lon, row.lat, 12.0]});
        json!({"type": "Feature", "geometry": geometry, "properties": {"object": row.object, "time": row.time}})
    };
    let features: Vec<_> = fleet().iter().map(feature).collect();
    assert_reads_as_plain(
        "in.geojson",
        json!({"type": "FeatureCollection", "features": features}).to_string(),
        "",
    );
}

#[test]
fn the_nan_that_python_writes_into_json_is_a_missing_value() {
    let line = |row: &Row| {
        let Row { object, time, lon, lat } = row;
        format!(
            r#"{{"object":"NaN {object}","time":{time},"lon":{lon},"lat":{lat},"a":NaN,"b":[-Infinity]}}"#
        ) + "\n"
    };
    let outcome = Folder::with("in.ndjson", fleet_as("", line)).run("trips in.ndjson");
    assert_eq!(
        (outcome.column("object"), outcome.count("rows_used")),
        (vec!["NaN a".into(), "NaN b".into()], 24)
    );
}

#[test]
fn compressed_files_and_standard_input() {
    let plain = plain_fleet();
    let (first, second) = plain.split_at(100);
    assert_reads_as_plain("in.csv.gz", [gzip(first), gzip(second)].concat(), "");
    assert_reads_as_plain("in.csv.zst", zstd::encode_all(plain.as_bytes(), 1).unwrap(), "");

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in
        [("export/fleet.csv", &*plain), ("README.txt", "Hello"), ("__MACOSX/._fleet.csv", "\0")]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    assert_reads_as_plain("in.zip", archive.finish().unwrap().into_inner(), "");

    let folder = Folder::with("in", gzip(&plain));
    let input = Stdio::from(std::fs::File::open(folder.path("in")).unwrap());
    assert_eq!(
        folder.command("trips -").stdin(input).output().unwrap().stdout,
        trips_of(plain).csv.as_bytes()
    );
}

/// The part of the fleet's text that one van has.
fn of_van(object: &str, line: impl Fn(&Row) -> String) -> String {
    fleet_as("", |row| if row.object == object { line(row) } else { String::new() })
}

#[test]
fn a_file_for_each_object() {
    let folder = Folder::new();
    for van in ["a", "b"] {
        let rows = of_van(van, |row| format!("{},{},{}\n", row.time, row.lon, row.lat));
        folder.write(&format!("csv/{van}.csv"), format!("time,lon,lat\n{rows}"));
        let points = of_van(van, |row| {
            format!(
                r#"<trkpt lat="{}" lon="{}"><time>2018-06-15T{}Z</time></trkpt>"#,
                row.lat,
                row.lon,
                row.clock()
            )
        });
        folder.write(&format!("gpx/{van}.gpx"), format!("<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"));
        let rows =
            of_van(van, |row| format!("{},{},0,492,43266.5,2018-06-15,{}\n", row.lat, row.lon, row.clock()));
        folder.write(&format!("geolife/{van}/Trajectory/1.plt"), "title\n".repeat(6) + &rows);
    }
    let expected = trips_of(plain_fleet());
    for input in ["csv", "csv/a.csv csv/b.csv", "gpx", "geolife"] {
        let outcome = folder.run(&format!("trips {input}"));
        for column in ["object", "start_time", "length_m"] {
            assert_eq!(outcome.column(column), expected.column(column), "{input}");
        }
    }
}

#[test]
fn columns_are_kept_and_rows_filtered() {
    let line = |row: &Row| format!("{} van,{},{}", row.object, (row.time - NOON) / 60, row.plain());
    let folder = Folder::with("in.csv", fleet_as("type,altitude,object,time,lon,lat\n", line));
    assert_eq!(folder.run("trips in.csv --keep type").column("type"), ["a van", "b van"]);
    for (options, points, filtered) in [
        ("--where object=b,c", &[12.0][..], 12),
        ("--where object!=b --where altitude>=9", &[3.0], 21),
        ("--where altitude=2..5", &[4.0, 4.0], 16),
        ("--bbox -8.581,41.2,0,42", &[8.0], 16),
    ] {
        let outcome = folder.run(&format!("trips in.csv {options}"));
        assert_eq!(
            (&*outcome.numbers("points"), outcome.dropped("filtered")),
            (points, filtered),
            "{options}"
        );
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let nested = format!("[{{\"lon\":1,\"lat\":2,\"note\":{}", "[".repeat(100_000));
    Folder::with("in.json", nested).refuse("trips in.json", 1, &["64"]);
    Folder::with("in.gpx", format!("<gpx>{}", "<a>".repeat(100_000))).refuse("trips in.gpx", 1, &["64"]);
    let endless = gzip(&(plain_fleet() + &"x".repeat(65 << 20)));
    Folder::with("in.csv.gz", endless).refuse("trips in.csv.gz", 1, &["64 MiB"]);
}

#[test]
fn an_object_spread_over_files_is_joined() {
    let folder = Folder::new();
    for (van, part) in [("a", 0), ("a", 1), ("b", 0), ("b", 1)] {
        let line = |row: &Row| {
            format!("{},{},{}\n", row.time, row.lon, row.lat)
                .repeat(usize::from((row.time - NOON) / 360 == part))
        };
        let text = "time,lon,lat\n".to_owned() + &of_van(van, line);
        folder.write(&format!("hive/object={van}/day={part}/data.csv"), &text);
        folder.write(&format!("{van}/{part}.csv"), &text);
    }
    assert_eq!(folder.run("trips hive").csv, trips_of(plain_fleet()).csv);
    assert_eq!(folder.run("trips hive --where day=1").numbers("points"), [6.0, 6.0]);
    assert_eq!(folder.run("trips a --object none").numbers("points"), [12.0]);
}

#[test]
fn a_fleet_that_first_reports_in_the_order_of_its_numbers_is_still_a_fleet() {
    for name in ["object", "mmsi", "vehicle_id"] {
        let row = |row: u32| {
            format!("{},{},{},50\n", row % 300, 1_600_000_000 + row / 10, 8.0 + f64::from(row / 300) / 200.0)
        };
        let rows: String = (0..1500).map(row).collect();
        assert_eq!(trips_of(format!("{name},time,lon,lat\n{rows}")).count("trips"), 300);
    }
}

#[test]
fn wkb_in_hexadecimal_is_read_as_postgis_writes_it() {
    let hex = |number: f64| format!("{:016X}", number.to_bits().swap_bytes());
    let text = fleet_as("object,time,geom\n", |row| {
        format!("{},{},0101000020E6100000{}{}\n", row.object, row.time, hex(row.lon), hex(row.lat))
    });
    assert_eq!(trips_of(text).csv, trips_of(plain_fleet()).csv);
}
