use crate::base::stats::{MAD_TO_SD, mean_and_sd, median, quantile};

/// A two-stage threshold (Yang, Rahardja and Fränti 2019): find one, set aside the scores above it, and
/// find it again, so that the outliers cannot inflate it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    /// The median, plus this many median absolute deviations in units of a standard deviation.
    Mad(f64),
    /// The mean, plus this many standard deviations.
    Sd(f64),
    /// The upper quartile, plus this many interquartile ranges.
    Iqr(f64),
}

/// Iglewicz and Hoaglin's customary limit for deviations from a median.
const FLAG_DEVIATIONS: f64 = 3.5;

/// What makes the scores of one table comparable with those of others: their median, and a robust
/// deviation from it. That is infinite if they are all alike.
pub fn centre_and_unit(scores: &[f64]) -> (f64, f64) {
    let centre = median(scores.iter().copied());
    // Scores that differ only by rounding are equal.
    let offsets = scores
        .iter()
        .map(|score| Some(score - centre).filter(|offset| offset.abs() > 1e-9 * centre.abs()).unwrap_or(0.0));
    // Some methods give most trips next to the same score, and then the median deviation says nothing.
    let unit = (MAD_TO_SD * median(offsets.clone().map(f64::abs))).max(0.1 * mean_and_sd(offsets).1);
    (centre, if unit > 0.0 { unit } else { f64::INFINITY })
}

impl Threshold {
    pub(crate) const USUAL: Self = Self::Mad(FLAG_DEVIATIONS);

    /// The score that an outlier exceeds, if no rule was chosen. Many detectors give most rows next to the
    /// same score, and the MAD alone would flag all others.
    pub fn of_any_detector(scores: &[f64]) -> f64 {
        Self::USUAL.of(scores).max(Self::Sd(3.0).of(scores))
    }

    /// The score that an outlier exceeds.
    pub fn of(self, scores: &[f64]) -> f64 {
        let first = self.one_stage(scores);
        self.one_stage(&scores.iter().copied().filter(|&score| score <= first).collect::<Vec<_>>())
    }

    fn one_stage(self, scores: &[f64]) -> f64 {
        let centre = median(scores.iter().copied());
        match self {
            Self::Mad(factor) => match median(scores.iter().map(|score| (score - centre).abs())) {
                0.0 => Self::Sd(factor).one_stage(scores),
                deviation => centre + factor * MAD_TO_SD * deviation,
            },
            Self::Sd(factor) => {
                // Measuring from the median keeps equal scores exactly at their own threshold.
                let (mean, sd) = mean_and_sd(scores.iter().map(|score| score - centre));
                centre + mean + factor * sd
            }
            Self::Iqr(factor) => {
                let [low, high] =
                    [0.25, 0.75].map(|share| quantile(&mut scores.to_vec(), share).unwrap_or(0.0));
                high + factor * (high - low)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_authors_example_is_reproduced() {
        let scores = [1., 2., 3., 6., 8., 16., 17., 18., 18., 60., 300., 500., 1000., 1500.];
        for (rule, first, second) in [
            (Threshold::Sd(3.0), 1574.81, 1574.81),
            (Threshold::Mad(3.0), 84.22, 38.69),
            (Threshold::Iqr(1.5), 590.25, 63.375),
        ] {
            assert!(
                (rule.one_stage(&scores) - first).abs() < 0.005 && (rule.of(&scores) - second).abs() < 0.005,
                "{rule:?}"
            );
        }
    }

    #[test]
    fn equal_scores_flag_nothing_but_the_one_that_differs() {
        let mut scores = [0.1; 30];
        assert_eq!(Threshold::Mad(3.0).of(&scores), 0.1);
        scores[0] = 5.0;
        assert_eq!(Threshold::Mad(3.0).of(&scores), 0.1);
    }
}
