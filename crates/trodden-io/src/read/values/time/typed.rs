//! Times that a user types in an option.

use std::ops::RangeInclusive;

use trodden::Time;

use super::{
    digits::packed_date_format,
    format::{TimeFormat, TimeStyle},
    reader::TimeReader,
    spelling::{self, DateOrder},
};
use crate::{Error, Result, message, read::values::cell::Cell};

/// The first and the last instant that a typed time stands for. A date stands for its whole day.
///
/// It may be written in any way that leaves no doubt, or else in the `style` of the input.
pub(in crate::read) fn parse_span(text: &str, style: &TimeStyle) -> Result<RangeInclusive<Time>> {
    let text = text.trim();
    let packed = packed_date_format(&[text], "").ok().flatten();
    let formats = [packed.unwrap_or_default(), style.format.clone()];
    let span = formats.into_iter().find_map(|format| span_in(text, &TimeStyle { format, ..style.clone() }));
    span.ok_or_else(|| {
        Error::Option(message!["`{text}` is not a time, such as 2020-12-01 or 2020-12-01T06:00:00Z"])
    })
}

fn span_in(text: &str, style: &TimeStyle) -> Option<RangeInclusive<Time>> {
    let mut reader = TimeReader::new(style);
    let reading = reader.read(None, Cell::of(text)).ok().filter(|reading| reading.time.is_known())?;
    let mut order = style.format.date_order().unwrap_or(DateOrder::DayFirst);
    let mut start = reading.time;
    if style.format.date_order().is_none() {
        order = reader.clues.dates.day_or_month().ok()?.unwrap_or(order);
    }
    if let Some(open_date) = reading.open_date {
        start = reader.settle(start, open_date, order).ok()?;
    }
    let date = match &style.format {
        TimeFormat::Pattern(pattern) => {
            let parts = jiff::fmt::strtime::parse(pattern, text).ok();
            parts.filter(|parts| parts.hour().is_none()).and_then(|parts| parts.to_date().ok())
        }
        _ => spelling::parse(text.as_bytes())
            .filter(|spelled| spelled.time.is_none())
            .and_then(|day| day.date(order)),
    };
    let last_instant = jiff::civil::time(23, 59, 59, 999_999_000);
    let end = date.and_then(|date| reader.localise(date.to_datetime(last_instant), None).ok());
    Some(start..=end.unwrap_or(start))
}

#[cfg(test)]
mod tests {
    use jiff::{Timestamp, tz::Offset};

    use super::*;

    fn parse_time(text: &str) -> Result<Time> {
        parse_span(text, &TimeStyle::default()).map(|span| *span.start())
    }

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
            "2018-06-15 13:30:00.000000 +0000 UTC",
            "2018-06-15T15:30+02:00[Europe/Berlin]",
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
            assert_eq!(parse_time(text).ok(), Some(expected), "{text}");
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
            assert!(parse_time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_iso_forms_agree_with_jiff() {
        for step in 0..2000_i64 {
            let instant =
                Timestamp::from_microsecond(step * 1_234_567_891_234 - 400_000_000_000_000).unwrap();
            let offset = Offset::from_seconds((step as i32 % 49 - 24) * 1800).unwrap();
            let text = instant.display_with_offset(offset).to_string();
            assert_eq!(parse_time(&text).unwrap().micros(), Some(instant.as_microsecond()), "{text}");
        }
    }
}
