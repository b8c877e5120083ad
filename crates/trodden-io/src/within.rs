//! `--within`: keeps like with like, by a column or by the calendar.

use jiff::{
    Timestamp,
    fmt::temporal::{DateTimeParser, DateTimePrinter},
    tz::TimeZone,
};
use trodden::{
    Fixes, Time, Trips,
    groups::Strata,
    stored::{Damaged, Recorded},
};

use crate::{Error, Result, message, records, setting};

/// Each value has its own set of corridors, and a pass over the fixes.
const MOST_SETS: usize = 256;

#[rustfmt::skip]
const HOURS: [&str; 24] = [
    "00", "01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11",
    "12", "13", "14", "15", "16", "17", "18", "19", "20", "21", "22", "23",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// What trips or fixes must share to be taken together.
#[derive(Debug, Clone)]
pub struct Within {
    key: String,
    zone: TimeZone,
}

impl Within {
    /// `key` is `hour`, `weekday` or `month` in `zone`, or else the name of a column.
    pub fn new(key: &str, zone: Option<TimeZone>) -> Self {
        Self { key: key.to_owned(), zone: zone.unwrap_or(TimeZone::UTC) }
    }

    /// The key as it was given.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The column, which must be the last one of [`ReadOptions::keep`](crate::ReadOptions::keep).
    pub fn column(&self) -> Option<&str> {
        self.calendar().is_empty().then_some(&self.key)
    }

    /// The values in their order, or none for a column.
    fn calendar(&self) -> &'static [&'static str] {
        match self.key.as_str() {
            "hour" => &HOURS,
            "weekday" => &WEEKDAYS,
            "month" => &MONTHS,
            _ => &[],
        }
    }

    fn value<'a>(&self, time: Time, attributes: &'a [Box<str>]) -> &'a str {
        let calendar = self.calendar();
        if calendar.is_empty() {
            return attributes.last().map_or("", |value| value);
        }
        let Some(instant) = time.micros().and_then(|micros| Timestamp::from_microsecond(micros).ok()) else {
            return "";
        };
        let local = self.zone.to_datetime(instant);
        calendar[match self.key.as_str() {
            "hour" => local.hour(),
            "weekday" => local.weekday().to_monday_zero_offset(),
            _ => local.month() - 1,
        } as usize]
    }

    /// The value of each trip at its start.
    ///
    /// # Errors
    /// If no trip has one.
    pub fn strata(&self, trips: &Trips) -> Result<Strata> {
        let strata = self.strata_of_some(trips);
        if (0..trips.len()).all(|trip| strata.name(trip).is_empty()) {
            Err(self.all_empty())
        } else {
            Ok(strata)
        }
    }

    /// The same for a few trips of many, which may all lack a value.
    pub fn strata_of_some(&self, trips: &Trips) -> Strata {
        Strata::new(trips, |trip| self.value(trip.start_time(), trips.attributes(&trip)))
    }

    /// The fixes of each value, in the order of the calendar or the alphabet.
    ///
    /// # Errors
    /// If no fix has a value, or if there are too many values.
    pub fn split(&self, fixes: &Fixes) -> Result<Vec<(String, Fixes)>> {
        let too_many = || {
            Error::Option(message![
                setting("within", &self.key),
                " has over {MOST_SETS} values; choose a column of kinds, such as the vessel type"
            ])
        };
        let mut sets = fixes
            .split_by(MOST_SETS, |time, attributes| self.value(time, attributes))
            .ok_or_else(too_many)?;
        sets.sort_by_key(|(name, _)| (self.calendar().iter().position(|value| value == name), name.clone()));
        if sets.iter().all(|(name, _)| name.is_empty()) { Err(self.all_empty()) } else { Ok(sets) }
    }

    fn all_empty(&self) -> Error {
        let what = self.column().map_or("times", |_| "values in that column");
        Error::input("the input", message!["it has no {what} for ", setting("within", &self.key)])
    }
}

impl Recorded for Within {
    type Record = records::Within;

    fn to_record(&self) -> Self::Record {
        let Self { key, zone } = self;
        let zone =
            DateTimePrinter::new().time_zone_to_string(zone).expect("a zone has a name, an offset or a rule");
        records::Within { key: key.clone(), zone }
    }

    fn from_record(record: Self::Record) -> std::result::Result<Self, Damaged> {
        let zone = DateTimeParser::new().parse_time_zone(&record.zone).map_err(|_| Damaged)?;
        Ok(Self { key: record.key, zone })
    }
}
