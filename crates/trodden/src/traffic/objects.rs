use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::stored::{Damaged, Recorded, checked};

/// Counts up to this are exact. Larger ones have a standard error of 9%.
const KEPT: usize = 128;

/// A count of distinct objects in bounded space: the lowest of their hashes, in order.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(crate) struct Objects(SmallVec<u32, 4>);

impl Objects {
    #[inline(always)]
    pub fn insert(&mut self, hash: u32) {
        // Counting vectorises, and its loads do not wait for each other as a binary search's do.
        let place = self.0.iter().map(|&own| u32::from(own < hash)).sum::<u32>() as usize;
        if place < KEPT && self.0.get(place) != Some(&hash) {
            self.0.truncate(KEPT - 1);
            self.0.insert(place, hash);
        }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        for &hash in &other.0 {
            if self.0.get(KEPT - 1).is_some_and(|&highest| hash >= highest) {
                break;
            }
            self.insert(hash);
        }
    }

    pub fn count(&self) -> usize {
        self.0.get(KEPT - 1).map_or(self.0.len(), |&highest| {
            KEPT.max(((KEPT - 1) as f64 * f64::from(u32::MAX) / f64::from(highest)) as usize)
        })
    }
}

impl Recorded for Objects {
    type Record = Vec<u32>;

    fn to_record(&self) -> Self::Record {
        self.0.to_vec()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        let hashes = checked(record, |hashes| hashes.len() <= KEPT && hashes.is_sorted_by(|a, b| a < b))?;
        Ok(Self(hashes.into_iter().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash;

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
}
