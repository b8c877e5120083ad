//! What a trip was compared with, for drawing.

use super::{Outliers, Usual};
use crate::{
    Trips,
    features::{Profile, SECTORS},
    groups::Member,
    stats::quantile,
};

/// The band is drawn from at most this many trips.
const BAND_TRIPS: usize = 100;

/// The normal of one group.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupView {
    /// The index of a trip along the usual route.
    pub usual_trip: usize,
    /// The indices of a sample of its trips, in no particular order.
    pub sample: Vec<usize>,
    /// The 10th, 50th and 90th percentile of each sector of [`Outliers::mipo_profile`].
    pub band_m: Vec<[f64; 3]>,
}

impl Outliers {
    /// The normal of a group, by its number in [`Scored::group`](super::Scored::group).
    pub fn group_view(&self, trips: &Trips, group: u32) -> GroupView {
        let Usual { layout, trip, .. } = &self.usuals[group as usize];
        let sample = self.groups.get(group as usize).sample(trips, BAND_TRIPS);
        let profiles = Profile::of_all(trips, &sample, layout);
        let band = |sector: usize| {
            let mut values: Vec<f64> = profiles.iter().map(|profile| profile.shape[sector].into()).collect();
            [0.1, 0.5, 0.9].map(|share| quantile(&mut values, share).unwrap_or(0.0))
        };
        GroupView {
            usual_trip: *trip as usize,
            sample: sample.iter().map(|member| member.trip as usize).collect(),
            band_m: (0..SECTORS).map(band).collect(),
        }
    }

    /// A scored trip's mean distance from its group's middle, in each sector from source to destination.
    pub fn mipo_profile(&self, trips: &Trips, trip: usize) -> Option<Vec<f64>> {
        let group = self.verdicts[trip].ok()?.group as usize;
        let members = self.groups.get(group).members;
        let member: Member =
            members[members.binary_search_by_key(&trip, |member| member.trip as usize).ok()?];
        let profile = Profile::of_all(trips, &[member], &self.usuals[group].layout).pop()?;
        Some(profile.shape[..SECTORS].iter().copied().map(f64::from).collect())
    }
}
