//! Helpers for this crate's tests.

use proptest::test_runner::{Config, RngSeed};

use crate::{
    base::{Point, Silent, Space, Time, geo::Vec3},
    corridors::{
        Stream, StreamOptions, StreamRules,
        segments::{Line, Segment},
    },
    stored::Recorded,
    tracks::{Batch, Fix, Fixes, TrackId, TripOptions, Trips, find_trips},
};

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

/// The planar line from `x0, y0` to `x1, y1`.
pub fn flat_line([x0, y0, x1, y1]: [f64; 4]) -> Line {
    Line::between(Vec3::new(x0, y0, 0.0), Vec3::new(x1, y1, 0.0)).expect("the ends differ")
}

pub fn flat_segment(ends: [f64; 4], seconds: f64) -> Segment {
    Segment { line: flat_line(ends), time: Time::from_seconds(seconds), track: 0, object: 0, speed_mps: 1.0 }
}

/// The finished stream of some fixes.
pub fn summary(fixes: Fixes, options: &StreamOptions) -> Stream {
    let mut stream = Stream::new(StreamRules::derive(&fixes, options));
    stream.push(fixes, &Silent).expect("nothing cancels");
    stream.finish();
    stream
}

pub fn default_trips(fixes: &Fixes) -> Trips {
    find_trips(fixes, &TripOptions::default(), &Silent).expect("nothing cancels")
}

pub fn stored_bytes(value: &impl Recorded<Record: serde::Serialize>) -> Vec<u8> {
    postcard::to_stdvec(&value.to_record()).unwrap()
}

/// The value after a trip through a file.
pub fn restored<T: Recorded<Record: serde::Serialize + serde::de::DeserializeOwned>>(value: &T) -> T {
    T::from_record(postcard::from_bytes(&stored_bytes(value)).unwrap()).unwrap()
}
