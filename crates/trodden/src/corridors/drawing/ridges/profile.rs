//! Where one lane ends and the next begins, across the traffic.

/// Bins on each side of the middle.
pub(super) const SIDE_BINS: usize = 16;
const BINS: usize = 2 * SIDE_BINS + 1;
/// A hill ends where it has sunk to this share of its peak…
const FOOT: f64 = 0.25;
/// …or in a valley this deep, as a share of the lower of the two peaks.
const VALLEY: f64 = 0.75;
/// Either drop must be this many standard deviations of a random count, or it is only a gap between
/// two of the few tracks in a wide lane.
const SIGNIFICANT: f64 = 2.5;
/// This many will do for a foot with nothing half as high as the peak for so many bins beyond.
const SIGNIFICANT_IF_LOW: (f64, usize) = (1.5, 12);
/// Up to this many passes are smoothed over three bins each way. More bear finer detail.
const FEW_PASSES: f64 = 40.0;

/// The passes near each bin across a section.
pub(super) struct CrossProfile([f64; BINS]);

impl CrossProfile {
    /// Sums up some tracks. Each has its place and its standard deviation, in bins from the middle, and its passes.
    pub fn of(tracks: impl Iterator<Item = (f64, f64, f64)>) -> Self {
        let mut counts = [0.0; BINS + 1];
        for (across, spread, passes) in tracks {
            // Three tracks with that spread. One alone would make a wide lane look like stripes.
            for offset in [-1.22, 0.0, 1.22] {
                let at = (across + offset * spread + SIDE_BINS as f64).clamp(0.0, (BINS - 1) as f64);
                let bin = at as i32;
                let above = at - f64::from(at as i32);
                counts[bin as usize] += passes / 3.0 * (1.0 - above);
                counts[bin as usize + 1] += passes / 3.0 * above;
            }
        }
        let reach = (3.0 * (counts.iter().sum::<f64>() / FEW_PASSES).max(1.0).powf(-0.3)).max(1.2);
        let weights = [0.0, 1.0, 2.0].map(|apart: f64| (1.0 - apart / reach).max(0.0));
        Self(std::array::from_fn(|bin| {
            (bin.saturating_sub(2)..BINS.min(bin + 3))
                .map(|other| counts[other] * weights[bin.abs_diff(other)])
                .sum()
        }))
    }

    /// The sides of the hill that one climbs from the middle, in bins from there.
    pub fn nearest_hill(&self) -> (f64, f64) {
        let mut top = SIDE_BINS;
        while let Some(higher) = [top.wrapping_sub(1), top + 1]
            .into_iter()
            .filter(|&bin| self.0.get(bin).is_some_and(|&height| height > self.0[top]))
            .max_by(|&a, &b| self.0[a].total_cmp(&self.0[b]))
        {
            top = higher;
        }
        let from_middle = |bin: usize| bin as f64 - SIDE_BINS as f64;
        (from_middle(self.side(top, (0..top).rev())) - 0.5, from_middle(self.side(top, top + 1..BINS)) + 0.5)
    }

    /// Walks outwards from the `top` of a hill, and returns its last bin.
    fn side(&self, top: usize, mut outwards: impl Iterator<Item = usize> + Clone) -> usize {
        let falls = |high: f64, low: f64, share: f64, deviations: f64| {
            low < share * high && high - low > deviations * high.sqrt()
        };
        let mut peak = self.0[top];
        let mut lowest = top;
        let mut last = top;
        while let Some(bin) = outwards.next() {
            let height = self.0[bin];
            let stays_low =
                || outwards.clone().take(SIGNIFICANT_IF_LOW.1).all(|beyond| self.0[beyond] < 0.5 * peak);
            if falls(peak, height, FOOT, SIGNIFICANT)
                || (falls(peak, height, FOOT, SIGNIFICANT_IF_LOW.0) && stays_low())
            {
                return bin;
            } else if falls(peak.min(height), self.0[lowest], VALLEY, SIGNIFICANT) {
                return lowest;
            } else if height > peak || height < self.0[lowest] {
                peak = peak.max(height);
                lowest = bin;
            }
            last = bin;
        }
        last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_busy_roads_are_two_hills_and_two_lone_tracks_are_one() {
        let hill = |passes: f64| {
            CrossProfile::of([(-1.0, 0.0, passes), (7.0, 0.0, passes)].into_iter()).nearest_hill()
        };
        assert!(hill(50.0).1 < 4.0 && hill(2.0).1 > 7.0);
    }
}
