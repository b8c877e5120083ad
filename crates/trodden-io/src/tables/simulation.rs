use trodden::{
    Fix, Point, Space,
    simulate::{Fare, cab_name},
    tracks::Meter,
};

use super::trips::derived_id;
use crate::Table;

/// A row for each fix of a simulated cab.
pub fn fixes(fixes: &[(u32, Fix)]) -> Table<'_> {
    Table::new(fixes.len())
        .text("object", |row| cab_name(fixes[row].0))
        .integer("time", |row| fixes[row].1.time.micros().map(|micros| micros as u64 / 1_000_000))
        .real("lon", 6, |row| Some(fixes[row].1.position.x))
        .real("lat", 6, |row| Some(fixes[row].1.position.y))
        .integer("occupied", |row| Some((fixes[row].1.meter == Meter::On).into()))
}

/// The truth about each simulated fare, under the id that it gets as a trip.
pub fn fares(fares: &[Fare]) -> Table<'_> {
    Table::new(fares.len())
        .text("trip", |row| derived_id(&cab_name(fares[row].cab), fares[row].start_time))
        .integer("label", |row| Some(fares[row].oddity.is_some().into()))
        .text("kind", |row| fares[row].oddity.as_ref().map_or("plain", |oddity| oddity.kind.name()))
        .real("odd_start_m", 1, |row| fares[row].oddity.as_ref().map(|oddity| oddity.stretch_m.start))
        .real("odd_length_m", 1, |row| {
            fares[row].oddity.as_ref().map(|oddity| oddity.stretch_m.end - oddity.stretch_m.start)
        })
}

/// A row for each directed stretch of busy road.
pub fn roads(roads: &[Vec<Point>]) -> Table<'_> {
    Table::new(roads.len())
        .integer("road", |row| Some(row as u64 + 1))
        .with_lines(Space::Geographic, |row| &roads[row])
        .with_wkt()
}
