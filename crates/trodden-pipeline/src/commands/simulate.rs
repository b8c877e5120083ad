use std::{
    io,
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use trodden::{
    Fix, Period, Point, Time,
    simulate::{Fare, Scenario, Simulation},
};
use trodden_io::{Summary, Table, tables};

use crate::{
    Files, Listener, Log, Message, Outcome, Result, Results, counted,
    files::AddPart,
    options,
    options::{Destination, Value, ValueKind},
};

options! {
    /// Make the GPS fixes of an invented taxi fleet, with known unusual fares
    pub struct Simulate {
        /// Write the fixes, in time order, as .csv, .parquet or .ndjson
        output: Option<Destination> => short('o'),
        /// Write what is unusual about each fare
        labels: Option<Destination>,
        /// Write the roads that usual routes run along
        roads: Option<Destination>,
        /// Fares of the whole fleet; each makes about 90 fixes
        trips: Option<usize> => by_default(Scenario::default().fares),
        /// Cabs
        objects: Option<usize> => by_default(Scenario::default().cabs),
        /// Replace each cab by one of a new name after this many fares
        shift: Option<NonZeroUsize>,
        /// Write the fixes as their time comes, at this many times the speed of the clock
        pace: Option<Pace> => excluding(&["output"]),
        /// Places that fares run between, from 2 to 40
        stands: Option<usize> => by_default(Scenario::default().stands),
        /// The share of fares that are unusual
        unusual: Option<f64> => shown_as("SHARE").by_default(Scenario::default().unusual_share),
        /// The time between two fixes of a cab
        interval: Option<Period> => by_default(Scenario::default().interval),
        /// The same seed gives the same city and the same fixes
        seed: Option<u64> => by_default(Scenario::default().seed),
    }
}

/// How many times as fast as the clock a simulation runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pace(f64);

impl Value for Pace {
    const KIND: ValueKind = ValueKind::Number;
    const PLACEHOLDER: &str = "FACTOR";

    fn parse(text: &str) -> Result<Self, Message> {
        let factor = text.trim_suffix('x').parse().ok().filter(|factor| (0.01..=1e9).contains(factor));
        factor.map(Self).ok_or_else(|| "write a factor from 0.01, such as 60".into())
    }
}

/// What [`Simulate`] makes besides the fixes, which are too many to keep.
#[derive(Debug)]
pub struct Simulated {
    /// The truth about each fare, if `labels` asked for it.
    pub fares: Vec<Fare>,
    /// The roads that usual routes run along.
    pub roads: Vec<Vec<Point>>,
}

impl Simulate {
    /// Runs the command. Unless `output` names a file, the fixes go to `take`, some at a time.
    pub fn run(
        &self,
        take: &mut dyn FnMut(&Table<'_>) -> io::Result<()>,
        listener: &dyn Listener,
    ) -> Result<Outcome<Simulated>> {
        let scenario = self.scenario();
        let mut simulation = Simulation::new(&scenario)?;
        let mut files = Files::open(self, [])?;
        let log = Log::new(listener);
        let mut found = Simulated { fares: Vec::new(), roads: simulation.busy_roads() };
        let mut fixes = 0;
        let mut start = None;
        listener.begin("Simulating", scenario.fares as u64);
        files.stream_main_table(&tables::fixes(&[]), take, &log, |add| {
            for slice in simulation.by_ref() {
                self.add_when_due(&slice.fixes, &mut start, add)?;
                listener.advance(slice.fares.len() as u64).map_err(io::Error::other)?;
                fixes += slice.fixes.len();
                found.fares.extend(slice.fares.into_iter().filter(|_| self.labels.is_some()));
            }
            Ok(())
        })?;
        log.note(format!("Simulated {} in {}", counted(scenario.fares, "fare"), counted(fixes, "fix")));
        let summary = Summary::default().counting("trips", scenario.fares).counting("fixes", fixes);
        files.conclude(found, summary, Vec::new(), None, log)
    }

    fn scenario(&self) -> Scenario {
        let unset = Scenario::default();
        Scenario {
            fares: self.trips.unwrap_or(unset.fares),
            cabs: self.objects.unwrap_or(unset.cabs),
            stands: self.stands.unwrap_or(unset.stands),
            unusual_share: self.unusual.unwrap_or(unset.unusual_share),
            interval: self.interval.unwrap_or(unset.interval),
            shift_fares: self.shift,
            seed: self.seed.unwrap_or(unset.seed),
        }
    }

    /// `start` is when the first fix was written, and its time.
    fn add_when_due(
        &self,
        fixes: &[(u32, Fix)],
        start: &mut Option<(Instant, Time)>,
        add: AddPart<'_>,
    ) -> io::Result<()> {
        let Some(Pace(pace)) = self.pace else { return add(&tables::fixes(fixes)) };
        for due in fixes.chunk_by(|a, b| a.1.time == b.1.time) {
            let time = due[0].1.time;
            let (clock, first) = *start.get_or_insert((Instant::now(), time));
            std::thread::sleep(
                Duration::from_secs_f64(time.seconds_since(first) / pace).saturating_sub(clock.elapsed()),
            );
            add(&tables::fixes(due))?;
        }
        Ok(())
    }
}

impl Results for Simulated {
    /// It has the columns of the fixes, and no rows.
    fn table(&self) -> Table<'_> {
        tables::fixes(&[])
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &[]
    }

    fn with_further_table(&self, name: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        match name {
            "labels" => take(&[tables::fares(&self.fares)]),
            "roads" => take(&[tables::roads(&self.roads)]),
            _ => Ok(()),
        }
    }
}
