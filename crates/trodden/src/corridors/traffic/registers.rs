//! Counts distinct hashes in 64 bytes, by the method of Flajolet, Fusy, Gandouet and Meunier (2007).

use serde::{Deserialize, Serialize};

const REGISTERS: usize = 128;
/// Four bits count up to a few million.
const HIGHEST_RANK: u32 = 15;

/// The low bits of a hash choose a register, which keeps the rank of its lowest hash: one more than its
/// leading zeros. Each byte holds two.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(crate) struct Registers(pub(super) [[u8; 32]; 2]);

impl Registers {
    #[inline(always)]
    pub fn insert(&mut self, hash: u32) {
        let register = hash as usize % REGISTERS;
        let rank = (hash.leading_zeros() + 1).min(HIGHEST_RANK) as u8;
        let pair = &mut self.0.as_flattened_mut()[register / 2];
        *pair = higher_of_each(*pair, rank << (4 * (register % 2)));
    }

    /// Stands in for hashes that were forgotten, since about as many as there are registers lay below `limit`.
    /// A register with none of those has its lowest, on average, at twice that.
    pub fn insert_unseen_above(&mut self, limit: u32) {
        let likeliest = limit.saturating_mul(2) & !(REGISTERS as u32 - 1);
        let share_filled = (f64::from(u32::MAX - limit) / f64::from(limit)).min(30.0);
        let filled = REGISTERS as f64 * (1.0 - (-share_filled).exp());
        (0..filled.round() as u32).for_each(|register| self.insert(likeliest | register));
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        for (own, &other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own = higher_of_each(*own, other);
        }
    }

    pub fn count(&self) -> usize {
        let ranks = || self.0.as_flattened().iter().flat_map(|pair| [pair & 0x0f, pair >> 4]);
        let registers = REGISTERS as f64;
        let harmonic = ranks().map(|rank| 1_u32 << (HIGHEST_RANK - u32::from(rank))).sum::<u32>();
        let bias = 0.7213 / (1.0 + 1.079 / registers);
        let estimate = bias * registers * registers * f64::from(1 << HIGHEST_RANK) / f64::from(harmonic);
        // While some registers are empty, their number says more.
        let empty = ranks().filter(|&rank| rank == 0).count();
        let is_small = empty > 0 && estimate <= 2.5 * registers;
        (if is_small { registers * (registers / empty as f64).ln() } else { estimate }).round() as usize
    }
}

#[inline(always)]
fn higher_of_each(pair: u8, other: u8) -> u8 {
    (pair & 0x0f).max(other & 0x0f) | (pair & 0xf0).max(other & 0xf0)
}
