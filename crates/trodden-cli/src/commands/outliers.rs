use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Result, ensure};
use trodden::{Grouping, Length, OutlierOptions, Point, Space, Trips, Unscored};
use trodden_io::{Summary, tables};

use crate::{
    console::{Console, counted},
    options::{InputArgs, OutputArgs, Outputs, ReportArgs, TripArgs},
};

pub(super) const SHOWN: [&str; 5] = ["rank", "score", "trip", "kind", "reason"];

const EXAMPLES: &str = "\
Examples:
  trodden outliers taxis.parquet -o trips.csv --report trips.html --by-object drivers.csv
  trodden outliers ais.csv --within VesselType -o trips.csv
  trodden outliers ferries.csv --either-direction --top 20 -o odd.geojson
  trodden outliers taxis.parquet --source -122.387,37.616 --destination -122.408,37.788 --radius 400m";

/// Rank trips by how unusual they are
///
/// Each trip is compared with others between the same places. Every trip gets a row, and one with no
/// score says why.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Outliers {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the odd stretch of each flagged trip as a line
    #[arg(long, value_name = "FILE")]
    stretches: Option<PathBuf>,
    /// Write a row for each driver, vessel or animal, allowing for how many trips each made
    #[arg(long, value_name = "FILE")]
    by_object: Option<PathBuf>,
    #[command(flatten)]
    comparing: ComparingArgs,
    #[command(flatten)]
    cutting: TripArgs,
    #[command(flatten, next_help_heading = None)]
    input: InputArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Comparing")]
struct ComparingArgs {
    /// Score only trips that start near this place (LON,LAT or X,Y)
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
    /// Flag the N most unusual trips [default: those above a threshold drawn from the scores]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
}

impl ComparingArgs {
    fn options(&self, space: Space) -> trodden_io::Result<OutlierOptions> {
        let checked = |point: Point| {
            let problem = || format!("{},{} is no place; write the longitude first", point.x, point.y);
            space.checked(point).ok_or_else(|| trodden_io::Error::Option(problem()))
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
        Ok(OutlierOptions {
            grouping,
            either_direction: self.either_direction,
            within: None,
            top: self.top.map(NonZeroUsize::get),
        })
    }
}

impl Outliers {
    pub fn run(&self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(&self.input.paths);
        let (results, report) = (outputs.results(&self.output)?, self.report.open(&mut outputs)?);
        let (stretches, by_object) =
            (outputs.table(self.stretches.as_deref())?, outputs.table(self.by_object.as_deref())?);
        let within = self.input.within(self.comparing.within.as_deref())?;
        let input = self.input.read(&self.cutting.keep, within.as_ref(), console)?;
        let (rows_read, mut options) = (input.rows_read(), self.comparing.options(input.fixes.space())?);
        let trips = self.cutting.find_trips(&input.fixes, console)?;
        let page = report.as_ref().map(|report| report.page(&self.input, &input.fixes));
        drop(input);

        options.within = within.map(|within| within.strata(&trips)).transpose()?;
        let outliers = score(&trips, &options, console)?;
        let summary = Summary::of_trips(rows_read, &trips)
            .with_outliers(&outliers, &options)
            .within(self.comparing.within.as_deref());
        let table = tables::outliers(&trips, &outliers, options.within.as_ref(), &self.cutting.keep);
        if let Some(output) = stretches {
            output.write(&tables::stretches(&trips, &outliers), console)?;
        }
        if let Some(output) = by_object {
            output.write(&tables::objects(&outliers.by_object(&trips)), console)?;
        }
        if let Some((report, page)) = report.zip(page) {
            report.write(&page.with_outliers(&trips, &outliers, &table, &summary), console)?;
        }
        results.write(&table, &SHOWN, &summary, console)
    }
}

/// Scores the trips, and says what came of it.
pub(super) fn score(trips: &Trips, options: &OutlierOptions, console: &Console) -> Result<trodden::Outliers> {
    let outliers = trodden::find_outliers(trips, options, console)?;
    if outliers.scored() == 0 {
        let inside = outliers.verdicts().iter().filter(|verdict| **verdict == Err(Unscored::NoPeers)).count();
        ensure!(
            !matches!(options.grouping, Grouping::Between { .. }),
            "only {} from the source to the destination, and 3 are needed; check that x or the longitude \
             comes first, or raise --radius",
            counted(inside, "trip")
        );
        let advice = "--either-direction or --single-group gives each trip more peers";
        console.alert("warning", format_args!("no trip has enough similar ones to be scored; {advice}"));
        return Ok(outliers);
    }
    if options.grouping == Grouping::Automatic && 2 * outliers.scored() < trips.len() {
        console
            .note("Most trips have too few others between the same places; --single-group compares them all");
    }
    let faults = (0..trips.len())
        .filter_map(|trip| outliers.explanation(trip))
        .filter(|found| found.kind.is_fault())
        .count();
    let faults =
        (faults > 0).then(|| format!("; {} of those are data faults", indicatif::HumanCount(faults as u64)));
    let above = outliers.threshold().map(|threshold| format!(", above a score of {threshold:.2}"));
    console.note(format_args!(
        "Scored {} in {}; flagged {}{}{}",
        counted(outliers.scored(), "trip"),
        counted(outliers.groups(), "group"),
        indicatif::HumanCount(outliers.flagged() as u64),
        above.unwrap_or_default(),
        faults.unwrap_or_default()
    ));
    Ok(outliers)
}
