use std::num::NonZeroUsize;

use rayon::prelude::*;

use super::{MIN_LINES, Neighbourhood, sweep};
use crate::{
    base::{Length, Progress, Result},
    corridors::{
        drawing::Corridors,
        micro::MicroCluster,
        segments::{Coding, Owner, Partitioner, Waypoint},
    },
    tracks::{Trip, Trips},
};

/// The constants of the authors' program; lengths are in units of the resolution.
const ADVANTAGE_BITS: f64 = 25.0;
const LEAST_LENGTH: f64 = 50.0;
const MARK_SPACING: f64 = 50.0 / 1.414;
/// Far more than any chord of the published data has.
const MOST_STEPS: usize = 256;
/// The perpendicular distance is at least 0.828 of the larger offset, so neighbours have two ends
/// within this many radii.
const END_REACH: f64 = 1.21;

/// The parameters of TRACLUS.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TraclusOptions {
    /// The reach of a neighbourhood: epsilon.
    pub radius: Length,
    /// The unit that partitioning counts in.
    pub resolution: Length,
    /// The neighbours that make a core, and the lines that make a mark: `MinLns`.
    pub min_lines: Option<NonZeroUsize>,
    /// The fewest distinct objects in a cluster. As published, it is `min_lines`.
    pub min_objects: Option<NonZeroUsize>,
    /// Whether a segment and its reverse differ. In the authors' program they do not.
    pub directed: bool,
}

/// Batch TRACLUS (Lee, Han and Whang 2007), as its authors' program does it.
///
/// # Errors
/// If `progress` cancels.
pub fn traclus(trips: &Trips, options: &TraclusOptions, progress: &dyn Progress) -> Result<Corridors> {
    let space = trips.space();
    let radius_m = options.radius.metres();
    let min_lines = options.min_lines.map_or(MIN_LINES, NonZeroUsize::get);
    let min_objects = options.min_objects.map_or(min_lines, NonZeroUsize::get);
    let lines: Vec<MicroCluster> = (0..trips.len())
        .into_par_iter()
        .flat_map_iter(|trip| partition(trips, &trips.get(trip), options))
        .collect();
    let neighbourhood = Neighbourhood {
        space,
        cell_m: END_REACH * radius_m,
        anchors: |id: usize| lines[id].line.ends(),
        reach_m: |_| END_REACH * radius_m,
        are_near: |a: usize, b: usize| {
            lines[a].line.traclus_distance_m(&lines[b].line, options.directed) <= radius_m
        },
    };
    let groups = neighbourhood.dbscan(&lines, min_lines, progress)?;
    let spacing_m = MARK_SPACING * options.resolution.metres();
    let represent = |group: &Vec<usize>| sweep::represent(&lines, group, space, min_lines, spacing_m);
    Ok(Corridors::new(groups.par_iter().filter_map(represent).collect(), radius_m, min_objects, min_lines))
}

/// The segments of a trip, each as a cluster of one.
fn partition(trips: &Trips, trip: &Trip<'_>, options: &TraclusOptions) -> Vec<MicroCluster> {
    let resolution_m = options.resolution.metres();
    let coding = Coding {
        resolution_m,
        whole_bits: true,
        advantage_bits: ADVANTAGE_BITS,
        directed: false,
        most_steps: MOST_STEPS,
        longest_m: f64::INFINITY,
    };
    let mut partitioner = Partitioner::default();
    let owner = Owner::of(trip.track);
    let points = trip
        .positions
        .iter()
        .zip(trip.times)
        .map(|(&position, &time)| Waypoint { place: trips.space().embed(position), time });
    let mut chords: Vec<_> = points.filter_map(|point| partitioner.push(point, &coding)).collect();
    chords.extend(partitioner.finish());
    let segments = chords.into_iter().filter_map(|chord| owner.segment(chord));
    segments
        .filter(|segment| segment.line.length_m >= LEAST_LENGTH * resolution_m)
        .map(|segment| MicroCluster::new(&segment))
        .collect()
}
