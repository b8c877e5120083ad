//! Order statistics. Each function reorders its input.

/// Turns a median absolute deviation into the standard deviation of a normal distribution.
pub(crate) const MAD_TO_SD: f64 = 1.4826;

/// The quantile at `share` in 0..=1, interpolated linearly; `None` of no values.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let place = share * values.len().checked_sub(1)? as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    if place.fract() == 0.0 {
        return Some(low);
    }
    let high = above.iter().copied().fold(f64::INFINITY, f64::min);
    Some(low + (high - low) * place.fract())
}

/// The value below which `share` of the weight lies, among pairs of value and weight; 0 of none.
pub(crate) fn weighted_quantile(pairs: &mut [(f64, f64)], share: f64) -> f64 {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut ahead = share * pairs.iter().map(|pair| pair.1).sum::<f64>();
    let reached = pairs.iter().find(|pair| {
        ahead -= pair.1;
        ahead <= 0.0
    });
    reached.or(pairs.last()).map_or(0.0, |pair| pair.0)
}

/// How many of `count` objects may be faulty together without swaying a derived parameter: under half of a
/// small fleet, and a few of a large one.
pub(crate) fn few_of(count: usize) -> usize {
    (count.saturating_sub(1) / 2).min(3 + count / 50).min(64)
}

/// The median, or 0 of no values.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&mut values.into_iter().collect::<Vec<_>>(), 0.5).unwrap_or(0.0)
}

/// The mean and the population standard deviation, or zeros of no values.
pub(crate) fn mean_and_sd(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count().max(1) as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// Rounds to two significant digits, so that a derived parameter can be typed back in.
pub(crate) fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_between_neighbours() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.25), Some(1.75));
        assert_eq!(quantile(&mut [4.0, 1.0], 1.0), Some(4.0));
        assert_eq!(quantile(&mut [], 0.5), None);
        assert_eq!(median([9.0, 1.0, 2.0]), 2.0);
    }

    #[test]
    fn two_digits_keep_the_magnitude() {
        assert_eq!([1234.0, 0.056_78, 99.6].map(two_digits), [1200.0, 0.057, 100.0]);
    }
}
