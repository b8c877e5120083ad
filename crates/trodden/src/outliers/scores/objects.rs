//! Rolls the verdicts up by driver, vessel or animal.

use super::Outliers;
use crate::tracks::Trips;

/// Each object starts as if it had made this many trips at the fleet's rate.
const PRIOR_TRIPS: f64 = 10.0;
/// One-sided 95% confidence.
const Z: f64 = 1.645;

/// The verdicts on one object's trips.
#[derive(Debug, Clone, PartialEq)]
pub struct ObjectRecord<'a> {
    /// Its name.
    pub object: &'a str,
    /// All its trips.
    pub trips: usize,
    /// Those with a score, other than data faults.
    pub judged: usize,
    /// Those of them that are flagged.
    pub unusual: usize,
    /// Its flagged data faults, which say more about its receiver than about its ways.
    pub data_faults: usize,
    /// The unusual trips that it would have at the fleet's rate.
    pub expected: f64,
    /// The share of unusual trips that its record shows at least. Few trips show little.
    pub least_share: f64,
}

impl Outliers {
    /// A record for each object, from the highest [`ObjectRecord::least_share`] down.
    pub fn by_object<'a>(&self, trips: &'a Trips) -> Vec<ObjectRecord<'a>> {
        let mut records: Vec<ObjectRecord<'a>> = Vec::new();
        for (index, trip) in trips.iter().enumerate() {
            let object = &*trip.track.object;
            if records.last().is_none_or(|last| last.object != object) {
                records.push(ObjectRecord {
                    object,
                    trips: 0,
                    judged: 0,
                    unusual: 0,
                    data_faults: 0,
                    expected: 0.0,
                    least_share: 0.0,
                });
            }
            let last = records.len() - 1;
            let is_fault = self.explanation(index).map(|found| found.kind.is_fault());
            let record = &mut records[last];
            record.trips += 1;
            record.judged += usize::from(self.verdicts[index].is_ok() && is_fault != Some(true));
            record.unusual += usize::from(is_fault == Some(false));
            record.data_faults += usize::from(is_fault == Some(true));
        }
        let total = |count: fn(&ObjectRecord<'_>) -> usize| records.iter().map(count).sum::<usize>() as f64;
        let rate = total(|record| record.unusual) / total(|record| record.judged).max(1.0);
        for record in &mut records {
            record.expected = rate * record.judged as f64;
            record.least_share = least_share(record.unusual as f64, record.judged as f64, rate);
        }
        records.sort_by(|a, b| b.least_share.total_cmp(&a.least_share));
        records
    }
}

/// The lower end of Wilson's interval, after drawing the counts towards the fleet's `rate`.
fn least_share(unusual: f64, judged: f64, rate: f64) -> f64 {
    if unusual == 0.0 {
        return 0.0;
    }
    let trips = judged + PRIOR_TRIPS;
    let share = (unusual + rate * PRIOR_TRIPS) / trips;
    let margin = Z * (share * (1.0 - share) / trips + (Z / (2.0 * trips)).powi(2)).sqrt();
    (share + Z * Z / (2.0 * trips) - margin) / (1.0 + Z * Z / trips)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_record_does_not_outrank_a_long_one() {
        for rate in [0.01, 0.05, 61.0 / 302.0] {
            assert!(
                least_share(1.0, 2.0, rate).max(least_share(1.0, 1.0, rate)) < least_share(60.0, 300.0, rate)
            );
            assert!(least_share(9.0, 10.0, rate) > least_share(60.0, 300.0, rate));
        }
        // Wilson's interval for 20 in 100 at 90% is 0.1425 to 0.2733.
        assert!((least_share(18.0, 90.0, 0.2) - 0.1425).abs() < 1e-4);
    }
}
