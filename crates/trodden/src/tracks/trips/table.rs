use std::{ops::Range, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{TripRules, clean::CleanFix, marked::trips_within};
use crate::{
    base::{Error, Point, Result, Space, Time, hash},
    tracks::fixes::{DropReason, Dropped, Fixes, TrackId},
};

/// Trips as columns plus offsets, ordered by object and then by time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trips {
    space: Space,
    rules: TripRules,
    tracks: Arc<[TrackId]>,
    attributes: Arc<[Box<[Box<str>]>]>,
    headers: Vec<Header>,
    positions: Vec<Point>,
    times: Vec<Time>,
    /// Empty, unless the trips of an object may have been parted.
    ordinals: Vec<u32>,
    pub(crate) dropped: Dropped,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Header {
    first_fix: usize,
    fixes: usize,
    track: u32,
    tag: u32,
    length_m: f64,
    /// Also among the fixes. A ranking is written in random order, and would miss the cache there.
    span: [Time; 2],
    hash: u64,
    shares_id: bool,
}

/// A view of one trip. It has at least one fix.
#[derive(Debug, Clone, Copy)]
pub struct Trip<'a> {
    /// The track that it was cut from.
    pub track: &'a TrackId,
    /// Where it went.
    pub positions: &'a [Point],
    /// When it was at each position: all known, or all unknown.
    pub times: &'a [Time],
    /// The distance travelled.
    pub length_m: f64,
    header: &'a Header,
}

impl Trip<'_> {
    /// The time of the first fix.
    pub fn start_time(&self) -> Time {
        self.header.span[0]
    }

    /// The time of the last fix.
    pub fn end_time(&self) -> Time {
        self.header.span[1]
    }

    /// The time from first to last fix, if there are times.
    pub fn duration_s(&self) -> Option<f64> {
        self.start_time().is_known().then(|| self.end_time().seconds_since(self.start_time()))
    }

    /// Whether the input gives its id to other trips of its object too, as on other days.
    pub fn shares_id(&self) -> bool {
        self.header.shares_id
    }

    /// The first and the last position.
    pub fn ends(&self) -> [Point; 2] {
        [self.positions[0], self.positions[self.positions.len() - 1]]
    }

    /// The part of its line between two distances from its start.
    pub fn stretch(&self, space: Space, stretch_m: &Range<f64>) -> Vec<Point> {
        let mut line = Vec::new();
        let mut behind_m = 0.0;
        for &[from, to] in self.positions.array_windows() {
            let step_m = space.distance_m(from, to);
            let at = |along_m: f64| {
                let start = space.embed(from);
                let share = ((along_m - behind_m) / step_m).clamp(0.0, 1.0);
                if share < 1.0 { space.surface(start + (space.embed(to) - start) * share) } else { to }
            };
            if behind_m + step_m >= stretch_m.start && step_m > 0.0 {
                line.extend(line.is_empty().then(|| at(stretch_m.start)));
                line.push(at(stretch_m.end));
                if behind_m + step_m >= stretch_m.end {
                    break;
                }
            }
            behind_m += step_m;
        }
        if line.is_empty() { vec![self.ends()[1]; 2] } else { line }
    }

    /// A hash of where and when it went, which tells it from others whatever it is called.
    pub(crate) fn fingerprint(&self) -> u64 {
        let add = |sum: u64, point: &Point| {
            sum.rotate_left(7).wrapping_add(point.x.to_bits() ^ point.y.to_bits().rotate_left(32))
        };
        hash::mix(self.positions.iter().fold(self.start_time().micros().unwrap_or(0).cast_unsigned(), add))
    }

    /// A hash of what names the trip, by which samples are picked.
    pub(crate) fn stable_hash(&self) -> u64 {
        self.header.hash
    }
}

impl Trips {
    fn none(space: Space, rules: TripRules) -> Self {
        Self {
            space,
            rules,
            tracks: Arc::default(),
            attributes: Arc::default(),
            headers: Vec::new(),
            positions: Vec::new(),
            times: Vec::new(),
            ordinals: Vec::new(),
            dropped: Dropped::default(),
        }
    }

    pub(super) fn empty(fixes: &Fixes, rules: TripRules, capacity: usize) -> Self {
        Self {
            tracks: Arc::clone(&fixes.tracks),
            attributes: Arc::clone(&fixes.attributes),
            positions: Vec::with_capacity(capacity),
            times: Vec::with_capacity(capacity),
            ..Self::none(fixes.space(), rules)
        }
    }

    /// The trips in one run of fixes, whose tags stand for some of `attributes`.
    pub(super) fn of_run(
        space: Space,
        rules: TripRules,
        track: &TrackId,
        trip: &[CleanFix],
        attributes: &IndexSet<Box<[Box<str>]>, RandomState>,
    ) -> Self {
        let attributes = attributes.iter().cloned().collect();
        let mut trips = Self { tracks: Arc::new([track.clone()]), attributes, ..Self::none(space, rules) };
        trips.push(0, trip);
        trips
    }

    /// Untimed trips named `0`, `1` and so on, taken as they are. Each has the next of `lengths` of the `positions`.
    ///
    /// # Errors
    /// If a trip has no position, or one that is no place.
    pub fn of_lines(space: Space, mut positions: Vec<Point>, lengths: &[usize]) -> Result<Self> {
        if lengths.contains(&0) || lengths.iter().sum::<usize>() != positions.len() {
            return Err(Error::invalid(0, "enough positions for a trip"));
        }
        for position in &mut positions {
            let expected =
                if space == Space::Planar { "a position in metres" } else { "a longitude and a latitude" };
            *position = space
                .checked(*position)
                .ok_or_else(|| Error::invalid(format!("{},{}", position.x, position.y), expected))?;
        }
        let tracks: Arc<[TrackId]> =
            (0..lengths.len()).map(|index| TrackId::trip(&index.to_string()).to_owned()).collect();
        let mut rest = 0;
        let header = |(&fixes, track): (&usize, u32)| {
            let line = &positions[rest..][..fixes];
            rest += fixes;
            let length_m = line.array_windows().map(|&[from, to]| space.distance_m(from, to)).sum();
            Header {
                first_fix: rest - fixes,
                fixes,
                track,
                tag: 0,
                length_m,
                span: [Time::UNKNOWN; 2],
                hash: hash::mix(track.into()),
                shares_id: false,
            }
        };
        let headers = lengths.iter().zip(0..).map(header).collect();
        Ok(Self {
            tracks,
            headers,
            times: vec![Time::UNKNOWN; positions.len()],
            positions,
            ..Self::none(space, TripRules::NONE)
        })
    }

    /// The same trips, which keep their [ordinals](Self::ordinal) wherever they go. No trips have a `space` too.
    pub(crate) fn numbered(self, space: Space) -> Self {
        Self { ordinals: (0..self.len()).map(|index| self.ordinal(index) as u32).collect(), space, ..self }
    }

    /// Some trips of other tables, each given by its index there.
    pub(crate) fn gather<'a>(
        space: Space,
        rules: TripRules,
        picked: impl IntoIterator<Item = (&'a Self, usize)>,
    ) -> Self {
        let mut all = Self::none(space, rules);
        let mut tracks = IndexSet::<_, RandomState>::default();
        let mut attributes = IndexSet::<_, RandomState>::default();
        for (from, index) in picked {
            let trip = from.get(index);
            let track = tracks.insert_full(trip.track).0 as u32;
            let tag = attributes.insert_full(from.attributes(&trip)).0 as u32;
            all.headers.push(Header { first_fix: all.positions.len(), track, tag, ..*trip.header });
            all.positions.extend_from_slice(trip.positions);
            all.times.extend_from_slice(trip.times);
            all.ordinals.extend(from.ordinals.get(index));
        }
        Self {
            tracks: tracks.into_iter().cloned().collect(),
            attributes: attributes.into_iter().map(Box::from).collect(),
            ..all
        }
    }

    /// Adds a run of fixes that the splitter has ended. One that the input marks may hold several trips.
    pub(super) fn push(&mut self, track: usize, fixes: &[CleanFix]) {
        if !self.tracks[track].is_whole_trip() {
            return self.push_trip(track, fixes, false);
        }
        let trips = trips_within(self.space, &self.tracks[track], fixes);
        self.dropped.add(DropReason::LoneFix, fixes.len() - trips.iter().map(Range::len).sum::<usize>());
        for trip in &trips {
            self.push_trip(track, &fixes[trip.clone()], trips.len() > 1);
        }
    }

    fn push_trip(&mut self, track: usize, trip: &[CleanFix], shares_id: bool) {
        let first = trip[0].fix;
        let last = trip[trip.len() - 1].fix;
        let start = first.time.micros().map_or(first.position.x.to_bits(), i64::cast_unsigned);
        self.headers.push(Header {
            span: [first.time, last.time],
            hash: hash::mix(self.tracks[track].stable_hash() ^ start),
            first_fix: self.positions.len(),
            fixes: trip.len(),
            track: track as u32,
            tag: fullest_tag(trip, &self.attributes),
            shares_id,
            length_m: trip[1..].iter().fold(0.0, |sum, clean| sum + clean.step_m),
        });
        self.positions.extend(trip.iter().map(|clean| clean.fix.position));
        self.times.extend(trip.iter().map(|clean| clean.fix.time));
    }

    pub(super) fn extend(&mut self, parts: &[Self]) {
        for part in parts {
            let shift = self.positions.len();
            let shifted = |header: &Header| Header { first_fix: header.first_fix + shift, ..*header };
            self.headers.extend(part.headers.iter().map(shifted));
            self.positions.extend_from_slice(&part.positions);
            self.times.extend_from_slice(&part.times);
            self.dropped += part.dropped;
        }
    }

    /// The number of trips.
    pub fn len(&self) -> usize {
        self.headers.len()
    }

    /// Whether there is no trip.
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty()
    }

    /// One trip.
    ///
    /// # Panics
    /// If `index` is not below [`Self::len`].
    #[inline]
    pub fn get(&self, index: usize) -> Trip<'_> {
        let header = &self.headers[index];
        let fixes = header.first_fix..header.first_fix + header.fixes;
        Trip {
            track: &self.tracks[header.track as usize],
            positions: &self.positions[fixes.clone()],
            times: &self.times[fixes],
            length_m: header.length_m,
            header,
        }
    }

    /// All trips, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trip<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// A trip's value in each attribute column, from the first of its fixes that has most of them.
    pub fn attributes(&self, trip: &Trip<'_>) -> &[Box<str>] {
        self.attributes.get(trip.header.tag as usize).map_or(&[], |values| values)
    }

    /// The place of a trip among those of its object, counting from 0.
    pub fn ordinal(&self, index: usize) -> usize {
        if let Some(&ordinal) = self.ordinals.get(index) {
            return ordinal as usize;
        }
        let object = &self.get(index).track.object;
        index
            - self.headers[..index]
                .partition_point(|header| self.tracks[header.track as usize].object != *object)
    }

    /// What the coordinates mean.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The thresholds that made these trips.
    pub fn rules(&self) -> &TripRules {
        &self.rules
    }

    /// The number of fixes in all trips.
    pub fn fixes_used(&self) -> usize {
        self.positions.len()
    }

    /// The rows of the input that are in no trip.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }
}

/// Feeds often leave attributes out until the object has announced them.
fn fullest_tag(trip: &[CleanFix], attributes: &[Box<[Box<str>]>]) -> u32 {
    if attributes.is_empty() {
        return 0;
    }
    let filled = |&tag: &u32| {
        attributes
            .get(tag as usize)
            .map_or(0, |values| values.iter().filter(|value| !value.is_empty()).count())
    };
    trip.iter().rev().map(|clean| clean.fix.tag).max_by_key(filled).unwrap_or(0)
}
