//! The trajectory detectors that the MiPo paper compares with. Each scores the trips of one group,
//! which all run one way.

mod atdc;
mod cells;
mod ibat;
mod iboat;
mod rapid_lof;

use std::str::FromStr;

use self::cells::Cells;
use crate::{
    base::{Error, Length, Point, Result},
    mipo::tabular::DetectorOptions,
};

/// iBOAT and ATDC compare each trip with at most this many others.
const REFERENCE_TRIPS: usize = 2048;

/// A detector that works on the trips themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// How few of its cells isolate a trip (Zhang et al. 2011).
    IBat,
    /// The distance that it travels with few others (Chen et al. 2013).
    IBoat,
    /// The summed LOF of its first, middle and last fix.
    RapidLof,
    /// Its surplus of cells over the nearest normal trips (Wang et al. 2020). Shortcuts score below 0.
    Atdc,
}

impl Baseline {
    /// Every baseline, with its name.
    pub const ALL: [(Self, &str); 4] =
        [(Self::IBat, "ibat"), (Self::IBoat, "iboat"), (Self::RapidLof, "rapidlof"), (Self::Atdc, "atdc")];

    /// The first `lines` must be a fair sample of all.
    pub(crate) fn scores(self, lines: &[Vec<Point>], cell: Length, options: DetectorOptions) -> Vec<f64> {
        let cells = || Cells::of(lines, cell.metres());
        match self {
            Self::IBat => ibat::scores(&cells(), options.seed),
            Self::IBoat => iboat::scores(&cells(), lines),
            Self::RapidLof => rapid_lof::scores(lines, options),
            Self::Atdc => atdc::scores(&cells()),
        }
    }
}

impl FromStr for Baseline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        found
            .map(|(baseline, _)| baseline)
            .ok_or_else(|| Error::invalid(text, "ibat, iboat, rapidlof or atdc"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::line;

    /// Twenty trips run through cells 0 to 9 of one row. The last leaves it for 5 cells, 3 rows up.
    fn scores(baseline: Baseline) -> Vec<f64> {
        let mut lines =
            vec![line(&[(50.0, 50.0), (250.0, 50.0), (450.0, 50.0), (650.0, 50.0), (950.0, 50.0)]); 20];
        lines.push(line(&[
            (50.0, 50.0),
            (250.0, 50.0),
            (250.0, 350.0),
            (650.0, 350.0),
            (650.0, 50.0),
            (950.0, 50.0),
        ]));
        baseline.scores(&lines, Length::derived(100.0), DetectorOptions::default())
    }

    #[test]
    fn atdc_is_the_surplus_of_cells_over_those_shared() {
        assert_eq!(scores(Baseline::Atdc)[20], (16.0 - 10.0) / 7.0);
    }

    #[test]
    fn iboat_is_the_distance_with_no_support() {
        // The steps to the two far fixes, and the one after them, since a window starts again at the odd cell.
        let found = scores(Baseline::IBoat);
        let weight = 1.0 / (1.0 + (-7.5_f64).exp());
        assert!((found[20] - weight * (300.0 + 400.0 + 300.0)).abs() < 1e-6 && found[0] < 1e-9, "{found:?}");
    }

    #[test]
    fn ibat_draws_until_a_cell_is_the_trips_own() {
        // 9 of its 16 cells are its own, so the first comes after 17/10 draws on average.
        let found = scores(Baseline::IBat);
        let draws = -found[20].log2() * crate::mipo::tabular::average_path(20);
        assert!((draws - 1.7).abs() < 0.3 && found[0] < 0.25, "{draws}");
    }

    #[test]
    fn rapid_lof_sees_the_middle_fix() {
        let found = scores(Baseline::RapidLof);
        assert!(found[..20].iter().all(|&score| (score - 3.0).abs() < 1e-9) && found[20] > 3.5, "{found:?}");
    }
}
