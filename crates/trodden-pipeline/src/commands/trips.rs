use trodden_io::{ReadOptions, Summary, Table, tables};

use crate::{
    Files, Listener, Log, Outcome, Result, Results, Source, options,
    options::{Cutting, TableOutputs},
    stages,
};

options! {
    /// Clean the fixes and cut them into trips
    ///
    /// A trip column is followed. Otherwise trips are cut by the meter flag, or else at gaps and stops.
    pub struct Trips {
        /// The files to write.
        files: TableOutputs,
        /// From rows to trips.
        cutting: Cutting,
    }
}

/// What [`Trips`] finds.
#[derive(Debug)]
pub struct CutTrips {
    /// All of them.
    pub trips: trodden::Trips,
    kept: Vec<String>,
}

impl Trips {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<CutTrips>> {
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let kept = self.cutting.keep.clone();
        let reading =
            ReadOptions { keep: kept.clone(), ..self.cutting.reading.options(source.first_table())? };
        let input = stages::read(source, &reading, &log)?;
        let trips = stages::cut_trips(&input.fixes, &self.cutting.options(), None, &log)?;
        let summary = Summary::of_trips(input.rows_read(), &trips);
        drop(input.fixes);
        files.conclude(CutTrips { trips, kept }, summary, input.roles, None, log)
    }
}

impl Results for CutTrips {
    fn table(&self) -> Table<'_> {
        tables::trips(&self.trips, &self.kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["trip", "object", "start_time", "points", "length_m", "duration_s"]
    }
}
