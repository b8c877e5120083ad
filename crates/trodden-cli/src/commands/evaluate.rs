use std::{num::NonZeroUsize, ops::RangeInclusive, path::PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use trodden::{Grouped, MethodOptions, OutlierOptions, Progress, Quality, Scorer, Silent};
use trodden_io::{
    Error, Summary,
    tables::{self, Evaluation},
};

use crate::{
    console::Console,
    embed::shown_name,
    options::{Extras, GroupedArgs, Loaded, MethodArgs, OutputArgs, Outputs, count},
};

const EXAMPLES: &str = "\
Examples:
  trodden evaluate sets/*.csv --method default --method lof --method ibat --features paper
  trodden evaluate labelled.csv --method lof --features paper --grid --cells grid.csv";

/// Measure methods on trips that are labelled 1 for an outlier and 0 otherwise
///
/// Each input is a data set of its own. The labels are used only to measure, unless --grid is given.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Evaluate {
    /// `default`, or any --detector of `trodden outliers`; give it once for each method
    #[arg(long = "method", value_name = "NAME", default_value = "default")]
    methods: Vec<String>,
    /// The column of labels
    #[arg(long, value_name = "COL", default_value = "label")]
    label: String,
    /// The k of precision at k [default: the number of outliers]
    #[arg(long, value_name = "K", value_parser = count)]
    at: Option<NonZeroUsize>,
    /// Also give the best of a grid of bins and neighbours, which is tuned on the labels
    #[arg(long)]
    grid: bool,
    /// The bins of that grid
    #[arg(long, value_name = "LOW..HIGH", default_value = "3..60", value_parser = range, requires = "grid")]
    grid_bins: RangeInclusive<usize>,
    /// The neighbours of that grid
    #[arg(long, value_name = "LOW..HIGH", default_value = "3..30", value_parser = range, requires = "grid")]
    grid_neighbours: RangeInclusive<usize>,
    /// Write every cell of the grid
    #[arg(long, value_name = "FILE", requires = "grid")]
    cells: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    settings: MethodArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

fn range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let ends = text.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..=high.parse().ok()?));
    ends.filter(|ends| 1 <= *ends.start() && !ends.is_empty() && *ends.end() <= 360)
        .ok_or("write a range within 1..360, such as 3..30")
}

impl Evaluate {
    pub fn run(&self, console: &Console) -> Result<()> {
        let scorer = |name: &String| (name != "default").then(|| name.parse::<Scorer>()).transpose();
        let scorers: Vec<Option<Scorer>> = self
            .methods
            .iter()
            .map(scorer)
            .collect::<trodden::Result<_>>()
            .context("--method takes one method each time: `default`, or a --detector")?;
        if self.grid && !scorers.iter().any(|scorer| matches!(scorer, Some(Scorer::Tabular(_)))) {
            bail!(Error::Option("--grid needs a tabular detector, such as --method lof".into()));
        }
        let mut outputs = Outputs::beside(&self.source.input.paths);
        let (results, cells_output) = (outputs.results(&self.output)?, outputs.table(self.cells.as_deref())?);
        let (mut rows, mut cells, mut summaries) = (Vec::new(), Vec::new(), Vec::new());
        for path in &self.source.input.paths {
            let (input, name) = (self.source.input.only(path), shown_name(path));
            let loaded = self.source.load_from(
                &input,
                Extras { label: Some(&self.label), ..Extras::default() },
                console,
            )?;
            self.measure(&name, &loaded, &scorers, (&mut rows, &mut cells), console)
                .with_context(|| name.clone())?;
            summaries.push((name, loaded.summary));
        }
        if let Some(output) = cells_output {
            output.write(&tables::evaluations(&cells), console)?;
        }
        let summary =
            Summary::of_sets(&summaries.iter().map(|(name, summary)| (&**name, summary)).collect::<Vec<_>>());
        let shown = ["input", "method", "roc_auc", "average_precision", "precision_at_k", "tuned_on_labels"];
        results.write(&tables::evaluations(&rows), &shown, &summary.context("there is no input")?, console)
    }

    fn measure(
        &self,
        input: &str,
        Loaded { trips, groups, .. }: &Loaded,
        scorers: &[Option<Scorer>],
        (rows, cells): (&mut Vec<Evaluation>, &mut Vec<Evaluation>),
        console: &Console,
    ) -> Result<()> {
        let is_outlier = |trip: usize| {
            let label = self.source.label_of(trips, trip);
            trodden_io::parse_flag(label).with_context(|| {
                format!("the label `{label}` is neither 0 nor 1; name the column with --label")
            })
        };
        let (labels, grouped): (Vec<bool>, _) =
            ((0..trips.len()).map(is_outlier).collect::<Result<_>>()?, Grouped::new(trips, groups));
        for (name, scorer) in self.methods.iter().zip(scorers) {
            let evaluate = |method: Option<&MethodOptions>, tuned_on_labels| -> Result<Evaluation> {
                let scores = if let Some(method) = method {
                    grouped.scores(method, &Silent)?
                } else {
                    let options = OutlierOptions { groups: groups.clone(), ..OutlierOptions::default() };
                    trodden::find_outliers(trips, &options, &Silent)?
                        .verdicts()
                        .iter()
                        .map(|verdict| verdict.ok().map(|scored| scored.score))
                        .collect()
                };
                let scored = scores.iter().flatten().count();
                let quality = Quality::of(
                    scores.into_iter().zip(labels.iter().copied()),
                    self.at.map(NonZeroUsize::get),
                );
                let tabular = method.filter(|method| matches!(method.scorer, Scorer::Tabular(_)));
                Ok(Evaluation {
                    input: input.to_owned(),
                    method: name.clone(),
                    bins_and_neighbours: tabular
                        .map(|method| (method.features.bins_for(trips), method.detector.neighbours.get())),
                    trips: labels.len(),
                    scored,
                    quality: quality
                        .context("the --label column must mark some trips as outliers, and some as normal")?,
                    tuned_on_labels,
                })
            };
            let method = scorer.clone().map(|scorer| self.settings.options(scorer));
            rows.push(evaluate(method.as_ref(), false)?);
            if let Some(method) =
                method.filter(|method| self.grid && matches!(method.scorer, Scorer::Tabular(_)))
            {
                let grid = self.grid_around(&method);
                console.begin("Trying the grid", grid.len() as u64);
                let try_cell = |cell: &MethodOptions| {
                    evaluate(Some(cell), true).and_then(|row| Ok(console.advance(1).map(|()| row)?))
                };
                let tried: Vec<Evaluation> = grid.par_iter().map(try_cell).collect::<Result<_>>()?;
                rows.extend(
                    tried
                        .iter()
                        .rev()
                        .max_by(|a, b| a.quality.roc_auc.total_cmp(&b.quality.roc_auc))
                        .cloned(),
                );
                cells.extend(tried.into_iter().map(|cell| Evaluation { tuned_on_labels: false, ..cell }));
            }
        }
        Ok(())
    }

    fn grid_around(&self, method: &MethodOptions) -> Vec<MethodOptions> {
        let counts = |range: &RangeInclusive<usize>| range.clone().filter_map(NonZeroUsize::new);
        let cell = |bins, neighbours| {
            let mut cell = method.clone();
            (cell.features.bins, cell.detector.neighbours) = (Some(bins), neighbours);
            cell
        };
        counts(&self.grid_bins)
            .flat_map(|bins| counts(&self.grid_neighbours).map(move |neighbours| cell(bins, neighbours)))
            .collect()
    }
}
