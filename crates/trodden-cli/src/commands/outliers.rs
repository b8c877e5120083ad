use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use trodden::{GroupOptions, Grouping, Model, OutlierOptions, Scorer, Trips, Unscored};
use trodden_io::{Error, SavedModel, tables};

use crate::{
    console::{Console, counted},
    options::{
        Extras, FlagArgs, GroupedArgs, Loaded, MethodArgs, OutputArgs, Outputs, ReportArgs, load_model,
        widening_advice,
    },
};

pub(super) const SHOWN: [&str; 5] = ["rank", "score", "trip", "kind", "reason"];

const EXAMPLES: &str = "\
Examples:
  trodden outliers taxis.parquet -o trips.csv --report trips.html --by-object drivers.csv
  trodden outliers may.parquet --save-model may.model -o may.csv
  trodden outliers today.csv --model may.model
  trodden outliers airport.csv --single-group --features paper --detector abod
  trodden outliers ais.csv --within VesselType -o trips.csv
  trodden outliers ferries.csv --either-direction --top 20 -o odd.geojson
  trodden outliers taxis.parquet --source -122.387,37.616 --destination -122.408,37.788 --radius 400m";

/// Rank trips by how unusual they are
///
/// Each trip is compared with others between the same places. Every trip gets a row, and one with no
/// score says why.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Outliers {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the odd stretch of each flagged trip as a line
    #[arg(long, value_name = "FILE")]
    stretches: Option<PathBuf>,
    /// Write a row for each driver, vessel or animal, allowing for how many trips each made
    #[arg(long, value_name = "FILE")]
    by_object: Option<PathBuf>,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    flags: FlagArgs,
    #[arg(long, value_name = "NAME", help = format!("Score by a published method: {}", Scorer::choices()))]
    detector: Option<Scorer>,
    #[command(flatten)]
    settings: MethodArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Models")]
struct ModelArgs {
    /// Keep what was learned, to score other trips by. The file holds real locations
    #[arg(long, value_name = "FILE", conflicts_with = "detector")]
    save_model: Option<PathBuf>,
    /// Score by a saved model, with its parameters, groups and threshold
    #[arg(long, value_name = "FILE", conflicts_with_all = LEARNING_OPTIONS)]
    model: Option<PathBuf>,
}

const LEARNING_OPTIONS: [&str; 7] =
    ["save_model", "detector", "threshold", "source", "single_group", "either_direction", "within"];

impl Outliers {
    pub fn run(&self, console: &Console) -> Result<()> {
        if self.settings.are_set() && self.detector.is_none() {
            let problem = "--features, --bins, --neighbours and the like set a published method; choose one, such as --detector lof";
            bail!(Error::Option(problem.into()));
        }
        if self.settings.are_tabular() && matches!(self.detector, Some(Scorer::Baseline(_))) {
            bail!(Error::Option(
                "that --detector works on the trips, and has no use for features or --smoothing".into()
            ));
        }
        let mut outputs = Outputs::beside(self.source.input.paths.iter().chain(&self.models.model));
        let (results, report) = (outputs.results(&self.output)?, self.report.open(&mut outputs)?);
        let (stretches, by_object) =
            (outputs.table(self.stretches.as_deref())?, outputs.table(self.by_object.as_deref())?);
        let (new_model, old_model) = (
            outputs.file(self.models.save_model.as_deref())?,
            load_model(self.models.model.as_deref(), console)?,
        );
        let extras = Extras { report: report.as_ref(), model: old_model.as_ref(), label: None };
        let Loaded { trips, groups, summary, page, within } =
            self.source.load_from(&self.source.input, extras, console)?;
        let options = OutlierOptions {
            groups,
            method: self.detector.clone().map(|scorer| self.settings.options(scorer)),
            threshold: self.flags.threshold(),
            top: self.flags.top(),
        };
        let (learned, outliers) = match &old_model {
            Some(saved) => {
                (None, saved.model.score(&trips, options.groups.within.as_ref(), options.top, console)?)
            }
            None if new_model.is_some() => {
                Model::fit(&trips, &options, console).map(|(model, outliers)| (Some(model), outliers))?
            }
            None => (None, trodden::find_outliers(&trips, &options, console)?),
        };
        if old_model.is_some() && outliers.scored() == 0 {
            console.warn("no trip has peers in the model; check that it learned from the same places");
        } else {
            note_scores(&trips, &outliers, &options.groups, console)?;
        }
        if let Some((sink, model)) = new_model.zip(learned) {
            ensure!(
                outliers.scored() > 0,
                "too few trips are alike for a model to learn from; {}",
                widening_advice(&options.groups)
            );
            sink.save_model(SavedModel { model, within }, console)?;
        }
        let summary = summary.with_outliers(&trips, &outliers, &options);
        let table =
            tables::outliers(&trips, &outliers, options.groups.within.as_ref(), &self.source.cutting.keep);
        if let Some(output) = stretches {
            output.write(&tables::stretches(&trips, &outliers), console)?;
        }
        if let Some(output) = by_object {
            output.write(&tables::objects(&outliers.by_object(&trips)), console)?;
        }
        if let Some((report, page)) = report.zip(page) {
            report.write(&page.with_outliers(&trips, &outliers, &table, &summary), console)?;
        }
        results.write(&table, &SHOWN, &summary, console)?;
        drop(table);
        console.hand_back(|products| products.scored = Some((trips, options.groups, outliers)));
        Ok(())
    }
}

/// Says what came of scoring.
pub(super) fn note_scores(
    trips: &Trips,
    outliers: &trodden::Outliers,
    groups: &GroupOptions,
    console: &Console,
) -> Result<()> {
    let advice = widening_advice(groups);
    if outliers.scored() == 0 {
        let inside = outliers.verdicts().iter().filter(|verdict| **verdict == Err(Unscored::NoPeers)).count();
        ensure!(
            !matches!(groups.grouping, Grouping::Between { .. }),
            "only {} from the source to the destination, and 3 are needed; {advice}",
            counted(inside, "trip")
        );
        console.warn(format_args!("no trip has enough similar ones to be scored; {advice}"));
        return Ok(());
    }
    if groups.grouping == Grouping::Automatic && 2 * outliers.scored() < trips.len() {
        console.note(format_args!("Most trips have too few others between the same places; {advice}"));
    }
    let faults = (0..trips.len())
        .filter_map(|trip| outliers.explanation(trip))
        .filter(|found| found.kind.is_fault())
        .count();
    let faults =
        (faults > 0).then(|| format!("; {} of those are data faults", indicatif::HumanCount(faults as u64)));
    let above = outliers.threshold().map(|threshold| format!(", above a score of {threshold:.2}"));
    console.note(format_args!(
        "Scored {} in {}; flagged {}{}{}",
        counted(outliers.scored(), "trip"),
        counted(outliers.groups(), "group"),
        indicatif::HumanCount(outliers.flagged() as u64),
        above.unwrap_or_default(),
        faults.unwrap_or_default()
    ));
    Ok(())
}
