//! The fields of one JSON record.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// Calls `member` with each key of an object, and its value as written.
#[inline]
pub(super) fn for_each_member<'a>(
    object: &'a str,
    member: &mut impl FnMut(&str, &'a str),
) -> serde_json::Result<()> {
    let mut parser = serde_json::Deserializer::from_str(object);
    parser.deserialize_map(Members(member))?;
    parser.end()
}

/// Whether a record holds only objects, as a whole table does that has one for each row or column.
pub(super) fn is_keyed_table(text: &[u8]) -> bool {
    let mut objects = 0;
    let mut others = 0;
    let mut count =
        |_: &str, value: &str| *if value.starts_with('{') { &mut objects } else { &mut others } += 1;
    let read = std::str::from_utf8(text).map(|text| for_each_member(text, &mut count));
    read.is_ok() && objects > 2 && others == 0
}

/// Some records with `null` for the bare `NaN` and `Infinity` that Python writes, and JSON lacks.
pub(in crate::read) fn without_nan(text: &[u8]) -> Cow<'_, [u8]> {
    const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
    if WORDS[..2].iter().all(|word| memchr::memmem::find(text, word).is_none()) {
        return text.into();
    }
    let mut mended = Vec::with_capacity(text.len());
    let mut rest = text;
    let mut in_string = false;
    while let [byte, ..] = *rest {
        let word = WORDS.iter().find(|word| !in_string && rest.starts_with(word));
        let taken = word.map_or(if byte == b'\\' { rest.len().min(2) } else { 1 }, |word| word.len());
        mended.extend_from_slice(if word.is_some() { b"null" } else { &rest[..taken] });
        in_string = (in_string != (byte == b'"')) && byte != b'\n';
        rest = &rest[taken..];
    }
    mended.into()
}

/// A value as text: a string without its quotes and escapes, and nothing for `null`.
#[inline]
pub(super) fn plain(value: &str) -> Cow<'_, [u8]> {
    match value.strip_circumfix('"', '"') {
        Some(inside) if inside.contains('\\') => serde_json::from_str::<String>(value)
            .map_or(inside.as_bytes().into(), |text| text.into_bytes().into()),
        Some(inside) => inside.as_bytes().into(),
        None if value == "null" => Cow::default(),
        None => value.as_bytes().into(),
    }
}

struct Members<F>(F);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with named fields")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<Key<'a>, &'a RawValue>()? {
            self.0(&key, value.get());
        }
        Ok(())
    }
}
