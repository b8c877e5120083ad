//! Turns the cleaned fixes of one track into directed segments, as they come.

mod line;
mod mdl;

use serde::{Deserialize, Serialize};

pub(crate) use self::{
    line::{Extent, Line},
    mdl::{Coding, Partitioner},
};
use crate::{
    base::{Space, Time, geo::Vec3},
    corridors::engine::StreamRules,
    record,
    stored::v2,
    tracks::{DropReason, Dropped, TrackId, trips::clean::CleanFix},
};

/// MDL sees a track only each time that it has moved this many radii. Less is scatter, and would make
/// segments too short for the distance to tell their directions apart.
const LEAST_STEP_RADII: f64 = 0.5;
/// No segment is longer than this many radii. Long ones cut across bends, and with unequal lengths
/// they never match, so that each would start a micro-cluster.
const PIECE_RADII: f64 = 4.0;
/// An object that stays within the least step for longer than this speed would take has stopped.
const CRAWL_MPS: f64 = 0.2;
const MOST_PIECES: f64 = 256.0;
const MOST_STEPS: usize = 16;

/// How tracks are cut into segments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Partition {
    /// Where they turn, by minimum description length, and into pieces of a few radii.
    #[default]
    Mdl,
    /// At every fix.
    Steps,
}

/// A straight piece of some object's way.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub line: Line,
    /// When the object reached its end.
    pub time: Time,
    /// A hash of the track, which orders segments of one time.
    pub track: u64,
    /// A hash of the object.
    pub object: u32,
    pub speed_mps: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Waypoint {
    pub place: Vec3,
    pub time: Time,
}

impl Waypoint {
    /// Where and when the object was `share` of the way to `end`.
    #[inline]
    pub fn towards(self, end: Self, share: f64, space: Space) -> Self {
        let chord = end.place - self.place;
        Self {
            place: space.on_chord(self.place + chord * share, chord.norm()),
            time: self.time.plus_seconds(share * end.time.seconds_since(self.time)),
        }
    }
}

/// Whose segments they are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Owner {
    track: u64,
    object: u32,
}

impl Owner {
    pub fn of(track: &TrackId) -> Self {
        Self { track: track.stable_hash(), object: track.object_hash() as u32 }
    }

    /// `None` if the ends are one place.
    #[inline]
    pub fn segment(self, [from, to]: [Waypoint; 2]) -> Option<Segment> {
        let line = Line::between(from.place, to.place)?;
        let speed_mps = (line.length_m / to.time.seconds_since(from.time).max(1e-6)) as f32;
        Some(Segment { line, time: to.time, track: self.track, object: self.object, speed_mps })
    }
}

/// What some tracks have turned into.
#[derive(Debug, Clone, Default)]
pub(crate) struct Harvest {
    pub segments: Vec<Segment>,
    pub dropped: Dropped,
}

/// The segmenting state of one track.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Segmenter {
    owner: Owner,
    /// The last fix to which the object had moved.
    last: Option<Waypoint>,
    partitioner: Partitioner,
    /// Fixes since the track began or stopped, if it has not moved since.
    unmoved: usize,
}

impl Segmenter {
    pub fn new(track: &TrackId) -> Self {
        Self { owner: Owner::of(track), last: None, partitioner: Partitioner::default(), unmoved: 0 }
    }

    #[inline]
    pub fn push(&mut self, clean: &CleanFix, rules: &StreamRules, harvest: &mut Harvest) {
        let point = Waypoint { place: rules.space.embed(clean.fix.position), time: clean.fix.time };
        let Some(last) = self.last.filter(|_| !clean.relocated) else {
            return self.restart(point, rules, harvest);
        };
        if rules.partition == Partition::Steps {
            match self.owner.segment([last, point]) {
                Some(segment) => {
                    harvest.segments.push(segment);
                    self.unmoved = 0;
                }
                None if self.unmoved > 0 => self.unmoved += 1,
                None => harvest.dropped.add(DropReason::Stationary, 1),
            }
            self.last = Some(point);
            return;
        }
        let least_step_m = LEAST_STEP_RADII * rules.radius.metres();
        if (point.place - last.place).norm() >= least_step_m {
            self.advance(last, point, rules, harvest);
        } else if point.time.seconds_since(last.time) > rules.gap.seconds().max(least_step_m / CRAWL_MPS) {
            // The object has stopped, so its chord ends. The place stays, in case it is only very slow.
            self.finish_as(DropReason::Stationary, rules, harvest);
            self.last = Some(Waypoint { time: point.time, ..last });
            self.unmoved = 1;
        } else {
            self.unmoved += usize::from(self.unmoved > 0);
        }
    }

    fn advance(&mut self, last: Waypoint, point: Waypoint, rules: &StreamRules, harvest: &mut Harvest) {
        let coding = Coding {
            resolution_m: rules.resolution.metres(),
            whole_bits: false,
            advantage_bits: 0.0,
            directed: true,
            most_steps: MOST_STEPS,
            longest_m: PIECE_RADII * rules.radius.metres(),
        };
        if self.partitioner.held().is_empty() {
            self.partitioner.push(last, &coding);
        }
        let chord = self.partitioner.push(point, &coding);
        self.cut(chord, rules, harvest);
        self.last = Some(point);
        self.unmoved = 0;
    }

    fn restart(&mut self, point: Waypoint, rules: &StreamRules, harvest: &mut Harvest) {
        self.finish(rules, harvest);
        self.last = Some(point);
        self.unmoved = 1;
    }

    /// Ends the track, at a gap or for good.
    pub fn finish(&mut self, rules: &StreamRules, harvest: &mut Harvest) {
        self.finish_as(
            if self.unmoved == 1 { DropReason::LoneFix } else { DropReason::Stationary },
            rules,
            harvest,
        );
    }

    fn finish_as(&mut self, reason: DropReason, rules: &StreamRules, harvest: &mut Harvest) {
        let chord = self.partitioner.finish();
        self.cut(chord, rules, harvest);
        harvest.dropped.add(reason, std::mem::take(&mut self.unmoved));
        self.last = None;
    }

    fn cut(&self, chord: Option<[Waypoint; 2]>, rules: &StreamRules, harvest: &mut Harvest) {
        let Some([start, end]) = chord else { return };
        let length_m = (end.place - start.place).norm();
        let pieces =
            ((length_m / (PIECE_RADII * rules.radius.metres()) - 1e-6).min(MOST_PIECES) as usize) + 1;
        let mut from = start;
        for piece in 1..=pieces {
            let to = if piece == pieces {
                end
            } else {
                start.towards(end, piece as f64 / pieces as f64, rules.space)
            };
            harvest.segments.extend(self.owner.segment([from, to]));
            from = to;
        }
    }

    /// No segment that is still to come from the fixes so far ends before this time.
    pub fn unsettled_since(&self) -> Option<Time> {
        self.partitioner.held().first().or(self.last.as_ref()).map(|point| point.time)
    }

    pub fn unmoved(&self) -> usize {
        self.unmoved
    }

    pub fn is_in(&self, space: Space) -> bool {
        self.partitioner.held().iter().chain(&self.last).all(|point| space.contains_place(point.place))
    }

    fn is_sound(&self) -> bool {
        self.partitioner.held().len() <= MOST_STEPS + 1
    }
}

record!(enum Partition => v2::Partition { Mdl, Steps });

record!(Segmenter => v2::Segmenter { owner, last, partitioner as since_last_cut, unmoved } if Self::is_sound);

record!(Owner => v2::Owner { track, object });

record!(Waypoint => v2::Waypoint { place, time as time_us });

impl Segment {
    fn is_sound(&self) -> bool {
        self.speed_mps >= 0.0
    }
}

record!(Segment => v2::Segment { line, time as time_us, track, object, speed_mps } if Self::is_sound);
