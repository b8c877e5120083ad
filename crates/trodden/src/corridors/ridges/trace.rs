//! Walks along the ridges of a field, the busiest first.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    field::{Field, PATCH},
    section::{Hill, Probe, Section, Sighting, background_passes},
};
use crate::{Progress, Result, geo::Vec3, stats::median, traffic::Objects};

/// The length of a step, as a share of the section's depth.
const STEP: f64 = 0.5;
/// Half the widest lane, in scales.
const MOST_HALF_WIDTH: f64 = 12.0;
/// The traffic has ended where it leans back this much.
const ENDED_LEAN: f64 = -0.55;
/// Traffic along a lane varies, so one that has begun goes on down to this share of the least.
const GOES_ON: f64 = 0.7;
/// A ridge has joined another where that holds this share of its traffic.
const JOINED_SHARE: f64 = 0.6;
/// What the other has left is a lane of its own if it has this share, and lies this many scales clear.
const SHOULDER: (f64, f64) = (0.05, 0.2);
/// A ridge holds the patches within this many scales of its centre, however narrow it is…
const HELD_ACROSS: f64 = 0.5;
/// …and within this cosine of its heading.
const HELD_COS: f64 = 0.94;
/// A ridge is at least this many times as long as the scale, and as its own width.
const LEAST_ASPECT: f64 = 1.4;
/// A ridge is chance if most other headings have this share of its traffic.
const CHANCE_SHARE: f64 = 0.25;
const FREE: u32 = u32::MAX;

/// One step of a ridge.
#[derive(Debug, Clone)]
pub(super) struct Station {
    pub place: Vec3,
    pub heading: Vec3,
    pub passes: f64,
    pub variance_m2: f64,
    /// No other station has these.
    pub patches: Vec<u32>,
}

impl Station {
    pub fn probe(&self) -> Probe {
        Probe { place: self.place, heading: self.heading, half_width_m: (3.0 * self.variance_m2).sqrt() }
    }
}

pub(super) fn length_m(ridge: &[Station]) -> f64 {
    ridge.array_windows().map(|[a, b]| (b.place - a.place).norm()).sum()
}

pub(super) struct Tracer<'a> {
    field: &'a Field<'a>,
    min_objects: usize,
    min_passes: f64,
    /// For each patch, the number of the station that holds it.
    holders: Vec<u32>,
    /// Patches that are not worth starting from.
    tried: Vec<bool>,
    stations: u32,
    section: Section,
}

impl<'a> Tracer<'a> {
    pub fn new(field: &'a Field<'a>, min_objects: usize, min_traffic: usize) -> Self {
        let patches = field.patches.len();
        Self {
            field,
            min_objects,
            // Sampling makes a count a little uneven.
            min_passes: min_traffic as f64 - 0.5,
            holders: vec![FREE; patches],
            tried: vec![false; patches],
            stations: 0,
            section: Section::default(),
        }
    }

    pub fn trace_all(mut self, progress: &dyn Progress) -> Result<Vec<Vec<Station>>> {
        let patches = &self.field.patches;
        let least_m = 0.25 * self.min_passes * PATCH * self.field.scale_m;
        let mut seeds: Vec<usize> =
            (0..patches.len()).filter(|&id| patches[id].travelled_m > least_m).collect();
        seeds.par_sort_by(|&a, &b| patches[b].travelled_m.total_cmp(&patches[a].travelled_m));
        progress.begin("Tracing corridors", seeds.len() as u64);
        let mut ridges = Vec::new();
        for lot in seeds.chunks(1024) {
            ridges.extend(lot.iter().filter_map(|&seed| self.trace(seed)));
            progress.advance(lot.len() as u64)?;
        }
        Ok(ridges)
    }

    fn trace(&mut self, seed: usize) -> Option<Vec<Station>> {
        if self.tried[seed] || self.holders[seed] != FREE {
            return None;
        }
        let start = self.settle(seed).filter(|hill| self.has_traffic(hill, 1.0))?;
        let first = self.stations;
        let middle = self.hold(&start);
        let ahead = self.walk(start.probe, 1.0, first);
        let mut ridge = self.walk(start.probe, -1.0, first);
        ridge.reverse();
        ridge.push(middle);
        ridge.extend(ahead);

        let width_m = 2.0 * median(ridge.iter().map(|station| station.probe().half_width_m));
        let chance = |station: &Station| background_passes(station.probe(), self.field) / station.passes;
        if length_m(&ridge) >= LEAST_ASPECT * width_m.max(self.field.scale_m)
            && median(ridge.iter().step_by(ridge.len().div_ceil(16)).map(chance)) < CHANCE_SHARE
        {
            return Some(ridge);
        }
        for &patch in ridge.iter().flat_map(|station| &station.patches) {
            (self.holders[patch as usize], self.tried[patch as usize]) = (FREE, true);
        }
        None
    }

    /// Moves from a seed onto the centre of its lane, and takes on the lane's width.
    fn settle(&mut self, seed: usize) -> Option<Hill> {
        let patch = &self.field.patches[seed];
        let mut probe = Probe { place: patch.place, heading: patch.heading, half_width_m: 0.0 };
        for round in 0..8 {
            self.section.survey(probe, self.field);
            for sighting in self.section.seen.iter().filter(|_| round == 0) {
                let is_near = sighting.across_m.abs() < 0.75 * self.field.scale_m;
                self.tried[sighting.patch as usize] |= is_near && sighting.cos > HELD_COS;
            }
            let (hill, depth_m) = (self.free_hill(0..0)?, self.section.depth_m);
            let is_turning = hill.probe.heading.dot(probe.heading) < 0.995;
            if hill.probe.depth_m(self.field) < 1.1 * depth_m
                && hill.centre_m.abs() < 0.1 * depth_m
                && !is_turning
            {
                return Some(hill);
            }
            probe = hill.probe;
        }
        None
    }

    /// Steps along the heading if `sense` is 1, and against it if -1. `first` is the ridge's first station.
    fn walk(&mut self, mut probe: Probe, sense: f64, first: u32) -> Vec<Station> {
        let mut stations: Vec<Station> = Vec::new();
        loop {
            probe.place += probe.heading * (sense * STEP * probe.depth_m(self.field));
            self.section.survey(probe, self.field);
            // The last few stations hold what lies around this one. Any older ones mean a full circle.
            let own = if stations.len() < 8 { first } else { self.stations - 8 }..self.stations;
            let goes_on = |hill: &Hill| sense * hill.lean > ENDED_LEAN && self.has_traffic(hill, GOES_ON);
            let Some(hill) = self.free_hill(own).filter(goes_on) else { return stations };
            let station = self.hold(&hill);
            if station.patches.is_empty() && stations.last().is_some_and(|last| last.patches.is_empty()) {
                return stations;
            }
            stations.push(station);
            probe = Probe {
                half_width_m: f64::midpoint(probe.half_width_m, hill.probe.half_width_m),
                ..hill.probe
            };
        }
    }

    /// The section's hill, unless stations other than `own` hold it. Then it is the shoulder that they
    /// have left, if that is a lane in its own right, such as the middle of a river beside a ferry.
    fn free_hill(&self, own: Range<u32>) -> Option<Hill> {
        let is_taken = |sighting: &Sighting| {
            let holder = self.holders[sighting.patch as usize];
            holder != FREE && !own.contains(&holder)
        };
        let taken = || self.section.seen.iter().filter(|sighting| is_taken(sighting));
        let whole = self.section.hill(self.field, |_| true)?;
        let taken_passes: f64 =
            taken().filter(|sighting| whole.holds(sighting)).map(|sighting| sighting.passes).sum();
        let hill = if taken_passes < JOINED_SHARE * whole.passes {
            whole
        } else {
            let shoulder = self.section.hill(self.field, |sighting| !is_taken(sighting))?;
            let is_clear = |sighting: &Sighting| {
                (sighting.across_m - shoulder.centre_m).abs() > SHOULDER.1 * self.field.scale_m
                    || sighting.cos < HELD_COS
            };
            (shoulder.passes >= SHOULDER.0 * whole.passes && taken().all(is_clear)).then_some(shoulder)?
        };
        (hill.probe.half_width_m <= MOST_HALF_WIDTH * self.field.scale_m).then_some(hill)
    }

    /// The patches of the section that one step covers, within `reach_m` of a hill's centre.
    fn underfoot<'s>(section: &'s Section, hill: &Hill, reach_m: f64) -> impl Iterator<Item = &'s Sighting> {
        let is_beside = move |sighting: &&Sighting| {
            sighting.along_m.abs() < (STEP + 0.1) * section.depth_m
                && (sighting.across_m - hill.centre_m).abs() < reach_m
        };
        section.seen.iter().filter(is_beside)
    }

    /// Whether a hill of the section has enough objects near its centre, and `share` of the least passes.
    fn has_traffic(&self, hill: &Hill, share: f64) -> bool {
        // Chance puts a few tracks side by side in any wide stretch.
        let breadth = (hill.probe.half_width_m / self.field.scale_m).max(1.0).sqrt();
        let central = Self::underfoot(&self.section, hill, 0.7 * self.section.depth_m)
            .filter(|sighting| hill.holds(sighting));
        let mut objects = Objects::default();
        hill.passes >= share * self.min_passes
            && central.flat_map(|sighting| self.field.members(sighting.patch)).any(|&cluster| {
                objects.merge(&self.field.clusters[cluster as usize].traffic.objects);
                objects.count() as f64 >= self.min_objects as f64 * breadth
            })
    }

    /// Makes a station of a hill of the section, and gives it the free patches of its lane.
    fn hold(&mut self, hill: &Hill) -> Station {
        // A wide lane also takes its thin edges, which would otherwise become lanes beside it.
        let reach_m =
            (HELD_ACROSS * self.field.scale_m).max(2.0 * hill.probe.half_width_m - 0.8 * self.field.scale_m);
        let mut patches = Vec::new();
        for sighting in Self::underfoot(&self.section, hill, reach_m) {
            let holder = &mut self.holders[sighting.patch as usize];
            if *holder == FREE && sighting.cos > HELD_COS {
                *holder = self.stations;
                patches.push(sighting.patch);
            }
        }
        self.stations += 1;
        let Probe { place, heading, .. } = hill.probe;
        Station { place, heading, passes: hill.passes, variance_m2: hill.variance_m2, patches }
    }
}
