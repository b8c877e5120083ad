use trodden::mipo::Prediction;
use trodden_io::{Table, message, option, tables};

use crate::{
    Error, Files, GroupedTrips, Listener, Log, Outcome, Result, Results, Source, counted, options,
    options::{GroupedInput, TableOutputs},
    stages::{Extras, Loaded},
};

pub(super) const LABEL: &str = "label";

options! {
    /// Label trips from examples among them
    ///
    /// A trip with a value in the label column is an example. Each other trip gets the label of the nearest
    /// examples in its group.
    pub struct Classify {
        /// The column of labels, which is empty on the trips to be labelled
        label: Option<String> => by_default(LABEL),
        /// The files to write.
        files: TableOutputs,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// What [`Classify`] finds.
#[derive(Debug)]
pub struct Labelled {
    /// The trips.
    pub input: GroupedTrips,
    /// For each, its label if its group has an example.
    pub predictions: Vec<Option<Prediction>>,
    /// For each, whether it came with its label.
    pub are_examples: Vec<bool>,
}

impl Classify {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<Labelled>> {
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let column = self.label.as_deref().unwrap_or(LABEL);
        let extras = Extras { label: Some(column), ..Extras::default() };
        let Loaded { input, summary, roles, .. } = self.input.load(source, extras, &log)?;
        let are_examples = Vec::from_fn(input.trips.len(), |trip| !input.label_of(trip).is_empty());
        let examples = are_examples.iter().filter(|&&is_example| is_example).count();
        if examples == 0 {
            return Err(Error::Data(message![
                "no trip has a value in the column `{column}`; name the examples' column with ",
                option("label")
            ]));
        }
        let predictions = input.grouped().classify(|trip| input.label_of(trip));
        let is_labelled = |&trip: &usize| predictions[trip].is_some() && !are_examples[trip];
        let labelled = (0..input.trips.len()).filter(is_labelled).count();
        log.note(format!("Labelled {} from {}", counted(labelled, "trip"), counted(examples, "example")));
        if labelled + examples < input.trips.len() {
            let rest = counted(input.trips.len() - labelled - examples, "trip");
            log.warn(message!["{rest} had no group with an example; ", input.widening_advice()]);
        }
        let summary = summary.counting("examples", examples).counting("labelled", labelled);
        files.conclude(Labelled { input, predictions, are_examples }, summary, roles, None, log)
    }
}

impl Results for Labelled {
    fn table(&self) -> Table<'_> {
        tables::predictions(&self.predictions, &self.are_examples, &self.input.trips, &self.input.kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["trip", "label", "confidence", "distance_m", "example"]
    }
}
