//! Mutates small files of each kind, and checks that nothing panics and no row is lost. The cases are seeded.
//! `TRODDEN_FUZZ_ROUNDS` asks for more of them.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod state;

use std::{fmt::Write, panic::AssertUnwindSafe};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use trodden::{
    CorridorOptions, Model, OutlierOptions, Silent, TripOptions, Trips, Watch, WatchOptions,
    corridors::{Stream, StreamOptions, StreamRules},
    find_outliers, find_trips,
};
use trodden_io::{LineDecoder, ReadOptions, SavedModel, Stored, TableFormat, tables};

use self::state::State;

#[rustfmt::skip]
const TOKENS: [&str; 32] = [
    "\"", ",", ";", "\n", "\r", "{", "}", "[", "]", "(", ")", "<", ">", "\\", "\0", " ", "-", "é", "\u{feff}", "NaN", "null", "1e308",
    "-1e-320", "99999999999999999999", "180", "90", "0", "9999-12-31T23:59:59Z", "0001-01-01", "31/02/2020", "+99:99", "&#x0;",
];

/// Six objects that each go east for eight fixes, with `row` given the object, the minute, and the position.
fn fleet(head: &str, tail: &str, row: impl Fn(u32, u32, f64, f64) -> String) -> Vec<u8> {
    let fix = |fix: u32| {
        row(fix % 6, fix / 6, 8.0 + f64::from(fix / 6) / 200.0, 50.0 + f64::from(fix % 6) / 9000.0)
    };
    [head, &(0..48).map(fix).collect::<String>(), tail].concat().into_bytes()
}

fn csv() -> Vec<u8> {
    fleet("object,time,lon,lat\n", "", |id, minute, x, y| {
        format!("{id},{},{x},{y}\n", 1_600_000_000 + 60 * minute)
    })
}

fn corpus() -> Vec<(&'static str, Vec<u8>)> {
    let time = |minute| format!("2020-06-15T12:0{minute}:00+02:00");
    let feature = |id, minute, x, y| {
        format!(
            r#"{{"type":"Feature","properties":{{"id":"v{id}","time":"{}"}},"geometry":{{"type":"Point","coordinates":[{x},{y}]}}}}"#,
            time(minute)
        )
    };
    let wkb = |x: f64, y: f64| {
        let bytes = [[1, 2, 0, 0, 0, 2, 0, 0, 0].to_vec(), [x, y, x + 0.1, y].map(f64::to_le_bytes).concat()]
            .concat();
        bytes.iter().fold(String::new(), |mut hex, byte| write!(hex, "{byte:02x}").map(|()| hex).unwrap())
    };
    let mut parquet = Vec::new();
    tables::trips(&trips(), &[]).write(TableFormat::Parquet, &mut parquet).unwrap();
    vec![
        ("csv", csv()),
        (
            "csv",
            fleet("Title\nmmsi;date;time;position;note\n", "", |id, minute, x, y| {
                format!("{id};15.06.2020;1:0{minute} PM;\"{y},{x}\";\"a\nb\"\r\n")
            }),
        ),
        (
            "csv",
            fleet("trip,wkt\n", "", |id, _, x, y| {
                format!("{id},\"MULTILINESTRING Z (({x} {y} 1, 8.5 {y} 2))\"\n")
            }),
        ),
        ("csv", fleet("trip,geometry\n", "", |id, _, x, y| format!("{id},{}\n", wkb(x, y)))),
        (
            "csv",
            fleet("TIMESTAMP,POLYLINE\n", "", |id, _, x, y| {
                format!("160000{id}000,\"[[{x},{y}],[{x},50.001]]\"\n")
            }),
        ),
        ("ndjson", fleet("", "", |id, minute, x, y| feature(id, minute, x, y) + "\n")),
        ("geojson", fleet(r#"{"features":["#, "{}]}", |id, minute, x, y| feature(id, minute, x, y) + ",")),
        (
            "gpx",
            fleet("<gpx><trk><name>a</name><trkseg>", "</trkseg></trk></gpx>", |_, minute, x, y| {
                format!(r#"<trkpt lat="{y}" lon="{x}"><time>{}</time></trkpt>"#, time(minute))
            }),
        ),
        ("tra", fleet("2\n48\n", "", |id, _, x, y| format!("{id} 3 {x} {y} 900 1 2000 {y}\n"))),
        ("parquet", parquet),
    ]
}

fn read(extension: &str, bytes: &[u8]) -> trodden_io::Result<trodden_io::Input> {
    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    trodden_io::read(&[file.path().to_owned()], &ReadOptions::default(), &Silent)
}

fn trips() -> Trips {
    find_trips(&read("csv", &csv()).unwrap().fixes, &TripOptions::default(), &Silent).unwrap()
}

/// Gives `check` mutants of `original`, and keeps the first that it fails on.
fn fuzz(name: &str, original: &[u8], check: impl Fn(&[u8])) {
    for seed in 0..std::env::var("TRODDEN_FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap()) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut bytes = original.to_vec();
        for _ in 0..random.random_range(1..6) {
            let start = random.random_range(0..bytes.len().max(1)).min(bytes.len());
            let end = bytes.len().min(start + [0, 1, 1, 4, 12, 300].choose(&mut random).unwrap());
            let instead = match random.random_range(0..5) {
                0 => (start..end).map(|_| random.random()).collect(),
                1 => original[random.random_range(0..original.len())..]
                    .iter()
                    .copied()
                    .take(end - start)
                    .collect(),
                2 => (start..end).map(|_| random.random_range(b'0'..=b'9')).collect(),
                _ => TOKENS
                    .choose(&mut random)
                    .unwrap()
                    .repeat(*[0, 1, 1, 1, 200].choose(&mut random).unwrap())
                    .into_bytes(),
            };
            bytes.splice(start..end, instead);
        }
        if std::panic::catch_unwind(AssertUnwindSafe(|| check(&bytes))).is_err() {
            let path = format!("{}/failed.{name}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, bytes).unwrap();
            panic!("seed {seed} failed; its input is in {path}");
        }
    }
}

#[test]
fn any_file_is_refused_or_goes_through_both_engines_with_every_row_counted() {
    for (extension, original) in corpus() {
        read(extension, &original).unwrap();
        fuzz(extension, &original, |bytes| {
            let Ok(input) = read(extension, bytes) else { return };
            let trips = find_trips(&input.fixes, &TripOptions::default(), &Silent).unwrap();
            assert_eq!(trips.fixes_used() as u64 + trips.dropped().total(), input.rows_read());
            let outliers = find_outliers(&trips, &OutlierOptions::default(), &Silent).unwrap();
            tables::outliers(&trips, &outliers, None, &[])
                .write(TableFormat::GeoJson, &mut Vec::new())
                .unwrap();
            let rows = input.rows_read();
            let mut stream = Stream::new(StreamRules::derive(&input.fixes, &StreamOptions::default()));
            stream.push(input.fixes, &Silent).unwrap();
            stream.finish();
            assert_eq!(stream.rows_used() + stream.dropped().total(), rows);
            stream.corridors(&CorridorOptions::default(), &Silent).unwrap();
        });
    }
}

fn watched(decoder: &LineDecoder, lines: &[u8]) -> Watch {
    let mut watch = Watch::new(WatchOptions { trips: Some(*trips().rules()), ..WatchOptions::default() });
    for rows in decoder.decode(lines).batches {
        watch.take(0, &rows).unwrap();
        watch.advance(&[]);
    }
    watch
}

#[test]
fn no_line_stops_a_feed() {
    for (extension, original) in corpus() {
        let Ok(decoder) = LineDecoder::new(&original, "feed", &ReadOptions::default()) else { continue };
        fuzz(&format!("feed.{extension}"), &original.repeat(6), |bytes| {
            drop(LineDecoder::new(bytes, "feed", &ReadOptions::default()));
            let watch = watched(&decoder, bytes);
            let rows = watch.standing().read();
            let stream = watch.finish().stream;
            assert_eq!(stream.rows_used() + stream.dropped().total(), rows);
        });
    }
}

fn fuzz_loader<T: Stored>(value: &T) {
    let original = value.to_bytes();
    fuzz(T::NOUN, &original, |bytes| {
        assert_eq!(T::from_bytes(bytes, "").is_ok(), bytes == original);
        // Behind the checksum too, the decoder must neither panic nor believe a length.
        drop(postcard::from_bytes::<T::Record>(bytes.get(16..).unwrap_or_default()));
    });
}

#[test]
fn no_damaged_model_or_checkpoint_loads() {
    fuzz_loader(&SavedModel {
        model: Model::fit(&trips(), &OutlierOptions::default(), &Silent).unwrap().0,
        within: None,
    });
    let long = fleet("object,time,lon,lat\n", "", |id, minute, x, y| {
        (0..9)
            .map(|hour| format!("{id},{},{x},{y}\n", 60 * minute + 3600 * hour))
            .collect::<Vec<_>>()
            .concat()
    });
    fuzz_loader(&State(watched(&LineDecoder::new(&long, "feed", &ReadOptions::default()).unwrap(), &long)));
}
