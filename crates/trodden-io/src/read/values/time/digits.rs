//! Tells what runs of digits mean: `20230615` is a date, and `0600` beside a date a time of day.

use std::{collections::BTreeSet, ops::Range};

use jiff::{civil::DateTime, fmt::strtime};

use super::format::{TimeFormat, TimeOfDay};
use crate::{Message, message, setting};

/// The patterns for each number of digits. Of those that fit, one that starts with a whole year is taken.
const PACKED_DATES: [(usize, &[&str]); 6] = [
    (6, &["%y%m%d", "%d%m%y", "%m%d%y"]),
    (8, &["%Y%m%d", "%d%m%Y", "%m%d%Y"]),
    (10, &["%Y%m%d%H", "%y%m%d%H%M"]),
    (12, &["%Y%m%d%H%M", "%y%m%d%H%M%S", "%d%m%y%H%M%S"]),
    (14, &["%Y%m%d%H%M%S", "%d%m%Y%H%M%S", "%m%d%Y%H%M%S"]),
    (17, &["%Y%m%d%H%M%S%f"]),
];
const LIKELY_YEARS: Range<i16> = 1850..2100;
/// From 1990 to 2029. A number in there is Unix time, unless many values speak against that.
const LIKELY_UNIX_S: Range<u64> = 631_152_000..1_893_456_000;
/// So many different Unix times do not all fit a calendar by chance.
const TELLING_VALUES: usize = 30;
/// Of two orders of a date, one is wrong if it stretches the recording this many times.
const DECISIVE_STRETCH: i64 = 10;

/// The pattern of some values that are dates packed into digits. `None` if they are not. `suffix` is the pattern of what will follow them.
///
/// # Errors
/// If they can be read in two ways.
pub(in crate::read) fn packed_date_format(
    values: &[&str],
    suffix: &str,
) -> Result<Option<TimeFormat>, Message> {
    let values: BTreeSet<&str> =
        values.iter().map(|text| text.trim_suffix(".0")).filter(|text| *text != "0").collect();
    let Some(&example) = values.iter().nth(values.len() / 2) else { return Ok(None) };
    let patterns = PACKED_DATES.iter().find(|(digits, _)| *digits == example.len());
    let (Some((_, patterns)), Ok(number)) = (patterns, example.parse::<u64>()) else { return Ok(None) };
    let mut fitting: Vec<(i64, &str)> =
        patterns.iter().filter_map(|&pattern| Some((span_s(&values, pattern)?, pattern))).collect();
    let doubt = |one: &str, other: &str| {
        message![
            "`{example}` can be read in two ways; pass ",
            setting("time-format", format!("{one}{suffix}")),
            " or ",
            setting("time-format", format!("{other}{suffix}"))
        ]
    };
    if LIKELY_UNIX_S.contains(&number) || LIKELY_UNIX_S.contains(&(number / 1000)) {
        let hundreds: BTreeSet<_> = values.iter().filter_map(|text| text.get(..example.len() - 2)).collect();
        return match fitting.first() {
            Some((_, pattern)) if values.len() >= TELLING_VALUES && hundreds.len() > 2 => {
                Err(doubt(pattern, if example.len() == 10 { "unix" } else { "unix-ms" }))
            }
            _ => Ok(None),
        };
    }
    fitting.sort_by_key(|&(span_s, pattern)| (!pattern.starts_with("%Y"), span_s));
    match *fitting {
        [] => Ok(None),
        [(best_s, best), (next_s, next), ..]
            if !best.starts_with("%Y") && next_s <= DECISIVE_STRETCH * best_s =>
        {
            Err(doubt(best, next))
        }
        [(_, best), ..] => Ok(Some(TimeFormat::Pattern(format!("{best}{suffix}")))),
    }
}

/// The time that the values cover, if the pattern fits them. One in twenty may be faulty.
fn span_s(values: &BTreeSet<&str>, pattern: &str) -> Option<i64> {
    let parse = |text: &&str| strtime::parse(pattern, text).and_then(|parts| parts.to_datetime()).ok();
    let mut times: Vec<DateTime> = Vec::new();
    for (seen, text) in values.iter().enumerate() {
        times.extend(parse(text).filter(|time| LIKELY_YEARS.contains(&time.year())));
        if seen + 1 - times.len() > values.len() / 20 {
            return None;
        }
    }
    Some(times.iter().max()?.duration_since(*times.iter().min()?).as_secs())
}

/// What some plain numbers beside dates mean. `None` if they are no times of day.
///
/// # Errors
/// If they can be read in two ways.
pub(in crate::read) fn time_of_day(
    values: &[&str],
    has_several_dates: bool,
) -> Result<Option<TimeOfDay>, Message> {
    let wholes: Vec<&str> = values.iter().filter_map(|text| text.split('.').next()).collect();
    let Ok(numbers) = wholes.iter().map(|whole| whole.parse()).collect::<Result<Vec<u32>, _>>() else {
        return Ok(None);
    };
    let is_packed =
        numbers.iter().all(|number| *number < 240_000 && number % 100 < 60 && number / 100 % 100 < 60);
    let highest = numbers.iter().copied().max().unwrap_or(u32::MAX);
    if !is_packed {
        return Ok((highest <= 86_400).then_some(TimeOfDay::SecondsSinceMidnight));
    }
    if highest >= 2400 || wholes.iter().any(|whole| whole.len() > 4) {
        return Ok((!numbers.is_empty()).then_some(TimeOfDay::HourMinuteSecond));
    }
    // A column of numbers has lost its leading zeros, so 600 may also be six minutes past midnight.
    if wholes.iter().all(|whole| whole.len() == 4) || (has_several_dates && highest >= 100) {
        return Ok(Some(TimeOfDay::HourMinute));
    }
    Err(message![
        "the time of day `{highest}` can be read in several ways; describe the date and the time together, as with ",
        setting("time-format", "%Y-%m-%d %H%M"),
    ])
}
