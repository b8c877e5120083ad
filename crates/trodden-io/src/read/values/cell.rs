//! One value of a row, and its readings as a number, a flag and a name.

use std::{borrow::Cow, fmt::Write};

use trodden::Time;

/// How programs write "no value".
const MISSING_WORDS: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"];
/// A message shows at most this many characters of a value.
const QUOTED_CHARS: usize = 60;

/// A column whose rows each hold several values, as lists and points do.
pub(in crate::read) trait Nested: std::fmt::Debug {
    fn len(&self, row: usize) -> usize;

    fn item(&self, row: usize, index: usize) -> Cell<'_>;
}

#[derive(Debug, Clone, Copy)]
pub(in crate::read) enum Cell<'a> {
    Missing,
    /// Not yet checked to be UTF-8.
    Text(&'a [u8]),
    Integer(i64),
    Float(f64),
    Flag(bool),
    Instant(Time),
    /// A date and time with no zone, as if it were UTC.
    WallClock(Time),
    Binary(&'a [u8]),
    /// A list or a struct: the number of a row, and the column that holds it.
    Nested(u32, &'a dyn Nested),
}

impl<'a> Cell<'a> {
    pub fn of(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }

    pub fn is_missing(self) -> bool {
        match self {
            Self::Missing => true,
            Self::Float(number) => number.is_nan(),
            Self::Text(text) => {
                MISSING_WORDS.iter().any(|word| text.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
            }
            _ => false,
        }
    }

    /// The number, which is NaN if the value is missing.
    #[inline(always)]
    pub fn number(self, comma_may_group: bool) -> Option<f64> {
        match self {
            Self::Float(number) => Some(number),
            Self::Integer(number) => Some(number as f64),
            Self::Text(text) if let Ok(number) = fast_float2::parse(text) => Some(number),
            _ => self.unusual_number(comma_may_group),
        }
    }

    #[cold]
    fn unusual_number(self, comma_may_group: bool) -> Option<f64> {
        match self {
            _ if self.is_missing() => Some(f64::NAN),
            Self::Text(text) => typed_number(std::str::from_utf8(text).ok()?, comma_may_group),
            _ => None,
        }
    }

    /// The value as a number, where yes is 1 and no is 0. It is NaN if the value is missing.
    #[inline]
    pub fn level(self) -> Option<f64> {
        match self {
            Self::Flag(flag) => Some(flag.into()),
            Self::Text(&[digit @ b'0'..=b'9']) => Some((digit - b'0').into()),
            Self::Text(text) if is_one_of(text, &["true", "t", "yes", "y", "on"]) => Some(1.0),
            Self::Text(text) if is_one_of(text, &["false", "f", "no", "n", "off"]) => Some(0.0),
            _ => self.number(false),
        }
    }

    /// A missing flag is off.
    pub fn flag(self) -> Option<bool> {
        self.level().map(|level| level > 0.0)
    }

    /// The value as a name, unchanged but for spaces around it. `None` if it is not UTF-8.
    pub fn text(self) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Text(text) => std::str::from_utf8(text).ok()?.trim().into(),
            Self::Missing => "".into(),
            Self::Float(number) if number.is_nan() => "".into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Flag(flag) => flag.to_string().into(),
            Self::Instant(time) | Self::WallClock(time) => crate::write::rfc3339(time).into(),
            Self::Binary(bytes) => {
                let words = std::str::from_utf8(bytes).ok().filter(|text| !text.contains(char::is_control));
                words.map_or_else(|| hexadecimal(bytes).into(), Cow::from)
            }
            Self::Nested(..) => {
                let items: Vec<_> = self.items().map(Self::text).collect::<Option<_>>()?;
                format!("[{}]", items.join(", ")).into()
            }
        })
    }

    /// The values directly inside a nested one.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let nested = if let Self::Nested(row, column) = self { Some((row as usize, column)) } else { None };
        nested.into_iter().flat_map(|(row, column)| (0..column.len(row)).map(move |at| column.item(row, at)))
    }

    /// The items of a list, at any depth. In text, it is written as in JSON.
    pub fn list(self) -> Option<Vec<Self>> {
        match self {
            Self::Text(text @ [b'[', ..]) => {
                let items = text.split(|byte| b"[],\"'".contains(byte)).map(<[u8]>::trim_ascii);
                Some(items.filter(|item| !item.is_empty()).map(Self::Text).collect())
            }
            Self::Nested(..) if matches!(self.items().next(), Some(Self::Nested(..))) => {
                Some(self.items().filter_map(Self::list).flatten().collect())
            }
            Self::Nested(..) => Some(self.items().collect()),
            _ => None,
        }
    }

    /// The value for a message.
    pub fn quoted(self) -> String {
        match self {
            Self::Text(text) => quoted(text),
            Self::Binary(_) => "the binary value".to_owned(),
            _ => quoted(self.text().unwrap_or_default().as_bytes()),
        }
    }
}

/// Some input for a message: short, and with nothing in it that a terminal would obey.
pub(in crate::read) fn quoted(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(&text[..text.len().min(5 * QUOTED_CHARS)]);
    let shown: String =
        text.chars().take(QUOTED_CHARS).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(QUOTED_CHARS).is_some() { "…" } else { "" })
}

/// Sixteen bytes are written as a UUID.
fn hexadecimal(bytes: &[u8]) -> String {
    let mut text = String::new();
    for (place, byte) in bytes.iter().enumerate() {
        let dash = if bytes.len() == 16 && [4, 6, 8, 10].contains(&place) { "-" } else { "" };
        let _ = write!(text, "{dash}{byte:02x}");
    }
    text
}

fn is_one_of(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| text.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
}

/// A number as people and spreadsheets write it: `1 234,5`, `1,234.5`, `−3.2`, `8.61° W`.
fn typed_number(text: &str, comma_may_group: bool) -> Option<f64> {
    let text = text.trim().trim_start_matches('\'');
    let digits = text.trim_matches(['N', 'E', 'S', 'W']).trim().trim_suffix('°');
    // `S12` is more likely a name than a latitude.
    if text.starts_with(['N', 'E', 'S', 'W']) && !digits.contains(['.', ',']) {
        return None;
    }
    let is_south_or_west = text.starts_with(['S', 'W']) || text.ends_with(['S', 'W']);
    if let Some((degrees, rest)) = digits.split_once('°') {
        let sign = if is_south_or_west || degrees.starts_with(['-', '−']) { -1.0 } else { 1.0 };
        return Some(sign * (typed_number(degrees, false)?.abs() + minutes_and_seconds(rest)? / 60.0));
    }

    let decimal = digits.rfind(['.', ',']).filter(|&at| digits.matches(&digits[at..=at]).count() == 1);
    let (whole, fraction) = decimal.map_or((digits, ""), |at| (&digits[..at], &digits[at + 1..]));
    let mut groups = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let mut plain = groups.next()?.replace('−', "-");
    let is_grouped = plain.len() != whole.len() && !whole.starts_with('−');
    if comma_may_group && !is_grouped && digits.contains(',') && fraction.len() == 3 {
        return None;
    }
    for group in groups {
        plain.push_str(Some(group).filter(|group| group.len() == 3)?);
    }
    if decimal.is_some() {
        plain.push('.');
        plain.push_str(fraction);
    }
    let number: f64 = fast_float2::parse(plain).ok()?;
    Some(if is_south_or_west { -number.abs() } else { number })
}

/// The minutes in `4.528'` or `4' 31.7"`.
fn minutes_and_seconds(text: &str) -> Option<f64> {
    let parts = text.split([' ', '\'', '"', '′', '″', '’', '”']).filter(|part| !part.is_empty());
    let number =
        |part: &str| part.replace(',', ".").parse().ok().filter(|number| (0.0..=60.0).contains(number));
    match *parts.map(number).collect::<Option<Vec<f64>>>()? {
        [minutes] => Some(minutes),
        [minutes, seconds] => Some(minutes + seconds / 60.0),
        _ => None,
    }
}

/// A copy of the cell that a column held in the row before.
#[derive(Debug, Default)]
pub(in crate::read) struct Remembered {
    text: Vec<u8>,
    /// The kind and the bits of a cell that is not text.
    other: Option<(u8, u64)>,
}

impl Remembered {
    /// Remembers `cell`, and says whether it is the same as before.
    #[inline]
    pub fn renew(&mut self, cell: Cell<'_>) -> bool {
        let bits = match cell {
            Cell::Text(text) | Cell::Binary(text) => {
                let same = self.other.take().is_none() && self.text == text;
                if !same {
                    text.clone_into(&mut self.text);
                }
                return same;
            }
            Cell::Missing => (0, 0),
            Cell::Integer(number) => (1, number.cast_unsigned()),
            Cell::Float(number) => (2, number.to_bits()),
            Cell::Flag(flag) => (3, flag.into()),
            Cell::Instant(time) | Cell::WallClock(time) => (4, time.micros().unwrap_or(0).cast_unsigned()),
            Cell::Nested(row, _) => (5, row.into()),
        };
        self.other.replace(bits) == Some(bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (text, number) in [
            (" -8.5 ", -8.5),
            ("-8,5", -8.5),
            ("−8,512", -8.512),
            ("8.5° W", -8.5),
            ("-8.5W", -8.5),
            ("S 8.5", -8.5),
            ("1,234,567", 1_234_567.0),
            ("1.234.567,5", 1_234_567.5),
            ("1\u{a0}234,5", 1234.5),
            ("1,5E+03", 1500.0),
        ] {
            assert_eq!(Cell::Text(text.as_bytes()).number(false), Some(number), "{text}");
        }
        for text in ["abc", "1,2,3", "41 09", "12.5.1", "-", "N", "S12"] {
            assert_eq!(Cell::Text(text.as_bytes()).number(false), None, "{text}");
        }
    }

    #[test]
    fn a_comma_that_may_group_thousands_is_not_guessed_at() {
        assert_eq!(Cell::Text(b"97,971").number(true), None);
        assert_eq!(Cell::Text(b"97,971.125").number(true), Some(97_971.125));
    }
}
