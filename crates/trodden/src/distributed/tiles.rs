//! Micro-clusters by tile. A lane across a border only has a cluster on each side of it, and since corridors
//! are drawn from the sum of all clusters, no seam shows.

use foldhash::HashMap;

use super::parcel::{Load, Parcel, slot};
use crate::{
    base::{geo::Grid, hash},
    corridors::{StreamRules, micro::MicroClusters, segments::Segment},
};

const TILE_RADII: f64 = 32.0;
const PARCEL_ITEMS: usize = 40;

pub(super) fn by_tile(segments: &[Segment], rules: &StreamRules) -> Vec<Parcel> {
    let grid = Grid::new(rules.space, TILE_RADII * rules.radius.metres());
    let mut places = HashMap::<_, Vec<_>>::default();
    for segment in segments {
        let (column, row) = grid.cell(segment.line.centre);
        let key = hash::mix(hash::mix(column.cast_unsigned()) ^ row.cast_unsigned()).cast_signed();
        places.entry((key, slot(segment.time))).or_default().push(*segment);
    }
    let parcels = places.iter().flat_map(|(&(key, order), segments)| {
        segments
            .chunks(PARCEL_ITEMS)
            .map(move |chunk| Parcel::new(key, order, Load::Segments(chunk.to_vec())))
    });
    parcels.collect()
}

/// The clusters of one tile after another, within the cap.
#[derive(Default)]
pub(super) struct Tiles {
    place: (i64, i64),
    /// The segments of the current slot of time.
    segments: Vec<Segment>,
    tile: MicroClusters,
    pub all: MicroClusters,
}

impl Tiles {
    pub fn push(&mut self, place: (i64, i64), segments: Vec<Segment>, most_held: usize, rules: &StreamRules) {
        let before = std::mem::replace(&mut self.place, place);
        if before != place || self.segments.len() >= most_held {
            self.cluster(before.0 != place.0, rules);
        }
        self.segments.extend(segments);
    }

    fn cluster(&mut self, ends_tile: bool, rules: &StreamRules) {
        self.segments.sort_unstable_by_key(|segment| (segment.time, segment.track));
        self.tile.extend(&std::mem::take(&mut self.segments), rules);
        if ends_tile {
            let tile = std::mem::take(&mut self.tile);
            self.all.tally += tile.tally;
            self.all.absorb(tile.all, rules);
        }
    }

    pub fn finish(&mut self, rules: &StreamRules) -> Vec<Parcel> {
        self.cluster(true, rules);
        self.all.settle(rules);
        self.all
            .all
            .chunks(PARCEL_ITEMS)
            .map(|chunk| Parcel::new(0, 0, Load::Clusters(chunk.to_vec())))
            .collect()
    }
}
