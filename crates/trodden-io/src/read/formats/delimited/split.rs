//! Splits delimited text into rows and fields.
//!
//! It follows RFC 4180, but a quote that opens no proper field is an ordinary character. A standard
//! parser would merge every row up to the next quote into one field, in silence.

use std::ops::Range;

use memchr::{memchr, memchr2, memrchr2};

use crate::read::formats::blocks::whole_lines;

/// A quoted field with line breaks is a note of some kind. Beyond this length it is a stray quote.
const MULTI_LINE_LIMIT_BYTES: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) struct Dialect {
    /// A space stands for any run of spaces.
    pub separator: u8,
    pub columns: usize,
}

/// The fields of one row. Those with doubled quotes are copied; the others point into the text.
#[derive(Debug, Default)]
pub(super) struct Row {
    /// A range past the end of the text continues in `unescaped`.
    fields: Vec<Range<usize>>,
    unescaped: Vec<u8>,
}

impl Row {
    #[inline]
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    #[inline]
    pub fn field<'a>(&'a self, text: &'a [u8], column: usize) -> &'a [u8] {
        let Range { start, end } = self.fields[column];
        text.get(start..end).unwrap_or_else(|| &self.unescaped[start - text.len()..end - text.len()])
    }

    #[inline]
    pub fn is_blank_from(&self, text: &[u8], column: usize) -> bool {
        (column..self.len()).all(|column| self.field(text, column).trim_ascii_start().is_empty())
    }

    fn push_quoted(&mut self, text: &[u8], inside: Range<usize>) {
        if memchr(b'"', &text[inside.clone()]).is_none() {
            return self.fields.push(inside);
        }
        let start = text.len() + self.unescaped.len();
        let mut bytes = text[inside].iter();
        while let Some(&byte) = bytes.next() {
            self.unescaped.push(byte);
            if byte == b'"' {
                bytes.next();
            }
        }
        self.fields.push(start..text.len() + self.unescaped.len());
    }
}

/// What a quote at the start of a field turns out to be.
enum Quote {
    ClosedAt(usize),
    Stray,
    /// The text ends before it can be told.
    Undecided,
}

impl Dialect {
    /// Splits the row that starts at `at`, and returns where the next one starts.
    #[inline]
    pub(super) fn split_row(self, text: &[u8], mut at: usize, row: &mut Row) -> usize {
        row.fields.clear();
        row.unescaped.clear();
        loop {
            while text.get(at) == Some(&b' ') {
                at += 1;
            }
            if text.get(at) == Some(&b'"')
                && let Quote::ClosedAt(close) = self.follow_quote(text, at, true)
            {
                row.push_quoted(text, at + 1..close);
                at = self.field_end(text, close + 1);
            } else {
                let end = self.field_end(text, at);
                row.fields.push(at..end);
                at = end;
            }
            match text.get(at) {
                None => return at,
                Some(b'\r') if text.get(at + 1) == Some(&b'\n') => return at + 2,
                Some(b'\n' | b'\r') => return at + 1,
                Some(_) => at += 1,
            }
        }
    }

    /// The next separator or line end. Fields are too short for `memchr` to pay, so this tests
    /// eight bytes at a time in one integer.
    #[inline]
    fn field_end(self, text: &[u8], mut at: usize) -> usize {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        while let Some(&bytes) = text[at..].first_chunk::<8>() {
            let marks = |byte: u8| {
                let differences = u64::from_le_bytes(bytes) ^ (ONES * u64::from(byte));
                differences.wrapping_sub(ONES) & !differences & (ONES << 7)
            };
            let found = marks(self.separator) | marks(b'\n') | marks(b'\r');
            if found != 0 {
                return at + found.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at + text[at..].iter().take_while(|&&byte| !self.ends_field(byte)).count()
    }

    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    fn follow_quote(self, text: &[u8], open: usize, is_all: bool) -> Quote {
        let mut from = open + 1;
        let close = loop {
            let quote = memchr(b'"', &text[from..]).map_or(text.len(), |offset| from + offset);
            if text.get(quote + 1) != Some(&b'"') {
                break quote;
            }
            from = quote + 2;
        };
        let first_break = memchr2(b'\n', b'\r', &text[open..close]).map(|offset| open + offset);
        if first_break.is_some() && close - open > MULTI_LINE_LIMIT_BYTES {
            return Quote::Stray;
        }
        let after = text.iter().skip(close + 1).find(|&&byte| byte != b' ' || self.separator == b' ');
        let may_go_on =
            first_break.map_or(after.is_none(), |_| memchr2(b'\n', b'\r', &text[close..]).is_none());
        if may_go_on && !is_all {
            Quote::Undecided
        } else if close == text.len()
            || after.is_some_and(|&byte| !self.ends_field(byte))
            || first_break.is_some_and(|line_end| self.parts_two_rows(text, line_end))
        {
            Quote::Stray
        } else {
            Quote::ClosedAt(close)
        }
    }

    /// Whether the lines before and after a line end each have all the fields of a row. Then the
    /// quotes around it are two stray ones that happen to pair up.
    fn parts_two_rows(self, text: &[u8], line_end: usize) -> bool {
        let before = &text[..line_end];
        let after = text[line_end..].trim_ascii_start();
        let before = &before[memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1)..];
        let after = &after[..memchr2(b'\n', b'\r', after).unwrap_or(after.len())];
        let mut row = Row::default();
        [before, after].iter().all(|line| {
            self.split_row(line, 0, &mut row);
            row.len() == self.columns
        })
    }

    /// The length of the whole rows at the start of `text`, of which more is to come.
    pub fn whole_rows(self, text: &[u8]) -> usize {
        let mut whole = 0;
        let mut unquoted_from = 0;
        let mut from = 0;
        let mut note_rows = |unquoted: Range<usize>| {
            let lines = whole_lines(&text[unquoted.start..(unquoted.end + 1).min(text.len())]);
            whole = if lines > 0 { unquoted.start + lines } else { whole };
            whole
        };
        while let Some(open) = memchr(b'"', &text[from..]).map(|offset| from + offset) {
            from = open + 1;
            let before = text[..open].iter().rfind(|&&byte| byte != b' ' || self.separator == b' ');
            if before.is_none_or(|&byte| self.ends_field(byte)) {
                match self.follow_quote(text, open, false) {
                    Quote::ClosedAt(close) => {
                        note_rows(unquoted_from..open);
                        unquoted_from = close + 1;
                        from = close + 1;
                    }
                    Quote::Stray => {}
                    Quote::Undecided => return note_rows(unquoted_from..open),
                }
            }
        }
        note_rows(unquoted_from..text.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const THREE: Dialect = Dialect { separator: b',', columns: 3 };

    fn split(text: &[u8]) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        let mut row = Row::default();
        let mut at = 0;
        while at < text.len() {
            at = THREE.split_row(text, at, &mut row);
            rows.push(
                (0..row.len())
                    .map(|column| String::from_utf8_lossy(row.field(text, column)).into())
                    .collect(),
            );
        }
        rows
    }

    #[test]
    fn stray_quotes_merge_no_rows() {
        assert_eq!(split(b"\"a,1,2\nb,3,4\n"), [["\"a", "1", "2"], ["b", "3", "4"]]);
        assert_eq!(
            split(b"\"a,1,2\nb,3,4\nc\",5,6"),
            [["\"a", "1", "2"], ["b", "3", "4"], ["c\"", "5", "6"]]
        );
        assert_eq!(split(b"\"a,1,2\n\"b\",3,4\n"), [["\"a", "1", "2"], ["b", "3", "4"]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_the_csv_crate_writes_is_read_back(
            rows in prop::collection::vec(prop::collection::vec("[a\"][a-c ,\"]{0,12}|x[\"\r\n]{1,3}y|", 3), 1..6),
            crlf: bool,
        ) {
            let ending = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let mut writer = csv::WriterBuilder::new().terminator(ending).from_writer(Vec::new());
            for row in &rows {
                writer.write_record(row)?;
            }
            prop_assert_eq!(split(&writer.into_inner()?), rows);
        }

        #[test]
        fn cutting_into_blocks_changes_no_row(text in "[ab,,\"\n\r ]{0,60}", seen in 0..60_usize) {
            let text = text.as_bytes();
            let (first, rest) = text.split_at(THREE.whole_rows(&text[..seen.min(text.len())]));
            prop_assert_eq!([split(first), split(rest)].concat(), split(text));
        }
    }
}
