use trodden::{Corridor, Space, Trips, corridors::Passage};

use super::trip_id;
use crate::Table;

/// The corridors or micro-clusters of one value of `--within`, or of all the data.
#[derive(Debug, Clone, Copy)]
pub struct CorridorSet<'a> {
    /// The value.
    pub within: Option<&'a str>,
    /// Its lines.
    pub corridors: &'a [Corridor],
    /// Their numbers, if they are not to be counted through.
    pub ids: Option<&'a [u64]>,
}

impl<'a> CorridorSet<'a> {
    /// The corridors of all the data, with no `within`.
    pub fn of(corridors: &'a [Corridor]) -> Self {
        Self { within: None, corridors, ids: None }
    }
}

/// A row for each corridor, numbered through from 1.
pub fn corridors<'a>(sets: &[CorridorSet<'a>], space: Space) -> Table<'a> {
    lines("corridor", sets, space)
}

/// A row for each micro-cluster, numbered through from 1.
pub fn micro_clusters<'a>(sets: &[CorridorSet<'a>], space: Space) -> Table<'a> {
    lines("micro_cluster", sets, space)
}

fn lines<'a>(number: &str, sets: &[CorridorSet<'a>], space: Space) -> Table<'a> {
    let rows: std::sync::Arc<[(Option<&str>, &Corridor)]> =
        sets.iter().flat_map(|set| set.corridors.iter().map(|corridor| (set.within, corridor))).collect();
    macro_rules! each {
        (|$row:pat_param| $value:expr) => {{
            let rows = rows.clone();
            move |row: usize| {
                let $row = rows[row];
                $value
            }
        }};
    }
    let ids: Vec<u64> = sets.iter().filter_map(|set| set.ids).flatten().copied().collect();
    let mut table =
        Table::new(rows.len()).integer(number, move |row| ids.get(row).copied().or(Some(row as u64 + 1)));
    if sets.iter().any(|set| set.within.is_some()) {
        table = table.text("within", each!(|(within, _)| within.unwrap_or_default()));
    }
    table
        .integer("traffic", each!(|(_, one)| Some(one.traffic.round() as u64)))
        .integer("objects", each!(|(_, one)| Some(one.objects as u64)))
        .integer("segments", each!(|(_, one)| Some(one.segments)))
        .real("length_m", 1, each!(|(_, one)| Some(one.length_m)))
        .real("width_m", 1, each!(|(_, one)| Some(one.width_m)))
        .real("speed_mps", 3, each!(|(_, one)| one.speed_mps))
        .time("first_seen", each!(|(_, one)| one.first_seen))
        .time("last_seen", each!(|(_, one)| one.last_seen))
        .with_lines(space, each!(|(_, one)| &one.line))
        .with_wkt()
}

/// A row for each run of a trip along a corridor. `corridors_before` counts those of earlier sets.
pub fn passages<'a>(passages: &'a [Passage], trips: &'a Trips, corridors_before: usize) -> Table<'a> {
    Table::new(passages.len())
        .text("trip", |row| trip_id(trips, passages[row].trip))
        .text("object", |row| &*trips.get(passages[row].trip).track.object)
        .integer("corridor", move |row| Some((corridors_before + passages[row].corridor) as u64 + 1))
        .time("entered", |row| passages[row].entered)
        .time("left", |row| passages[row].left)
        .real("length_m", 1, |row| Some(passages[row].length_m))
}
