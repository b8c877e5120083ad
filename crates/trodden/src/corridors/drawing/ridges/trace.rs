//! Walks along the ridges of a field, the busiest first.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    field::{Field, PATCH},
    section::{Hill, Probe, Section, Sighting, background_passes},
};
use crate::{
    base::{
        Progress, Result,
        geo::Vec3,
        stats::{median, quantile},
    },
    corridors::traffic::Objects,
};

/// The length of a step, as a share of the section's depth.
const STEP: f64 = 0.5;
/// Half the widest narrow lane, and the widest of all, in scales.
pub(super) const NARROW_HALF_WIDTH: f64 = 2.0;
const MOST_HALF_WIDTH: f64 = 12.0;
/// The traffic has ended where it leans back this much: on a narrow lane, and on a wide one.
const ENDED_LEAN: (f64, f64) = (-0.55, -0.35);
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
/// A wide one is at least this many times as long as its widest parts.
const WIDE_ASPECT: f64 = 3.5;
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

/// What has failed from a patch or one beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tried {
    Nothing,
    Wide,
    Narrow,
}

pub(super) struct Tracer<'a> {
    field: &'a Field<'a>,
    min_objects: usize,
    min_passes: f64,
    /// For each patch, the number of the station that holds it.
    holders: Vec<u32>,
    tried: Vec<Tried>,
    /// The limit of the current attempt, and whether it has gone beyond that of a narrow lane.
    most_half_width_m: f64,
    has_widened: bool,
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
            tried: vec![Tried::Nothing; patches],
            most_half_width_m: 0.0,
            has_widened: false,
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
        for chunk in seeds.chunks(1024) {
            ridges.extend(chunk.iter().filter_map(|&seed| self.trace(seed)));
            progress.advance(chunk.len() as u64)?;
        }
        Ok(ridges)
    }

    /// Tries for a lane of any width, and then for a narrow one: scattered narrow lanes that happen to
    /// run side by side look like a wide one, but not for long.
    fn trace(&mut self, seed: usize) -> Option<Vec<Station>> {
        for (trial, half_width) in [(Tried::Wide, MOST_HALF_WIDTH), (Tried::Narrow, NARROW_HALF_WIDTH)] {
            if self.tried[seed] < trial && self.holders[seed] == FREE {
                self.most_half_width_m = half_width * self.field.scale_m;
                self.has_widened = false;
                let (ridge, touched) = self.attempt(seed);
                if ridge.is_some() {
                    return ridge;
                }
                let tried = if self.has_widened { trial } else { Tried::Narrow };
                for patch in touched {
                    self.tried[patch as usize] = tried.max(self.tried[patch as usize]);
                }
            }
        }
        None
    }

    /// The ridge through a seed, or else the patches that would do no better as seeds.
    fn attempt(&mut self, seed: usize) -> (Option<Vec<Station>>, Vec<u32>) {
        let patch = &self.field.patches[seed];
        self.section
            .survey(Probe { place: patch.place, heading: patch.heading, half_width_m: 0.0 }, self.field);
        let is_near = |sighting: &&Sighting| {
            sighting.across_m.abs() < 0.75 * self.field.scale_m && sighting.cos > HELD_COS
        };
        let mut touched: Vec<u32> =
            self.section.seen.iter().filter(is_near).map(|sighting| sighting.patch).collect();
        let Some(start) = self.settle().filter(|hill| self.has_traffic(hill, 1.0)) else {
            return (None, touched);
        };
        let first = self.stations;
        let middle = self.hold(&start);
        let ahead = self.walk(start.probe, 1.0, first);
        let mut ridge = self.walk(start.probe, -1.0, first);
        ridge.reverse();
        ridge.push(middle);
        ridge.extend(ahead);
        if self.stands(&ridge) {
            return (Some(ridge), Vec::new());
        }
        for &patch in ridge.iter().flat_map(|station| &station.patches) {
            self.holders[patch as usize] = FREE;
            touched.push(patch);
        }
        (None, touched)
    }

    /// Whether a ridge is long for its width, and more than chance.
    fn stands(&self, ridge: &[Station]) -> bool {
        let mut widths_m: Vec<f64> = ridge.iter().map(|station| 2.0 * station.probe().half_width_m).collect();
        let widest_m = quantile(&mut widths_m, 0.9).unwrap_or(0.0);
        let is_wide = widest_m > 2.0 * NARROW_HALF_WIDTH * self.field.scale_m;
        let least_m = if is_wide {
            WIDE_ASPECT * widest_m
        } else {
            LEAST_ASPECT * median(widths_m).max(self.field.scale_m)
        };
        let chance = |station: &Station| background_passes(station.probe(), self.field) / station.passes;
        length_m(ridge) >= least_m
            && median(ridge.iter().step_by(ridge.len().div_ceil(16)).map(chance)) < CHANCE_SHARE
    }

    /// Moves the section onto the centre of its lane, and gives it the lane's width.
    fn settle(&mut self) -> Option<Hill> {
        for _ in 0..8 {
            let hill = self.free_hill(0..0)?;
            let Section { probe, depth_m, .. } = &self.section;
            let is_turning = hill.probe.heading.dot(probe.heading) < 0.995;
            if hill.probe.depth_m(self.field) < 1.1 * depth_m
                && hill.centre_m.abs() < 0.1 * depth_m
                && !is_turning
            {
                return Some(hill);
            }
            self.section.survey(hill.probe, self.field);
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
            let ended_lean =
                if self.section.depth_m > self.field.scale_m { ENDED_LEAN.1 } else { ENDED_LEAN.0 };
            let hill = self
                .free_hill(own)
                .filter(|hill| sense * hill.lean > ended_lean && self.has_traffic(hill, GOES_ON));
            let Some(hill) = hill else { return stations };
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
    fn free_hill(&mut self, own: Range<u32>) -> Option<Hill> {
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
        self.has_widened |= hill.probe.half_width_m > NARROW_HALF_WIDTH * self.field.scale_m;
        (hill.probe.half_width_m <= self.most_half_width_m).then_some(hill)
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
