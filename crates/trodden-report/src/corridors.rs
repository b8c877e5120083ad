//! The busiest corridors, with their traffic over time.

use serde::Serialize;
use serde_json::value::RawValue;
use trodden::{Corridor, Space, Time};
use trodden_io::{
    Summary,
    tables::{self, CorridorSet},
};

use crate::{geometry::Quantiser, record};

const MOST_CORRIDORS: usize = 4000;
const CORRIDOR_POINTS: usize = 100;
/// The steps of the time slider.
const PERIODS: usize = 24;

#[derive(Debug, Serialize)]
pub(crate) struct CorridorsPart {
    summary: Summary,
    corridors: Vec<ListedCorridor>,
    /// The first and the last time, in Unix milliseconds.
    span: Option<[i64; 2]>,
}

#[derive(Debug, Serialize)]
struct ListedCorridor {
    row: Box<RawValue>,
    line: Vec<i64>,
    /// Its traffic in each period, in thousandths of the whole.
    periods: [u16; PERIODS],
}

impl CorridorsPart {
    pub fn new(sets: &[CorridorSet<'_>], space: Space, summary: &Summary, quantiser: Quantiser) -> Self {
        let table = tables::corridors(sets, space);
        let mut all: Vec<(usize, &Corridor)> =
            sets.iter().flat_map(|set| set.corridors).enumerate().collect();
        all.sort_by(|a, b| b.1.traffic.total_cmp(&a.1.traffic));
        all.truncate(MOST_CORRIDORS);
        all.sort_by_key(|&(row, _)| row);
        let span = span(all.iter().map(|&(_, corridor)| corridor));
        let listed = |&(row, corridor): &(usize, &Corridor)| ListedCorridor {
            row: record(&table, row),
            line: quantiser.line(&corridor.line, CORRIDOR_POINTS),
            periods: span.map_or([0; PERIODS], |span| periods(corridor, span)),
        };
        Self {
            summary: summary.clone(),
            corridors: all.iter().map(listed).collect(),
            span: span.and_then(|(first, last)| Some([first.micros()? / 1000, last.micros()? / 1000])),
        }
    }
}

/// The first and the last time, without a stray trip from a clock that was never set.
fn span<'a>(corridors: impl Iterator<Item = &'a Corridor>) -> Option<(Time, Time)> {
    let ends =
        corridors.map(|corridor| [corridor.first_seen, corridor.last_seen]).filter(|ends| ends[0].is_known());
    let (mut firsts, mut lasts): (Vec<Time>, Vec<Time>) = ends.map(|[first, last]| (first, last)).unzip();
    firsts.sort_unstable();
    lasts.sort_unstable();
    let early = *firsts.get(firsts.len() / 10)?;
    let late = lasts[lasts.len() - 1 - lasts.len() / 10];
    let is_near = |time: &Time| {
        time.seconds_since(early).abs().min(time.seconds_since(late).abs()) <= 2.0 * late.seconds_since(early)
    };
    firsts
        .into_iter()
        .find(is_near)
        .zip(lasts.into_iter().rfind(is_near))
        .filter(|(first, last)| first < last)
}

fn periods(corridor: &Corridor, (first, last): (Time, Time)) -> [u16; PERIODS] {
    let place = |time: Time| {
        (time.seconds_since(first) / last.seconds_since(first) * PERIODS as f64)
            .clamp(0.0, PERIODS as f64 - 1e-6)
    };
    std::array::from_fn(|period| {
        let inside = corridor.timeline.iter().map(|(slot, share)| {
            let start = place(*slot.start());
            let end = place(*slot.end()) + 1e-6;
            share * (end.min(period as f64 + 1.0) - start.max(period as f64)).max(0.0) / (end - start)
        });
        (1000.0 * inside.sum::<f64>()).round() as u16
    })
}
