use trodden_io::{Table, message, tables};

use crate::{
    Error, Files, GroupedTrips, Listener, Log, Outcome, Result, Results, Source, counted, options,
    options::{Featuring, GroupedInput, TableOutputs},
    stages::{Extras, Loaded},
};

options! {
    /// Write MiPo's table: a row of numbers for each trip that has a group
    pub struct Features: "Features" {
        /// The files to write.
        files: TableOutputs,
        /// Scale the columns within each group, as detectors get them
        scaled: bool,
        /// Which features a trip gets.
        featuring: Featuring,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// What [`Features`] finds.
#[derive(Debug)]
pub struct FeatureTable {
    /// The trips.
    pub input: GroupedTrips,
    /// The rows of those that have a group.
    pub features: trodden::mipo::Features,
}

impl Features {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<FeatureTable>> {
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let Loaded { input, summary, roles, .. } = self.input.load(source, Extras::default(), &log)?;
        let options = self.featuring.options();
        let features = input.grouped().features(&options, self.scaled)?;
        if features.trips.is_empty() {
            return Err(Error::Data(message!["no trip has a group; ", input.widening_advice()]));
        }
        log.note(format!("Described {} that have a group", counted(features.trips.len(), "trip")));
        let summary = summary.with_features(&options, &input.trips);
        files.conclude(FeatureTable { input, features }, summary, roles, None, log)
    }
}

impl Results for FeatureTable {
    fn table(&self) -> Table<'_> {
        tables::features(&self.features, &self.input.trips, &self.input.kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["trip", "group", "distance_1", "distance_2", "distance_3"]
    }
}
