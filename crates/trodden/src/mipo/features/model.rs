use std::sync::Arc;

use super::{FeatureOptions, GroupFrame, MiPo};
use crate::{
    base::{Error, Result, Space},
    groups::{Groups, Member, Routing, Strata},
    mipo::{
        tabular::Matrix,
        tasks::{Features, GroupOptions, Grouped},
    },
    record,
    stored::v2,
    tracks::Trips,
};

/// MiPo's features, with the bins and each group's source and destination settled, so that new trips
/// get columns of the same meaning. It can be [stored](crate::stored).
#[derive(Debug, Clone)]
pub struct FeatureModel {
    space: Space,
    options: FeatureOptions,
    /// `None` if every trip is of one group, however short it is.
    routing: Option<Arc<Routing>>,
    layouts: Vec<GroupFrame>,
    /// The centre and the unit of each group's columns. There are none without `routing`.
    scalings: Vec<Vec<(f64, f64)>>,
    names: Vec<String>,
}

impl FeatureModel {
    /// With no `groups`, all trips are one group, and each gets a row.
    ///
    /// # Errors
    /// If there is no trip, or too many bins.
    pub fn fit(trips: &Trips, groups: Option<&GroupOptions>, options: &FeatureOptions) -> Result<Self> {
        if trips.is_empty() {
            return Err(Error::invalid(0, "enough trips to learn from"));
        }
        let mipo = options.extractor(trips)?;
        let options = FeatureOptions { bins: options.bins_for(trips).try_into().ok(), ..*options };
        let (routing, (layouts, scalings)) = if let Some(groups) = groups {
            let grouped = Grouped::new(trips, groups);
            let learned = grouped.each_group(|group| {
                let layout = options.layout(trips, group.members, group.round);
                let scaling = options.scaling(&options.table_on(&layout, &mipo, trips, group.members));
                (layout, scaling)
            });
            (Some(grouped.groups.routing), learned.into_iter().unzip())
        } else {
            (
                None,
                (vec![options.layout(trips, &everyone(trips), Groups::are_mostly_round(trips))], Vec::new()),
            )
        };
        Ok(Self { space: trips.space(), options, routing, layouts, scalings, names: mipo.names() })
    }

    /// The names of the columns.
    pub fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    /// The rows of those of `trips` that have a group, in metres and counts. If it has groups, they are
    /// scaled as those that it learned from were for a detector.
    ///
    /// # Errors
    /// If the coordinates are of another kind than those that it learned from.
    pub fn features(&self, trips: &Trips, within: Option<&Strata>) -> Result<Features> {
        if !trips.is_empty() && trips.space() != self.space {
            return Err(Error::invalid(
                trips.space().name(),
                "the kind of coordinates that the model learned from",
            ));
        }
        let mipo = self.options.extractor(trips)?;
        let groups = self.routing.as_ref().map(|routing| Groups::routed(trips, routing, within));
        let all = everyone(trips);
        let mut rows = Vec::new();
        let mut table = Matrix::from_values(mipo.columns(), []);
        for (group, layout) in self.layouts.iter().enumerate() {
            let members = groups.as_ref().map_or(&*all, |groups| groups.get(group).members);
            rows.extend(members.iter().map(|member| (member.trip as usize, group as u32)));
            let own = self.options.table_on(layout, &mipo, trips, members);
            table = table.stacked(if let Some(scaling) = self.scalings.get(group) {
                own.rescaled(scaling)
            } else {
                own
            });
        }
        Ok(Features { names: mipo.names(), trips: rows, table })
    }

    fn is_sound(&self) -> bool {
        let Some(Ok(mipo)) = self.options.bins.map(|bins| MiPo::new(self.options.form, bins.get())) else {
            return false;
        };
        let groups = self.routing.as_ref().map(|routing| routing.groups.len());
        let fits = |scaling: &Vec<(f64, f64)>| {
            scaling.len() == mipo.columns() && scaling.iter().all(|&(_, unit)| unit != 0.0)
        };
        self.layouts.len() == groups.unwrap_or(1)
            && self.layouts.iter().all(|layout| layout.frame.space() == self.space)
            && self.scalings.len() == groups.unwrap_or(0)
            && self.scalings.iter().all(fits)
            && self.names.len() == mipo.columns()
    }
}

fn everyone(trips: &Trips) -> Vec<Member> {
    (0..trips.len() as u32).map(|trip| Member { trip, reversed: false }).collect()
}

record!(FeatureModel => v2::FeatureModel {
    space, options, routing, layouts as maps, scalings, names,
} if Self::is_sound);
