//! Takes a written date and time apart.

use jiff::{civil, tz::Offset};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Two-digit years from here on are in the 1900s, as in POSIX.
const CENTURY_PIVOT: i16 = 69;

/// The order of the three numbers of a date such as `01/06/18`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "they are what the option calls them")]
pub(in crate::read) enum DateOrder {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The numbers are the year, the month and the day.
    Settled,
    /// They are as written. No country writes the month first with dots.
    Open { has_dots: bool, has_century: bool },
}

/// A date and a time as they are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) struct Spelled {
    numbers: [i16; 3],
    form: Form,
    /// `None` for a date alone.
    pub time: Option<civil::Time>,
    pub offset: Option<Offset>,
}

impl Spelled {
    /// Whether the spelling shows which number is which.
    pub fn is_settled(&self) -> bool {
        self.form == Form::Settled
    }

    /// Whether any of the numbers could be the year.
    pub fn lacks_century(&self) -> bool {
        matches!(self.form, Form::Open { has_century: false, .. })
    }

    /// The date if the numbers stand in this order, as far as the spelling leaves that open.
    #[inline]
    pub fn date(&self, order: DateOrder) -> Option<civil::Date> {
        let [first, second, third] = self.numbers;
        let [year, month, day] = match (self.form, order) {
            (Form::Settled, _) => self.numbers,
            (Form::Open { has_century: true, .. }, DateOrder::YearFirst) => return None,
            (_, DateOrder::YearFirst) => [with_century(first), second, third],
            (Form::Open { has_dots, has_century }, _) => {
                let year = if has_century { third } else { with_century(third) };
                if order == DateOrder::DayFirst || has_dots {
                    [year, second, first]
                } else {
                    [year, first, second]
                }
            }
        };
        civil::Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    }
}

fn with_century(year: i16) -> i16 {
    year + if year >= CENTURY_PIVOT { 1900 } else { 2000 }
}

#[inline]
pub(in crate::read) fn parse(text: &[u8]) -> Option<Spelled> {
    let mut cursor = Cursor(text);
    let (numbers, form) = cursor.date()?;
    let mut spelled =
        Spelled { numbers: numbers.map(|number| number.min(10_000) as i16), form, time: None, offset: None };
    cursor.skip(b"Tt ,_");
    if !cursor.0.is_empty() {
        let (time, offset) = cursor.time_and_offset()?;
        spelled.time = Some(time);
        spelled.offset = offset;
    }
    Some(spelled)
}

/// An offset such as `+8`, `-05:00` or `UTC+0530`, where east of Greenwich is positive.
pub(super) fn parse_offset(text: &str) -> Option<Offset> {
    let text = text.replace(' ', "").replace('−', "-");
    let mut cursor = Cursor(text.as_bytes());
    cursor.offset().filter(|_| cursor.0.is_empty())
}

/// Whether `text` is a date with a time of day.
pub(in crate::read) fn is_date_and_time(text: &str) -> bool {
    text.contains(':') && parse(text.as_bytes()).is_some()
}

/// Whether `text` is a time of day with no date.
pub(in crate::read) fn is_time_of_day(text: &[u8]) -> bool {
    text.contains(&b':') && Cursor(text).time_and_offset().is_some()
}

/// The text still to be read.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline]
    fn take(&mut self, one_of: &[u8]) -> Option<u8> {
        let (&first, rest) =
            self.0.split_first().filter(|(first, _)| one_of.iter().any(|byte| byte == *first))?;
        self.0 = rest;
        Some(first)
    }

    #[inline]
    fn skip(&mut self, any_of: &[u8]) {
        while self.take(any_of).is_some() {}
    }

    /// A number of up to nine digits, and how many it had.
    #[inline]
    fn number(&mut self) -> Option<(i32, usize)> {
        let mut value = 0;
        let mut length = 0;
        while let Some((digit @ b'0'..=b'9', rest)) = self.0.split_first().filter(|_| length < 9) {
            value = value * 10 + i32::from(digit - b'0');
            length += 1;
            self.0 = rest;
        }
        (length > 0).then_some((value, length))
    }

    /// The index of the word that comes next, whole or cut to three letters or more.
    fn word(&mut self, words: &[&str]) -> Option<i32> {
        let (word, rest) =
            self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let starts = |full: &&str| {
            full.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let index = words.iter().position(|full| word.len() >= full.len().min(3) && starts(full))?;
        self.0 = rest;
        Some(index as i32)
    }

    fn year(&mut self) -> Option<i32> {
        self.skip(b" ,./-");
        match self.number()? {
            (year, 4) => Some(year),
            (year, 2) => Some(with_century(year as i16).into()),
            _ => None,
        }
    }

    #[inline]
    fn date(&mut self) -> Option<([i32; 3], Form)> {
        if self.0.first()?.is_ascii_alphabetic() {
            self.word(&WEEKDAYS);
            self.skip(b" ,.");
            if let Some(month) = self.word(&MONTHS) {
                self.skip(b" .-");
                let (day, _) = self.number()?;
                return Some(([self.year()?, month + 1, day], Form::Settled));
            }
        }
        let (first, length) = self.number()?;
        if length == 8 && matches!(self.0, [b'T' | b' ', ..]) {
            return Some(([first / 10_000, first / 100 % 100, first % 100], Form::Settled));
        }
        let separator = self.take(b"-/. ")?;
        let (second, is_named) = match self.number() {
            Some((number, ..=2)) => (number, false),
            Some(_) => return None,
            None => (self.word(&MONTHS)? + 1, true),
        };
        self.take(&[separator])?;
        if length == 4 {
            return Some((
                [first, second, self.number().filter(|&(_, length)| length <= 2)?.0],
                Form::Settled,
            ));
        }
        if length > 2 {
            return None;
        }
        if is_named {
            return Some(([self.year()?, second, first], Form::Settled));
        }
        let (third, length @ (2 | 4)) = self.number()? else { return None };
        Some(([first, second, third], Form::Open { has_dots: separator == b'.', has_century: length == 4 }))
    }

    #[inline]
    fn time_and_offset(&mut self) -> Option<(civil::Time, Option<Offset>)> {
        let (mut hour, minute, second) = match self.number()? {
            (packed, 6) => (packed / 10_000, packed / 100 % 100, packed % 100),
            (packed, 4) => (packed / 100, packed % 100, 0),
            (hour, _) => {
                self.take(b":")?;
                let (minute, _) = self.number().filter(|&(_, length)| length == 2)?;
                let has_seconds = self.take(b":").is_some();
                (
                    hour,
                    minute,
                    if has_seconds { self.number().filter(|&(_, length)| length == 2)?.0 } else { 0 },
                )
            }
        };
        let mut nanos = 0;
        if self.take(b".,").is_some() {
            let (fraction, length) = self.number()?;
            nanos = fraction * 10_i32.pow(9 - length as u32);
        }
        self.skip(b" ");
        self.0 = self.0.strip_prefix("\u{202f}".as_bytes()).unwrap_or(self.0);
        if self.0.len() > 1
            && let Some(half) = self.word(&["am", "pm"])
        {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * half)?;
            self.skip(b" ");
        }
        // A leap second is given the time of the second before it.
        let second = if second == 60 { 59 } else { second };
        let time = civil::Time::new(hour.try_into().ok()?, minute as i8, second as i8, nanos).ok()?;
        let offset = if self.0.is_empty() { None } else { Some(self.offset()?) };
        // Go and Java add the zone's name to the offset, which says nothing more.
        let is_zone_name = match self.0 {
            [b' ', name @ ..] => name.iter().all(u8::is_ascii_uppercase),
            rest => rest.strip_circumfix(b"[", b"]").is_some(),
        };
        (self.0.is_empty() || is_zone_name).then_some((time, offset))
    }

    #[inline]
    fn offset(&mut self) -> Option<Offset> {
        let is_utc = self.take(b"Zz").is_some() || self.word(&["utc", "gmt"]).is_some();
        let Some(sign) = self.take(b"+-") else {
            return is_utc.then_some(Offset::UTC);
        };
        let minutes = match self.number()? {
            (packed, 4) => packed / 100 * 60 + packed % 100,
            (hours, ..=2) if self.take(b":").is_some() => {
                hours * 60 + self.number().filter(|&(_, length)| length == 2)?.0
            }
            (hours, ..=2) => hours * 60,
            _ => return None,
        };
        Offset::from_seconds(if sign == b'-' { -60 * minutes } else { 60 * minutes }).ok()
    }
}
