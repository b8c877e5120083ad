//! What the first rows of a feed show of its timing. A few objects with wrong clocks do not sway it.

use foldhash::{HashMap, HashSet};

use crate::{
    base::{
        Period, Time,
        stats::{few_of, quantile, weighted_quantile},
    },
    tracks::{Batch, TrackId},
};

const LEAST_LATENESS_S: f64 = 60.0;
/// A fix that is later is not delayed, but wrongly dated.
const MOST_DELAY_S: f64 = 21_600.0;
/// Even a single object is waited for this long.
const TOLERATED_DELAY_S: f64 = 300.0;
/// The feed starts at most this long before the middle of its first rows.
const LONGEST_LEAD_IN_S: f64 = 7.0 * 86_400.0;

/// The hash of each row's object, and its time.
fn objects_and_times(rows: &Batch) -> impl Iterator<Item = (u64, Time)> {
    let objects: Vec<u64> = rows.tracks().map(TrackId::object_hash).collect();
    rows.rows().map(move |(track, fix)| (objects[track as usize], fix.time))
}

/// Twice the delay of nearly all fixes, and no less than the usual steps of the feed's own time.
pub(super) fn lateness(channels: &[Batch]) -> Period {
    let mut delays_s = HashMap::<u64, Vec<f64>>::default();
    let mut advances_s = Vec::new();
    for rows in channels {
        note_delays(rows, &mut delays_s);
        let middle = |window: &[Time; 5]| *window.to_owned().select_nth_unstable(2).1;
        let middles: Vec<Time> = rows.times().array_windows().map(middle).collect();
        let steps_s = middles.array_windows().map(|[before, after]| after.seconds_since(*before));
        advances_s.extend(steps_s.filter(|&step_s| step_s > 0.0));
    }
    let nearly_all = |delays_s: &mut [f64]| quantile(delays_s, 0.999).unwrap_or(0.0);
    let mut worst_s: Vec<f64> = delays_s.values_mut().map(|own| nearly_all(own)).collect();
    worst_s.sort_unstable_by(|a, b| b.total_cmp(a));
    let bulk_s = worst_s.get(few_of(worst_s.len())).copied().unwrap_or(0.0);
    let pooled_s = nearly_all(&mut delays_s.into_values().flatten().collect::<Vec<_>>());
    let delay_s = pooled_s.min(bulk_s.max(TOLERATED_DELAY_S));
    let advance_s = quantile(&mut advances_s, 0.75).unwrap_or(0.0).min(usual_interval_s(channels));
    Period::rounded_up(LEAST_LATENESS_S.max(2.0 * delay_s).max(2.0 * advance_s))
}

/// The time between two fixes of most objects. The feed's own steps are no longer, unless two clocks take turns.
fn usual_interval_s(channels: &[Batch]) -> f64 {
    let mut rows: Vec<(u64, Time)> = channels.iter().flat_map(objects_and_times).collect();
    rows.sort_unstable();
    rows.dedup();
    let own_interval_s = |own: &[(u64, Time)]| {
        let steps_s = own.array_windows().map(|[before, after]| after.1.seconds_since(before.1));
        quantile(&mut steps_s.collect::<Vec<_>>(), 0.75)
    };
    let mut intervals_s: Vec<f64> = rows.chunk_by(|a, b| a.0 == b.0).filter_map(own_interval_s).collect();
    intervals_s.sort_unstable_by(|a, b| b.total_cmp(a));
    intervals_s.get(few_of(intervals_s.len())).copied().unwrap_or(f64::INFINITY)
}

/// A fix is delayed against its own object's newest, and against the newest of all objects but a few.
fn note_delays(rows: &Batch, delays_s: &mut HashMap<u64, Vec<f64>>) {
    let leader_count = few_of(rows.tracks().map(TrackId::object_hash).collect::<HashSet<_>>().len()) + 1;
    let mut newest = HashMap::<u64, Time>::default();
    // The newest first.
    let mut leaders: Vec<(Time, u64)> = Vec::new();
    for (object, time) in objects_and_times(rows) {
        let own = newest.entry(object).or_insert(time);
        *own = time.max(*own);
        let bulk = leaders.get(leader_count - 1).map_or(Time::UNKNOWN, |&(time, _)| time);
        let delay_s = bulk.max(*own).seconds_since(time);
        delays_s.entry(object).or_default().extend((delay_s <= MOST_DELAY_S).then_some(delay_s));
        if *own > bulk {
            leaders.retain(|&(_, leader)| leader != object);
            leaders.insert(leaders.partition_point(|&(time, _)| time > *own), (*own, object));
            leaders.truncate(leader_count);
        }
    }
}

/// The time by which more than a few objects have been heard.
pub(super) fn start_of_bulk(rows: &Batch) -> Time {
    let mut times_by_object = HashMap::<u64, Vec<Time>>::default();
    for (object, time) in objects_and_times(rows) {
        times_by_object.entry(object).or_default().push(time);
    }
    let middle_of_first = |mut times: Vec<Time>| {
        times.truncate(5);
        times.sort_unstable();
        times[times.len() / 2]
    };
    let mut starts: Vec<Time> = times_by_object.into_values().map(middle_of_first).collect();
    starts.sort_unstable();
    starts.get(few_of(starts.len())).copied().unwrap_or(Time::UNKNOWN)
}

/// The earliest time that is anywhere near those of the bulk of the objects.
pub(super) fn start(channels: &[Batch], lateness: Period) -> Time {
    let mut rows: Vec<(u64, Time)> = channels.iter().flat_map(objects_and_times).collect();
    rows.sort_unstable();
    // More fixes break a tie between two objects, and count for little otherwise.
    let vote = |own: &[(u64, Time)]| {
        let middle = own[(own.len() - 1) / 2].1;
        (middle.seconds_since(rows[0].1), 1.0 + (own.len() as f64).ln() / 100.0)
    };
    let mut votes: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).map(vote).collect();
    let Some(&(_, origin)) = rows.first() else { return Time::UNKNOWN };
    let middle = origin.plus_seconds(weighted_quantile(&mut votes, 0.5));
    let earliest = middle.plus_seconds(-LONGEST_LEAD_IN_S.max(100.0 * lateness.seconds()));
    rows.into_iter().map(|(_, time)| time).filter(|&time| time >= earliest).min().unwrap_or(middle)
}

/// The most objects that report within the lateness.
pub(super) fn objects_at_a_time(rows: &Batch, start: Time, lateness: Period) -> usize {
    let period = |time: Time| (time.seconds_since(start) / lateness.seconds()).floor() as i64;
    let heard: HashSet<(i64, u64)> =
        objects_and_times(rows).map(|(object, time)| (period(time), object)).collect();
    let mut counts = HashMap::<i64, usize>::default();
    for (period, _) in heard {
        *counts.entry(period).or_default() += 1;
    }
    counts.into_values().max().unwrap_or(0)
}
