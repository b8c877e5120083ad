use anyhow::{Result, ensure};
use trodden::Grouped;
use trodden_io::tables;

use crate::{
    console::{Console, counted},
    options::{Extras, GroupedArgs, Loaded, OutputArgs, Outputs, widening_advice},
};

/// Label trips from examples among them
///
/// A trip with a value in the label column is an example. Each other trip gets the label of the nearest
/// examples in its group.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trodden classify examples.csv today.csv --label route -o labelled.csv")]
pub(crate) struct Classify {
    /// The column of labels, which is empty on the trips to be labelled
    #[arg(long, value_name = "COL", default_value = "label")]
    label: String,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

impl Classify {
    pub fn run(&self, console: &Console) -> Result<()> {
        let results = Outputs::beside(&self.source.input.paths).results(&self.output)?;
        let Loaded { trips, groups, summary, .. } = self.source.load_from(
            &self.source.input,
            Extras { label: Some(&self.label), ..Extras::default() },
            console,
        )?;
        let label = |trip| self.source.label_of(&trips, trip);
        let are_examples: Vec<bool> = (0..trips.len()).map(|trip| !label(trip).is_empty()).collect();
        let predictions = Grouped::new(&trips, &groups).classify(label);
        let examples = are_examples.iter().filter(|&&is_example| is_example).count();
        ensure!(
            examples > 0,
            "no trip has a value in the column `{}`; name the examples' column with --label",
            self.label
        );
        let labelled = predictions
            .iter()
            .zip(&are_examples)
            .filter(|(found, is_example)| found.is_some() && !**is_example)
            .count();
        console.note(format_args!(
            "Labelled {} from {}",
            counted(labelled, "trip"),
            counted(examples, "example")
        ));
        if labelled + examples < trips.len() {
            let rest = counted(trips.len() - labelled - examples, "trip");
            console.warn(format_args!("{rest} had no group with an example; {}", widening_advice(&groups)));
        }
        let table = tables::predictions(&predictions, &are_examples, &trips, &self.source.cutting.keep);
        let summary = summary.counting("examples", examples).counting("labelled", labelled);
        results.write(&table, &["trip", "label", "confidence", "distance_m", "example"], &summary, console)
    }
}
