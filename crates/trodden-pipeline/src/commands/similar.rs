use std::num::NonZeroUsize;

use trodden::Trips;
use trodden_io::{Table, message, option, tables};

use crate::{
    Error, Files, GroupedTrips, Listener, Log, Outcome, Result, Results, Source, options,
    options::{GroupedInput, TableOutputs, ValueKind},
    stages::{Extras, Loaded},
};

const LISTED: usize = 10;

options! {
    /// List the trips of its group that are nearest to a given one
    pub struct Similar {
        /// The trip, by its id in the results of `trodden trips`. It must be given
        to: Option<String> => shown_as("TRIP").taking(ValueKind::Id).signed(),
        /// Its object, where trips of several share that id
        of: Option<String> => shown_as("OBJECT").taking(ValueKind::Id),
        /// How many to list
        top: Option<NonZeroUsize> => by_default(LISTED),
        /// The files to write.
        files: TableOutputs,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// What [`Similar`] finds.
#[derive(Debug)]
pub struct Nearest {
    /// The trips.
    pub input: GroupedTrips,
    /// The index of each of the nearest, with its distance in metres.
    pub nearest: Vec<(usize, f64)>,
}

impl Similar {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<Nearest>> {
        let id =
            self.to.as_deref().ok_or_else(|| Error::Option(message!["name the trip with ", option("to")]))?;
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let Loaded { input, summary, roles, .. } = self.input.load(source, Extras::default(), &log)?;
        let trip = self.find(id, &input.trips)?;
        let nearest =
            input.grouped().similar(trip, self.top.map_or(LISTED, NonZeroUsize::get)).map_err(|why| {
                Error::Data(message![
                    "that trip has no group (",
                    why.reason(),
                    "); ",
                    input.widening_advice()
                ])
            })?;
        files.conclude(Nearest { input, nearest }, summary, roles, None, log)
    }

    fn find(&self, id: &str, trips: &Trips) -> Result<usize> {
        let is_meant = |&trip: &usize| {
            tables::trip_id(trips, trip) == id
                && self.of.as_deref().is_none_or(|object| *trips.get(trip).track.object == *object)
        };
        let example = tables::trip_id(trips, 0);
        match (0..trips.len()).filter(is_meant).collect::<Vec<_>>()[..] {
            [trip] => Ok(trip),
            [] => Err(Error::Data(message![
                "there is no trip `{id}`; `trodden trips` lists their ids, such as `{example}`"
            ])),
            _ => Err(Error::Data(message![
                "several trips are called `{id}`; name the object with ",
                option("of")
            ])),
        }
    }
}

impl Results for Nearest {
    fn table(&self) -> Table<'_> {
        tables::similar(&self.nearest, &self.input.trips, &self.input.kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["rank", "distance_m", "trip", "length_m"]
    }
}
