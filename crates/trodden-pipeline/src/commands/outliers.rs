use std::num::NonZeroUsize;

use trodden::{Model, OutlierOptions, mipo::Scorer};
use trodden_io::{SavedModel, Table, message, option, setting, tables};

use crate::{
    Error, Files, GroupedTrips, Listener, Log, Outcome, Result, Results, Source, options,
    options::{Content, Destination, Flags, GroupedInput, MapOutput, ModelSource, Published, TableOutputs},
    stages::{self, Extras, Loaded},
};

options! {
    /// Rank trips by how unusual they are
    ///
    /// Each trip is compared with others between the same places. Every trip gets a row, and one with no
    /// score says why.
    pub struct Outliers: "Output" {
        /// The files to write.
        files: TableOutputs,
        /// The map page.
        map: MapOutput,
        /// Write the odd stretch of each flagged trip as a line
        stretches: Option<Destination>,
        /// Write a row for each driver, vessel or animal, allowing for how many trips each made
        by_object: Option<Destination>,
        /// Keep what was learned, to score other trips by. The file holds real locations
        save_model: Option<Destination> => holding(Content::Model).under("Models").excluding(&["detector", "model"]),
        /// Score by a saved model, with its parameters, groups and threshold
        model: Option<ModelSource> => under("Models").excluding(&["detector"]),
        /// Which trips are flagged.
        flags: Flags,
        /// Score by a published method:
        detector: Option<Scorer> => adding(Scorer::choices()).under("Scores and flags"),
        /// The settings of that method.
        published: Published,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

/// What [`Outliers`] finds.
#[derive(Debug)]
pub struct Ranked {
    /// The trips.
    pub input: GroupedTrips,
    /// Their scores, flags and reasons.
    pub outliers: trodden::Outliers,
    pub(super) model: Option<SavedModel>,
}

impl Outliers {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<Ranked>> {
        self.check_method()?;
        let model_path = self.model.as_ref().and_then(ModelSource::path);
        let files = Files::open(self, source.paths().iter().chain(model_path))?;
        let log = Log::new(listener);
        let old_model = self.model.as_ref().map(ModelSource::load).transpose()?;
        let extras = Extras { map: Some(&self.map), model: old_model.as_deref(), label: None };
        let Loaded { input, summary, roles, page, within } = self.input.load(source, extras, &log)?;
        let trips = &input.trips;
        let options = OutlierOptions {
            groups: input.groups.clone(),
            method: self.detector.clone().map(|scorer| self.published.options(scorer)).transpose()?,
            threshold: self.flags.threshold,
            top: self.flags.top.map(NonZeroUsize::get),
        };
        let (new_model, outliers) = match &old_model {
            Some(saved) => {
                (None, saved.model.score(trips, input.groups.within.as_ref(), options.top, listener)?)
            }
            None if self.save_model.is_some() => {
                let (model, outliers) = Model::fit(trips, &options, listener)?;
                (Some(SavedModel { model, within }), outliers)
            }
            None => (None, trodden::find_outliers(trips, &options, listener)?),
        };
        if old_model.is_some() && outliers.scored() == 0 {
            log.warn("no trip has peers in the model; check that it learned from the same places");
        } else {
            stages::note_scores(&input, &outliers, &log)?;
        }
        if new_model.is_some() && outliers.scored() == 0 {
            let advice = input.widening_advice();
            return Err(Error::Data(message!["too few trips are alike for a model to learn from; ", advice]));
        }
        let summary = summary.with_outliers(trips, &outliers, &options);
        let ranked = Ranked { input, outliers, model: new_model };
        let page = page
            .map(|page| page.with_outliers(&ranked.input.trips, &ranked.outliers, &ranked.table(), &summary));
        files.conclude(ranked, summary, roles, page, log)
    }

    fn check_method(&self) -> Result<()> {
        match self.detector {
            None if self.published.are_set() => Err(Error::Option(message![
                option("features"),
                ", ",
                option("bins"),
                ", ",
                option("neighbours"),
                " and the like set a published method; choose one, such as ",
                setting("detector", "lof"),
            ])),
            Some(Scorer::Baseline(_)) if self.published.are_tabular() => Err(Error::Option(message![
                "that ",
                option("detector"),
                " works on the trips, and has no use for features or ",
                option("smoothing"),
            ])),
            _ => Ok(()),
        }
    }
}

impl Results for Ranked {
    fn table(&self) -> Table<'_> {
        let GroupedTrips { trips, groups, kept } = &self.input;
        tables::outliers(trips, &self.outliers, groups.within.as_ref(), kept)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["rank", "score", "trip", "kind", "reason"]
    }

    fn with_further_table(&self, name: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        let trips = &self.input.trips;
        match name {
            "stretches" => take(&[tables::stretches(trips, &self.outliers)]),
            "by-object" => take(&[tables::objects(&self.outliers.by_object(trips))]),
            _ => Ok(()),
        }
    }

    fn model(&self) -> Option<&SavedModel> {
        self.model.as_ref()
    }
}
