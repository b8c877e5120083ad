use std::{num::NonZeroUsize, ops::RangeInclusive};

use rayon::prelude::*;
use trodden::{
    OutlierOptions, Silent,
    mipo::{Grouped, MethodOptions, Quality, Scorer},
};
use trodden_io::{
    Summary, Table, message, option, setting,
    tables::{self, Evaluation},
};

use super::classify::LABEL;
use crate::{
    Error, Files, GroupedTrips, Listener, Log, Message, Outcome, Result, Results, Source, options,
    options::{Destination, GroupedInput, Published, TableOutputs, Value, ValueKind},
    stages::Extras,
};

const GRID_BINS: RangeInclusive<usize> = 3..=60;
const GRID_NEIGHBOURS: RangeInclusive<usize> = 3..=30;

options! {
    /// Measure methods on trips that are labelled 1 for an outlier and 0 otherwise
    ///
    /// Each input is a data set of its own. The labels are used only to measure, unless --grid is given.
    pub struct Evaluate {
        /// `default`, or any --detector of `trodden outliers`; give it once for each method
        method: Vec<MethodName>,
        /// The column of labels
        label: Option<String> => by_default(LABEL),
        /// The k of precision at k
        at: Option<NonZeroUsize> => shown_as("K").by_default("the number of outliers"),
        /// Also give the best of a grid of bins and neighbours, which is tuned on the labels
        grid: bool,
        /// The bins of that grid
        grid_bins: Option<RangeInclusive<usize>> => requiring(&["grid"]).by_default("3..60"),
        /// The neighbours of that grid
        grid_neighbours: Option<RangeInclusive<usize>> => requiring(&["grid"]).by_default("3..30"),
        /// Write every cell of the grid
        cells: Option<Destination> => requiring(&["grid"]),
        /// The files to write.
        files: TableOutputs,
        /// The settings of the published methods.
        published: Published,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// A method to measure.
#[derive(Debug, Clone)]
pub struct MethodName {
    /// What the results call it.
    pub name: String,
    /// `None` is Trodden's own.
    pub scorer: Option<Scorer>,
}

impl Value for MethodName {
    const KIND: ValueKind = ValueKind::Text;
    const PLACEHOLDER: &str = "NAME";
    const IS_SPLIT_AT_COMMAS: bool = false;

    fn parse(text: &str) -> Result<Self, Message> {
        let scorer = (text != "default").then(|| Scorer::parse(text)).transpose();
        let scorer =
            scorer.map_err(|problem| message![problem, "; give one method each time, or `default`"])?;
        Ok(Self { name: text.to_owned(), scorer })
    }
}

/// What [`Evaluate`] finds.
#[derive(Debug, Default)]
pub struct Evaluations {
    /// For each input and method. The best cell of a grid follows its method.
    pub rows: Vec<Evaluation>,
    /// Every cell of the grids.
    pub cells: Vec<Evaluation>,
}

/// One input, with its truth.
struct LabelledSet<'a> {
    name: &'a str,
    input: &'a GroupedTrips,
    grouped: Grouped<'a>,
    are_outliers: Vec<bool>,
    at: Option<usize>,
}

impl Evaluate {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<Evaluations>> {
        if self.grid && !self.method.iter().any(|method| matches!(method.scorer, Some(Scorer::Tabular(_)))) {
            let problem =
                message![option("grid"), " needs a tabular detector, such as ", setting("method", "lof")];
            return Err(Error::Option(problem));
        }
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let extras = Extras { label: Some(self.label.as_deref().unwrap_or(LABEL)), ..Extras::default() };
        let mut found = Evaluations::default();
        let mut summaries = Vec::new();
        let mut roles = Vec::new();
        for (name, part) in source.parts() {
            let loaded = self.input.load(&part, extras, &log)?;
            self.measure(&name, &loaded.input, &mut found, listener)?;
            summaries.push((name, loaded.summary));
            roles = loaded.roles;
        }
        let named: Vec<_> = summaries.iter().map(|(name, summary)| (&**name, summary)).collect();
        let summary = Summary::of_sets(&named).ok_or_else(|| Error::Data("there is no input".into()))?;
        files.conclude(found, summary, roles, None, log)
    }

    fn measure(
        &self,
        name: &str,
        input: &GroupedTrips,
        found: &mut Evaluations,
        listener: &dyn Listener,
    ) -> Result<()> {
        let is_outlier = |trip: usize| {
            let label = input.label_of(trip);
            trodden_io::parse_flag(label).ok_or_else(|| {
                let problem =
                    message!["{name}: the label `{label}` is neither 0 nor 1; name the column with "];
                Error::Data(problem.then(option("label")))
            })
        };
        let set = LabelledSet {
            name,
            input,
            grouped: input.grouped(),
            are_outliers: (0..input.trips.len()).map(is_outlier).collect::<Result<_>>()?,
            at: self.at.map(NonZeroUsize::get),
        };
        let own = [MethodName { name: "default".to_owned(), scorer: None }];
        for MethodName { name, scorer } in if self.method.is_empty() { &own[..] } else { &self.method } {
            let method = scorer.clone().map(|scorer| self.published.options(scorer)).transpose()?;
            found.rows.push(set.evaluate(name, method.as_ref())?);
            let Some(method) =
                method.filter(|method| self.grid && matches!(method.scorer, Scorer::Tabular(_)))
            else {
                continue;
            };
            let grid = self.grid_around(&method);
            listener.begin("Trying the grid", grid.len() as u64);
            let try_cell = |cell| {
                set.evaluate(name, Some(cell)).and_then(|row| Ok(listener.advance(1).map(|()| row)?))
            };
            let cells: Vec<Evaluation> = grid.par_iter().map(try_cell).collect::<Result<_>>()?;
            let best = cells.iter().rev().max_by(|a, b| a.quality.roc_auc.total_cmp(&b.quality.roc_auc));
            found.rows.extend(best.map(|best| Evaluation { tuned_on_labels: true, ..best.clone() }));
            found.cells.extend(cells);
        }
        Ok(())
    }

    fn grid_around(&self, method: &MethodOptions) -> Vec<MethodOptions> {
        let mut cells = Vec::new();
        for bins in self.grid_bins.clone().unwrap_or(GRID_BINS) {
            for neighbours in
                self.grid_neighbours.clone().unwrap_or(GRID_NEIGHBOURS).filter_map(NonZeroUsize::new)
            {
                let mut cell = method.clone();
                cell.features.bins = NonZeroUsize::new(bins);
                cell.detector.neighbours = neighbours;
                cells.push(cell);
            }
        }
        cells
    }
}

impl LabelledSet<'_> {
    fn evaluate(&self, method_name: &str, method: Option<&MethodOptions>) -> Result<Evaluation> {
        let GroupedTrips { trips, groups, .. } = self.input;
        let scores = if let Some(method) = method {
            self.grouped.scores(method, &Silent)?
        } else {
            let options = OutlierOptions { groups: groups.clone(), ..OutlierOptions::default() };
            let outliers = trodden::find_outliers(trips, &options, &Silent)?;
            outliers.verdicts().iter().map(|verdict| verdict.ok().map(|scored| scored.score)).collect()
        };
        let scored = scores.iter().flatten().count();
        let quality = Quality::of(scores.into_iter().zip(self.are_outliers.iter().copied()), self.at)
            .ok_or_else(|| {
                Error::Data(message![
                    self.name,
                    ": the ",
                    option("label"),
                    " column must mark some trips as outliers, and some as normal"
                ])
            })?;
        let tabular = method.filter(|method| matches!(method.scorer, Scorer::Tabular(_)));
        Ok(Evaluation {
            input: self.name.to_owned(),
            method: method_name.to_owned(),
            bins_and_neighbours: tabular
                .map(|method| (method.features.bins_for(trips), method.detector.neighbours.get())),
            trips: trips.len(),
            scored,
            quality,
            tuned_on_labels: false,
        })
    }
}

impl Results for Evaluations {
    fn table(&self) -> Table<'_> {
        tables::evaluations(&self.rows)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["input", "method", "roc_auc", "average_precision", "precision_at_k", "tuned_on_labels"]
    }

    fn with_further_table(&self, _: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        take(&[tables::evaluations(&self.cells)])
    }
}
