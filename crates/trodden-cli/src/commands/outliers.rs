use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Result, bail, ensure};
use trodden::{Grouping, OutlierOptions, Scorer, Trips, Unscored, tabular::Threshold};
use trodden_io::{Error, tables};

use crate::{
    console::{Console, counted},
    options::{GroupedArgs, Loaded, MethodArgs, OutputArgs, Outputs, ReportArgs, count, widening_advice},
};

pub(super) const SHOWN: [&str; 5] = ["rank", "score", "trip", "kind", "reason"];

const EXAMPLES: &str = "\
Examples:
  trodden outliers taxis.parquet -o trips.csv --report trips.html --by-object drivers.csv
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
    scoring: ScoringArgs,
    #[command(flatten)]
    settings: MethodArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Scores and flags")]
struct ScoringArgs {
    /// Flag the N most unusual trips [default: those above a threshold drawn from the scores]
    #[arg(long, value_name = "N", value_parser = count)]
    top: Option<NonZeroUsize>,
    /// Draw that threshold by one of the published two-stage rules
    #[arg(long, value_name = "RULE", conflicts_with = "top")]
    threshold: Option<ThresholdArg>,
    /// Score by a published method: knn, lof, abod, odin, nc, mod, mod+, dod, dod+, iforest, mcd, svm, pca,
    /// copod or rod on MiPo's features, several of those with commas, or ibat, iboat, rapidlof or atdc
    #[arg(long, value_name = "NAME")]
    detector: Option<Scorer>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum ThresholdArg {
    /// The median plus 3 deviations from it
    Mad,
    /// The mean plus 3 standard deviations
    Sd,
    /// The upper quartile plus 1.5 interquartile ranges
    Iqr,
}

impl Outliers {
    pub fn run(&self, console: &Console) -> Result<()> {
        if self.settings.are_set() && self.scoring.detector.is_none() {
            let problem = "--features, --bins, --neighbours and the like set a published method; choose one, such as --detector lof";
            bail!(Error::Option(problem.to_owned()));
        }
        if self.settings.are_tabular() && matches!(self.scoring.detector, Some(Scorer::Baseline(_))) {
            bail!(Error::Option(
                "that --detector works on the trips, and has no use for features or --smoothing".to_owned()
            ));
        }
        let mut outputs = Outputs::beside(&self.source.input.paths);
        let (results, report) = (outputs.results(&self.output)?, self.report.open(&mut outputs)?);
        let (stretches, by_object) =
            (outputs.table(self.stretches.as_deref())?, outputs.table(self.by_object.as_deref())?);
        let Loaded { trips, groups, summary, page } =
            self.source.load_from(&self.source.input, None, report.as_ref(), console)?;
        let options = OutlierOptions {
            groups,
            method: self.scoring.detector.clone().map(|scorer| self.settings.options(scorer)),
            threshold: self.scoring.threshold.map(|rule| match rule {
                ThresholdArg::Mad => Threshold::Mad(3.0),
                ThresholdArg::Sd => Threshold::Sd(3.0),
                ThresholdArg::Iqr => Threshold::Iqr(1.5),
            }),
            top: self.scoring.top.map(NonZeroUsize::get),
        };

        let outliers = score(&trips, &options, console)?;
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
        results.write(&table, &SHOWN, &summary, console)
    }
}

/// Scores the trips, and says what came of it.
pub(super) fn score(trips: &Trips, options: &OutlierOptions, console: &Console) -> Result<trodden::Outliers> {
    let (outliers, advice) =
        (trodden::find_outliers(trips, options, console)?, widening_advice(&options.groups));
    if outliers.scored() == 0 {
        let inside = outliers.verdicts().iter().filter(|verdict| **verdict == Err(Unscored::NoPeers)).count();
        ensure!(
            !matches!(options.groups.grouping, Grouping::Between { .. }),
            "only {} from the source to the destination, and 3 are needed; {advice}",
            counted(inside, "trip")
        );
        console.alert("warning", format_args!("no trip has enough similar ones to be scored; {advice}"));
        return Ok(outliers);
    }
    if options.groups.grouping == Grouping::Automatic && 2 * outliers.scored() < trips.len() {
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
    Ok(outliers)
}
