use anyhow::{Result, ensure};
use trodden::Grouped;
use trodden_io::tables;

use crate::{
    console::{Console, counted},
    options::{FeatureArgs, GroupedArgs, Loaded, OutputArgs, Outputs, widening_advice},
};

const EXAMPLES: &str = "\
Examples:
  trodden features airport.csv --single-group -o table.parquet
  trodden features airport.csv --single-group --features paper --bins 25 --scaled";

/// Write MiPo's table: a row of numbers for each trip that has a group
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Features {
    #[command(flatten)]
    output: OutputArgs,
    /// Scale the columns within each group, as detectors get them
    #[arg(long)]
    scaled: bool,
    #[command(flatten)]
    form: FeatureArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

impl Features {
    pub fn run(&self, console: &Console) -> Result<()> {
        let results = Outputs::beside(&self.source.input.paths).results(&self.output)?;
        let Loaded { trips, groups, summary, .. } = self.source.load(console)?;
        let features = Grouped::new(&trips, &groups).features(&self.form.options(), self.scaled)?;
        ensure!(!features.trips.is_empty(), "no trip has a group; {}", widening_advice(&groups));
        console.note(format_args!("Described {} that have a group", counted(features.trips.len(), "trip")));
        let table = tables::features(&features, &trips, &self.source.cutting.keep);
        let shown = ["trip", "group", "distance_1", "distance_2", "distance_3"];
        results.write(&table, &shown, &summary.with_features(&self.form.options(), &trips), console)
    }
}
