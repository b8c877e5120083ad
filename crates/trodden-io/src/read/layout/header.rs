//! What a format knows of a file before it reads the rows.

use crate::{
    Message,
    read::{crs::Crs, values::cell::Cell},
};

/// Rows that a format hands over, to check the names of the columns against.
pub(in crate::read) const SAMPLE_ROWS: usize = 200;

#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Header {
    pub names: Vec<String>,
    /// Whether a dot in a name separates a nested field from its parent.
    pub is_nested: bool,
    /// What a row of units says under each name.
    pub units: Vec<String>,
    /// The text of the first rows.
    pub sample: Sample,
    pub geometry: Option<DeclaredGeometry>,
    /// Whether a comma in a number may separate thousands.
    pub comma_may_group: bool,
    /// Whether later rows may bring more columns, as JSON records can.
    pub may_grow: bool,
}

impl Header {
    /// The header of a format whose columns are always the same.
    pub fn of_names(names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.to_owned()).collect(), ..Self::default() }
    }
}

/// The column that the file itself calls its geometry.
#[derive(Debug, Clone)]
pub(in crate::read) struct DeclaredGeometry {
    pub column: String,
    /// `None` if the file says that it is unknown.
    pub crs: Result<Option<Crs>, Message>,
}

/// Some rows as text. A row may lack its last columns.
#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Sample(pub Vec<Vec<String>>);

impl Sample {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn text(&self, row: usize, column: usize) -> &str {
        self.0[row].get(column).map_or("", |text| text.trim())
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        Cell::of(self.text(row, column))
    }

    /// The values of a column that are not missing.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.text(row, column)).filter(|text| !Cell::of(text).is_missing())
    }

    /// Whether a column has values, and all pass a test.
    pub fn all(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.values(column).next().is_some() && self.values(column).all(test)
    }
}
