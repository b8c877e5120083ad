use std::{collections::HashSet, path::PathBuf};

use anyhow::Context;
use trodden::{
    OutlierOptions, Trips,
    simulate::{Fare, Scenario, Simulation, cab_name},
};
use trodden_io::tables;

use super::outliers;
use crate::{
    console::{Console, counted},
    options::{Outputs, TripArgs, preview},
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
        let write = |name: &str, table: &trodden_io::Table<'_>| {
            let output = Outputs::beside(&[]).table(Some(&folder.join(name)))?;
            output.map_or(Ok(()), |output| output.write(table, console))
        };

        let scenario = Scenario { seed: self.seed, ..Scenario::default() };
        let (fixes, fares) = Simulation::new(&scenario)?.into_fixes();
        let (cabs, size) = (counted(scenario.cabs, "cab"), counted(fixes.len(), "fix"));
        console.note(format_args!("This data is simulated: {cabs} in an invented city, {size}"));

        let trips = TripArgs::default().find_trips(&fixes, console)?;
        let outliers = outliers::score(&trips, &OutlierOptions::default(), console)?;
        console.note(against_truth(&trips, &outliers, &fares));
        let table = tables::outliers(&trips, &outliers, &[]);
        write("trips.csv", &table)?;
        Ok(preview(&table, &outliers::SHOWN)?)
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
