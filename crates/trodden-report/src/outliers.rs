//! The top of the ranking, with what each trip was compared with.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::RawValue;
use trodden::{Outliers, Trips};
use trodden_io::{Summary, Table, tables};

use crate::{geometry::Quantiser, record};

const MOST_TRIPS: usize = 1000;
/// Each kind has at least this many listed, if it has them, however low they rank.
const LEAST_OF_A_KIND: usize = 100;
/// Where few are flagged, the next in rank fill the list up to this.
const LEAST_TRIPS: usize = 50;
const MOST_OBJECTS: usize = 200;
const TRIP_POINTS: usize = 150;
const PEER_POINTS: usize = 40;
/// The peers of all groups have this many lines between them, within these limits for one group.
const PEER_LINES: usize = 15_000;
const GROUP_PEERS: (usize, usize) = (8, 60);
const HISTOGRAM_BINS: usize = 60;

#[derive(Debug, Serialize)]
pub(crate) struct OutliersPart {
    summary: Summary,
    trips: Vec<ListedTrip>,
    /// By their number in the table.
    groups: BTreeMap<u32, ListedGroup>,
    /// The count of each kind among all flagged trips.
    kinds: BTreeMap<&'static str, usize>,
    histogram: Histogram,
    objects: Vec<Box<RawValue>>,
    all_objects: usize,
}

#[derive(Debug, Serialize)]
struct ListedTrip {
    row: Box<RawValue>,
    line: Vec<i64>,
    stretch: Option<Vec<i64>>,
    profile: Option<Vec<i64>>,
}

#[derive(Debug, Serialize)]
struct ListedGroup {
    usual: Vec<i64>,
    peers: Vec<Vec<i64>>,
    band: Vec<[i64; 3]>,
}

#[derive(Debug, Serialize)]
struct Histogram {
    low: f64,
    high: f64,
    counts: Vec<usize>,
}

impl OutliersPart {
    pub fn new(
        trips: &Trips,
        outliers: &Outliers,
        table: &Table<'_>,
        summary: &Summary,
        quantiser: Quantiser,
    ) -> Self {
        let index = |row: usize| outliers.ranking()[row] as usize;
        let mut rows = Vec::new();
        let mut kinds = BTreeMap::new();
        for row in 0..outliers.flagged().max(LEAST_TRIPS).min(trips.len()) {
            let of_its_kind = outliers.explanation(index(row)).map_or(0, |found| {
                *kinds.entry(found.kind.name()).and_modify(|count| *count += 1).or_insert(1)
            });
            rows.extend((row < MOST_TRIPS || of_its_kind <= LEAST_OF_A_KIND).then_some(row));
        }
        let line = |trip: usize, most: usize| quantiser.line(trips.get(trip).positions, most);
        let listed = |&row: &usize| ListedTrip {
            row: record(table, row),
            line: line(index(row), TRIP_POINTS),
            stretch: outliers.explanation(index(row)).map(|found| {
                quantiser.line(&trips.get(index(row)).stretch(trips.space(), &found.stretch_m), TRIP_POINTS)
            }),
            profile: outliers
                .mipo_profile(trips, index(row))
                .map(|sectors| sectors.into_iter().map(whole).collect()),
        };

        let groups: BTreeSet<u32> =
            rows.iter().filter_map(|&row| Some(outliers.verdicts()[index(row)].ok()?.group)).collect();
        let peers = (PEER_LINES / groups.len().max(1)).clamp(GROUP_PEERS.0, GROUP_PEERS.1);
        let group = |group: u32| {
            let view = outliers.group_view(trips, group);
            let listed = ListedGroup {
                usual: quantiser.line(&view.usual, 2 * PEER_POINTS),
                peers: view.sample.iter().take(peers).map(|line| quantiser.line(line, PEER_POINTS)).collect(),
                band: view.band_m.iter().map(|sector| sector.map(whole)).collect(),
            };
            (group + 1, listed)
        };
        let records = outliers.by_object(trips);
        let objects = tables::objects(&records);
        Self {
            summary: summary.clone(),
            trips: rows.par_iter().map(listed).collect(),
            groups: groups.into_par_iter().map(group).collect(),
            kinds,
            histogram: Histogram::of(outliers),
            objects: (0..records.len().min(MOST_OBJECTS)).map(|row| record(&objects, row)).collect(),
            all_objects: records.len(),
        }
    }
}

fn whole(metres: f64) -> i64 {
    metres.round() as i64
}

impl Histogram {
    fn of(outliers: &Outliers) -> Self {
        let scores = || outliers.verdicts().iter().flatten().map(|scored| scored.score);
        let (low, high) = scores()
            .chain(outliers.threshold())
            .fold((0.0, 1.0), |(low, high), score| (score.min(low), score.max(high)));
        let mut counts = vec![0; HISTOGRAM_BINS];
        for score in scores() {
            counts[(((score - low) / (high - low) * HISTOGRAM_BINS as f64) as usize)
                .min(HISTOGRAM_BINS - 1)] += 1;
        }
        Self { low, high, counts }
    }
}
