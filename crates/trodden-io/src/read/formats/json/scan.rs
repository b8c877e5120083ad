//! Finds where JSON values end without parsing them, so that threads can share one large array.

use std::ops::Range;

/// GeoJSON needs 6 levels inside a record.
pub(super) const NESTING_LIMIT: usize = 64;

/// Why there is no next value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// The text ends between values.
    End,
    /// The text ends inside a value.
    CutOff,
    /// The array around the values has closed.
    Closed {
        more_records: bool,
    },
    TooDeep,
}

/// The values that follow each other in some text, with or without commas.
pub(super) struct Values<'a> {
    text: &'a [u8],
    at: usize,
    stop: Stop,
}

impl<'a> Values<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, stop: Stop::End }
    }

    /// Meaningful once the iterator has ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The text after the last value.
    pub fn rest(mut self) -> &'a [u8] {
        let end = self.by_ref().last().map_or(0, |last| last.end);
        &self.text[end..]
    }

    /// How much of the text a block should take. The last value always stays behind, so that the
    /// closing bracket ends up in the last block; text that is too deep is taken, to be refused.
    pub fn whole(mut self) -> usize {
        let last_start = self.by_ref().last().map_or(0, |last| last.start);
        if self.stop == Stop::TooDeep { self.text.len() } else { last_start }
    }

    fn value_end(&self, start: usize) -> Result<usize, Stop> {
        let text = self.text;
        let mut at = start;
        let mut depth = 0;
        loop {
            at += text[at..].iter().position(|byte| is_structural(*byte, depth)).ok_or(Stop::CutOff)?;
            match text[at] {
                b'"' => at = string_end(text, at).ok_or(Stop::CutOff)?,
                b'{' | b'[' if depth == NESTING_LIMIT => return Err(Stop::TooDeep),
                b'{' | b'[' => depth += 1,
                _ if depth == 0 => return Ok(at),
                _ => depth -= 1,
            }
            at += 1;
            if depth == 0 {
                return Ok(at);
            }
        }
    }
}

impl Iterator for Values<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let between = |byte: &u8| byte.is_ascii_whitespace() || b",:\x1e".contains(byte);
        let start = self.at + self.text[self.at..].iter().position(|byte| !between(byte))?;
        if matches!(self.text[start], b']' | b'}') {
            let more_records = self.text[start + 1..].iter().find(|byte| !between(byte) && **byte != b'}');
            self.stop = Stop::Closed { more_records: matches!(more_records, Some(b'{' | b'[')) };
            return None;
        }
        self.at = self.value_end(start).map_err(|stop| self.stop = stop).ok()?;
        Some(start..self.at)
    }
}

#[inline]
fn is_structural(byte: u8, depth: usize) -> bool {
    // Setting one bit turns square brackets into curly ones.
    matches!(byte | 0x20, b'{' | b'}') || byte == b'"' || (depth == 0 && byte == b',')
}

/// The closing quote of the string that opens at `at`.
#[inline]
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1 + text.get(at + 1..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// The byte after the opening bracket of the records: the text's own, or that of the first member
/// of its outer object that is GeoJSON's `features` or else a list of objects.
pub(super) fn array_of_records(text: &[u8]) -> Option<usize> {
    let skip_blanks =
        |at: usize| text.iter().skip(at).position(|b| !b.is_ascii_whitespace() && *b != b':').map(|n| at + n);
    let open = skip_blanks(0)?;
    if text[open] == b'[' {
        return Some(open + 1);
    }
    let mut members = Values { text, at: open + 1, stop: Stop::End };
    let mut found = None;
    while let Some(key) = members.next() {
        let Some(value) = skip_blanks(key.end) else { break };
        if text[value] == b'[' && &text[key] == b"\"features\"" {
            return Some(value + 1);
        }
        if text[value] == b'[' && skip_blanks(value + 1).is_some_and(|first| text[first] == b'{') {
            found = found.or(Some(value + 1));
        }
        if members.next().is_none() {
            break;
        }
    }
    found
}
