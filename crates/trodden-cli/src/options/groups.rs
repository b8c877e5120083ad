use anyhow::Result;
use clap::Args;
use trodden::{GroupOptions, Grouping, Length, Point, Space, Trips};
use trodden_io::{Error, SavedModel, Summary, Within};
use trodden_report::Report;

use super::{InputArgs, ReadArgs, TripArgs, report::ReportOutput};
use crate::console::Console;

/// From the input to trips in groups.
#[derive(Debug, Args)]
pub(crate) struct GroupedArgs {
    #[command(flatten)]
    groups: GroupArgs,
    #[command(flatten)]
    pub cutting: TripArgs,
    #[command(flatten, next_help_heading = None)]
    pub input: InputArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Groups")]
pub(crate) struct GroupArgs {
    /// Use only trips that start near this place (LON,LAT or X,Y)
    #[arg(long, value_name = "X,Y", requires = "destination", allow_hyphen_values = true)]
    source: Option<Point>,
    /// … and end near this one
    #[arg(long, value_name = "X,Y", requires = "source", allow_hyphen_values = true)]
    destination: Option<Point>,
    /// How near to the source and the destination
    #[arg(long, value_name = "LENGTH", requires = "source", default_value = "200m")]
    radius: Length,
    /// Compare every trip with every other, wherever they start and end
    #[arg(long, conflicts_with = "source")]
    single_group: bool,
    /// Pool trips from B to A with those from A to B
    #[arg(long)]
    either_direction: bool,
    /// Compare only trips that share a column's value, or their hour, weekday or month in --timezone
    #[arg(long, value_name = "KEY")]
    within: Option<String>,
}

/// Trips, and how they are to be grouped.
pub(crate) struct Loaded {
    pub trips: Trips,
    pub groups: GroupOptions,
    pub summary: Summary,
    pub page: Option<Report>,
    pub within: Option<Within>,
}

/// What only some commands need of their input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras<'a> {
    /// A column whose value [`GroupedArgs::label_of`] then gives. A file may lack it.
    pub label: Option<&'a str>,
    pub report: Option<&'a ReportOutput>,
    /// It decides how trips are cut and grouped.
    pub model: Option<&'a SavedModel>,
}

impl GroupArgs {
    /// What trips must share, by the options or else by the model.
    pub fn within(
        &self,
        reading: &ReadArgs,
        model: Option<&SavedModel>,
    ) -> trodden_io::Result<Option<Within>> {
        model.map_or_else(|| reading.within(self.within.as_deref()), |saved| Ok(saved.within.clone()))
    }

    /// They have no strata yet.
    pub fn options(&self, space: Space) -> trodden_io::Result<GroupOptions> {
        let checked = |point: Point| {
            let problem = || format!("{},{} is no place; write the longitude first", point.x, point.y);
            space.checked(point).ok_or_else(|| Error::Option(problem().into()))
        };
        let grouping = match self.source.zip(self.destination) {
            Some((source, destination)) => Grouping::Between {
                source: checked(source)?,
                destination: checked(destination)?,
                radius: self.radius,
            },
            None if self.single_group => Grouping::Single,
            None => Grouping::Automatic,
        };
        Ok(GroupOptions { grouping, either_direction: self.either_direction, within: None })
    }
}

impl GroupedArgs {
    pub fn load(&self, console: &Console) -> Result<Loaded> {
        self.load_from(&self.input, Extras::default(), console)
    }

    pub fn load_from(
        &self,
        input: &InputArgs,
        Extras { label, report, model }: Extras<'_>,
        console: &Console,
    ) -> Result<Loaded> {
        let within = self.groups.within(&input.reading, model)?;
        let read = input.read(&self.cutting.keep, label, within.as_ref(), console)?;
        let space = read.fixes.space();
        let model = model.map(|saved| saved.check_space(space).map(|()| &saved.model)).transpose()?;
        let mut groups =
            model.map_or_else(|| self.groups.options(space), |model| Ok(model.group_options(None)))?;
        let trips = self.cutting.find_trips(&read.fixes, model, console)?;
        groups.within = within.as_ref().map(|within| within.strata(&trips)).transpose()?;
        let summary = Summary::of_trips(read.rows_read(), &trips)
            .with_groups(&groups)
            .within(within.as_ref().map(Within::key));
        Ok(Loaded {
            trips,
            groups,
            summary,
            page: report.map(|report| report.page(input, &read.fixes)),
            within,
        })
    }

    pub fn label_of<'a>(&self, trips: &'a Trips, trip: usize) -> &'a str {
        trips.attributes(&trips.get(trip)).get(self.cutting.keep.len()).map_or("", |label| label)
    }
}

/// What gives trips more peers.
pub(crate) fn widening_advice(groups: &GroupOptions) -> &'static str {
    match groups.grouping {
        _ if groups.within.is_some() => "--within may leave too few trips with each value",
        Grouping::Between { .. } => "check that x or the longitude comes first, or raise --radius",
        Grouping::Single => "a group needs three trips of at least three fixes",
        Grouping::Automatic if groups.either_direction => "--single-group gives each trip more peers",
        Grouping::Automatic => "--either-direction or --single-group gives each trip more peers",
    }
}
