//! Quantities as people write them: `200m`, `30min`, `12kn`. Each is finite and above zero.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    base::error::{Error, Result},
    record,
    stored::{Damaged, Recorded, v2},
};

/// The spellings of a unit, and its size in the base unit.
type Unit = (&'static [&'static str], f64);

const LENGTHS: &[Unit] =
    &[(&["m", ""], 1.0), (&["km"], 1000.0), (&["ft"], 0.3048), (&["mi"], 1609.344), (&["nm", "nmi"], 1852.0)];
const PERIODS: &[Unit] = &[
    (&["s", "sec", "second", "seconds"], 1.0),
    (&["min", "mins", "minute", "minutes"], 60.0),
    (&["h", "hr", "hour", "hours"], 3600.0),
    (&["d", "day", "days"], 86_400.0),
    (&["w", "week", "weeks"], 604_800.0),
];
const SPEEDS: &[Unit] = &[
    (&["m/s", "mps"], 1.0),
    (&["km/h", "kmh", "kph"], 1.0 / 3.6),
    (&["mph"], 0.447_04),
    (&["kn", "kt", "knots"], 1852.0 / 3600.0),
];

/// Far beyond any real quantity, and small enough that squares and sums stay finite.
const RANGE: std::ops::RangeInclusive<f64> = 1e-6..=1e12;

fn parse(text: &str, units: &[Unit]) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '/');
    let (_, size) = units.iter().find(|(names, _)| names.contains(&&text[number.len()..]))?;
    Some(number.trim_end().parse::<f64>().ok()? * size)
}

/// Writes `value` in the largest of `units` that it fills, to about three digits.
fn write_rounded(f: &mut fmt::Formatter<'_>, value: f64, units: &[Unit]) -> fmt::Result {
    let (names, size) = units.iter().rfind(|(_, size)| value >= *size).unwrap_or(&units[0]);
    let amount = value / size;
    let rounded = if amount >= 100.0 { format!("{amount:.0}") } else { format!("{amount:.2e}") };
    write!(f, "{} {}", rounded.parse().unwrap_or(amount), names[0])
}

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident, $from:ident, $get:ident, $units:expr, $shown:expr, $expected:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
        pub struct $name(f64);

        impl $name {
            /// Checks a plain number.
            ///
            /// # Errors
            /// If it is not a finite number above zero.
            pub fn $from(value: f64) -> Result<Self> {
                if RANGE.contains(&value) { Ok(Self(value)) } else { Err(Error::invalid(value, $expected)) }
            }

            /// A figure derived from data, forced into the valid range.
            pub(crate) fn derived(value: f64) -> Self {
                Self(value.max(*RANGE.start()).min(*RANGE.end()))
            }

            /// The plain number.
            pub fn $get(self) -> f64 {
                self.0
            }
        }

        impl Recorded for $name {
            type Record = f64;

            fn to_record(&self) -> f64 {
                self.0
            }

            fn from_record(value: f64) -> std::result::Result<Self, Damaged> {
                Self::$from(value).map_err(|_| Damaged)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let valid = parse(text, $units).and_then(|value| Self::$from(value).ok());
                valid.ok_or_else(|| Error::invalid(text, $expected))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_rounded(f, self.0, &$units[..$shown])
            }
        }
    };
}

quantity!(
    /// A distance. A bare number is in metres.
    Length,
    from_metres,
    metres,
    LENGTHS,
    2,
    "a length above zero, such as 200m, 1.5km or 2nm"
);
quantity!(
    /// A stretch of time.
    Period,
    from_seconds,
    seconds,
    PERIODS,
    4,
    "a duration above zero, such as 90s, 30min, 6h or 1d"
);
quantity!(
    /// A speed over the ground.
    Speed,
    from_mps,
    mps,
    SPEEDS,
    1,
    "a speed above zero, such as 40m/s, 150km/h or 35kn"
);

impl Period {
    /// A derived period, rounded up to a figure that a person would have chosen.
    pub(crate) fn rounded_up(seconds: f64) -> Self {
        let (_, size) = PERIODS[..4].iter().rfind(|(_, size)| seconds > 2.0 * size).unwrap_or(&PERIODS[0]);
        // The allowance keeps a clock that runs a hair slow from adding a whole unit.
        Self::derived((seconds / size - 0.05).ceil().max(1.0) * size)
    }
}

/// A threshold that is derived from the data unless the user says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Setting<T> {
    /// Derive it.
    #[default]
    Auto,
    /// Do without it.
    Off,
    /// Use this value.
    Fixed(T),
}

impl<T> Setting<T> {
    pub(crate) fn or_derive(self, derive: impl FnOnce() -> Option<T>) -> Option<T> {
        match self {
            Self::Auto => derive(),
            Self::Off => None,
            Self::Fixed(value) => Some(value),
        }
    }
}

impl<T: FromStr<Err = Error>> FromStr for Setting<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "off" | "none" => Ok(Self::Off),
            _ => text.parse().map(Self::Fixed),
        }
    }
}

record!(enum Setting<Speed> => v2::SpeedSetting { Auto, Off, Fixed(speed) });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() -> Result<()> {
        assert_eq!("1.5 km".parse::<Length>()?.metres(), 1500.0);
        assert_eq!("600".parse::<Length>()?.metres(), 600.0);
        assert_eq!("2NM".parse::<Length>()?.metres(), 3704.0);
        assert_eq!("30min".parse::<Period>()?.seconds(), 1800.0);
        assert!(("12kn".parse::<Speed>()?.mps() - 6.1733).abs() < 1e-4);
        assert_eq!("off".parse::<Setting<Period>>()?, Setting::Off);
        Ok(())
    }

    #[test]
    fn nonsense_and_ambiguous_values_are_refused() {
        for text in ["", "m", "-3m", "0m", "nanm", "inf", "3 parsecs", "1e99km"] {
            assert!(text.parse::<Length>().is_err(), "{text}");
        }
        // Neither says whether it means seconds, minutes or months.
        assert!("30".parse::<Period>().is_err() && "30m".parse::<Period>().is_err());
    }

    #[test]
    fn quantities_print_in_a_fitting_unit() {
        assert_eq!(Length::derived(3141.0).to_string(), "3.14 km");
        assert_eq!(Length::derived(200.0).to_string(), "200 m");
        assert_eq!(Period::rounded_up(610.0).to_string(), "11 min");
        assert_eq!(Period::rounded_up(601.0).to_string(), "10 min");
    }
}
