//! What a trip was compared with, for drawing.

use super::{Normals, Outliers, Usual};
use crate::{
    base::{Point, stats::quantile},
    groups::Member,
    mipo::features::{Profile, SECTORS},
    tracks::Trips,
};

/// The band is drawn from at most this many trips.
const BAND_TRIPS: usize = 100;

/// The normal of one group.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupView {
    /// A trip along the usual route.
    pub usual: Vec<Point>,
    /// A sample of its trips, in no particular order.
    pub sample: Vec<Vec<Point>>,
    /// The 10th, 50th and 90th percentile of each sector of [`Outliers::mipo_profile`].
    pub band_m: Vec<[f64; 3]>,
}

impl Outliers {
    /// The normal of a group, by its number in [`Scored::group`](super::Scored::group).
    pub fn group_view(&self, trips: &Trips, group: u32) -> GroupView {
        let line = |trip: u32| trips.get(trip as usize).positions.to_vec();
        let (usual, sample, shapes): (_, Vec<_>, Vec<_>) = match &self.normals {
            Normals::Own(usuals) => {
                let Usual { layout, trip, .. } = &usuals[group as usize];
                let sample = self.groups.get(group as usize).sample(trips, BAND_TRIPS);
                let shapes = Profile::of_all(trips, &sample, layout).into_iter().map(|profile| profile.shape);
                (line(*trip), sample.iter().map(|member| line(member.trip)).collect(), shapes.collect())
            }
            Normals::Saved(model) => {
                let saved = model.group(group);
                let shapes = saved.norm.reference_shapes().take(BAND_TRIPS).collect();
                (saved.usual_line.clone(), saved.peers.positions().take(BAND_TRIPS).collect(), shapes)
            }
        };
        let band = |sector: usize| {
            let mut values: Vec<f64> = shapes.iter().map(|shape| shape[sector].into()).collect();
            [0.1, 0.5, 0.9].map(|share| quantile(&mut values, share).unwrap_or(0.0))
        };
        GroupView { usual, sample, band_m: (0..SECTORS).map(band).collect() }
    }

    /// A scored trip's mean distance from its group's middle, in each sector from source to destination.
    pub fn mipo_profile(&self, trips: &Trips, trip: usize) -> Option<Vec<f64>> {
        let group = self.verdicts[trip].ok()?.group;
        let members = self.groups.get(group as usize).members;
        let member: Member =
            members[members.binary_search_by_key(&trip, |member| member.trip as usize).ok()?];
        let usual = match &self.normals {
            Normals::Own(usuals) => &usuals[group as usize],
            Normals::Saved(model) => &model.group(group).norm.usual,
        };
        let profile = Profile::of_all(trips, &[member], &usual.layout).pop()?;
        Some(profile.shape[..SECTORS].iter().copied().map(f64::from).collect())
    }
}
