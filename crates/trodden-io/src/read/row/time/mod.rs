//! Times as files have them: numbers since an epoch, or dates in any usual spelling.

mod spelling;

use std::str::FromStr;

use jiff::{
    Timestamp, civil,
    fmt::strtime,
    tz::{AmbiguousOffset, Offset, TimeZone},
};
use trodden::{DropReason, Time};

use self::spelling::{Order, Spelled, is_time_of_day};
use super::{Cell, Refusal};
use crate::{Error, ReadOptions, Result, read::chunk::Clues};

/// The spreadsheet day number of 1970-01-01.
const EXCEL_EPOCH_DAYS: f64 = 25_569.0;
/// The day numbers of the years 1982 to 2064.
const LIKELY_DAY_NUMBERS: std::ops::Range<f64> = 30_000.0..60_000.0;
/// From the year 1 to 9998, which can all be printed.
const VALID_MICROS: std::ops::Range<i64> = -62_135_596_800_000_000..253_370_764_800_000_000;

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
    /// A number of units since 1970, each of this many nanoseconds.
    Unix(i64),
    /// A spreadsheet's day numbers.
    Excel,
    /// A `strftime` pattern.
    Pattern(String),
}

impl FromStr for TimeFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text {
            "day-first" => Self::DayFirst,
            "month-first" => Self::MonthFirst,
            "unix" => Self::Unix(1_000_000_000),
            "unix-ms" => Self::Unix(1_000_000),
            "unix-us" => Self::Unix(1000),
            "unix-ns" => Self::Unix(1),
            "excel" => Self::Excel,
            _ if text.contains('%') => Self::Pattern(text.to_owned()),
            _ => {
                let known = "day-first, month-first, unix, unix-ms, unix-us, unix-ns, excel";
                return Err(Error::Option(format!(
                    "`{text}` is not one of {known}, nor a pattern like %d/%m/%Y %H:%M"
                )));
            }
        })
    }
}

/// The two ends of a range that a user typed, in the zone of `options`.
///
/// # Errors
/// If one is not a time, or if they are in the wrong order.
pub fn parse_time_range(
    from: Option<&str>,
    until: Option<&str>,
    options: &ReadOptions,
) -> Result<(Option<Time>, Option<Time>)> {
    let time = |text: Option<&str>| text.map(|text| parse_time(text, options.timezone.as_ref())).transpose();
    match (time(from)?, time(until)?) {
        (Some(from), Some(until)) if from >= until => {
            Err(Error::Option("--from must be before --until".to_owned()))
        }
        range => Ok(range),
    }
}

/// A time in any form that a file may have, if it leaves no doubt.
pub(in crate::read) fn parse_time(text: &str, zone: Option<&TimeZone>) -> Result<Time> {
    match Clock::new(&TimeFormat::Auto, zone).read(None, Cell::Text(text.as_bytes()), &mut Clues::default()) {
        Ok(Reading { time, if_month_first: None }) if time.is_known() => Ok(time),
        _ => {
            Err(Error::Option(format!("`{text}` is not a time, such as 2020-12-01 or 2020-12-01T06:00:00Z")))
        }
    }
}

/// Whether a value from the first rows is a date with a time of day.
pub(in crate::read) fn looks_like_time(text: &str) -> bool {
    text.contains(':') && spelling::parse(text.as_bytes()).is_some()
}

/// Whether the first values of a column are dates with a time of day, or Unix times of this century.
pub(in crate::read) fn holds_times<'a>(values: impl Iterator<Item = &'a str>) -> bool {
    let values: Vec<&str> = values.collect();
    let is_unix = |text: &&str| {
        text.parse()
            .is_ok_and(|number: f64| (1e9..2.2e9).contains(&(number * likely_unit_ns(number) as f64 / 1e9)))
    };
    values.iter().any(|text| looks_like_time(text))
        || (values.iter().all(is_unix)
            && values.windows(2).all(|pair| pair[0] != pair[1])
            && values.len() > 2)
}

/// Whether they are times of day, such as `13:30` or `133000`.
pub(in crate::read) fn holds_times_of_day<'a>(values: impl Iterator<Item = &'a str>) -> bool {
    let values: Vec<&[u8]> = values.map(str::as_bytes).collect();
    let is_packed = |text: &&[u8]| {
        digits(text).is_some_and(|number| number < 240_000 && number % 100 < 60 && number / 100 % 100 < 60)
    };
    values.iter().any(|text| is_time_of_day(text))
        || (values.iter().all(is_packed) && values.iter().any(|text| text.len() > 4))
}

/// What a cell says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Reading {
    pub time: Time,
    /// Set if the day was taken to come first, and the month may.
    pub if_month_first: Option<Time>,
}

impl From<Time> for Reading {
    fn from(time: Time) -> Self {
        Self { time, if_month_first: None }
    }
}

impl Reading {
    pub fn later_by(self, seconds: f64) -> Self {
        let shift = |time: Time| {
            let later =
                time.micros().and_then(|micros| checked(micros.saturating_add((seconds * 1e6) as i64)).ok());
            later.unwrap_or(Time::UNKNOWN)
        };
        Self { time: shift(self.time), if_month_first: self.if_month_first.map(shift) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    NotATime,
    NoDate,
    Rounded,
    RepeatedHour,
}

impl Fault {
    #[cold]
    pub fn refusal(self, column: usize, cell: Cell<'_>) -> Refusal {
        match self {
            Self::NotATime => {
                super::unreadable(column, cell, "is not a time; describe it with --time-format")
            }
            Self::NoDate => Refusal::Fatal(
                column,
                "has no date; name the column of dates with --date, or use the order of the rows with --time none",
            ),
            Self::Rounded => Refusal::Fatal(
                column,
                "has lost digits, as in a spreadsheet; export the times in full, or pass --time none",
            ),
            Self::RepeatedHour => Refusal::Dropped(DropReason::AmbiguousTime),
        }
    }
}

type Read<T> = std::result::Result<T, Fault>;

/// Reads the times of one file.
pub(super) struct Clock<'a> {
    format: &'a TimeFormat,
    zone: Option<&'a TimeZone>,
    joined: Vec<u8>,
}

impl<'a> Clock<'a> {
    pub fn new(format: &'a TimeFormat, zone: Option<&'a TimeZone>) -> Self {
        Self { format, zone, joined: Vec::new() }
    }

    /// `date` is given where it has a column of its own.
    #[inline(always)]
    pub fn read(&mut self, date: Option<Cell<'_>>, time: Cell<'_>, clues: &mut Clues) -> Read<Reading> {
        if let Some(date) = date {
            return self.read_joined(date, time, clues);
        }
        match time {
            Cell::Text(text) => self.read_text(text, clues),
            Cell::Integer(number) => self.read_integer(number, clues),
            _ if time.is_missing() => Ok(Time::UNKNOWN.into()),
            Cell::Float(number) => self.read_float(number, clues),
            Cell::Instant(time) => checked(time.micros().unwrap_or(i64::MIN)).map(Reading::from),
            Cell::WallClock(time) => self.localise(wall_clock(time)?, None).map(Reading::from),
            _ => Err(Fault::NotATime),
        }
    }

    fn read_joined(&mut self, date: Cell<'_>, time: Cell<'_>, clues: &mut Clues) -> Read<Reading> {
        if date.is_missing() || time.is_missing() {
            return Ok(Time::UNKNOWN.into());
        }
        let (date, time) = date.text().zip(time.text()).ok_or(Fault::NotATime)?;
        self.joined.clear();
        // A typed column of dates prints as midnight, and a column of numbers loses its leading zeros.
        let date = date.split_once("00:00:00").map_or(&*date, |(date, _)| date.trim_end_matches(['T', ' ']));
        let zeros = digits(time.as_bytes()).map_or(0, |_| 6_usize.saturating_sub(time.len()));
        self.joined
            .extend(date.bytes().chain(*b" ").chain(std::iter::repeat_n(b'0', zeros)).chain(time.bytes()));
        self.read_text(&self.joined, clues)
    }

    #[inline]
    fn read_text(&self, text: &[u8], clues: &mut Clues) -> Read<Reading> {
        match digits(text) {
            Some(number) => self.read_integer(number, clues),
            None => self.read_words(text.trim_ascii(), clues),
        }
    }

    fn read_words(&self, text: &[u8], clues: &mut Clues) -> Read<Reading> {
        if let TimeFormat::Pattern(pattern) = self.format
            && !Cell::Text(text).is_missing()
        {
            return self.read_pattern(pattern, text).map(Reading::from);
        }
        if let Some(spelled) = spelling::parse(text) {
            return self.read_spelled(&spelled, clues);
        }
        match Cell::Text(text).number(false) {
            Some(number) if number.is_nan() => Ok(Time::UNKNOWN.into()),
            // `1.37E+09` is good to a hundred days.
            Some(number) if number > 1e8 && text.len() < 14 && text.contains(&b'E') => Err(Fault::Rounded),
            Some(number) => self.read_float(number, clues),
            None if is_time_of_day(text) => Err(Fault::NoDate),
            None => Err(Fault::NotATime),
        }
    }

    fn read_pattern(&self, pattern: &str, text: &[u8]) -> Read<Time> {
        let parts = strtime::parse(pattern, text).map_err(|_| Fault::NotATime)?;
        if let Ok(instant) = parts.to_timestamp() {
            return checked(instant.as_microsecond());
        }
        self.localise(parts.to_datetime().map_err(|_| Fault::NoDate)?, None)
    }

    fn read_spelled(&self, spelled: &Spelled, clues: &mut Clues) -> Read<Reading> {
        let read =
            |swapped| self.localise(spelled.date_time(swapped).ok_or(Fault::NotATime)?, spelled.offset);
        match (spelled.order, self.format) {
            (Order::Settled, _) | (_, TimeFormat::DayFirst) => read(false).map(Reading::from),
            (_, TimeFormat::MonthFirst) => read(true).map(Reading::from),
            (Order::Open, _) => match (spelled.date_time(false), spelled.date_time(true)) {
                (Some(one), Some(other)) if one != other => {
                    let [time, other] = [false, true].map(|swapped| read(swapped).unwrap_or(Time::UNKNOWN));
                    Ok(Reading { time, if_month_first: Some(other) })
                }
                (day_first, month_first) => {
                    clues.day_first += u64::from(day_first.is_some() && month_first.is_none());
                    clues.month_first += u64::from(day_first.is_none() && month_first.is_some());
                    read(day_first.is_none()).map(Reading::from)
                }
            },
        }
    }

    #[inline(always)]
    fn read_integer(&self, number: i64, clues: &mut Clues) -> Read<Reading> {
        let unit_ns = match self.format {
            TimeFormat::Unix(unit_ns) => *unit_ns,
            TimeFormat::Excel => return self.read_float(number as f64, clues),
            TimeFormat::Pattern(pattern) => {
                return self.read_pattern(pattern, number.to_string().as_bytes()).map(Reading::from);
            }
            // As milliseconds, these would lie in the 26th century.
            _ if (19_000_101_000_000..21_000_000_000_000).contains(&number) => {
                return self.read_pattern("%Y%m%d%H%M%S", number.to_string().as_bytes()).map(Reading::from);
            }
            // And these in 1976.
            _ if (198_001_010_000..210_000_000_000).contains(&number) => {
                return self.read_pattern("%Y%m%d%H%M", number.to_string().as_bytes()).map(Reading::from);
            }
            _ => likely_unit_ns(number as f64),
        };
        clues.day_numbers += u64::from(LIKELY_DAY_NUMBERS.contains(&(number as f64)));
        checked(if unit_ns == 1 { number / 1000 } else { number.saturating_mul(unit_ns / 1000) })
            .map(Reading::from)
    }

    fn read_float(&self, number: f64, clues: &mut Clues) -> Read<Reading> {
        let unit_ns = match self.format {
            TimeFormat::Excel => {
                // Day numbers are rarely good to less than a millisecond.
                let millis = ((number - EXCEL_EPOCH_DAYS) * 86_400e3).round() as i64;
                return self
                    .localise(wall_clock(checked(millis.saturating_mul(1000))?)?, None)
                    .map(Reading::from);
            }
            _ if number.fract() == 0.0 => return self.read_integer(number as i64, clues),
            TimeFormat::Unix(unit_ns) => *unit_ns,
            _ => likely_unit_ns(number),
        };
        clues.day_numbers += u64::from(LIKELY_DAY_NUMBERS.contains(&number));
        clues.day_fractions += 1;
        checked((number * (unit_ns as f64 / 1000.0)).round() as i64).map(Reading::from)
    }

    #[inline]
    fn localise(&self, wall: civil::DateTime, offset: Option<Offset>) -> Read<Time> {
        let offset = match (offset, self.zone) {
            (Some(offset), _) => offset,
            (None, None) => Offset::UTC,
            (None, Some(zone)) => match zone.to_ambiguous_timestamp(wall).offset() {
                AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
                    offset
                }
                AmbiguousOffset::Fold { .. } => return Err(Fault::RepeatedHour),
            },
        };
        checked(offset.to_timestamp(wall).map_err(|_| Fault::NotATime)?.as_microsecond())
    }
}

/// The unit that puts a number of them between 1973 and 5138; seconds for anything smaller.
fn likely_unit_ns(number: f64) -> i64 {
    match number.abs() {
        ..1e11 => 1_000_000_000,
        ..1e14 => 1_000_000,
        ..1e17 => 1000,
        _ => 1,
    }
}

/// The value of a run of plain digits.
#[inline]
fn digits(text: &[u8]) -> Option<i64> {
    (1..=19).contains(&text.len()).then_some(())?;
    let add = |sum: u64, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + u64::from(byte - b'0'));
    text.iter().try_fold(0, add)?.try_into().ok()
}

#[inline]
fn checked(micros: i64) -> Read<Time> {
    if VALID_MICROS.contains(&micros) { Ok(Time::from_micros(micros)) } else { Err(Fault::NotATime) }
}

fn wall_clock(time: Time) -> Read<civil::DateTime> {
    let instant = time.micros().and_then(|micros| Timestamp::from_microsecond(micros).ok());
    instant.map(|instant| Offset::UTC.to_datetime(instant)).ok_or(Fault::NotATime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_same_instant() {
        let expected = Time::from_seconds(1_529_069_400.0);
        for text in [
            "2018-06-15T13:30:00Z",
            "2018-06-15 15:30:00.000+02:00",
            "2018-06-15 08:30:00 -0500",
            "2018-06-15 14:30:00+01",
            "2018/6/15 13:30 UTC",
            "20180615T133000Z",
            "20180615133000",
            "201806151330",
            "15/06/2018 13:30",
            "6/15/18 1:30:00 PM",
            "15.06.2018, 13:30:00",
            "15-Jun-2018 13:30",
            "June 15, 2018 1:30 pm",
            "Fri, 15 Jun 2018 13:30:00 GMT",
            "1529069400",
            " 1529069400.0",
            "1.5290694e9",
            "1529069400000",
            "1529069400000000",
            "1529069400000000000",
        ] {
            assert_eq!(parse_time(text, None).ok(), Some(expected), "{text}");
        }
    }

    #[test]
    fn doubtful_and_impossible_times_are_refused() {
        for text in [
            "01/06/2018",
            "13:30:00",
            "2018-02-30",
            "2018-06-15 25:00",
            "2018-06-15 13:30 CST",
            "1.53E+09",
            "inf",
            "",
        ] {
            assert!(parse_time(text, None).is_err(), "{text}");
        }
    }

    #[test]
    fn the_iso_forms_agree_with_jiff() {
        for step in 0..2000_i64 {
            let instant =
                Timestamp::from_microsecond(step * 1_234_567_891_234 - 400_000_000_000_000).unwrap();
            let offset = Offset::from_seconds((step as i32 % 49 - 24) * 1800).unwrap();
            let text = instant.display_with_offset(offset).to_string();
            assert_eq!(parse_time(&text, None).unwrap().micros(), Some(instant.as_microsecond()), "{text}");
        }
    }
}
