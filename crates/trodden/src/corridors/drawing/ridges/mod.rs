//! Corridors as an analyst would draw them: along the ridges of traffic in place and heading.
//!
//! The micro-clusters are spread over a [`Field`] of small patches. From the busiest patch that is
//! still free, a [`Tracer`] walks both ways, centring each step on the traffic's cross-section, until
//! the traffic ends or joins a ridge found before. The ridges are then joined round sharp corners,
//! and cut at junctions.

mod field;
mod network;
mod profile;
mod section;
mod trace;

use rayon::prelude::*;

use self::{
    field::Field,
    trace::{Station, Tracer},
};
use super::{Corridor, Corridors};
use crate::{
    base::{
        Progress, Result,
        stats::{median, two_digits},
    },
    corridors::{engine::StreamRules, micro::MicroCluster},
};

/// A corridor carries at least this share of the traffic of the busy places. In a large fleet, three
/// objects have been down every back street.
const LEAST_SHARE: f64 = 0.01;

pub(super) fn trace(
    clusters: &[MicroCluster],
    rules: &StreamRules,
    min_objects: usize,
    min_traffic: Option<usize>,
    progress: &dyn Progress,
) -> Result<Corridors> {
    progress.begin("Tracing corridors", 0);
    let field = Field::new(clusters, rules.space, rules.radius.metres());
    let derived = || min_objects.max(two_digits(LEAST_SHARE * section::busy_passes(&field)) as usize);
    let min_traffic = min_traffic.unwrap_or_else(derived);
    let ridges = Tracer::new(&field, min_objects, min_traffic).trace_all(progress)?;
    let corridors = network::connect(ridges, &field);
    let all = corridors.par_iter().map(|stations| measure(stations, &field)).collect();
    Ok(Corridors::new(all, field.scale_m, min_objects, min_traffic))
}

fn measure(stations: &[Station], field: &Field) -> Corridor {
    let patches = stations.iter().flat_map(|station| &station.patches);
    let mut visits: Vec<u32> = patches.flat_map(|&patch| field.members(patch)).copied().collect();
    visits.sort_unstable();
    let member = |visits: &[u32]| {
        let cluster = &field.clusters[visits[0] as usize];
        (cluster, visits.len() as f64 / field.samples(cluster) as f64)
    };
    let members: Vec<_> = visits.chunk_by(|a, b| a == b).map(member).collect();
    let places: Vec<_> = stations.iter().map(|station| station.place).collect();
    let typical = |of: fn(&Station) -> f64| median(stations.iter().map(of));
    let passes = typical(|station| station.passes);
    let variance_m2 = typical(|station| station.variance_m2);
    Corridor::new(field.space, &places, passes, variance_m2, &members).with_timeline(&members)
}
