//! Which columns say whose fix a row is, and of which trip.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    columns::{Columns, Given},
    header::Sample,
    position::Trial,
};
use crate::{
    Message,
    read::{
        roles::{OWNTRACKS_MARK, ROW_NUMBER_NAMES, Role, STUDY_NAMES, VAGUE_ID_NAME},
        values::cell::Cell,
    },
};

/// A message suggests at most this many columns.
const SUGGESTED_COLUMNS: usize = 20;
/// Fewer rows do not show whether their ids repeat.
const TELLING_ROWS: usize = 3;

#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Identity {
    pub object: Option<usize>,
    /// The column that names the object where `object` is blank, such as the tag that was on no animal.
    pub stand_in: Option<usize>,
    /// Objects of one name in two studies are two objects.
    pub study: Option<usize>,
    pub trip: Option<usize>,
}

/// What the rows of the sample are if their ids are left aside. In the first rows of a fleet, as in a
/// column of row numbers, no id repeats, and only this tells the two apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RowsTogether {
    /// One object could have made them all.
    OneTrack,
    /// They all have the same time.
    OneMoment,
    Neither,
}

impl Identity {
    /// The likeliest columns by name, of those whose values are not plainly something else.
    pub(super) fn choose(
        sample: &Sample,
        columns: &Columns<'_>,
        trial: &Trial,
        rows_together: impl Fn() -> RowsTogether,
    ) -> Result<Self, Message> {
        let mut objects = columns.candidates(Role::Object)?;
        let mut trips = columns.candidates(Role::Trip)?;
        let is_open = |role| columns.given(role) == Ok(Given::Nothing);
        if is_open(Role::Trip) && !columns.called(&[OWNTRACKS_MARK]).is_empty() {
            let trackers: Vec<usize> =
                trips.extract_if(.., |column| columns.leaf(*column) == "tid").collect();
            objects.extend(trackers.into_iter().filter(|_| is_open(Role::Object)));
        }
        let trip = fullest_namesake(&trips, sample, columns);
        let is_row_id = |column: usize| {
            let is_no_fleet = || match rows_together() {
                RowsTogether::OneTrack => true,
                RowsTogether::OneMoment => false,
                RowsTogether::Neither => trip.is_some() || counts_up(sample, column),
            };
            !trial.has_lines() && never_repeats(sample, column, trip) && is_no_fleet()
        };
        if is_open(Role::Object) {
            objects
                .retain(|&column| !(ROW_NUMBER_NAMES.contains(&columns.leaf(column)) && is_row_id(column)));
        }
        let mut identity =
            Self { object: fullest_namesake(&objects, sample, columns), trip, ..Self::default() };

        let mut vague = columns.called(&[VAGUE_ID_NAME]);
        vague.retain(|&column| {
            let is_outer = ["", "feature", "data", "payload"].contains(&columns.parent(column));
            is_outer && columns.is_free(column) && !is_row_id(column)
        });
        match fullest_namesake(&vague, sample, columns) {
            _ if identity.object.is_some() => {}
            vague if trial.has_lines() => identity.trip = trip.or(vague.filter(|_| is_open(Role::Trip))),
            vague => identity.object = vague.filter(|_| is_open(Role::Object)),
        }
        if let Some(object) = identity.object {
            let others = columns.called(Role::Object.usual_names());
            let is_tag = |&other: &usize| other != object && columns.leaf(other).starts_with("tag");
            identity.stand_in = others.iter().copied().find(is_tag);
            identity.study = columns.called(STUDY_NAMES).first().copied();
        }
        Ok(identity)
    }

    /// The ids of a row of the sample.
    pub(super) fn key<'a>(&self, sample: &'a Sample, row: usize) -> [&'a str; 3] {
        [self.object, self.stand_in, self.trip]
            .map(|column| column.map_or("", |column| sample.text(row, column)))
    }
}

/// The first candidate, or one of the same name in another nested field if more rows have that.
fn fullest_namesake(candidates: &[usize], sample: &Sample, columns: &Columns<'_>) -> Option<usize> {
    let name = columns.leaf(*candidates.first()?);
    let namesakes = candidates.iter().copied().filter(|&column| columns.leaf(column) == name);
    namesakes.min_by_key(|&column| Reverse(sample.values(column).count()))
}

/// Whether no two rows of a trip share a value.
fn never_repeats(sample: &Sample, column: usize, trip: Option<usize>) -> bool {
    let key = |row| (sample.text(row, column), trip.map(|trip| sample.text(row, trip)));
    sample.len() >= TELLING_ROWS && (0..sample.len()).map(key).collect::<HashSet<_>>().len() == sample.len()
}

/// Whether the values are rising whole numbers, as the row numbers that databases export are.
fn counts_up(sample: &Sample, column: usize) -> bool {
    let numbers: Option<Vec<u64>> = sample.values(column).map(|text| text.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.len() >= TELLING_ROWS && numbers.is_sorted_by(|a, b| a < b))
}

/// The columns with no role that might name the object.
pub(super) fn possible_ids(
    sample: &Sample,
    names: &[String],
    is_unused: impl Fn(usize) -> bool,
) -> Vec<String> {
    let is_measurement = |text: &str| text.contains(['.', ',']) && Cell::of(text).number(false).is_some();
    let may_be_id = |&column: &usize| {
        is_unused(column) && !sample.values(column).any(is_measurement) && !counts_up(sample, column)
    };
    (0..names.len()).filter(may_be_id).take(SUGGESTED_COLUMNS).map(|column| names[column].clone()).collect()
}
