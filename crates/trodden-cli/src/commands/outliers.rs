use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use trodden::{Grouping, Length, OutlierOptions, Point, Space, Trips, Unscored};
use trodden_io::{Summary, tables};

use crate::{
    console::{Console, counted},
    options::{InputArgs, OutputArgs, Outputs, TripArgs},
};

pub(super) const SHOWN: [&str; 7] = ["rank", "score", "flagged", "trip", "length_m", "peers", "kind"];

const EXAMPLES: &str = "\
Examples:
  trodden outliers taxis.parquet -o trips.csv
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
            top: self.top.map(NonZeroUsize::get),
        })
    }
}

impl Outliers {
    pub fn run(&self, console: &Console) -> Result<()> {
        let results = Outputs::beside(&self.input.paths).results(&self.output)?;
        let input = self.input.read(&self.cutting.keep, console)?;
        let (rows_read, options) = (input.rows_read(), self.comparing.options(input.fixes.space())?);
        let trips = self.cutting.find_trips(&input.fixes, console)?;
        drop(input);
        let outliers = score(&trips, &options, console)?;
        let summary = Summary::of_trips(rows_read, &trips).with_outliers(&outliers, &options);
        results.write(&tables::outliers(&trips, &outliers, &self.cutting.keep), &SHOWN, &summary, console)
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
    let above = outliers.threshold().map(|threshold| format!(", above a score of {threshold:.2}"));
    console.note(format_args!(
        "Scored {} in {}; flagged {}{}",
        counted(outliers.scored(), "trip"),
        counted(outliers.groups(), "group"),
        indicatif::HumanCount(outliers.flagged() as u64),
        above.unwrap_or_default()
    ));
    Ok(outliers)
}
