use std::{ops::Range, sync::Arc};

use super::{TripRules, clean::CleanFix};
use crate::{Dropped, Fixes, Point, Space, Time, TrackId, hash};

/// Trips as columns plus offsets, ordered by object and then by time.
#[derive(Debug, Clone)]
pub struct Trips {
    space: Space,
    rules: TripRules,
    tracks: Arc<[TrackId]>,
    attributes: Arc<[Box<[Box<str>]>]>,
    headers: Vec<Header>,
    positions: Vec<Point>,
    times: Vec<Time>,
    pub(super) dropped: Dropped,
}

#[derive(Debug, Clone, Copy)]
struct Header {
    first_fix: usize,
    fixes: usize,
    track: u32,
    tag: u32,
    length_m: f64,
    /// Also among the fixes. A ranking is written in random order, and would miss the cache there.
    span: [Time; 2],
    hash: u64,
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

    /// The first and the last position.
    pub fn ends(&self) -> [Point; 2] {
        [self.positions[0], self.positions[self.positions.len() - 1]]
    }

    /// The part of its line between two distances from its start.
    pub fn stretch(&self, space: Space, stretch_m: &Range<f64>) -> Vec<Point> {
        let (mut line, mut behind_m) = (Vec::new(), 0.0);
        for &[from, to] in self.positions.array_windows() {
            let step_m = space.distance_m(from, to);
            let at = |along_m: f64| {
                let (start, share) = (space.embed(from), ((along_m - behind_m) / step_m).clamp(0.0, 1.0));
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

    /// A hash of what names the trip, by which samples are picked.
    pub(crate) fn stable_hash(&self) -> u64 {
        self.header.hash
    }
}

impl Trips {
    pub(super) fn empty(fixes: &Fixes, rules: TripRules, capacity: usize) -> Self {
        Self {
            space: fixes.space(),
            rules,
            tracks: Arc::clone(&fixes.tracks),
            attributes: Arc::clone(&fixes.attributes),
            headers: Vec::new(),
            positions: Vec::with_capacity(capacity),
            times: Vec::with_capacity(capacity),
            dropped: Dropped::default(),
        }
    }

    pub(super) fn push(&mut self, track: usize, trip: &[CleanFix]) {
        // Feeds often leave attributes out until the object has announced them.
        let filled =
            |tag: u32| self.attributes[tag as usize].iter().filter(|value| !value.is_empty()).count();
        let tags = trip.iter().rev().map(|clean| clean.fix.tag);
        let (first, last) = (trip[0].fix, trip[trip.len() - 1].fix);
        let start = first.time.micros().map_or(first.position.x.to_bits(), i64::cast_unsigned);
        self.headers.push(Header {
            span: [first.time, last.time],
            hash: hash::mix(self.tracks[track].stable_hash() ^ start),
            first_fix: self.positions.len(),
            fixes: trip.len(),
            track: track as u32,
            tag: if self.attributes.is_empty() {
                0
            } else {
                tags.max_by_key(|&tag| filled(tag)).unwrap_or(0)
            },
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
