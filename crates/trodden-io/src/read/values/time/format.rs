//! How the times of a column are written.

use std::str::FromStr;

use jiff::tz::TimeZone;

use super::spelling::DateOrder;
use crate::{Error, Result, message};

/// How times are written.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum TimeFormat {
    /// Any form that leaves no doubt.
    #[default]
    Auto,
    /// Like `Auto`, and `01/06/2018` is in June.
    DayFirst,
    /// Like `Auto`, and `01/06/2018` is in January.
    MonthFirst,
    /// Like `Auto`, and `23/06/15` is in 2023.
    YearFirst,
    /// A number of units since 1970, each of this many nanoseconds.
    Unix(i64),
    /// A spreadsheet's day numbers.
    Excel,
    /// Seconds since the end of 1989, as in FIT files.
    Garmin,
    /// A `strftime` pattern.
    Pattern(String),
}

const NAMED_FORMATS: [(&str, TimeFormat); 9] = [
    ("day-first", TimeFormat::DayFirst),
    ("month-first", TimeFormat::MonthFirst),
    ("year-first", TimeFormat::YearFirst),
    ("unix", TimeFormat::Unix(1_000_000_000)),
    ("unix-ms", TimeFormat::Unix(1_000_000)),
    ("unix-us", TimeFormat::Unix(1000)),
    ("unix-ns", TimeFormat::Unix(1)),
    ("excel", TimeFormat::Excel),
    ("garmin", TimeFormat::Garmin),
];

impl TimeFormat {
    pub(in crate::read) fn date_order(&self) -> Option<DateOrder> {
        match self {
            Self::DayFirst => Some(DateOrder::DayFirst),
            Self::MonthFirst => Some(DateOrder::MonthFirst),
            Self::YearFirst => Some(DateOrder::YearFirst),
            _ => None,
        }
    }

    /// What a user would type for it.
    pub(in crate::read) fn name(&self) -> Option<&str> {
        match self {
            Self::Pattern(pattern) => Some(pattern),
            _ => NAMED_FORMATS.into_iter().find(|(_, format)| format == self).map(|(name, _)| name),
        }
    }
}

impl From<DateOrder> for TimeFormat {
    fn from(order: DateOrder) -> Self {
        match order {
            DateOrder::DayFirst => Self::DayFirst,
            DateOrder::MonthFirst => Self::MonthFirst,
            DateOrder::YearFirst => Self::YearFirst,
        }
    }
}

impl FromStr for TimeFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = NAMED_FORMATS.into_iter().find(|(name, _)| *name == text).map(|(_, format)| format);
        named.or_else(|| text.contains('%').then(|| Self::Pattern(text.to_owned()))).ok_or_else(|| {
            let known = NAMED_FORMATS.map(|(name, _)| name).join(", ");
            Error::Option(message!["`{text}` is not one of {known}, nor a pattern like %d/%m/%Y %H:%M"])
        })
    }
}

/// What a plain number means in a column of times of day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(in crate::read) enum TimeOfDay {
    /// `133000`.
    #[default]
    HourMinuteSecond,
    /// `1330`.
    HourMinute,
    /// `48600`.
    SecondsSinceMidnight,
}

/// All that it takes to read the times of one column.
#[derive(Debug, Clone, Default)]
pub(in crate::read) struct TimeStyle {
    pub format: TimeFormat,
    /// The zone of times with no offset. `None` is UTC.
    pub zone: Option<TimeZone>,
    pub time_of_day: TimeOfDay,
}
