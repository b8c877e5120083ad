//! The keys of JSON records as columns. That of an inner object has its parents in front, as in `position.lat`.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::record::{for_each_member, plain};
use crate::{
    Message, message, option,
    read::{
        layout::{
            Layout,
            header::{Header, SAMPLE_ROWS, Sample},
        },
        roles::Role,
        rows::parser::RowParser,
        values::cell::Cell,
    },
    setting,
};

/// Keys are gathered from this many records, since records may leave out their empty ones.
const KEY_RECORDS: usize = 5000;
/// Past the first records, the sample takes only those with a key that fewer than this many of its rows have.
const RARE_KEY_ROWS: usize = 20;
/// Records whose keys are data, such as dates, would otherwise make columns without end.
const COLUMN_LIMIT: usize = 2000;
/// Objects that lie deeper stay whole.
const DEPTH_LIMIT: usize = 8;
/// What GeoJSON calls a record, and the member that holds its columns.
const FEATURE: &str = "\"Feature\"";
const PROPERTIES: &str = "properties";
/// The parent of a feature's own members, which its properties must not be mistaken for.
const FEATURE_PARENT: &str = "feature";

fn as_text(record: &[u8]) -> Result<&str, Message> {
    std::str::from_utf8(record)
        .map_err(|_| message!["it is not UTF-8; name the encoding with ", option("encoding")])
}

fn not_a_record(error: &serde_json::Error) -> Message {
    message!["it is not a JSON record: {error}"]
}

/// Calls `field` with the name and the value of each column of an object.
fn for_each_field<'a>(
    object: &'a str,
    parent: &str,
    depth: usize,
    field: &mut impl FnMut(String, &'a str),
) -> serde_json::Result<()> {
    let mut members = Vec::new();
    for_each_member(object, &mut |key, value| members.push((key.to_owned(), value)))?;
    let has = |name: &str| members.iter().any(|(key, _)| key == name);
    if depth > 0 && has("type") && has("coordinates") {
        field(parent.to_owned(), object);
        return Ok(());
    }
    let is_feature = depth == 0 && members.iter().any(|(key, value)| key == "type" && *value == FEATURE);
    for (key, value) in members {
        let name = match (is_feature, &*key, parent) {
            (true, PROPERTIES, _) => String::new(),
            (true, "geometry", _) | (false, _, "") => key,
            (true, ..) => format!("{FEATURE_PARENT}.{key}"),
            (false, ..) => format!("{parent}.{key}"),
        };
        if value.starts_with('{') && depth < DEPTH_LIMIT {
            for_each_field(value, &name, depth + 1, field)?;
        } else if !name.is_empty() {
            field(name, value);
        }
    }
    Ok(())
}

/// The columns of the first records. `may_grow` says that more records follow them.
pub(in crate::read) fn header_of<'a>(
    mut records: impl Iterator<Item = &'a [u8]>,
    may_grow: bool,
) -> Result<Header, Message> {
    // Each name, with the number of sampled rows that have it.
    let mut names = IndexMap::<String, usize>::new();
    let mut sample = Vec::new();
    let mut first_error = None;
    for record in records.by_ref().take(KEY_RECORDS) {
        let mut fields = Vec::new();
        let read = as_text(record).and_then(|text| {
            for_each_field(text, "", 0, &mut |name, value| fields.push((name, value)))
                .map_err(|error| not_a_record(&error))
        });
        first_error = first_error.or(read.err());
        fields.retain(|(name, _)| names.len() < COLUMN_LIMIT || names.contains_key(name));
        let is_rare = |(name, value): &(String, &str)| {
            names.get(name).is_none_or(|&rows| {
                rows < RARE_KEY_ROWS && *value != "null" && sample.len() < 5 * SAMPLE_ROWS
            })
        };
        if fields.is_empty() || (sample.len() >= SAMPLE_ROWS && !fields.iter().any(is_rare)) {
            continue;
        }
        let mut row = Vec::new();
        for (name, value) in fields {
            let entry = names.entry(name);
            let column = entry.index();
            *entry.or_default() += usize::from(value != "null");
            row.resize(row.len().max(column + 1), String::new());
            row[column] = String::from_utf8_lossy(&plain(value)).into_owned();
        }
        sample.push(row);
    }
    match first_error {
        Some(error) if names.is_empty() => Err(message!["it holds no JSON records: ", error]),
        _ => Ok(Header {
            names: names.into_keys().collect(),
            sample: Sample(sample),
            is_nested: true,
            may_grow: may_grow || records.next().is_some(),
            ..Header::default()
        }),
    }
}

/// The known keys of an object, in the order in which they were first met.
#[derive(Default)]
struct Keys<'a>(Vec<Key<'a>>);

struct Key<'a> {
    name: &'a str,
    /// Set if the layout reads it.
    column: Option<usize>,
    inner: Keys<'a>,
    /// Whether the layout reads anything within.
    is_entered: bool,
}

impl<'a> Keys<'a> {
    fn key(&mut self, name: &'a str) -> &mut Key<'a> {
        let place = self.0.iter().position(|key| key.name == name).unwrap_or(self.0.len());
        if place == self.0.len() {
            self.0.push(Key { name, column: None, inner: Self::default(), is_entered: false });
        }
        &mut self.0[place]
    }

    /// A key may itself hold a dot, so a name is entered with every way to split it.
    fn add(&mut self, name: &'a str, column: Option<usize>, depth: usize) {
        let whole = self.key(name);
        whole.column = whole.column.or(column);
        for (dot, _) in name.match_indices('.').take(if depth < DEPTH_LIMIT { 2 } else { 0 }) {
            let parent = self.key(&name[..dot]);
            parent.is_entered |= column.is_some();
            parent.inner.add(&name[dot + 1..], column, depth + 1);
        }
    }

    /// Fills in the values of the used columns, and notes any key that is new.
    fn read(&self, object: &'a str, record: &mut Record<'a>) -> serde_json::Result<()> {
        let mut expected = 0;
        let mut outcome = Ok(());
        for_each_member(object, &mut |name, value| {
            // Records nearly always have their keys in the same order.
            let is_next = self.0.get(expected).is_some_and(|key| key.name == name);
            let Some(place) =
                is_next.then_some(expected).or_else(|| self.0.iter().position(|key| key.name == name))
            else {
                return record.note_new_key(name, value);
            };
            expected = place + 1;
            let key = &self.0[place];
            if let Some(column) = key.column {
                record.values[column] = Some(plain(value));
            } else if key.is_entered && value.starts_with('{') && outcome.is_ok() {
                outcome = key.inner.read(value, record);
            }
        })?;
        outcome
    }
}

struct Record<'a> {
    values: Vec<Option<Cow<'a, [u8]>>>,
    /// A key that the first records lacked, and that has the usual name of a role.
    late_key: Option<(String, Role)>,
}

impl Record<'_> {
    #[cold]
    fn note_new_key(&mut self, name: &str, value: &str) {
        if let Some(role) = Role::of_name(name).filter(|_| value != "null") {
            self.late_key = Some((name.to_owned(), role));
        }
    }
}

/// Hands the fields of one record after another to a parser.
pub(in crate::read) struct Records<'a> {
    layout: &'a Layout,
    used: Vec<usize>,
    keys: Keys<'a>,
    record: Record<'a>,
    /// For each column that the layout awaits, whether a record has had it.
    pub met: Vec<bool>,
}

impl<'a> Records<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let used = layout.used_columns();
        let mut keys = Keys::default();
        let mut properties = Keys::default();
        let names = &layout.names[..layout.own_columns];
        let are_features = names.iter().any(|name| name.strip_prefix(FEATURE_PARENT) == Some(".type"));
        for (column, name) in names.iter().enumerate() {
            let column = used.contains(&column).then_some(column);
            match name.strip_prefix(FEATURE_PARENT).and_then(|rest| rest.strip_prefix('.')) {
                Some(member) if are_features => keys.add(member, column, 0),
                _ if are_features && name != "geometry" => properties.add(name, column, 0),
                _ => keys.add(name, column, 0),
            }
        }
        if are_features {
            *keys.key(PROPERTIES) =
                Key { name: PROPERTIES, column: None, inner: properties, is_entered: true };
        }
        let record = Record { values: vec![None; layout.names.len()], late_key: None };
        Self { layout, used, keys, record, met: vec![false; layout.awaited.len()] }
    }

    #[inline]
    pub fn push(&mut self, text: &'a [u8], parser: &mut RowParser<'_>, offset: impl Fn() -> u64) {
        for &column in &self.used {
            self.record.values[column] = None;
        }
        let read = as_text(text)
            .and_then(|text| self.keys.read(text, &mut self.record).map_err(|error| not_a_record(&error)));
        if let Err(problem) = read {
            return parser.push_unreadable(offset, || problem.clone());
        }
        let values = &self.record.values;
        for (met, value) in
            self.met.iter_mut().zip(&values[self.layout.own_columns - self.layout.awaited.len()..])
        {
            *met |= value.is_some();
        }
        parser.push(|column| values[column].as_deref().map_or(Cell::Missing, Cell::Text), &offset);
        if let Some((name, role)) = self.record.late_key.take() {
            self.report_late_key(&name, role, parser, offset);
        }
    }

    /// Without its object or its time, the record would be misread. Any other key only deserves a word.
    #[cold]
    fn report_late_key(&self, name: &str, role: Role, parser: &mut RowParser<'_>, offset: impl Fn() -> u64) {
        let column = self.layout.roles().find(|&(filled, _)| filled == role).map(|(_, column)| column);
        let is_chosen = self.layout.options.roles.iter().any(|&(given, _)| given == role);
        if is_chosen || column.is_some_and(|column| self.record.values[column].is_some()) {
            return;
        }
        let advice = || {
            message![
                "the key `{name}` was not in the first records, and is not read; use it with ",
                setting(role.name(), name),
                ", or pass ",
                setting(role.name(), column.map_or("none", |column| &self.layout.names[column])),
            ]
        };
        if matches!(role, Role::Object | Role::Time) {
            parser.fail(offset, advice);
        } else {
            parser.warn(offset, advice);
        }
    }
}
