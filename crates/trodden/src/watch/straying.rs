//! Notices, while a trip is under way, that it has left the known corridors or runs against one.
//!
//! It takes raw fixes, since the cleaner's look-ahead would hold an alert back for minutes.

use std::sync::Arc;

use crate::{
    base::{Point, Space, Time},
    corridors::{
        Corridor, Corridors, StreamRules,
        drawing::CorridorMap,
        segments::{Line, Waypoint},
    },
    record,
    stored::v2,
    tracks::{Fix, Fixes, Meter, SpeedLimit, TrackId, fixes::TrackStates},
};

/// The distances below are in scales of the corridors. A shorter excursion is a corner that was cut.
const LEAST_EXCURSION: f64 = 5.0;
/// An object is on the corridors after this far along them.
const JOINED: f64 = 3.0;
/// After an alert, it must keep to them for this far before it can raise another.
const FORGIVEN: f64 = 50.0;
/// A long voyage is judged in legs of this length.
const LEG: f64 = 400.0;
/// No piece of a corridor is longer, and none counts as wider. That bounds the size of their map.
const LONGEST_PIECE: f64 = 64.0;
const WIDEST: f64 = 32.0;
/// One wild fix makes two steps.
const LEAST_STEPS: u32 = 3;
/// An excursion must be this many times as long as the longest of this share of recent trips.
const BEYOND_USUAL: (f64, f64) = (2.0, 0.9);
/// No alert is raised before this many trips have shown what is usual.
const LEAST_TRIPS: f64 = 5.0;
/// About this many are remembered.
const MOST_TRIPS: f64 = 200.0;
/// A derived speed limit is that of the first fixes, and a faster object may yet come.
const SPEED_ALLOWANCE: f64 = 3.0;
/// An object that stands for longer has ended its trip.
const STOP_S: f64 = 600.0;
/// Excursions are counted in classes of length, four to each doubling.
const CLASSES: usize = 64;

/// An object that has left the corridors, or runs against one.
#[derive(Debug, Clone, PartialEq)]
pub struct Straying {
    /// Whose track it is.
    pub track: TrackId,
    /// Whether it has mostly run against a corridor.
    pub wrong_way: bool,
    /// When it began.
    pub since: Time,
    /// The time of the fix that showed it.
    pub time: Time,
    /// The place of that fix.
    pub position: Point,
    /// How far it has gone like that.
    pub length_m: f64,
    /// How far objects may go before they are reported.
    pub limit_m: f64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct StrayingDetector {
    known: Option<Corridors>,
    map: Option<Arc<CorridorMap>>,
    /// How many trips had their longest excursion in each class. Old trips fade.
    usual: Vec<f64>,
    /// In scales.
    limit: Option<f64>,
    ways: TrackStates<Way>,
}

/// One trip so far.
#[derive(Debug, Clone)]
struct Way {
    last: Waypoint,
    last_heard: Time,
    leg_m: f64,
    /// The distance along corridors since it was last off them.
    along_m: f64,
    has_joined: bool,
    excursion: Option<Excursion>,
    longest_m: f64,
    is_reported: bool,
}

#[derive(Debug, Clone, Copy)]
struct Excursion {
    since: Time,
    steps: u32,
    length_m: f64,
    against_m: f64,
}

#[derive(Default)]
struct Found {
    strayings: Vec<Straying>,
    /// The class of each trip that has ended.
    classes: Vec<usize>,
}

impl StrayingDetector {
    /// Judges the fixes from now on by these corridors.
    pub fn learn(&mut self, mut corridors: Corridors) {
        // Fewer pieces are quicker to search, and still lie well within the scale of the line.
        for Corridor { line, .. } in &mut corridors.all {
            *line = line.iter().copied().step_by(3).chain(line.last().copied()).collect();
        }
        // What was usual beside the old corridors soon gives way to what is beside these.
        self.fade_to(LEAST_TRIPS);
        self.known = Some(corridors).filter(|known| !known.all.is_empty());
        self.map = None;
    }

    /// Sets the limit by the trips that have ended lately.
    pub fn calibrate(&mut self) {
        let trips = self.usual.iter().sum::<f64>();
        let mut seen = 0.0;
        let class = self.usual.iter().position(|count| {
            seen += count;
            seen >= BEYOND_USUAL.1 * trips
        });
        let limit = |class: usize| (BEYOND_USUAL.0 * (class as f64 / 4.0).exp2()).max(LEAST_EXCURSION);
        self.limit = class.filter(|_| trips > LEAST_TRIPS - 0.5).map(limit);
        self.fade_to(MOST_TRIPS);
    }

    fn fade_to(&mut self, trips: f64) {
        let share = (trips / self.usual.iter().sum::<f64>()).min(1.0);
        self.usual.iter_mut().for_each(|count| *count *= share);
    }

    /// Forgets the trips under way.
    pub fn rewind(&mut self) {
        self.ways = TrackStates::default();
    }

    /// How far an object may stray, once that is known.
    pub fn limit_m(&self) -> Option<f64> {
        Some(self.limit? * self.known.as_ref()?.scale.metres())
    }

    /// Takes the fixes up to `now`.
    pub fn push(&mut self, fixes: &Fixes, now: Time, rules: &StreamRules) -> Vec<Straying> {
        let limit_m = self.limit_m().unwrap_or(f64::INFINITY);
        let Some(known) = &mut self.known else { return Vec::new() };
        let map = self.map.get_or_insert_with(|| {
            for Corridor { width_m, .. } in &mut known.all {
                *width_m = width_m.min(WIDEST * known.scale.metres());
            }
            Arc::new(CorridorMap::new(&known.all, known.scale, rules.space))
        });
        let judge = Judge { map, rules, scale_m: known.scale.metres(), limit_m };
        let (tasks, _) = self.ways.update(fixes, |id, way, own, found| {
            for fix in own {
                judge.end_if(way, |way| fix.meter != Meter::On || judge.is_over(way, fix.time), found);
                if fix.meter == Meter::On {
                    judge.follow(id, way, fix, found);
                }
            }
            judge.end_if(way, |way| judge.is_over(way, now), found);
        });
        self.usual.resize(CLASSES, 0.0);
        tasks.iter().flat_map(|found| &found.classes).for_each(|&class| self.usual[class] += 1.0);
        tasks.into_iter().flat_map(|found| found.strayings).collect()
    }

    /// Whether its places are in `space`, with corridors whose map is of a bounded size.
    pub fn is_in(&self, space: Space) -> bool {
        let fits = |known: &Corridors| {
            let is_short =
                |&[from, to]: &[Point; 2]| space.distance_m(from, to) <= LONGEST_PIECE * known.scale.metres();
            known.all.iter().all(|Corridor { line, .. }| {
                line.iter().all(|&position| space.contains(position)) && line.array_windows().all(is_short)
            })
        };
        self.known.as_ref().is_none_or(fits)
            && self.ways.states().all(|way| space.contains_place(way.last.place))
    }

    fn is_sound(&self) -> bool {
        self.usual.len() <= CLASSES
            && self.usual.iter().all(|&trips| trips >= 0.0)
            && self.limit.is_none_or(|limit| limit > 0.0)
    }
}

struct Judge<'a> {
    map: &'a CorridorMap,
    rules: &'a StreamRules,
    scale_m: f64,
    limit_m: f64,
}

impl Judge<'_> {
    fn is_over(&self, way: &Way, now: Time) -> bool {
        let gap_s = self.rules.gap.seconds();
        now.seconds_since(way.last_heard) > gap_s.max(STOP_S)
            || now.seconds_since(way.last.time) > STOP_S.max(2.0 * gap_s)
    }

    fn end_if(&self, way: &mut Option<Box<Way>>, has_ended: impl Fn(&Way) -> bool, found: &mut Found) {
        if let Some(mut way) = way.take_if(|way| has_ended(way)) {
            self.end_leg(&mut way, found);
        }
    }

    fn end_leg(&self, way: &mut Way, found: &mut Found) {
        if way.has_joined && way.leg_m >= LEAST_EXCURSION * self.scale_m {
            found
                .classes
                .push(((4.0 * (way.longest_m / self.scale_m).log2()).ceil() as usize).min(CLASSES - 1));
        }
        way.leg_m = 0.0;
        way.longest_m = 0.0;
    }

    fn follow(&self, id: &TrackId, way: &mut Option<Box<Way>>, fix: &Fix, found: &mut Found) {
        let here = Waypoint { place: self.rules.space.embed(fix.position), time: fix.time };
        let way = way.get_or_insert_with(|| Box::new(Way::starting_at(here)));
        let silence_s = fix.time.seconds_since(std::mem::replace(&mut way.last_heard, fix.time));
        let Some(step) =
            Line::between(way.last.place, here.place).filter(|step| step.length_m >= self.scale_m)
        else {
            return;
        };
        let seconds = here.time.seconds_since(way.last.time);
        let top_mps =
            |limit: SpeedLimit| limit.speed.mps() * if limit.yields { SPEED_ALLOWANCE } else { 1.0 };
        if self.rules.speed_limit.is_some_and(|limit| step.length_m > top_mps(limit) * seconds) {
            return;
        }
        let from = std::mem::replace(&mut way.last, here);
        // The way across a gap is unknown.
        if silence_s > self.rules.gap.seconds() {
            return;
        }
        self.travel(way, [from, here], &step);
        if let Some(Excursion { since, steps, length_m, against_m }) = way.excursion
            && steps >= LEAST_STEPS
            && length_m >= self.limit_m
            && !std::mem::replace(&mut way.is_reported, true)
        {
            let track = id.clone();
            let wrong_way = 2.0 * against_m > length_m;
            let limit_m = self.limit_m;
            found.strayings.push(Straying {
                track,
                wrong_way,
                since,
                time: fix.time,
                position: fix.position,
                length_m,
                limit_m,
            });
        }
        if way.leg_m >= LEG * self.scale_m {
            self.end_leg(way, found);
        }
    }

    fn travel(&self, way: &mut Way, [from, to]: [Waypoint; 2], step: &Line) {
        let samples = (step.length_m / (2.0 * self.scale_m)).min(64.0) as usize + 1;
        let length_m = step.length_m / samples as f64;
        let mut is_counted = false;
        way.leg_m += step.length_m;
        for sample in 0..samples {
            let place = from.towards(to, (sample as f64 + 0.5) / samples as f64, self.rules.space).place;
            let (is_along, is_against) = self.map.directions_at(place, step.heading);
            if is_along {
                way.along_m += length_m;
                if way.along_m >= JOINED * self.scale_m {
                    way.has_joined = true;
                    way.excursion = None;
                }
                way.is_reported &= way.along_m < FORGIVEN * self.scale_m;
                continue;
            }
            way.along_m = 0.0;
            // An object cannot leave what it was never on, but it can enter a corridor from the wrong end.
            if way.has_joined || is_against {
                let excursion = way.excursion.get_or_insert(Excursion {
                    since: from.time,
                    steps: 0,
                    length_m: 0.0,
                    against_m: 0.0,
                });
                excursion.steps += u32::from(!std::mem::replace(&mut is_counted, true));
                excursion.length_m += length_m;
                excursion.against_m += if is_against { length_m } else { 0.0 };
                way.longest_m = way.longest_m.max(excursion.length_m);
            }
        }
    }
}

impl Way {
    fn starting_at(start: Waypoint) -> Self {
        Self {
            last: start,
            last_heard: start.time,
            leg_m: 0.0,
            along_m: 0.0,
            has_joined: false,
            excursion: None,
            longest_m: 0.0,
            is_reported: false,
        }
    }
}

record!(StrayingDetector => v2::StrayingDetector {
    known as corridors, usual, limit as limit_scales, ways as trips,
} rebuilt { map } if Self::is_sound);

record!(Way => v2::TripProgress {
    last, last_heard as last_heard_us, leg_m, along_m, has_joined, excursion, longest_m, is_reported,
});

impl Excursion {
    fn is_sound(&self) -> bool {
        self.steps < u32::MAX / 2
    }
}

record!(Excursion => v2::Excursion { since as since_us, steps, length_m, against_m } if Self::is_sound);
