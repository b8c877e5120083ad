use trodden::mipo::Route;
use trodden_io::{Table, message, tables};

use crate::{
    Files, GroupedTrips, Listener, Log, Outcome, Result, Results, Source, counted, options,
    options::{Destination, GroupedInput, MapOutput, TableOutputs},
    stages::{Extras, Loaded},
};

options! {
    /// Find the distinct routes of each group, with their shares and a typical trip
    pub struct Routes: "Output" {
        /// The files to write.
        files: TableOutputs,
        /// The map page.
        map: MapOutput,
        /// Write the route of each trip
        members: Option<Destination>,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// What [`Routes`] finds.
#[derive(Debug)]
pub struct FoundRoutes {
    /// The trips.
    pub input: GroupedTrips,
    /// The routes that they take.
    pub routes: Vec<Route>,
}

impl Routes {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<FoundRoutes>> {
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let extras = Extras { map: Some(&self.map), ..Extras::default() };
        let Loaded { input, summary, roles, page, .. } = self.input.load(source, extras, &log)?;
        let routes = input.grouped().routes();
        let on_routes: usize = routes.iter().map(|route| route.trips.len()).sum();
        log.note(format!(
            "Found {} that {} take",
            counted(routes.len(), "route"),
            counted(on_routes, "trip")
        ));
        if routes.is_empty() {
            log.warn(message!["no three trips take one route; ", input.widening_advice()]);
        }
        let summary = summary.counting("routes", routes.len());
        let page = page.map(|page| page.with_routes(&input.trips, &routes, &summary));
        files.conclude(FoundRoutes { input, routes }, summary, roles, page, log)
    }
}

impl Results for FoundRoutes {
    fn table(&self) -> Table<'_> {
        tables::routes(&self.routes, &self.input.trips)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["route", "group", "trips", "share", "typical_trip", "length_m"]
    }

    fn with_further_table(&self, _: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        take(&[tables::route_members(&self.routes, &self.input.trips, &self.input.kept)])
    }
}
