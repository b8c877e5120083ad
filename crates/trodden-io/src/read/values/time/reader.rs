//! Reads the time in a cell.

use std::{io::Write, ops::AddAssign};

use jiff::{
    Timestamp, civil,
    fmt::strtime,
    tz::{AmbiguousOffset, Offset},
};
use trodden::Time;

use super::{
    format::{TimeFormat, TimeOfDay, TimeStyle},
    order::DateClues,
    spelling::{self, DateOrder, Spelled, is_time_of_day},
};
use crate::read::values::cell::Cell;

/// The spreadsheet day number of 1970-01-01.
const EXCEL_EPOCH_DAYS: f64 = 25_569.0;
/// The Unix time of 1989-12-31.
const GARMIN_EPOCH_S: i64 = 631_065_600;
/// The day numbers of the years 1982 to 2064.
pub(in crate::read) const LIKELY_DAY_NUMBERS: std::ops::Range<f64> = 30_000.0..60_000.0;
/// From the year 1 to 9998, which can all be printed.
const VALID_MICROS: std::ops::Range<i64> = -62_135_596_800_000_000..253_370_764_800_000_000;

/// What a cell says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) struct Reading {
    pub time: Time,
    /// Set if `time` is provisional, because other rows must settle the order of the date.
    pub open_date: Option<OpenDate>,
}

/// A date that can be read in several orders, and the one that was taken for now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) struct OpenDate(Spelled, DateOrder);

impl From<Time> for Reading {
    fn from(time: Time) -> Self {
        Self { time, open_date: None }
    }
}

impl Reading {
    pub fn later_by(self, seconds: f64) -> Self {
        let later = |micros: i64| checked(micros.saturating_add((seconds * 1e6) as i64)).ok();
        Self { time: self.time.micros().and_then(later).unwrap_or(Time::UNKNOWN), ..self }
    }
}

/// Why a cell gives no time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum TimeFault {
    NotATime,
    NoDate,
    Rounded,
    RepeatedHour,
}

type Read<T> = Result<T, TimeFault>;

/// What some times say about how all of their column are meant.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::read) struct TimeClues {
    pub dates: DateClues,
    /// Numbers that could be a spreadsheet's day numbers, and numbers with a fraction.
    pub day_numbers: u64,
    pub fractions: u64,
}

impl AddAssign for TimeClues {
    fn add_assign(&mut self, other: Self) {
        self.dates += other.dates;
        self.day_numbers += other.day_numbers;
        self.fractions += other.fractions;
    }
}

/// Reads the times of one column.
pub(in crate::read) struct TimeReader<'a> {
    style: &'a TimeStyle,
    pub clues: TimeClues,
    joined: Vec<u8>,
}

impl<'a> TimeReader<'a> {
    pub fn new(style: &'a TimeStyle) -> Self {
        Self { style, clues: TimeClues::default(), joined: Vec::new() }
    }

    /// `date` is given where it has a column of its own.
    #[inline(always)]
    pub fn read(&mut self, date: Option<Cell<'_>>, time: Cell<'_>) -> Read<Reading> {
        if let Some(date) = date {
            return self.read_joined(date, time);
        }
        match time {
            Cell::Text(text) => self.read_text(text),
            _ => self.read_typed(time).map(Reading::from),
        }
    }

    /// A cell that is no text. It has no date whose order is open.
    #[inline(always)]
    pub fn read_typed(&mut self, time: Cell<'_>) -> Read<Time> {
        match time {
            Cell::Integer(number) => self.read_integer(number),
            Cell::Instant(time) if time.is_known() => checked(time.micros().unwrap_or(i64::MIN)),
            _ if time.is_missing() => Ok(Time::UNKNOWN),
            Cell::Float(number) => self.read_float(number),
            Cell::WallClock(time) => self.localise(wall_clock(time)?, None),
            _ => Err(TimeFault::NotATime),
        }
    }

    /// The final time of a provisional one, once the order of the dates is known.
    pub fn settle(
        &self,
        provisional: Time,
        OpenDate(spelled, taken): OpenDate,
        order: DateOrder,
    ) -> Read<Time> {
        // The fixes of a line lie some intervals after the time that is written.
        let later_s = provisional.seconds_since(provisional_time(&spelled, taken)?);
        Ok(Reading::from(self.in_order(&spelled, order)?).later_by(later_s).time)
    }

    fn read_joined(&mut self, date: Cell<'_>, time: Cell<'_>) -> Read<Reading> {
        if date.is_missing() || time.is_missing() {
            return Ok(Time::UNKNOWN.into());
        }
        let (date, clock) = date.text().zip(time.text()).ok_or(TimeFault::NotATime)?;
        // A typed column of dates prints as midnight, and a column of numbers loses its leading zeros.
        let date = date.split_once("00:00:00").map_or(&*date, |(date, _)| date.trim_end_matches(['T', ' ']));
        let whole = clock.split('.').next().filter(|whole| digits(whole.as_bytes()).is_some());
        let (clock, width, later_s) = match (whole, self.style.time_of_day) {
            (None, _) => (&*clock, 0, 0.0),
            (Some(whole), TimeOfDay::HourMinuteSecond) => {
                (clock.trim_suffix(".0"), 6 + clock.trim_suffix(".0").len() - whole.len(), 0.0)
            }
            (Some(whole), TimeOfDay::HourMinute) if whole.len() <= 4 => (whole, 4, 0.0),
            (Some(_), TimeOfDay::HourMinute) => return Err(TimeFault::NotATime),
            (Some(_), TimeOfDay::SecondsSinceMidnight) => {
                ("00:00", 0, time.number(false).ok_or(TimeFault::NotATime)?)
            }
        };
        let mut joined = std::mem::take(&mut self.joined);
        joined.clear();
        // Writing to a vector cannot fail.
        let _ = write!(joined, "{date} {clock:0>width$}");
        let reading = self.read_words(&joined);
        self.joined = joined;
        Ok(reading?.later_by(later_s))
    }

    #[inline(always)]
    fn read_text(&mut self, text: &[u8]) -> Read<Reading> {
        match digits(text) {
            Some(number) if text[0] != b'0' => self.read_integer(number).map(Reading::from),
            _ => self.read_words(text.trim_ascii()),
        }
    }

    fn read_words(&mut self, text: &[u8]) -> Read<Reading> {
        if let TimeFormat::Pattern(pattern) = &self.style.format
            && !Cell::Text(text).is_missing()
        {
            let read = self.read_pattern(pattern, text);
            return read.or_else(|_| self.read_pattern(pattern, text.trim_suffix(b".0"))).map(Reading::from);
        }
        if let Some(spelled) = spelling::parse(text) {
            return self.read_spelled(&spelled);
        }
        if let Some(number) = digits(text) {
            return self.read_integer(number).map(Reading::from);
        }
        match Cell::Text(text).number(false) {
            Some(number) if number.is_nan() => Ok(Time::UNKNOWN.into()),
            // `1.37E+09` is good to a hundred days.
            Some(number) if number > 1e8 && text.len() < 14 && text.contains(&b'E') => {
                Err(TimeFault::Rounded)
            }
            Some(number) => self.read_float(number).map(Reading::from),
            None if is_time_of_day(text) => Err(TimeFault::NoDate),
            None => Err(TimeFault::NotATime),
        }
    }

    fn read_pattern(&self, pattern: &str, text: &[u8]) -> Read<Time> {
        let parts = strtime::parse(pattern, text).map_err(|_| TimeFault::NotATime)?;
        if let Ok(instant) = parts.to_timestamp() {
            return checked(instant.as_microsecond());
        }
        self.localise(parts.to_datetime().map_err(|_| TimeFault::NoDate)?, None)
    }

    #[inline]
    fn read_spelled(&mut self, spelled: &Spelled) -> Read<Reading> {
        let given =
            if spelled.is_settled() { Some(DateOrder::YearFirst) } else { self.style.format.date_order() };
        let (order, is_open) = match given {
            Some(order) => (order, false),
            None => self.clues.dates.note(spelled).ok_or(TimeFault::NotATime)?,
        };
        if is_open {
            Ok(Reading {
                time: provisional_time(spelled, order)?,
                open_date: Some(OpenDate(*spelled, order)),
            })
        } else {
            self.in_order(spelled, order).map(Reading::from)
        }
    }

    #[inline]
    fn in_order(&self, spelled: &Spelled, order: DateOrder) -> Read<Time> {
        self.localise(date_time(spelled, order)?, spelled.offset)
    }

    #[inline(always)]
    fn read_integer(&mut self, number: i64) -> Read<Time> {
        let unit_ns = match &self.style.format {
            TimeFormat::Unix(unit_ns) => *unit_ns,
            TimeFormat::Excel => return self.read_float(number as f64),
            TimeFormat::Garmin => {
                return checked(number.saturating_add(GARMIN_EPOCH_S).saturating_mul(1_000_000));
            }
            TimeFormat::Pattern(pattern) => return self.read_packed(pattern, number),
            // As milliseconds, these would lie in the 26th century.
            _ if (19_000_101_000_000..21_000_000_000_000).contains(&number) => {
                return self.read_packed("%Y%m%d%H%M%S", number);
            }
            _ => likely_unit_ns(number as f64),
        };
        self.clues.day_numbers += u64::from(LIKELY_DAY_NUMBERS.contains(&(number as f64)));
        checked(if unit_ns == 1 { number / 1000 } else { number.saturating_mul(unit_ns / 1000) })
    }

    /// A number has lost any leading zero, which is put back if the pattern needs it.
    #[inline(never)]
    fn read_packed(&self, pattern: &str, number: i64) -> Read<Time> {
        let padded = format!("0{number}");
        let starts_with_two_digits = ["%d", "%m", "%y"].iter().any(|field| pattern.starts_with(field));
        let needs_zero = starts_with_two_digits && padded.len().is_multiple_of(2);
        self.read_pattern(pattern, &padded.as_bytes()[usize::from(!needs_zero)..])
    }

    fn read_float(&mut self, number: f64) -> Read<Time> {
        let unit_ns = match self.style.format {
            TimeFormat::Excel => {
                // Day numbers are rarely good to less than a millisecond.
                let millis = ((number - EXCEL_EPOCH_DAYS) * 86_400e3).round() as i64;
                return self.localise(wall_clock(checked(millis.saturating_mul(1000))?)?, None);
            }
            _ if number.fract() == 0.0 => return self.read_integer(number as i64),
            TimeFormat::Unix(unit_ns) => unit_ns,
            _ => likely_unit_ns(number),
        };
        self.clues.day_numbers += u64::from(LIKELY_DAY_NUMBERS.contains(&number));
        self.clues.fractions += 1;
        checked((number * (unit_ns as f64 / 1000.0)).round() as i64)
    }

    #[inline]
    pub fn localise(&self, wall: civil::DateTime, offset: Option<Offset>) -> Read<Time> {
        let offset = match (offset, &self.style.zone) {
            (Some(offset), _) => offset,
            (None, None) => Offset::UTC,
            (None, Some(zone)) => match zone.to_ambiguous_timestamp(wall).offset() {
                AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
                    offset
                }
                AmbiguousOffset::Fold { .. } => return Err(TimeFault::RepeatedHour),
            },
        };
        at_offset(wall, offset)
    }
}

/// A time with the `AM` or `PM` of another column.
pub(in crate::read) fn with_half_day(time: &str, half_day: &str) -> String {
    format!("{time} {half_day}")
}

#[inline]
fn date_time(spelled: &Spelled, order: DateOrder) -> Read<civil::DateTime> {
    Ok(spelled.date(order).ok_or(TimeFault::NotATime)?.to_datetime(spelled.time.unwrap_or_default()))
}

/// A stand-in until the order of the date is known. It ignores the zone, whose offset depends on the date.
fn provisional_time(spelled: &Spelled, order: DateOrder) -> Read<Time> {
    at_offset(date_time(spelled, order)?, Offset::UTC)
}

#[inline]
fn at_offset(wall: civil::DateTime, offset: Offset) -> Read<Time> {
    checked(offset.to_timestamp(wall).map_err(|_| TimeFault::NotATime)?.as_microsecond())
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
    if VALID_MICROS.contains(&micros) { Ok(Time::from_micros(micros)) } else { Err(TimeFault::NotATime) }
}

fn wall_clock(time: Time) -> Read<civil::DateTime> {
    let instant = time.micros().and_then(|micros| Timestamp::from_microsecond(micros).ok());
    instant.map(|instant| Offset::UTC.to_datetime(instant)).ok_or(TimeFault::NotATime)
}
