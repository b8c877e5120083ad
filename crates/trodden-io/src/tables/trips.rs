use std::borrow::Cow;

use trodden::{Time, Trips};

use crate::{Table, write::rfc3339};

/// What a trip is called: its name in the input, else `object@start`, else `object#number`. A name that
/// the input uses again and again gets the start too.
pub fn trip_id(trips: &Trips, index: usize) -> Cow<'_, str> {
    let trip = trips.get(index);
    match (&*trip.track.object, &*trip.track.trip) {
        (object, "") if trip.start_time().is_known() => derived_id(object, trip.start_time()).into(),
        ("", "") => (trips.ordinal(index) + 1).to_string().into(),
        (object, "") => format!("{object}#{}", trips.ordinal(index) + 1).into(),
        (_, name) if trip.shares_id() => derived_id(name, trip.start_time()).into(),
        (_, name) => name.into(),
    }
}

pub(super) fn derived_id(object: &str, start: Time) -> String {
    [object, if object.is_empty() { "" } else { "@" }, &rfc3339(start)].concat()
}

/// A row a trip. `kept` names the attribute columns that were read.
pub fn trips<'a>(trips: &'a Trips, kept: &[String]) -> Table<'a> {
    with_attributes(trip_columns(trips, trips.len(), |row| row), trips, kept, |row| row)
}

/// `index` gives the trip of each row.
pub(super) fn trip_columns<'a>(
    trips: &'a Trips,
    rows: usize,
    index: impl Fn(usize) -> usize + Copy + Send + Sync + 'a,
) -> Table<'a> {
    let trip = move |row| trips.get(index(row));
    Table::new(rows)
        .text("trip", move |row| trip_id(trips, index(row)))
        .text("object", move |row| &*trip(row).track.object)
        .time("start_time", move |row| trip(row).start_time())
        .time("end_time", move |row| trip(row).end_time())
        .integer("points", move |row| Some(trip(row).positions.len() as u64))
        .real("length_m", 1, move |row| Some(trip(row).length_m))
        .real("duration_s", 3, move |row| trip(row).duration_s())
        .with_lines(trips.space(), move |row| trip(row).positions)
        .with_times(move |row| trip(row).times)
}

pub(super) fn with_attributes<'a>(
    table: Table<'a>,
    trips: &'a Trips,
    kept: &[String],
    index: impl Fn(usize) -> usize + Clone + Send + Sync + 'a,
) -> Table<'a> {
    kept.iter().enumerate().fold(table, |table, (column, name)| {
        let index = index.clone();
        table.text(name, move |row| {
            trips.attributes(&trips.get(index(row))).get(column).map_or("", |value| value)
        })
    })
}
