//! What the user says about the input.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use trodden::{Period, Time};

use super::{
    crs::Crs,
    filter::{BoundingBox, Filter},
    roles::Role,
    values::{
        cell::Cell,
        time::{
            format::{TimeFormat, TimeStyle},
            typed::parse_span,
        },
    },
};
use crate::{Error, Result, message, option};

/// What the user knows about the input. The default recognises everything it can.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Columns by name. The name `none` leaves a role unfilled.
    pub roles: Vec<(Role, String)>,
    /// The names of the columns, for text with no header.
    pub columns: Vec<String>,
    /// The encoding of text that has no byte order mark. UTF-8 if not given.
    pub encoding: Option<&'static Encoding>,
    /// The zone of times that have no offset. UTC if not given.
    pub timezone: Option<TimeZone>,
    /// How times are written.
    pub time_format: TimeFormat,
    /// What the coordinates are.
    pub crs: Option<Crs>,
    /// The time between the positions of a line that has only a start time.
    pub interval: Option<Period>,
    /// Columns to carry through to the trips.
    pub keep: Vec<String>,
    /// One of the kept columns that a file may lack. Its values are then empty.
    pub optional: Option<String>,
    /// Conditions that a row must all meet.
    pub filters: Vec<Filter>,
    /// The area that a fix must lie in.
    pub bbox: Option<BoundingBox>,
}

impl ReadOptions {
    pub(super) fn time_style(&self) -> TimeStyle {
        TimeStyle { format: self.time_format.clone(), zone: self.timezone.clone(), ..TimeStyle::default() }
    }

    pub(super) fn ignores(&self, role: Role) -> bool {
        self.roles.iter().any(|(given, name)| *given == role && name == "none")
    }
}

/// The encoding with a label such as `latin1` or `shift_jis`.
///
/// # Errors
/// If there is none.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::Option(message!["`{label}` is not an encoding, such as windows-1252 or utf-16le"])
    })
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
    let start = |text: &str| parse_span(text, &options.time_style()).map(|span| *span.start());
    match (from.map(start).transpose()?, until.map(start).transpose()?) {
        (Some(from), Some(until)) if from >= until => {
            Err(Error::Option(message![option("from"), " must be before ", option("until")]))
        }
        range => Ok(range),
    }
}

/// A flag as files have it, such as `1`, `0.0` or `true`. An empty one is off.
pub fn parse_flag(text: &str) -> Option<bool> {
    Cell::of(text).flag()
}
