use std::{borrow::Cow, fmt};

use trodden::{Point, Space, Time};

/// The column of a trip's times, one for each position of its line.
pub(super) const TIMES_COLUMN: &str = "times";

/// One cell of a result.
#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    /// No value.
    Empty,
    /// A name or some words.
    Text(Cow<'a, str>),
    /// A count or a number that stands for something.
    Integer(u64),
    /// A measurement, and the decimals that it is good to.
    Real(f64, u8),
    /// Yes or no.
    Flag(bool),
    /// A known time.
    Time(Time),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Integer,
    Real,
    Flag,
    Time,
}

type PerRow<'a, T> = Box<dyn Fn(usize) -> T + Send + Sync + 'a>;

pub(super) struct Column<'a> {
    pub name: String,
    pub kind: Kind,
    pub cell: PerRow<'a, Value<'a>>,
}

pub(super) struct Lines<'a> {
    pub space: Space,
    pub line: PerRow<'a, Cow<'a, [Point]>>,
    /// When each position was reached, if the lines are trips.
    pub times: Option<PerRow<'a, &'a [Time]>>,
    /// Whether CSV has them too, as WKT.
    pub in_csv: bool,
}

impl<'a> Lines<'a> {
    /// The time of each position that is written for a row. `None` for an untimed line.
    pub fn written_times(&self, row: usize) -> Option<Cow<'a, [Time]>> {
        let times = self.times.as_ref()?(row);
        times
            .first()?
            .is_known()
            .then(|| super::geometry::times_of_parts(self.space, &(self.line)(row), times))
    }
}

/// A result as named columns and, often, a line for each row. Cells are worked out as they are
/// written, so a table takes no memory.
pub struct Table<'a> {
    rows: usize,
    pub(super) columns: Vec<Column<'a>>,
    pub(super) lines: Option<Lines<'a>>,
}

impl<'a> Table<'a> {
    pub(crate) fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new(), lines: None }
    }

    /// A column of the input may bear a name that is taken, and then gets a prefix.
    fn column(
        mut self,
        name: &str,
        kind: Kind,
        cell: impl Fn(usize) -> Option<Value<'a>> + Send + Sync + 'a,
    ) -> Self {
        let mut name = name.to_owned();
        while ["geometry", TIMES_COLUMN].contains(&&*name)
            || self.columns.iter().any(|column| column.name.eq_ignore_ascii_case(&name))
        {
            name.insert_str(0, "input_");
        }
        self.columns.push(Column {
            name,
            kind,
            cell: Box::new(move |row| cell(row).unwrap_or(Value::Empty)),
        });
        self
    }

    /// Empty text is no value.
    pub(crate) fn text<T: Into<Cow<'a, str>>>(
        self,
        name: &str,
        cell: impl Fn(usize) -> T + Send + Sync + 'a,
    ) -> Self {
        self.column(name, Kind::Text, move |row| {
            Some(cell(row).into()).filter(|text| !text.is_empty()).map(Value::Text)
        })
    }

    pub(crate) fn integer(self, name: &str, cell: impl Fn(usize) -> Option<u64> + Send + Sync + 'a) -> Self {
        self.column(name, Kind::Integer, move |row| cell(row).map(Value::Integer))
    }

    pub(crate) fn real(
        self,
        name: &str,
        decimals: u8,
        cell: impl Fn(usize) -> Option<f64> + Send + Sync + 'a,
    ) -> Self {
        let finite = move |row| cell(row).filter(|number| number.is_finite());
        self.column(name, Kind::Real, move |row| finite(row).map(|number| Value::Real(number, decimals)))
    }

    pub(crate) fn flag(self, name: &str, cell: impl Fn(usize) -> bool + Send + Sync + 'a) -> Self {
        self.column(name, Kind::Flag, move |row| Some(Value::Flag(cell(row))))
    }

    pub(crate) fn time(self, name: &str, cell: impl Fn(usize) -> Time + Send + Sync + 'a) -> Self {
        self.column(name, Kind::Time, move |row| {
            Some(cell(row)).filter(|time| time.is_known()).map(Value::Time)
        })
    }

    pub(crate) fn with_lines<Line: Into<Cow<'a, [Point]>>>(
        mut self,
        space: Space,
        line: impl Fn(usize) -> Line + Send + Sync + 'a,
    ) -> Self {
        self.lines =
            Some(Lines { space, line: Box::new(move |row| line(row).into()), times: None, in_csv: false });
        self
    }

    /// Gives the lines the time of each position, so that they read back as timed trips.
    pub(crate) fn with_times(mut self, times: impl Fn(usize) -> &'a [Time] + Send + Sync + 'a) -> Self {
        self.lines = self.lines.map(|lines| Lines { times: Some(Box::new(times)), ..lines });
        self
    }

    /// Has CSV hold the lines too, in a column named `WKT`, which GDAL takes for geometry.
    pub fn with_wkt(mut self) -> Self {
        self.lines = self.lines.map(|lines| Lines { in_csv: true, ..lines });
        self
    }

    /// Whether it has lines in planar metres.
    pub fn is_planar(&self) -> bool {
        self.lines.as_ref().is_some_and(|lines| lines.space == Space::Planar)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One row as a JSON object, without its line.
    pub fn record(&self, row: usize) -> String {
        let mut text = Vec::new();
        super::geojson::push_record(&mut text, self, row);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// One cell, if there is such a column.
    pub fn value(&self, column: &str, row: usize) -> Option<Value<'a>> {
        self.columns.iter().find(|own| own.name == column).map(|column| (column.cell)(row))
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        super::text::push_value(&mut text, self);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}
