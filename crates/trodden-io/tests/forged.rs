//! Edits one byte of a stored file and mends the checksum. What still loads must also work.
//! The cases are seeded, and `TRODDEN_FUZZ_ROUNDS` asks for more of them.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod state;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use trodden::{
    Batch, CorridorOptions, Fix, Model, OutlierOptions, Silent, Space, TrackId, TripOptions, Trips, Watch,
    WatchOptions, find_trips,
    simulate::{Scenario, Simulation, cab_name},
};
use trodden_io::{SavedModel, Stored, TableFormat, Within, tables};

use self::state::State;

fn fleet() -> Simulation {
    Simulation::new(&Scenario { fares: 40, cabs: 6, stands: 2, ..Scenario::default() }).unwrap()
}

fn trips() -> Trips {
    find_trips(&fleet().into_fixes().0, &TripOptions::default(), &Silent).unwrap()
}

fn feed(watch: &mut Watch, rows: &[(u32, Fix)]) {
    let mut batch = Batch::new(Space::Geographic, rows.len());
    for &(cab, fix) in rows {
        let track = batch.track(TrackId::object(&cab_name(cab)));
        batch.push(track, fix);
    }
    // A forgery may be of another space, which is an error like any other.
    if watch.take(0, &batch).is_ok() {
        watch.advance(&[]);
    }
}

fn forge<T: Stored>(value: &T, work: impl Fn(T)) {
    let original = value.to_bytes();
    work(T::from_bytes(&original, "").unwrap());
    let rounds = std::env::var("TRODDEN_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut loaded = 0;
    for _ in 0..rounds {
        let mut bytes = original.clone();
        // The structure lies at the ends, and mostly plain numbers between them.
        let at = match random.random_range(0..4) {
            0 => random.random_range(16..300),
            1 => bytes.len() - random.random_range(1..300),
            _ => random.random_range(16..bytes.len()),
        };
        let byte =
            if random.random() { random.random() } else { bytes[at] ^ (1 << random.random_range(0..8)) };
        bytes[at] = byte;
        let checksum = crc32fast::hash(&[&bytes[8..12], &bytes[16..]].concat());
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        match T::from_bytes(&bytes, "") {
            Ok(forged) => {
                assert!(catch_unwind(AssertUnwindSafe(|| work(forged))).is_ok(), "byte {at} set to {byte}");
                loaded += 1;
            }
            Err(error) => assert!(error.to_string().contains("damaged"), "{error}"),
        }
    }
    assert!((rounds / 4..rounds).contains(&loaded), "{loaded} of {rounds} loaded");
}

#[test]
fn a_forged_model_is_refused_or_scores() {
    let trips = trips();
    let within = Within::new("month", None);
    let model = Model::fit(&trips, &OutlierOptions::default(), &Silent).unwrap().0;
    forge(&SavedModel { model, within: Some(within) }, |saved| {
        let Ok(outliers) = saved.model.score(&trips, None, Some(trips.len()), &Silent) else { return };
        tables::outliers(&trips, &outliers, None, &[]).write(TableFormat::GeoJson, &mut Vec::new()).unwrap();
        if let Some(scored) = outliers.verdicts().iter().flatten().next() {
            outliers.group_view(&trips, scored.group);
        }
    });
}

#[test]
fn a_forged_watch_is_refused_or_goes_on() {
    let rows: Vec<_> = fleet().flat_map(|slice| slice.fixes).collect();
    for (count, is_running) in [(100, false), (rows.len() * 2 / 3, true)] {
        let mut watch = Watch::new(WatchOptions { trips: Some(*trips().rules()), ..WatchOptions::default() });
        feed(&mut watch, &rows[..count]);
        assert_eq!(watch.stream().is_some(), is_running);
        forge(&State(watch), |State(mut watch)| {
            feed(&mut watch, &rows[count..count + 200]);
            let read = watch.standing().read();
            let stream = watch.finish().stream;
            assert!(stream.rows_used() <= read);
            stream.corridors(&CorridorOptions::default(), &Silent).unwrap();
        });
    }
}
