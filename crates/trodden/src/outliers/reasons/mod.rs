//! Says why a trip is unusual: its kind, the facts in units, and where it happened.

mod course;
mod faults;
mod peers;
mod words;

use std::ops::Range;

pub use self::faults::Fault;
pub(crate) use self::peers::Peers;
use self::{course::Course, faults::Faults};
use crate::{outliers::scores::Signals, tracks::Trips};

/// A route within this share of the usual length is as long as the usual one.
const SAME_LENGTH: f64 = 0.1;
/// A trip that strays and is longer by this share is a detour, however late it also is.
const PLAIN_DETOUR: f64 = 0.2;
/// A cause explains an excess if it accounts for this share of it.
const EXPLAINS: f64 = 0.5;

/// What is unusual about a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It took a longer way.
    Detour,
    /// It took another way of about the usual length.
    OtherRoute,
    /// It took a shorter way.
    Shortcut,
    /// It went back or round on the usual route.
    DoublingBack,
    /// It took long, and mostly because it stood in one place.
    LongStop,
    /// It took long.
    Slow,
    /// The recording is at fault, and the journey may have been usual.
    DataFault(Fault),
}

impl Kind {
    /// The name that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Detour => "detour",
            Self::OtherRoute => "other route",
            Self::Shortcut => "shortcut",
            Self::DoublingBack => "doubling back",
            Self::LongStop => "long stop",
            Self::Slow => "slow",
            Self::DataFault(_) => "data fault",
        }
    }

    /// Whether the recording, and not the journey, is unusual.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::DataFault(_))
    }
}

/// The facts about an unusual trip. It displays as a sentence.
#[derive(Debug, Clone, PartialEq)]
pub struct Explanation {
    /// What is unusual.
    pub kind: Kind,
    /// The usual length, for a trip whose ends lie as far apart as this one's.
    pub usual_length_m: f64,
    /// The trip's length beyond that; negative if it is shorter.
    pub extra_length_m: f64,
    /// The usual duration, and the trip's beyond that, where there are times.
    pub usual_and_extra_s: Option<(f64, f64)>,
    /// The longest that it stood in one place.
    pub longest_stop_s: f64,
    /// That, with its other long stops.
    pub standing_s: f64,
    /// The odd stretch, as distances along the trip: the MiPo paper's sub-trajectory outlier.
    pub stretch_m: Range<f64>,
    /// Of the `compared` trips, those that also went where this one strayed farthest.
    pub same_way: Option<u32>,
    /// The other trips that it was laid beside.
    pub compared: u32,
}

impl Explanation {
    pub(crate) fn of(trips: &Trips, index: u32, signals: Signals, peers: &Peers) -> Self {
        let trip = &trips.get(index as usize);
        let course = Course::new(trip, &peers.usual.layout);
        let usual = &peers.usual;
        let extra_length_m =
            (course.length_m() - course.chord_m() - usual.excess_m).min(course.length_m() - course.chord_m());
        let usual_length_m = course.length_m() - extra_length_m;
        let usual_and_extra_s =
            usual.duration_s.zip(trip.duration_s()).map(|(usual_s, own_s)| (usual_s, own_s - usual_s));
        let (stop_m, longest_stop_s, standing_s) = course.stops();
        let straying = peers.straying(&course, trip.fingerprint());
        let (loop_stretch_m, loop_m) = course.worst_loop();

        let is_about_time = (straying.same_way.is_none() || extra_length_m < PLAIN_DETOUR * usual_length_m)
            && signals.duration > (signals.route - 1.0).max(0.0) + signals.length + signals.doubling_back
            && extra_length_m / usual_length_m
                < EXPLAINS * usual_and_extra_s.map_or(0.0, |(usual_s, extra_s)| extra_s / usual_s);
        let extra_s = usual_and_extra_s.map_or(0.0, |(_, extra_s)| extra_s);
        let is_loop = !usual.round
            && loop_m > EXPLAINS * extra_length_m.abs().max(SAME_LENGTH * usual_length_m)
            && straying.off_m_within(&loop_stretch_m) < EXPLAINS * loop_m;
        let (kind, stretch_m) = match extra_length_m / usual_length_m {
            _ if is_about_time && standing_s >= EXPLAINS * extra_s => (Kind::LongStop, stop_m),
            _ if is_about_time => (Kind::Slow, 0.0..course.length_m()),
            _ if is_loop => (Kind::DoublingBack, loop_stretch_m),
            share if share > SAME_LENGTH => (Kind::Detour, straying.stretch_m.clone()),
            share if share < -SAME_LENGTH => (Kind::Shortcut, straying.stretch_m.clone()),
            _ => (Kind::OtherRoute, straying.stretch_m.clone()),
        };

        let faults = Faults::of(&course, &peers.recording, trips.rules().speed_limit);
        let fault = if is_about_time {
            faults.explaining_delay(extra_s)
        } else {
            // A trip that was silent most of the time may well be two.
            faults
                .explaining_stretch(&stretch_m, extra_length_m)
                .or_else(|| faults.explaining_delay(trip.duration_s()?))
        };
        let (kind, stretch_m) =
            fault.map_or((kind, stretch_m), |(fault, stretch_m)| (Kind::DataFault(fault), stretch_m));
        let has_strayed = matches!(kind, Kind::Detour | Kind::Shortcut | Kind::OtherRoute);
        Self {
            kind,
            usual_length_m,
            extra_length_m,
            usual_and_extra_s,
            longest_stop_s,
            standing_s,
            stretch_m: course.as_recorded(&stretch_m, trip, trips.space()),
            same_way: straying.same_way.filter(|_| has_strayed),
            compared: straying.compared,
        }
    }
}

#[cfg(test)]
mod tests;
