use rayon::prelude::*;

use crate::{
    base::{
        Progress, Result, Space,
        geo::{Buckets, Vec3},
    },
    corridors::micro::MicroCluster,
};

/// Which lines are neighbours. Their distances break the triangle inequality, so the index rests on
/// this instead: two neighbours have `anchors` within the `reach_m` of either.
pub(super) struct Neighbourhood<Anchors, Reach, AreNear> {
    pub space: Space,
    pub cell_m: f64,
    pub anchors: Anchors,
    pub reach_m: Reach,
    pub are_near: AreNear,
}

impl<const N: usize, Anchors, Reach, AreNear> Neighbourhood<Anchors, Reach, AreNear>
where
    Anchors: Fn(usize) -> [Vec3; N] + Sync,
    Reach: Fn(usize) -> f64 + Sync,
    AreNear: Fn(usize, usize) -> bool + Sync,
{
    /// The members of each cluster. A line is a core if its neighbours, itself included, count
    /// `min_lines`. Any other joins the first cluster that reaches it.
    pub fn dbscan(
        &self,
        lines: &[MicroCluster],
        min_lines: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<usize>>> {
        progress.begin("Clustering lines", lines.len() as u64);
        let anchored = (0..lines.len()).flat_map(|id| (self.anchors)(id).map(|place| (place, (place, id))));
        let mut index = Buckets::new(self.space, self.cell_m, anchored);
        let is_core = |id: usize| {
            let mut found = Vec::new();
            let mut count = 0.0;
            let reach_m = (self.reach_m)(id);
            (self.anchors)(id).into_iter().any(|anchor| {
                index.any_near(anchor, reach_m, |&(place, other)| {
                    if (place - anchor).norm_squared() <= reach_m * reach_m
                        && (self.are_near)(id, other)
                        && !found.contains(&other)
                    {
                        found.push(other);
                        count += lines[other].count;
                    }
                    count >= min_lines as f64
                })
            })
        };
        let cores: Vec<bool> = (0..lines.len()).into_par_iter().map(is_core).collect();

        let mut clusters = Vec::new();
        let mut taken = vec![false; lines.len()];
        for seed in (0..lines.len()).filter(|&id| cores[id]) {
            if std::mem::replace(&mut taken[seed], true) {
                continue;
            }
            let mut members = vec![seed];
            let mut expanded = 0;
            while let Some(&id) = members.get(expanded) {
                expanded += 1;
                progress.advance(1)?;
                let reach_m = (self.reach_m)(id);
                for anchor in (self.anchors)(id).into_iter().filter(|_| cores[id]) {
                    // Lines leave the index as they are taken, which keeps dense places fast.
                    index.retain_near(anchor, reach_m, |&(place, other)| {
                        if (place - anchor).norm_squared() <= reach_m * reach_m
                            && !taken[other]
                            && (self.are_near)(id, other)
                        {
                            taken[other] = true;
                            members.push(other);
                        }
                        !taken[other]
                    });
                }
            }
            clusters.push(members);
        }
        Ok(clusters)
    }
}
