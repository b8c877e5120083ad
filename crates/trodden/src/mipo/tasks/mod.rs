//! What can be done with trips once they are in groups, besides the default ranking.

mod evaluate;
mod inject;
mod method;
mod nearest;
mod routes;

use rayon::prelude::*;

pub use self::{
    evaluate::Quality,
    inject::{Alteration, InjectOptions, Injected},
    method::{MethodOptions, Scorer},
    nearest::Prediction,
    routes::Route,
};
use crate::{
    base::Result,
    groups::{Group, Grouping, Groups, Strata, Unscored},
    mipo::{
        features::{FeatureOptions, GroupFrame, PLACES, Places},
        tabular::Matrix,
    },
    tracks::Trips,
};

/// Which trips are compared with each other.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct GroupOptions {
    /// How they are grouped by their ends.
    pub grouping: Grouping,
    /// Whether trips from B to A are pooled with those from A to B.
    pub either_direction: bool,
    /// Compare only trips that share a value. It must have been made from the trips that are grouped.
    pub within: Option<Strata>,
}

/// Trips in their source-destination groups.
#[derive(Debug, Clone)]
pub struct Grouped<'a> {
    trips: &'a Trips,
    pub(crate) groups: Groups,
}

/// MiPo's features of every trip that has a group.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    /// The names of the columns.
    pub names: Vec<String>,
    /// The index of each row's trip, and its group. The rows of a group stand together.
    pub trips: Vec<(usize, u32)>,
    /// The rows.
    pub table: Matrix,
}

impl<'a> Grouped<'a> {
    /// Finds the groups.
    pub fn new(trips: &'a Trips, options: &GroupOptions) -> Self {
        Self {
            trips,
            groups: Groups::find(trips, options.grouping, options.either_direction, options.within.as_ref()),
        }
    }

    /// A trip's group, counting from 0 for the largest.
    ///
    /// # Errors
    /// With why it has none.
    pub fn group_of(&self, trip: usize) -> std::result::Result<u32, Unscored> {
        self.groups.placements[trip]
    }

    /// The table in metres and counts, or else `scaled` within each group as detectors get it.
    ///
    /// # Errors
    /// If there are too many bins.
    pub fn features(&self, options: &FeatureOptions, scaled: bool) -> Result<Features> {
        let mipo = options.extractor(self.trips)?;
        let tables = self.each_group(|group| {
            let table = options.table(&mipo, self.trips, group.members, group.round);
            if scaled { options.scaled(&table) } else { table }
        });
        let members = |group: usize| {
            self.groups.get(group).members.iter().map(move |member| (member.trip as usize, group as u32))
        };
        Ok(Features {
            names: mipo.names(),
            trips: (0..self.groups.len()).flat_map(members).collect(),
            table: tables
                .into_iter()
                .reduce(Matrix::stacked)
                .unwrap_or_else(|| Matrix::from_values(mipo.columns(), [])),
        })
    }

    pub(crate) fn each_group<T: Send>(&self, map: impl Fn(Group<'_>) -> T + Sync) -> Vec<T> {
        (0..self.groups.len()).into_par_iter().map(|group| map(self.groups.get(group))).collect()
    }

    /// Turns a value for each member of each group into one for each trip.
    fn by_trip<T>(&self, groups: Vec<Vec<T>>) -> Vec<Option<T>> {
        let mut remaining: Vec<_> = groups.into_iter().map(Vec::into_iter).collect();
        self.groups.placements.iter().map(|group| remaining[(*group).ok()? as usize].next()).collect()
    }

    /// The distance from MiPo's middle point, and from its axis, in each of some equal parts of the way. They
    /// are scaled so that a distance between rows is a root mean square in metres.
    ///
    /// Bins of angle would split a route that runs through the middle, where the least noise changes them.
    fn shapes(&self, group: Group<'_>) -> Matrix {
        const PARTS: usize = 12;
        let layout = GroupFrame::of(self.trips, group.members, group.round);
        let mut line = Vec::new();
        let mut values = Vec::new();
        let scale = (PARTS as f64).sqrt() / PLACES as f64;
        for member in group.members {
            layout.draw(&self.trips.get(member.trip as usize), member.reversed, &mut line);
            let Places { xs, ys, .. } = Places::along(&line);
            for (xs, ys) in xs.chunks(PLACES / PARTS).zip(ys.chunks(PLACES / PARTS)) {
                let distances = xs.iter().zip(ys).map(|(x, y)| (x * x + y * y).sqrt());
                values.extend([distances.sum::<f32>(), ys.iter().sum()].map(|sum| f64::from(sum) * scale));
            }
        }
        Matrix::from_values(2 * PARTS, values)
    }
}

#[cfg(test)]
mod tests;
