use std::path::PathBuf;

use anyhow::Result;
use trodden::Grouped;
use trodden_io::tables;

use crate::{
    console::{Console, counted},
    options::{Extras, GroupedArgs, Loaded, OutputArgs, Outputs, ReportArgs, widening_advice},
};

/// Find the distinct routes of each group, with their shares and a typical trip
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trodden routes taxis.parquet -o routes.geojson --report routes.html")]
pub(crate) struct Routes {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the route of each trip
    #[arg(long, value_name = "FILE")]
    members: Option<PathBuf>,
    #[command(flatten)]
    source: GroupedArgs,
}

impl Routes {
    pub fn run(&self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(&self.source.input.paths);
        let (results, report) = (outputs.results(&self.output)?, self.report.open(&mut outputs)?);
        let members = outputs.table(self.members.as_deref())?;
        let Loaded { trips, groups, summary, page, .. } = self.source.load_from(
            &self.source.input,
            Extras { report: report.as_ref(), ..Extras::default() },
            console,
        )?;
        let routes = Grouped::new(&trips, &groups).routes();
        let on_routes: usize = routes.iter().map(|route| route.trips.len()).sum();
        console.note(format_args!(
            "Found {} that {} take",
            counted(routes.len(), "route"),
            counted(on_routes, "trip")
        ));
        if routes.is_empty() {
            console.warn(format_args!("no three trips take one route; {}", widening_advice(&groups)));
        }
        if let Some(output) = members {
            output.write(&tables::route_members(&routes, &trips, &self.source.cutting.keep), console)?;
        }
        let summary = summary.counting("routes", routes.len());
        if let Some((report, page)) = report.zip(page) {
            report.write(&page.with_routes(&trips, &routes, &summary), console)?;
        }
        let shown = ["route", "group", "trips", "share", "typical_trip", "length_m"];
        results.write(&tables::routes(&routes, &trips), &shown, &summary, console)
    }
}
