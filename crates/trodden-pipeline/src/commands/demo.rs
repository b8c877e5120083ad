use std::{collections::HashSet, path::PathBuf};

use trodden::{
    CorridorOptions, OutlierOptions, TripOptions,
    corridors::{StreamOptions, StreamRules},
    simulate::{Fare, Scenario, Simulation, cab_name},
};
use trodden_io::Summary;
use trodden_report::Report;

use super::{CorridorSets, Corridors, FoundSet, Ranked};
use crate::{
    Error, Files, GroupedTrips, Listener, Log, Outcome, Result, Results, counted, options,
    options::{Destination, TableOutputs},
    stages,
};

const FOLDER: &str = "trodden-demo";

options! {
    /// Try Trodden on a simulated taxi fleet
    pub struct Demo {
        /// Where to write the results
        output: Option<PathBuf> => short('o').shown_as("FOLDER").by_default(FOLDER),
        /// The same seed gives the same city and the same fixes
        seed: Option<u64> => by_default(Scenario::default().seed),
    }
}

impl Demo {
    /// Runs both engines, writes their tables and a map of both, and returns the ranking.
    pub fn run(&self, listener: &dyn Listener) -> Result<Outcome<Ranked>> {
        let folder = self.output.clone().unwrap_or_else(|| FOLDER.into());
        std::fs::create_dir_all(&folder).map_err(|cause| Error::Io {
            action: "create",
            name: folder.display().to_string(),
            cause,
        })?;
        let file = |name: &str| Some(Destination::File(folder.join(name)));
        let trip_files = Files::open(&TableOutputs { output: file("trips.csv"), summary: None }, [])?;
        let mut corridor_outputs = Corridors::default();
        corridor_outputs.files.output = file("corridors.geojson");
        corridor_outputs.map.report = file("report.html");
        let corridor_files = Files::open(&corridor_outputs, [])?;

        let log = Log::new(listener);
        let scenario =
            Scenario { seed: self.seed.unwrap_or(Scenario::default().seed), ..Scenario::default() };
        let (fixes, fares) = Simulation::new(&scenario)?.into_fixes();
        let cabs = counted(scenario.cabs, "cab");
        log.note(format!(
            "This data is simulated: {cabs} in an invented city, {}",
            counted(fixes.len(), "fix")
        ));

        let options = OutlierOptions::default();
        let trips = stages::cut_trips(&fixes, &TripOptions::default(), None, &log)?;
        let outliers = trodden::find_outliers(&trips, &options, listener)?;
        let summary = Summary::of_trips(fixes.rows_read(), &trips)
            .with_groups(&options.groups)
            .with_outliers(&trips, &outliers, &options);
        let ranked = Ranked {
            input: GroupedTrips { trips, groups: options.groups, kept: Vec::new() },
            outliers,
            model: None,
        };
        stages::note_scores(&ranked.input, &ranked.outliers, &log)?;
        log.note(against_truth(&ranked, &fares));
        let page = Report::new("A simulated taxi fleet", &fixes, None);
        let page = page.with_outliers(&ranked.input.trips, &ranked.outliers, &ranked.table(), &summary);
        let outcome = trip_files.conclude(ranked, summary, Vec::new(), None, log)?;

        let log = Log::new(listener);
        let options = CorridorOptions::default();
        let rules = StreamRules::derive(&fixes, &StreamOptions::default());
        let stream = stages::summarise(fixes, rules, &log)?;
        let set = FoundSet::draw(&stream, &options, false, &log)?;
        let summary = Summary::of_stream(&stream, &options).with_corridors(&set.corridors);
        let found = CorridorSets { sets: vec![set], space: rules.space };
        let page = page.with_corridors(&found.corridors(), &summary);
        let Outcome { notes, page, .. } =
            corridor_files.conclude(found, summary, Vec::new(), Some(page), log)?;
        Ok(Outcome { notes: [outcome.notes, notes].concat(), page, ..outcome })
    }
}

fn against_truth(Ranked { input, outliers, .. }: &Ranked, fares: &[Fare]) -> String {
    let unusual = fares.iter().filter(|fare| fare.oddity.is_some());
    let planted: HashSet<_> = unusual.map(|fare| (cab_name(fare.cab), fare.start_time)).collect();
    let flagged = outliers.ranking()[..outliers.flagged()].iter().map(|&trip| input.trips.get(trip as usize));
    let found =
        flagged.filter(|trip| planted.contains(&(trip.track.object.to_string(), trip.start_time()))).count();
    format!(
        "The flags hold {found} of the {} that the simulation planted",
        counted(planted.len(), "unusual fare")
    )
}
