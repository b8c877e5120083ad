use trodden_io::{Summary, tables};

use crate::{
    console::Console,
    options::{InputArgs, OutputArgs, Outputs, TripArgs},
};

const EXAMPLES: &str = "\
Examples:
  trodden trips fleet.csv -o trips.geojson
  trodden trips ais.csv.gz --gap 30min --stop off --summary rows.json
  trodden trips cabs/ --columns lat,lon,occupied,time";

/// Clean the fixes and cut them into trips
///
/// A trip column is taken as it is. Otherwise trips are cut by the meter flag, or else at gaps and stops.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Trips {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    cutting: TripArgs,
    #[command(flatten, next_help_heading = None)]
    input: InputArgs,
}

impl Trips {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        let results = Outputs::beside(&self.input.paths).results(&self.output)?;
        let input = self.input.read(&self.cutting.keep, None, None, console)?;
        let trips = self.cutting.find_trips(&input.fixes, None, console)?;
        let shown = ["trip", "object", "start_time", "points", "length_m", "duration_s"];
        let summary = Summary::of_trips(input.rows_read(), &trips);
        results.write(&tables::trips(&trips, &self.cutting.keep), &shown, &summary, console)
    }
}
