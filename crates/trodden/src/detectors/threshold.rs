use crate::stats::{MAD_TO_SD, mean_and_sd, median};

/// The two-stage MAD threshold (Yang, Rahardja and Fränti 2019): find a threshold, set aside the
/// scores above it, and find it again, so that the outliers cannot inflate it.
pub(crate) fn two_stage_mad(scores: &[f64], deviations: f64) -> f64 {
    let first = mad_threshold(scores, deviations);
    mad_threshold(&scores.iter().copied().filter(|&score| score <= first).collect::<Vec<_>>(), deviations)
}

fn mad_threshold(scores: &[f64], deviations: f64) -> f64 {
    let centre = median(scores.iter().copied());
    let deviation = median(scores.iter().map(|score| (score - centre).abs()));
    if deviation > 0.0 {
        return centre + deviations * MAD_TO_SD * deviation;
    }
    let (mean, sd) = mean_and_sd(scores.iter().map(|score| score - centre));
    centre + mean + deviations * sd
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_authors_example_is_reproduced() {
        let scores = [1., 2., 3., 6., 8., 16., 17., 18., 18., 60., 300., 500., 1000., 1500.];
        assert!((mad_threshold(&scores, 3.0) - 84.22).abs() < 0.005);
        assert!((two_stage_mad(&scores, 3.0) - 38.6868).abs() < 1e-4);
    }

    #[test]
    fn equal_scores_flag_nothing_but_the_one_that_differs() {
        let mut scores = [0.1; 30];
        assert_eq!(two_stage_mad(&scores, 3.0), 0.1);
        scores[0] = 5.0;
        assert_eq!(two_stage_mad(&scores, 3.0), 0.1);
    }
}
