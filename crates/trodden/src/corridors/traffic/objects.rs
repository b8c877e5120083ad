//! Counts distinct objects in bounded space.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::registers::Registers;
use crate::stored::{Damaged, Recorded, checked, v2};

/// Counts up to this are exact. Larger ones have a standard error of 9%.
const KEPT: usize = 128;
/// When counts are compacted, a list of up to this many hashes stays exact.
const KEPT_WHEN_COMPACT: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Objects {
    /// The lowest of their hashes, in order.
    Lowest(SmallVec<u32, 4>),
    /// It takes an eighth of the room, and no count is exact.
    Compact(Box<Registers>),
}

impl Default for Objects {
    fn default() -> Self {
        Self::Lowest(SmallVec::new())
    }
}

impl Objects {
    #[inline(always)]
    pub fn insert(&mut self, hash: u32) {
        match self {
            Self::Lowest(hashes) => insert_if_low(hashes, hash),
            Self::Compact(registers) => registers.insert(hash),
        }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Lowest(hashes), Self::Lowest(others)) => {
                for &hash in others {
                    if hashes.get(KEPT - 1).is_some_and(|&highest| hash >= highest) {
                        break;
                    }
                    insert_if_low(hashes, hash);
                }
            }
            (Self::Compact(registers), Self::Compact(others)) => registers.merge(others),
            (Self::Compact(registers), Self::Lowest(others)) => add_to(registers, others),
            (Self::Lowest(hashes), Self::Compact(others)) => {
                let mut registers = others.clone();
                add_to(&mut registers, hashes);
                *self = Self::Compact(registers);
            }
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Lowest(hashes) => hashes.get(KEPT - 1).map_or(hashes.len(), |&highest| {
                KEPT.max(((KEPT - 1) as f64 * f64::from(u32::MAX) / f64::from(highest)) as usize)
            }),
            Self::Compact(registers) => registers.count(),
        }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Lowest(hashes) if hashes.len() < KEPT)
    }

    /// Gives up the exact count, if that saves room.
    pub fn compact(&mut self) {
        if let Self::Lowest(hashes) = self
            && hashes.len() > KEPT_WHEN_COMPACT
        {
            let mut registers = Box::default();
            add_to(&mut registers, hashes);
            *self = Self::Compact(registers);
        }
    }
}

#[inline(always)]
fn insert_if_low(hashes: &mut SmallVec<u32, 4>, hash: u32) {
    // Counting vectorises, and its loads do not wait for each other as a binary search's do.
    let place = hashes.iter().map(|&own| u32::from(own < hash)).sum::<u32>() as usize;
    if place < KEPT && hashes.get(place) != Some(&hash) {
        hashes.truncate(KEPT - 1);
        hashes.insert(place, hash);
    }
}

fn add_to(registers: &mut Registers, lowest: &[u32]) {
    for &hash in lowest {
        registers.insert(hash);
    }
    if let Some(&highest) = lowest.get(KEPT - 1) {
        registers.insert_unseen_above(highest);
    }
}

impl Recorded for Objects {
    type Record = v2::Objects;

    fn to_record(&self) -> Self::Record {
        match self {
            Self::Lowest(hashes) => v2::Objects::Lowest(hashes.to_vec()),
            Self::Compact(registers) => v2::Objects::Registers(registers.0),
        }
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        Ok(match record {
            v2::Objects::Lowest(hashes) => {
                let hashes =
                    checked(hashes, |hashes| hashes.len() <= KEPT && hashes.is_sorted_by(|a, b| a < b))?;
                Self::Lowest(hashes.into_iter().collect())
            }
            v2::Objects::Registers(registers) => Self::Compact(Box::new(Registers(registers))),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::hash;

    fn objects(numbers: std::ops::Range<u64>) -> Objects {
        let mut objects = Objects::default();
        for number in numbers {
            objects.insert(hash::mix(number) as u32);
        }
        objects
    }

    #[test]
    fn small_counts_are_exact_and_large_ones_close() {
        assert_eq!(objects(0..127).count(), 127);
        assert!((8000..12_000).contains(&objects(0..10_000).count()));
    }

    #[test]
    fn merging_is_the_union() {
        for size in [5, 100, 3000] {
            let mut both = objects(0..2 * size);
            both.merge(&objects(size..3 * size));
            assert_eq!(both, objects(0..3 * size));
        }
    }

    #[test]
    fn compact_counts_have_little_bias_and_about_the_same_error() {
        for size in [12, 60, 200, 500, 5000] {
            // Lists that were full have forgotten some of what the registers need.
            let (most_bias, most_sd) = if size < KEPT as u64 { (0.03, 0.1) } else { (0.11, 0.15) };
            let ratio = |trial: u64| {
                let first = trial * 100_000;
                let mut both = objects(first..first + size);
                both.compact();
                assert!(!both.is_exact());
                both.merge(&objects(first + size / 2..first + 2 * size));
                both.count() as f64 / (2 * size) as f64
            };
            let ratios: Vec<f64> = (1..=60).map(ratio).collect();
            let (mean, sd) = crate::base::stats::mean_and_sd(ratios.iter().copied());
            assert!((mean - 1.0).abs() < most_bias && sd < most_sd, "{size}: {mean} ± {sd}");
        }
    }
}
