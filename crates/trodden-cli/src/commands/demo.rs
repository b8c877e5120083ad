use std::{collections::HashSet, path::PathBuf};

use anyhow::Context;
use trodden::{
    CorridorOptions, OutlierOptions, StreamOptions, StreamRules, Trips,
    simulate::{Fare, Scenario, Simulation, cab_name},
};
use trodden_io::{
    Summary, Table,
    tables::{self, CorridorSet},
};
use trodden_report::Report;

use super::{corridors, outliers};
use crate::{
    console::{Console, counted},
    options::{Outputs, ReportArgs, TripArgs, preview},
};

/// Try Trodden on a simulated taxi fleet
#[derive(Debug, clap::Args)]
pub(crate) struct Demo {
    /// Where to write the results
    #[arg(short, long, value_name = "FOLDER", default_value = "trodden-demo")]
    output: PathBuf,
    /// The same seed gives the same city and the same fixes
    #[arg(long, value_name = "N", default_value_t = Scenario::default().seed)]
    seed: u64,
}

impl Demo {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        let folder = &self.output;
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let mut outputs = Outputs::beside(&[]);
        let mut write = |name: &str, table: &Table<'_>| {
            outputs.table(Some(&folder.join(name)))?.map_or(Ok(()), |output| output.write(table, console))
        };

        let scenario = Scenario { seed: self.seed, ..Scenario::default() };
        let (fixes, fares) = Simulation::new(&scenario)?.into_fixes();
        let (cabs, size) = (counted(scenario.cabs, "cab"), counted(fixes.len(), "fix"));
        console.note(format_args!("This data is simulated: {cabs} in an invented city, {size}"));
        let page = Report::new("A simulated taxi fleet", &fixes, None);

        let (trips, options) =
            (TripArgs::default().find_trips(&fixes, None, console)?, OutlierOptions::default());
        let outliers = trodden::find_outliers(&trips, &options, console)?;
        outliers::note_scores(&trips, &outliers, &options.groups, console)?;
        console.note(against_truth(&trips, &outliers, &fares));
        let ranking = tables::outliers(&trips, &outliers, None, &[]);
        let summary = Summary::of_trips(fixes.len() as u64, &trips)
            .with_groups(&options.groups)
            .with_outliers(&trips, &outliers, &options);
        let page = page.with_outliers(&trips, &outliers, &ranking, &summary);
        write("trips.csv", &ranking)?;

        let (rules, options) =
            (StreamRules::derive(&fixes, &StreamOptions::default()), CorridorOptions::default());
        let stream = corridors::summarise(fixes, rules, console)?;
        let found = stream.corridors(&options, console)?;
        corridors::note_corridors(&found, console);
        let sets = [CorridorSet::of(&found.all)];
        let page = page.with_corridors(&sets, &Summary::of_stream(&stream, &options).with_corridors(&found));
        write("corridors.geojson", &tables::corridors(&sets, rules.space))?;

        let report =
            ReportArgs { report: Some(folder.join("report.html")), tiles: None }.open(&mut outputs)?;
        report.map_or(Ok(()), |report| report.write(&page, console))?;
        Ok(preview(&ranking, &outliers::SHOWN)?)
    }
}

fn against_truth(trips: &Trips, outliers: &trodden::Outliers, fares: &[Fare]) -> String {
    let unusual = fares.iter().filter(|fare| fare.oddity.is_some());
    let planted: HashSet<_> = unusual.map(|fare| (cab_name(fare.cab), fare.start_time)).collect();
    let flagged = outliers.ranking()[..outliers.flagged()].iter().map(|&trip| trips.get(trip as usize));
    let found =
        flagged.filter(|trip| planted.contains(&(trip.track.object.to_string(), trip.start_time()))).count();
    format!(
        "The flags hold {found} of the {} that the simulation planted",
        counted(planted.len(), "unusual fare")
    )
}
