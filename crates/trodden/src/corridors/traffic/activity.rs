use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{base::Time, record, stored::v2};

/// When something was seen: the first and last time, and which of up to 64 equal slots between them.
///
/// Slots are aligned powers of two, so merging loses resolution but never moves a sighting. A place
/// that was used in January and March stays unused in February.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    first_us: i64,
    last_us: i64,
    /// Bit 0 is the slot of the first time. No bit is set if nothing was seen.
    slots: u64,
}

impl Activity {
    /// The first time, if there is one.
    pub fn first(self) -> Time {
        if self.slots == 0 { Time::UNKNOWN } else { Time::from_micros(self.first_us) }
    }

    /// The last time, if there is one.
    pub fn last(self) -> Time {
        if self.slots == 0 { Time::UNKNOWN } else { Time::from_micros(self.last_us) }
    }

    /// The stretches of time that each hold a sighting, in order, with both ends included.
    pub fn slots(self) -> impl Iterator<Item = (Time, Time)> {
        let shift = self.shift();
        bits(self.slots).map(move |bit| {
            let start = ((self.first_us >> shift) + bit as i64) << shift;
            let end = start + ((1 << shift) - 1);
            (Time::from_micros(start.max(self.first_us)), Time::from_micros(end.min(self.last_us)))
        })
    }

    /// The slots of all `parts` together, and the share of their weights in each.
    pub fn timeline(parts: impl Iterator<Item = (Self, f64)> + Clone) -> Vec<(RangeInclusive<Time>, f64)> {
        let mut whole = Self::default();
        let mut weights = [0.0; 64];
        parts.clone().for_each(|(part, _)| whole.merge(part));
        let shift = whole.shift();
        for (part, weight) in parts.filter(|(part, _)| part.slots != 0) {
            let slots = part.coarsened(shift, whole.first_us >> shift);
            bits(slots).for_each(|bit| weights[bit] += weight / f64::from(slots.count_ones()));
        }
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        whole
            .slots()
            .zip(bits(whole.slots))
            .map(|((start, end), bit)| (start..=end, weights[bit] / total))
            .collect()
    }

    #[inline(always)]
    pub fn insert(&mut self, time: Time) {
        let Some(micros) = time.micros() else { return };
        let shift = self.shift();
        // Nearly always the time is the latest, and the slots stay as they are.
        if self.slots != 0 && micros >= self.last_us && (micros - self.first_us) >> shift < 63 {
            self.slots |= 1 << ((micros >> shift) - (self.first_us >> shift));
            self.last_us = micros;
        } else {
            self.merge(Self { first_us: micros, last_us: micros, slots: 1 });
        }
    }

    #[inline]
    pub fn merge(&mut self, other: Self) {
        if self.slots == 0 {
            *self = other;
        } else if other.slots != 0 {
            let first_us = self.first_us.min(other.first_us);
            let last_us = self.last_us.max(other.last_us);
            let shift = Self { first_us, last_us, slots: 0 }.shift();
            let base = first_us >> shift;
            *self =
                Self { first_us, last_us, slots: self.coarsened(shift, base) | other.coarsened(shift, base) };
        }
    }

    /// The part from `from` up to but not including `until`, and its share of the slots.
    pub fn within(self, from: Time, until: Time) -> (Self, f64) {
        if self.slots != 0 && from <= self.first() && self.last() < until {
            return (self, 1.0);
        }
        let mut part = Self::default();
        let mut inside = 0;
        let just_before = Time::from_micros(until.micros().map_or(i64::MIN, |micros| micros - 1));
        for (start, end) in self.slots().filter(|&(start, end)| end >= from && start < until) {
            part.insert(start.max(from));
            part.insert(end.min(just_before));
            inside += 1;
        }
        (part, f64::from(inside) / f64::from(self.slots.count_ones().max(1)))
    }

    /// The base-2 logarithm of a slot's microseconds. The span fills fewer than 63 slots, and so
    /// touches at most 64.
    #[inline]
    fn shift(self) -> u32 {
        ((self.last_us - self.first_us) / 63).cast_unsigned().checked_ilog2().map_or(0, |log| log + 1)
    }

    /// The bits, for slots of `shift` that start at slot number `base`.
    #[inline]
    fn coarsened(self, shift: u32, base: i64) -> u64 {
        let own_shift = self.shift();
        let own_base = self.first_us >> own_shift;
        let by = shift - own_shift;
        if by == 0 {
            return self.slots << (own_base - base);
        }
        let mut rest = self.slots;
        let mut slots = 0;
        while rest != 0 {
            let slot = (own_base + i64::from(rest.trailing_zeros())) >> by;
            slots |= 1 << (slot - base);
            rest &= u64::MAX.unbounded_shl((((slot + 1) << by) - own_base).min(64) as u32);
        }
        slots
    }

    fn is_sound(&self) -> bool {
        let is_instant = |micros| Time::STORED_US.contains(&micros);
        let last_slot = || (self.last_us >> self.shift()) - (self.first_us >> self.shift());
        is_instant(self.first_us)
            && is_instant(self.last_us)
            && self.first_us <= self.last_us
            && (self.slots == 0 || (self.slots & 1 == 1 && i64::from(self.slots.ilog2()) == last_slot()))
    }
}

/// The places of the set bits, lowest first.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

record!(Activity => v2::Activity { first_us, last_us, slots } if Self::is_sound);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn activity(micros: &[i64]) -> Activity {
        let mut activity = Activity::default();
        for &time in micros {
            activity.insert(Time::from_micros(time));
        }
        activity
    }

    #[test]
    fn a_pause_stays_a_pause() {
        let seen = activity(&[1000, 1010, 9000]);
        let within = |from, until| seen.within(Time::from_micros(from), Time::from_micros(until));
        assert_eq!(within(2000, 8000), (Activity::default(), 0.0));
        assert_eq!((within(2000, 9001).0.last(), within(2000, 9001).1), (Time::from_micros(9000), 0.5));
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn slots_are_those_with_a_sighting_however_they_were_merged(
            times in prop::collection::vec((-99..99_i64, 0..40).prop_map(|(value, scale)| value << scale), 2..40),
        ) {
            let (early, late) = times.split_at(times.len() / 2);
            let mut merged = activity(late);
            merged.merge(activity(early));
            prop_assert_eq!(merged, activity(&times));
            let holds = |(start, end): (Time, Time), &time: &i64| (start..=end).contains(&Time::from_micros(time));
            prop_assert!(times.iter().all(|time| merged.slots().any(|slot| holds(slot, time))));
            prop_assert!(merged.slots().all(|slot| times.iter().any(|time| holds(slot, time))));
        }
    }
}
