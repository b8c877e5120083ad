//! Learns from some trips in memory, and scores others: `cargo run --example score_new_trips`.

use trodden::{Fixes, Model, OutlierOptions, Point, Silent, Space, TripOptions, Trips, find_trips};

/// Each goes 4 km east, and swings some way north.
fn trips(swings_m: impl IntoIterator<Item = f64>) -> trodden::Result<Trips> {
    let line = |north_m| [Point::new(0.0, 0.0), Point::new(2000.0, north_m), Point::new(4000.0, 0.0)];
    find_trips(
        &Fixes::from_lines(Space::Planar, swings_m.into_iter().map(line)),
        &TripOptions::default(),
        &Silent,
    )
}

fn main() -> trodden::Result<()> {
    let (model, _) = Model::fit(&trips((0..30).map(f64::from))?, &OutlierOptions::default(), &Silent)?;
    let today = trips([10.0, 1500.0])?;
    let outliers = model.score(&today, None, None, &Silent)?;
    for trip in 0..today.len() {
        println!(
            "{trip}: {}",
            outliers.explanation(trip).map_or_else(|| "usual".to_owned(), ToString::to_string)
        );
    }
    Ok(())
}
