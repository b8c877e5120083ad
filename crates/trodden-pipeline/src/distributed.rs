//! The commands as jobs for many machines, such as Spark's. The engine only moves their parcels.

use trodden::{
    corridors::StreamOptions,
    distributed::{Goal, Plan},
    tracks::DropReason,
};
use trodden_io::{ArrowTable, TableDecoder, distributed::Job, message};

use crate::{
    Error, Message, Result, counted, options,
    options::{Clustering, Drawing, Flags, GroupedInput, ModelSource, Options},
    stages,
};

options! {
    /// What `trips` and `outliers` can be asked on many machines.
    pub struct Scoring {
        /// Score by a saved model, with its parameters, groups and threshold
        model: Option<ModelSource>,
        /// Which trips are flagged.
        flags: Flags,
        /// From rows to trips in groups.
        input: GroupedInput,
    }
}

options! {
    /// What `corridors` can be asked on many machines.
    pub struct Summing {
        /// How micro-clusters become corridors.
        drawing: Drawing,
        /// From rows to micro-clusters.
        clustering: Clustering,
    }
}

impl Scoring {
    /// The job for rows like those of `head`.
    ///
    /// # Errors
    /// If an option, the model or the rows cannot be used.
    pub fn job(&self, head: &ArrowTable) -> Result<Job> {
        self.check()?;
        let saved = self.model.as_ref().map(ModelSource::load).transpose()?;
        let (reading, within) = self.input.reading(Some(head), None, saved.as_deref())?;
        let decoder = TableDecoder::new(head, &reading)?;
        saved.iter().try_for_each(|saved| saved.check_space(decoder.space()))?;
        let groups = self.input.groups.options(decoder.space())?;
        let goal = Goal::Trips {
            cutting: self.input.cutting.options(),
            grouping: groups.grouping,
            either_direction: groups.either_direction,
            threshold: self.flags.threshold,
            model: saved.map(|saved| saved.model.clone()),
        };
        Ok(Job {
            plan: Plan::new(decoder.space()),
            decoder,
            kept: self.input.cutting.keep.clone(),
            within,
            goal,
        })
    }
}

impl Summing {
    /// The job for rows like those of `head`.
    ///
    /// # Errors
    /// If an option or the rows cannot be used.
    pub fn job(&self, head: &ArrowTable) -> Result<Job> {
        self.check()?;
        let reading = self.clustering.reading.options(Some(head))?;
        let decoder = TableDecoder::new(head, &reading)?;
        let goal = Goal::Corridors(
            self.clustering.over(StreamOptions::default()),
            self.drawing.stream_options(&reading)?,
        );
        Ok(Job { plan: Plan::new(decoder.space()), decoder, kept: Vec::new(), within: None, goal })
    }
}

/// What the user should hear of the layout and of the dropped rows, once they are counted.
///
/// # Errors
/// If the rows made no sense.
pub fn review(job: &Job) -> Result<Vec<Message>> {
    let used = job.plan.account.used;
    let dropped = job.plan.account.dropped;
    let unreadable = dropped.count(DropReason::Unreadable);
    if used == 0 && matches!(job.goal, Goal::Trips { .. }) {
        return Err(stages::no_trip(dropped));
    }
    if used == 0 || 2 * unreadable > used + dropped.total() {
        let problem =
            message!["too few rows are usable (dropped: {dropped}); a local run on a sample says more"];
        return Err(Error::Data(problem));
    }
    let mut warnings = job.decoder.warnings().to_vec();
    warnings.extend((unreadable > 0).then(|| message![counted(unreadable, "row"), " could not be read"]));
    warnings.extend(trodden_io::loss_warning(used, dropped));
    Ok(warnings)
}
