//! Helpers for this crate's tests.

use proptest::test_runner::{Config, RngSeed};

use crate::{Batch, Fix, Fixes, Point, Silent, Space, Time, TrackId, TripOptions, Trips, find_trips};

/// Property tests that try the same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn line(points: &[(f64, f64)]) -> Vec<Point> {
    points.iter().map(|&(x, y)| Point::new(x, y)).collect()
}

/// Fixes from rows of object, seconds, x and y.
pub fn fixes(space: Space, rows: &[(&str, f64, f64, f64)]) -> Fixes {
    let mut batch = Batch::new(space, rows.len());
    for &(object, seconds, x, y) in rows {
        let track = batch.track(TrackId::object(object));
        batch.push(track, Fix::new(Time::from_seconds(seconds), Point::new(x, y)));
    }
    batch.into()
}

pub fn default_trips(fixes: &Fixes) -> Trips {
    find_trips(fixes, &TripOptions::default(), &Silent).expect("nothing cancels")
}
