use trodden::{
    Trips,
    mipo::{GroupOptions, Grouped},
};
use trodden_io::{Role, SavedModel, Summary, Within};
use trodden_report::Report;

use super::{cut_trips, read};
use crate::{
    Log, Message, Result, Source,
    options::{GroupedInput, MapOutput, widening_advice},
};

/// Trips, and how they are grouped.
#[derive(Debug)]
pub struct GroupedTrips {
    /// All of them.
    pub trips: Trips,
    /// How they are grouped.
    pub groups: GroupOptions,
    /// The columns of the input that tables show.
    pub kept: Vec<String>,
}

impl GroupedTrips {
    pub(crate) fn grouped(&self) -> Grouped<'_> {
        Grouped::new(&self.trips, &self.groups)
    }

    /// A trip's value in the column of [`Extras::label`].
    pub(crate) fn label_of(&self, trip: usize) -> &str {
        self.trips.attributes(&self.trips.get(trip)).get(self.kept.len()).map_or("", |label| label)
    }

    pub(crate) fn widening_advice(&self) -> Message {
        widening_advice(&self.groups)
    }
}

/// The trips of an input, and what else came of reading it.
pub(crate) struct Loaded {
    pub input: GroupedTrips,
    pub summary: Summary,
    pub roles: Vec<(Role, String)>,
    pub page: Option<Report>,
    pub within: Option<Within>,
}

/// What only some commands need of their input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras<'a> {
    /// A column whose value [`GroupedTrips::label_of`] then gives. A file may lack it.
    pub label: Option<&'a str>,
    pub map: Option<&'a MapOutput>,
    /// It decides how trips are cut and grouped.
    pub model: Option<&'a SavedModel>,
}

impl GroupedInput {
    pub(crate) fn load(&self, source: &Source, extras: Extras<'_>, log: &Log<'_>) -> Result<Loaded> {
        let (reading, within) = self.reading(source.first_table(), extras.label, extras.model)?;
        let input = read(source, &reading, log)?;
        let space = input.fixes.space();
        let model = extras.model.map(|saved| saved.check_space(space).map(|()| &saved.model)).transpose()?;
        let mut groups =
            model.map_or_else(|| self.groups.options(space), |model| Ok(model.group_options(None)))?;
        let trips = cut_trips(&input.fixes, &self.cutting.options(), model, log)?;
        groups.within = within.as_ref().map(|within| within.strata(&trips)).transpose()?;
        Ok(Loaded {
            summary: Summary::of_trips(input.rows_read(), &trips)
                .with_groups(&groups)
                .within(within.as_ref().map(Within::key)),
            page: extras.map.and_then(|map| map.page(source, &input.fixes)),
            roles: input.roles,
            input: GroupedTrips { trips, groups, kept: self.cutting.keep.clone() },
            within,
        })
    }
}
