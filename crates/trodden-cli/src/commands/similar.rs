use std::num::NonZeroUsize;

use anyhow::{Result, anyhow, bail};
use trodden::Grouped;
use trodden_io::tables;

use crate::{
    console::Console,
    options::{GroupedArgs, Loaded, OutputArgs, Outputs, count, widening_advice},
};

/// List the trips of its group that are nearest to a given one
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  trodden similar fleet.csv --to cab-7@2025-06-02T08:15:00Z -o alike.geojson"
)]
pub(crate) struct Similar {
    /// The trip, by its id in the results of `trodden trips`
    #[arg(long, value_name = "TRIP", allow_hyphen_values = true)]
    to: String,
    /// Its object, where trips of several share that id
    #[arg(long, value_name = "OBJECT")]
    of: Option<String>,
    /// How many to list
    #[arg(long, value_name = "N", default_value = "10", value_parser = count)]
    top: NonZeroUsize,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

impl Similar {
    pub fn run(&self, console: &Console) -> Result<()> {
        let results = Outputs::beside(&self.source.input.paths).results(&self.output)?;
        let Loaded { trips, groups, summary, .. } = self.source.load(console)?;
        let is_meant = |&trip: &usize| {
            tables::trip_id(&trips, trip) == self.to
                && self.of.as_deref().is_none_or(|object| *trips.get(trip).track.object == *object)
        };
        let trip = match (0..trips.len()).filter(is_meant).collect::<Vec<_>>()[..] {
            [trip] => trip,
            [] => bail!(
                "there is no trip `{}`; `trodden trips` lists their ids, such as `{}`",
                self.to,
                tables::trip_id(&trips, 0)
            ),
            _ => bail!("several trips are called `{}`; name the object with --of", self.to),
        };
        let nearest = Grouped::new(&trips, &groups).similar(trip, self.top.get());
        let nearest = nearest.map_err(|why| {
            anyhow!("that trip has no group ({}); {}", why.reason(), widening_advice(&groups))
        })?;
        let table = tables::similar(&nearest, &trips, &self.source.cutting.keep);
        results.write(&table, &["rank", "distance_m", "trip", "length_m"], &summary, console)
    }
}
