/// How well some scores put the labelled outliers first. Equal scores share their ranks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quality {
    /// The chance that an outlier scores above a normal trip.
    pub roc_auc: f64,
    /// The precision at each outlier, averaged.
    pub average_precision: f64,
    /// The share of outliers among the first k.
    pub precision_at_k: f64,
}

impl Quality {
    /// From each trip's score and whether it is an outlier. A trip with no score ranks last, and `k` is the
    /// number of outliers unless given. `None` unless there are both kinds of trip.
    pub fn of(trips: impl IntoIterator<Item = (Option<f64>, bool)>, k: Option<usize>) -> Option<Self> {
        let mut trips: Vec<_> =
            trips.into_iter().map(|(score, label)| (score.unwrap_or(f64::NEG_INFINITY), label)).collect();
        trips.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let outliers_in = |trips: &[(f64, bool)]| trips.iter().filter(|trip| trip.1).count() as f64;
        let all = trips.len() as f64;
        let outliers = outliers_in(&trips);
        let k = k.map_or(outliers, |k| (k as f64).clamp(1.0, all.max(1.0)));
        let mut seen = 0.0;
        let mut found = 0.0;
        let mut in_order = 0.0;
        let mut precisions = 0.0;
        let mut within_k = 0.0;
        for tie in trips.chunk_by(|a, b| a.0 == b.0) {
            let size = tie.len() as f64;
            let hits = outliers_in(tie);
            in_order += (size - hits) * (found + hits / 2.0);
            within_k += hits / size * (k - seen).clamp(0.0, size);
            seen += size;
            found += hits;
            precisions += hits * found / seen;
        }
        (outliers > 0.0 && outliers < all).then(|| Self {
            roc_auc: in_order / (outliers * (all - outliers)),
            average_precision: precisions / outliers,
            precision_at_k: within_k / k,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_worked_ranking_with_a_tie_and_an_unscored_outlier() {
        let trips =
            [(Some(9.0), true), (Some(5.0), false), (Some(5.0), true), (Some(1.0), false), (None, true)];
        let expected = Quality {
            roc_auc: 3.5 / 6.0,
            average_precision: (1.0 + 2.0 / 3.0 + 3.0 / 5.0) / 3.0,
            precision_at_k: 0.75,
        };
        assert_eq!(Quality::of(trips, Some(2)), Some(expected));
        assert_eq!(Quality::of([(Some(1.0), false)], None), None);
    }
}
