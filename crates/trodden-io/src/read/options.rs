use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use trodden::Period;

use super::{BoundingBox, Crs, Filter, Role, TimeFormat};
use crate::{Error, Result};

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
    /// One of those that a file may lack. It is then empty.
    pub optional: Option<String>,
    /// Conditions that a row must all meet.
    pub filters: Vec<Filter>,
    /// The area that a fix must lie in.
    pub bbox: Option<BoundingBox>,
}

impl ReadOptions {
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
        Error::Option(format!("`{label}` is not an encoding, such as windows-1252 or utf-16le"))
    })
}

/// The zone with a name such as `Europe/Lisbon`, or an offset such as `+02:00`.
///
/// # Errors
/// If there is none.
pub fn parse_timezone(name: &str) -> Result<TimeZone> {
    jiff::fmt::temporal::DateTimeParser::new()
        .parse_time_zone(name)
        .map_err(|_| Error::Option(format!("`{name}` is not a time zone, such as Europe/Lisbon or +02:00")))
}

/// A flag as files have it, such as `1`, `0.0` or `true`. An empty one is off.
pub fn parse_flag(text: &str) -> Option<bool> {
    super::row::Cell::Text(text.as_bytes()).flag()
}
