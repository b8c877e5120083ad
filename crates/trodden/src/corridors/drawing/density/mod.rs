//! The two published density methods: the offline phase of CC_TRS, and batch TRACLUS. Both cluster
//! lines with DBSCAN, and sweep each cluster for a representative line.

mod dbscan;
mod sweep;
mod traclus;

use rayon::prelude::*;

use self::dbscan::Neighbourhood;
pub use self::traclus::{TraclusOptions, traclus};
use super::Corridors;
use crate::{
    base::{Progress, Result},
    corridors::{engine::StreamRules, micro::MicroCluster},
};

/// The paper gives no `MinLns`. This is in the range that TRACLUS uses.
const MIN_LINES: usize = 6;

/// DBSCAN with the paper's distance with extent, the radius as its reach, and each micro-cluster
/// counting as its members.
pub(super) fn macro_clusters(
    clusters: &[MicroCluster],
    rules: &StreamRules,
    min_objects: usize,
    min_lines: Option<usize>,
    progress: &dyn Progress,
) -> Result<Corridors> {
    let radius_m = rules.radius.metres();
    let min_lines = min_lines.unwrap_or(MIN_LINES);
    let extents: Vec<_> = clusters.iter().map(MicroCluster::extent).collect();
    let widest_m = extents.iter().map(|extent| extent.centre_m).fold(0.0, f64::max);
    let neighbourhood = Neighbourhood {
        space: rules.space,
        cell_m: radius_m + widest_m,
        anchors: |id: usize| [clusters[id].line.centre],
        reach_m: |id: usize| radius_m + extents[id].centre_m + widest_m,
        are_near: |a: usize, b: usize| {
            let extent = extents[a] + extents[b];
            let [a, b] = [&clusters[a].line, &clusters[b].line];
            (a.centre - b.centre).norm() - extent.centre_m <= radius_m
                && a.distance_with_extent_m(b, extent) <= radius_m
        },
    };
    let groups = neighbourhood.dbscan(clusters, min_lines, progress)?;
    let represent =
        |group: &Vec<usize>| sweep::represent(clusters, group, rules.space, min_lines, radius_m / 2.0);
    Ok(Corridors::new(groups.par_iter().filter_map(represent).collect(), radius_m, min_objects, min_lines))
}
