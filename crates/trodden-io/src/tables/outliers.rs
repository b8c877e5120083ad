use std::borrow::Cow;

use trodden::{
    Outliers, Point, Trips,
    groups::{Strata, Unscored},
    outliers::{Explanation, ObjectRecord, Scored, Signals},
};

use super::trips::{trip_columns, trip_id, with_attributes};
use crate::Table;

/// A row a trip, from the most unusual down. `kept` names the attribute columns to show.
pub fn outliers<'a>(
    trips: &'a Trips,
    outliers: &'a Outliers,
    within: Option<&'a Strata>,
    kept: &[String],
) -> Table<'a> {
    let index = |row: usize| outliers.ranking()[row] as usize;
    let scored = move |row| outliers.verdicts()[index(row)].as_ref().ok();
    let count = |field: fn(&Scored) -> u32| move |row| scored(row).map(|scored| field(scored).into());
    let signal =
        |field: fn(&Signals) -> f32| move |row| scored(row).map(|scored| field(&scored.signals).into());
    let table = trip_columns(trips, trips.len(), index)
        .integer("rank", count(|scored| scored.rank))
        .real("score", 6, move |row| scored(row).map(|scored| scored.score))
        .flag("flagged", move |row| scored(row).is_some_and(|scored| scored.flagged));
    let mut table = with_reasons(table, outliers)
        .integer("group", count(|scored| scored.group + 1))
        .integer("peers", count(|scored| scored.peers))
        .real("route_signal", 2, signal(|signals| signals.route))
        .real("length_signal", 2, signal(|signals| signals.length))
        .real("doubling_back_signal", 2, signal(|signals| signals.doubling_back))
        .real("duration_signal", 2, signal(|signals| signals.duration));
    if let Some(strata) = within {
        table = table.text("within", move |row| strata.name(index(row)));
    }
    with_attributes(table, trips, kept, index)
}

/// The odd stretch of each flagged trip, in the order of the ranking.
pub fn stretches<'a>(trips: &'a Trips, outliers: &'a Outliers) -> Table<'a> {
    let index = |row: usize| outliers.ranking()[row] as usize;
    let stretch = move |row| -> Vec<Point> {
        let found = outliers.explanation(index(row));
        found.map_or_default(|found| trips.get(index(row)).stretch(trips.space(), &found.stretch_m))
    };
    let table = Table::new(outliers.flagged())
        .text("trip", move |row| trip_id(trips, index(row)))
        .text("object", move |row| &*trips.get(index(row)).track.object)
        .integer("rank", |row| Some(row as u64 + 1));
    with_reasons(table, outliers).with_lines(trips.space(), stretch).with_wkt()
}

/// Adds to rows in the order of the ranking.
fn with_reasons<'a>(table: Table<'a>, outliers: &'a Outliers) -> Table<'a> {
    let index = |row: usize| outliers.ranking()[row] as usize;
    let flagged = outliers.flagged();
    let found = move |row: usize| if row < flagged { outliers.explanation(index(row)) } else { None };
    let unscored = move |row| outliers.verdicts()[index(row)].err();
    let fact = |field: fn(&Explanation) -> Option<f64>| move |row| found(row).and_then(field);
    table
        .text("kind", move |row| match (found(row), unscored(row)) {
            (Some(found), _) => found.kind.name(),
            (_, Some(Unscored::NoPeers)) => "group outlier",
            _ => "",
        })
        .text("reason", move |row| {
            found(row).map_or(Cow::from(unscored(row).map_or("", Unscored::reason)), |found| {
                found.to_string().into()
            })
        })
        .real("usual_length_m", 1, fact(|found| Some(found.usual_length_m)))
        .real("extra_length_m", 1, fact(|found| Some(found.extra_length_m)))
        .real("usual_duration_s", 1, fact(|found| Some(found.usual_and_extra_s?.0)))
        .real("extra_duration_s", 1, fact(|found| Some(found.usual_and_extra_s?.1)))
        .real("longest_stop_s", 1, fact(|found| found.usual_and_extra_s.map(|_| found.longest_stop_s)))
        .real("odd_start_m", 1, fact(|found| Some(found.stretch_m.start)))
        .real("odd_length_m", 1, fact(|found| Some(found.stretch_m.end - found.stretch_m.start)))
        .integer("same_way", move |row| found(row)?.same_way.map(u64::from))
        .integer("compared", move |row| Some(found(row)?.compared.into()))
}

/// A row for each driver, vessel or animal.
pub fn objects<'a>(records: &'a [ObjectRecord<'a>]) -> Table<'a> {
    let count = |field: fn(&ObjectRecord<'_>) -> usize| move |row: usize| Some(field(&records[row]) as u64);
    Table::new(records.len())
        .integer("rank", |row| Some(row as u64 + 1))
        .text("object", |row| records[row].object)
        .integer("trips", count(|record| record.trips))
        .integer("judged", count(|record| record.judged))
        .integer("unusual", count(|record| record.unusual))
        .real("expected", 3, |row| Some(records[row].expected))
        .real("least_share", 4, |row| Some(records[row].least_share))
        .integer("data_faults", count(|record| record.data_faults))
}
