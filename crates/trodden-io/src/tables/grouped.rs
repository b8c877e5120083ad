//! The tables of features, routes, labels, similar trips, planted outliers and evaluations.

use std::sync::Arc;

use trodden::{
    Point, Space, Time, Trips,
    mipo::{Alteration, Features, Injected, Prediction, Quality, Route},
};

use super::trips::{trip_columns, trip_id, with_attributes};
use crate::Table;

/// A row of features for each trip that has a group. `kept` names the attribute columns to show.
pub fn features<'a>(features: &'a Features, trips: &'a Trips, kept: &[String]) -> Table<'a> {
    let index = |row: usize| features.trips[row].0;
    let mut table = Table::new(features.trips.len())
        .text("trip", move |row| trip_id(trips, index(row)))
        .text("object", move |row| &*trips.get(index(row)).track.object)
        .integer("group", |row| Some(u64::from(features.trips[row].1) + 1));
    for (column, name) in features.names.iter().enumerate() {
        table = table.real(name, 9, move |row| Some(features.table.row(row)[column]));
    }
    with_attributes(table, trips, kept, index)
}

/// A row for each route, numbered from 1, with the line of its typical trip.
pub fn routes<'a>(routes: &'a [Route], trips: &'a Trips) -> Table<'a> {
    let typical = |row: usize| trips.get(routes[row].typical);
    Table::new(routes.len())
        .integer("route", |row| Some(row as u64 + 1))
        .integer("group", |row| Some(u64::from(routes[row].group) + 1))
        .integer("trips", |row| Some(routes[row].trips.len() as u64))
        .real("share", 4, |row| Some(routes[row].share))
        .text("typical_trip", |row| trip_id(trips, routes[row].typical))
        .real("length_m", 1, move |row| Some(typical(row).length_m))
        .real("duration_s", 3, move |row| typical(row).duration_s())
        .with_lines(trips.space(), move |row| typical(row).positions)
        .with_wkt()
}

/// A row for each trip, with its route if it has one.
pub fn route_members<'a>(routes: &[Route], trips: &'a Trips, kept: &[String]) -> Table<'a> {
    let mut numbers = vec![None; trips.len()];
    for (route, number) in routes.iter().zip(1..) {
        route.trips.iter().for_each(|&trip| numbers[trip] = Some(number));
    }
    let table = trip_columns(trips, trips.len(), |row| row).integer("route", move |row| numbers[row]);
    with_attributes(table, trips, kept, |row| row)
}

/// A row for each trip, with its label if it got one.
pub fn predictions<'a>(
    found: &'a [Option<Prediction>],
    are_examples: &'a [bool],
    trips: &'a Trips,
    kept: &[String],
) -> Table<'a> {
    let table = trip_columns(trips, trips.len(), |row| row)
        .text("label", |row| found[row].as_ref().map_or("", |found| &found.label))
        .real("confidence", 4, |row| Some(found[row].as_ref()?.confidence))
        .real("distance_m", 1, |row| Some(found[row].as_ref()?.distance_m))
        .flag("example", |row| are_examples[row]);
    with_attributes(table, trips, kept, |row| row)
}

/// A row for each of the `nearest` trips, given with their distances.
pub fn similar<'a>(nearest: &'a [(usize, f64)], trips: &'a Trips, kept: &[String]) -> Table<'a> {
    let index = |row: usize| nearest[row].0;
    let table = trip_columns(trips, nearest.len(), index).integer("rank", |row| Some(row as u64 + 1)).real(
        "distance_m",
        1,
        |row| Some(nearest[row].1),
    );
    with_attributes(table, trips, kept, index)
}

/// A row for each fix of each trip, as it is or as it was altered.
pub fn injected_fixes<'a>(injected: &'a [Injected], trips: &'a Trips, kept: &[String]) -> Table<'a> {
    let altered =
        |trip: usize| injected.binary_search_by_key(&trip, |one| one.trip).ok().map(|at| &injected[at]);
    let sizes = (0..trips.len())
        .map(|trip| altered(trip).map_or(trips.get(trip).positions.len(), |one| one.fixes.len()));
    let rows: Arc<[(u32, u32)]> =
        sizes.zip(0..).flat_map(|(size, trip)| (0..size as u32).map(move |fix| (trip, fix))).collect();
    let trip = || {
        let rows = Arc::clone(&rows);
        move |row: usize| rows[row].0 as usize
    };
    let fix = || {
        let rows = Arc::clone(&rows);
        move |row: usize| -> (Time, Point) {
            let trip = rows[row].0 as usize;
            let fix = rows[row].1 as usize;
            altered(trip).map_or_else(
                || (trips.get(trip).times[fix], trips.get(trip).positions[fix]),
                |one| one.fixes[fix],
            )
        }
    };
    let alteration = move |trip: usize| altered(trip).map(|one| one.alteration);
    let ([x, y], decimals) =
        if trips.space() == Space::Planar { (["x", "y"], 3) } else { (["lon", "lat"], 7) };
    let table = Table::new(rows.len())
        .text("trip", then(trip(), |trip| trip_id(trips, trip)))
        .text("object", then(trip(), |trip| &*trips.get(trip).track.object))
        .time("time", then(fix(), |fix| fix.0))
        .real(x, decimals, then(fix(), |fix| Some(fix.1.x)))
        .real(y, decimals, then(fix(), |fix| Some(fix.1.y)))
        .integer(
            "label",
            then(trip(), move |trip| {
                Some(alteration(trip).is_some_and(|how| how != Alteration::Thinning).into())
            }),
        )
        .text("kind", then(trip(), move |trip| alteration(trip).map_or("plain", Alteration::name)));
    with_attributes(table, trips, kept, trip())
}

fn then<A, B>(first: impl Fn(usize) -> A, second: impl Fn(A) -> B) -> impl Fn(usize) -> B {
    move |row| second(first(row))
}

/// How one method did on one data set.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// The data set.
    pub input: String,
    /// The method.
    pub method: String,
    /// The settings of a tabular detector.
    pub bins_and_neighbours: Option<(usize, usize)>,
    /// All trips.
    pub trips: usize,
    /// Those that got a score.
    pub scored: usize,
    /// The measures.
    pub quality: Quality,
    /// Whether the labels chose the settings, so that the measures flatter the method.
    pub tuned_on_labels: bool,
}

/// A row for each evaluation.
pub fn evaluations(all: &[Evaluation]) -> Table<'_> {
    Table::new(all.len())
        .text("input", |row| &*all[row].input)
        .text("method", |row| &*all[row].method)
        .integer("bins", |row| Some(all[row].bins_and_neighbours?.0 as u64))
        .integer("neighbours", |row| Some(all[row].bins_and_neighbours?.1 as u64))
        .integer("trips", |row| Some(all[row].trips as u64))
        .integer("scored", |row| Some(all[row].scored as u64))
        .real("roc_auc", 6, |row| Some(all[row].quality.roc_auc))
        .real("average_precision", 6, |row| Some(all[row].quality.average_precision))
        .real("precision_at_k", 6, |row| Some(all[row].quality.precision_at_k))
        .flag("tuned_on_labels", |row| all[row].tuned_on_labels)
}
