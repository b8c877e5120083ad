//! Which trips are compared, and which are flagged.

use std::num::NonZeroUsize;

use trodden::{
    Length, Point, Space,
    groups::Grouping,
    mipo::{GroupOptions, tabular::Threshold},
};
use trodden_io::{ArrowTable, ReadOptions, SavedModel, Within, message, option};

use super::{Cutting, choices};
use crate::{Error, Message, Result, options};

const NEAR_M: f64 = 200.0;
/// A model brings its own groups and threshold.
const LEARNT: &[&str] = &["model"];

options! {
    /// Which trips are compared with each other.
    pub struct Groups: "Groups" {
        /// Use only trips that start near this place (LON,LAT or X,Y)
        source: Option<Point> => signed().requiring(&["destination"]).excluding(&["single-group", "model"]),
        /// … and end near this one
        destination: Option<Point> => signed().requiring(&["source"]),
        /// How near to the source and the destination
        radius: Option<Length> => requiring(&["source"]).by_default(format_args!("{NEAR_M}m")),
        /// Compare every trip with every other, wherever they start and end
        single_group: bool => excluding(LEARNT),
        /// Pool trips from B to A with those from A to B
        either_direction: bool => excluding(LEARNT),
        /// Compare only trips that share a column's value, or their hour, weekday or month in --timezone
        within: Option<String> => shown_as("KEY").excluding(LEARNT),
    }
}

options! {
    /// From rows to trips in groups.
    pub struct GroupedInput {
        /// Which trips are compared with each other.
        groups: Groups,
        /// From rows to trips.
        cutting: Cutting,
    }
}

options! {
    /// Which trips are flagged.
    pub struct Flags: "Scores and flags" {
        /// Flag the N most unusual trips
        top: Option<NonZeroUsize> => by_default("those above a threshold drawn from the scores"),
        /// Draw that threshold by one of the published two-stage rules
        threshold: Option<Threshold> => shown_as("RULE").excluding(&["top", "model"]),
    }
}

choices!(Threshold {
    "mad" => Threshold::Mad(3.0), "The median plus 3 deviations from it";
    "sd" => Threshold::Sd(3.0), "The mean plus 3 standard deviations";
    "iqr" => Threshold::Iqr(1.5), "The upper quartile plus 1.5 interquartile ranges";
});

impl Groups {
    /// What the core takes. The caller adds the strata of `within`.
    pub(crate) fn options(&self, space: Space) -> Result<GroupOptions> {
        let checked = |point @ Point { x, y }: Point| {
            let problem = || message!["{x},{y} is no place; write the longitude first"];
            space.checked(point).ok_or_else(|| Error::Option(problem()))
        };
        let grouping = match self.source.zip(self.destination) {
            Some((source, destination)) => Grouping::Between {
                source: checked(source)?,
                destination: checked(destination)?,
                radius: self.radius.map_or_else(|| Length::from_metres(NEAR_M), Ok)?,
            },
            None if self.single_group => Grouping::Single,
            None => Grouping::Automatic,
        };
        Ok(GroupOptions { grouping, either_direction: self.either_direction, within: None })
    }
}

impl GroupedInput {
    /// How rows are read, and what trips must share, by the options or else by the model. The trips carry the
    /// kept columns, then the `label`, which a file may lack, and then the column that they must share.
    pub(crate) fn reading(
        &self,
        table: Option<&ArrowTable>,
        label: Option<&str>,
        model: Option<&SavedModel>,
    ) -> Result<(ReadOptions, Option<Within>)> {
        let mut reading = self.cutting.reading.options(table)?;
        let own = || self.groups.within.as_deref().map(|key| Within::new(key, reading.timezone.clone()));
        let within = model.map_or_else(own, |saved| saved.within.clone());
        reading.keep.clone_from(&self.cutting.keep);
        reading
            .keep
            .extend(label.into_iter().chain(within.as_ref().and_then(Within::column)).map(str::to_owned));
        reading.optional = label.map(str::to_owned);
        Ok((reading, within))
    }
}

/// What gives trips more peers.
pub(crate) fn widening_advice(groups: &GroupOptions) -> Message {
    let single = message![option("single-group"), " gives each trip more peers"];
    match groups.grouping {
        _ if groups.within.is_some() => {
            message![option("within"), " may leave too few trips with each value"]
        }
        Grouping::Between { .. } => {
            message!["check that x or the longitude comes first, or raise ", option("radius")]
        }
        Grouping::Single => "a group needs three trips of at least three fixes".into(),
        Grouping::Automatic if groups.either_direction => single,
        Grouping::Automatic => message![option("either-direction"), " or ", single],
    }
}
