use trodden::mipo::{Alteration, InjectOptions, Injected};
use trodden_io::{Table, message, tables};

use crate::{
    Error, Files, GroupedTrips, Listener, Log, Message, Outcome, Result, Results, Source, counted,
    log::with_commas,
    options,
    options::{GroupedInput, TableOutputs, Value, ValueKind, choices},
    stages::{Extras, Loaded},
};

const KINDS: [Alteration; 3] = [Alteration::Detour, Alteration::Perturbation, Alteration::RouteSwitch];
const SHARE: f64 = 0.05;
const SEED: u64 = 1;

options! {
    /// Alter some trips into labelled outliers, and write the fixes of all trips
    pub struct Inject {
        /// The alterations, which are used in turn
        kinds: Vec<Alteration> => shown_as("KINDS").by_default("detour,perturbation,route-switch"),
        /// The share of the trips to alter, as 0.05 or 5%
        share: Option<Share> => by_default(SHARE),
        /// The same seed alters the same trips in the same way
        seed: Option<u64> => by_default(SEED),
        /// The files to write.
        files: TableOutputs,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

choices!(Alteration {
    "detour" => Alteration::Detour, "Shift a stretch sideways by 200 to 2,000 m";
    "perturbation" => Alteration::Perturbation, "Move three in five fixes by up to 200 m";
    "route-switch" => Alteration::RouteSwitch, "Join the start to the end of another trip of the group";
    "doubling-back" => Alteration::DoublingBack, "Drive a quarter of the way back, and on again";
    "thinning" => Alteration::Thinning, "Drop every second fix, which is harmless and labelled 0";
});

/// A part of 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share(pub f64);

impl Value for Share {
    const KIND: ValueKind = ValueKind::Number;
    const PLACEHOLDER: &str = "SHARE";

    fn parse(text: &str) -> Result<Self, Message> {
        let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        number
            .parse::<f64>()
            .map(|number| Self(number / whole))
            .map_err(|_| "write a share such as 0.05 or 5%".into())
    }
}

/// What [`Inject`] makes.
#[derive(Debug)]
pub struct Altered {
    /// The trips as they were.
    pub input: GroupedTrips,
    /// Those that were altered.
    pub injected: Vec<Injected>,
}

impl Inject {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<Altered>> {
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let Loaded { input, summary, roles, .. } = self.input.load(source, Extras::default(), &log)?;
        let injected = input.grouped().inject(&InjectOptions {
            alterations: if self.kinds.is_empty() { KINDS.into() } else { self.kinds.clone() },
            share: self.share.map_or(SHARE, |share| share.0),
            seed: self.seed.unwrap_or(SEED),
        })?;
        if injected.is_empty() {
            return Err(Error::Data(message![
                "no trip was altered; it takes a group, eight fixes and, for a switch, another route; ",
                input.widening_advice()
            ]));
        }
        log.note(format!(
            "Altered {} of {}",
            with_commas(injected.len()),
            counted(input.trips.len(), "trip")
        ));
        let summary = summary.counting("altered", injected.len());
        files.conclude(Altered { input, injected }, summary, roles, None, log)
    }
}

impl Results for Altered {
    fn table(&self) -> Table<'_> {
        tables::injected_fixes(&self.injected, &self.input.trips, &self.input.kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["trip", "time", "label", "kind"]
    }
}
