use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Account;
use crate::{
    base::hash,
    groups::{Ends, SAMPLE_TRIPS},
    outliers::scores::THRESHOLD_TRIPS,
    tracks::trips::sample::{Census, Stretches},
};

/// What a worker has learned of its share of the data. Each part is bounded, and adds up.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Subtotal {
    pub census: Census,
    pub stretches: BTreeMap<u64, Stretches>,
    pub account: Account,
    /// The sampled ends of each stratum, each with the hash of its trip.
    pub ends: BTreeMap<String, Vec<(u64, Ends)>>,
    pub leaf_sizes: Vec<u64>,
    pub scores: Vec<(u64, f64)>,
    pub clustering: crate::corridors::Tally,
}

impl Subtotal {
    pub fn merge(&mut self, other: Self) {
        self.census.merge(other.census);
        self.stretches.extend(other.stretches);
        self.account += other.account;
        for (stratum, more) in other.ends {
            let ends = self.ends.entry(stratum).or_default();
            ends.extend(more);
            hash::keep_lowest(ends, SAMPLE_TRIPS);
        }
        self.leaf_sizes.resize(self.leaf_sizes.len().max(other.leaf_sizes.len()), 0);
        self.leaf_sizes.iter_mut().zip(other.leaf_sizes).for_each(|(size, more)| *size += more);
        self.scores.extend(other.scores);
        hash::keep_lowest(&mut self.scores, THRESHOLD_TRIPS);
        self.clustering += other.clustering;
    }
}
