//! Time zones as users type them, and as the names of columns state them.

use jiff::tz::{Offset, TimeZone};

use super::spelling::parse_offset;
use crate::{Error, Message, Result, message, setting};

/// Abbreviations that mean one offset everywhere, in hours.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, i8); 18] = [
    ("CEST", 2), ("EEST", 3), ("WEST", 1), ("MSK", 3), ("SAST", 2), ("JST", 9), ("KST", 9), ("SGT", 8), ("HKT", 8),
    ("AWST", 8), ("AEST", 10), ("AEDT", 11), ("NZST", 12), ("NZDT", 13), ("EDT", -4), ("MDT", -6), ("PST", -8), ("PDT", -7),
];

/// The zone with a name such as `Europe/Lisbon`, or an offset such as `+02:00` or `UTC+2`.
///
/// # Errors
/// If there is none.
pub fn parse_timezone(name: &str) -> Result<TimeZone> {
    // In a POSIX rule, `UTC+8` lies west of Greenwich. People mean the east, so only rules with summer time are taken.
    let rule = || name.contains(',').then(|| TimeZone::posix(name).ok())?;
    let zone = parse_offset(name).map(TimeZone::fixed).or_else(|| TimeZone::get(name).ok()).or_else(rule);
    zone.ok_or_else(|| {
        Error::Option(message!["`{name}` is not a time zone, such as Europe/Lisbon or +02:00"])
    })
}

/// The zone as Arrow writes it: its name, or else its offset as `+08:00`.
pub fn zone_name(zone: &TimeZone) -> Option<String> {
    let minutes = || Some(zone.to_fixed_offset().ok()?.seconds() / 60);
    let offset = |minutes: i32| {
        format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
    };
    zone.iana_name().map(str::to_owned).or_else(|| minutes().map(offset))
}

/// The zone that a column's name states, as `Time (UTC+2)` or `time [Europe/Berlin]` do.
///
/// # Errors
/// If it names one that could be any of several.
pub(in crate::read) fn stated_zone(name: &str) -> std::result::Result<Option<TimeZone>, Message> {
    let upper = name.to_ascii_uppercase().replace('−', "-");
    let from_utc = ["UTC", "GMT"].iter().find_map(|word| upper.find(word)).map(|at| &upper[at + 3..]);
    let is_offset = |c: char| c.is_ascii_digit() || "+-: ".contains(c);
    let offset = from_utc.and_then(|rest| parse_offset(rest.split(|c| !is_offset(c)).next()?));
    let mut words = name.split(|c: char| !c.is_alphanumeric() && !"/+-:".contains(c)).peekable();
    // Many abbreviations are also words, such as `est` and `wet`.
    words.next_if(|first| !["UTC", "GMT"].contains(&&*first.to_uppercase()));
    let bracketed = name.split(['(', '[', ')', ']']).nth(1).unwrap_or_default().trim();
    let named = bracketed.contains('/').then(|| TimeZone::get(bracketed).ok()).flatten();
    if let Some(zone) = named.or(offset.or_else(|| parse_offset(bracketed)).map(TimeZone::fixed)) {
        return Ok(Some(zone));
    }
    let abbreviated = |word: &str| {
        let fixed = ABBREVIATIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        let fixed = fixed.map(|&(_, hours)| TimeZone::fixed(Offset::constant(hours)));
        let is_in_database =
            ["UTC", "GMT", "CET", "EET", "WET", "EST", "MST", "HST"].contains(&&*word.to_uppercase());
        fixed.or_else(|| is_in_database.then(|| TimeZone::get(word).ok())?)
    };
    let zone = words.find_map(abbreviated);
    let is_abbreviation = (2..=4).contains(&bracketed.len())
        && bracketed.ends_with('T')
        && bracketed.bytes().all(|byte| byte.is_ascii_uppercase());
    if zone.is_none() && is_abbreviation {
        return Err(message![
            "`{name}` names a time zone that may be one of several; say which, as with ",
            setting("timezone", "America/Chicago"),
        ]);
    }
    Ok(zone)
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    fn minutes_in_june(zone: &TimeZone) -> i32 {
        zone.to_offset(Timestamp::constant(1_686_816_000, 0)).seconds() / 60
    }

    #[test]
    fn a_plus_is_east_of_greenwich() {
        for (name, minutes) in [
            ("UTC+8", 480),
            ("GMT-05:00", -300),
            ("utc+5:30", 330),
            ("+0200", 120),
            ("Z", 0),
            ("Etc/GMT+8", -480),
        ] {
            assert_eq!(minutes_in_june(&parse_timezone(name).unwrap()), minutes, "{name}");
        }
        assert!(parse_timezone("CST+8").is_err());
        assert_eq!(zone_name(&parse_timezone("UTC-3:30").unwrap()).unwrap(), "-03:30");
    }

    #[test]
    fn a_column_can_state_its_zone() {
        for (name, minutes) in [
            ("Time (UTC+2)", Some(120)),
            ("Date Time, GMT-05:00", Some(-300)),
            ("time [America/New_York]", Some(-240)),
            ("time (+09:00)", Some(540)),
            ("timestamp_cest", Some(120)),
            ("Time (UTC)", Some(0)),
            ("time (s)", None),
            ("Date (DD/MM/YYYY)", None),
        ] {
            assert_eq!(stated_zone(name).unwrap().as_ref().map(minutes_in_june), minutes, "{name}");
        }
        assert!(stated_zone("Time (CST)").is_err());
    }
}
