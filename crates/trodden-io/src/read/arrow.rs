//! Arrow columns of any type as cells.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, LargeBinaryArray, LargeStringArray, RecordBatch,
    cast::AsArray, types::TimestampMicrosecondType,
};
use arrow_cast::{
    cast,
    display::{ArrayFormatter, FormatOptions},
};
use arrow_schema::{ArrowError, DataType, Schema, TimeUnit};
use serde_json::Value;
use trodden::{Point, Time};

use super::{
    Crs,
    chunk::Chunk,
    plan::{Coordinates, Header, Plan, SAMPLE_ROWS},
    row::{Cell, RowParser, geometry::is_line},
};

/// Rows that one thread parses at a time.
pub(super) const BATCH_ROWS: usize = 1 << 15;

enum Column {
    Unused,
    Text(LargeStringArray),
    Integer(Int64Array),
    Float(Float64Array),
    Flag(BooleanArray),
    Time { micros: Int64Array, has_zone: bool },
    Binary(LargeBinaryArray),
}

/// Some columns of a batch, each cast to the widest type of its kind.
struct Cells(Vec<Column>);

/// The columns of the usual table: two of numbers, a time and perhaps a meter, with no value missing.
struct Plain<'a> {
    position: [&'a [f64]; 2],
    times: &'a [i64],
    time_cell: fn(i64) -> Cell<'static>,
    active: Option<BooleanArray>,
    /// Whether a row names the track of the one before.
    continues: Vec<bool>,
}

impl Plain<'_> {
    /// Takes a row without looking at the types again, if it only goes on with a track.
    #[inline(always)]
    fn push(&self, row: usize, parser: &mut RowParser<'_>) -> bool {
        let position = Point::new(self.position[0][row], self.position[1][row]);
        let active = self.active.as_ref().is_none_or(|active| active.value(row));
        self.continues[row] && parser.push_onward(position, (self.time_cell)(self.times[row]), active)
    }
}

impl Cells {
    fn plain(&self, plan: &Plan<'_>) -> Option<Plain<'_>> {
        let is_simple =
            plan.date.or(plan.visible).is_none() && plan.keep.is_empty() && plan.filtered.is_empty();
        let Coordinates::Pair { x, y } = plan.coordinates else { return None };
        let numbers = |column: usize| match self.0.get(column)? {
            Column::Float(array) if is_simple && array.null_count() == 0 => Some(&array.values()[..]),
            _ => None,
        };
        let position = [numbers(x)?, numbers(y)?];
        let (times, time_cell): (_, fn(i64) -> Cell<'static>) = match self.0.get(plan.time?)? {
            Column::Integer(array) => (array, Cell::Integer),
            Column::Time { micros, has_zone: true } => {
                (micros, |micros| Cell::Instant(Time::from_micros(micros)))
            }
            Column::Time { micros, .. } => (micros, |micros| Cell::WallClock(Time::from_micros(micros))),
            _ => return None,
        };
        let active = match plan.active.map(|column| self.0.get(column)) {
            None => None,
            Some(Some(Column::Flag(array))) => Some(array.clone()),
            Some(Some(Column::Integer(array))) => Some(BooleanArray::from_unary(array, |number| number > 0)),
            Some(_) => return None,
        };
        (times.null_count() + active.as_ref().map_or(0, Array::null_count) == 0).then_some(())?;
        let mut continues = vec![true; times.len()];
        for column in plan.object.into_iter().chain(plan.trip) {
            let rows = continues.iter_mut().enumerate().skip(1);
            match self.0.get(column)? {
                Column::Integer(ids) if ids.null_count() == 0 => {
                    rows.for_each(|(row, same)| *same &= ids.value(row) == ids.value(row - 1));
                }
                Column::Text(ids) if ids.null_count() == 0 => {
                    rows.for_each(|(row, same)| *same &= ids.value(row) == ids.value(row - 1));
                }
                _ => return None,
            }
        }
        Some(Plain { position, times: times.values(), time_cell, active, continues })
    }

    /// `places` are the indices, in rising order, that the batch's columns have in the whole table.
    fn new(batch: &RecordBatch, places: &[usize]) -> Result<Self, ArrowError> {
        let mut columns = Vec::new();
        for (array, &place) in batch.columns().iter().zip(places) {
            columns.resize_with(place, || Column::Unused);
            columns.push(Column::new(array)?);
        }
        Ok(Self(columns))
    }

    #[inline(always)]
    fn get(&self, column: usize, row: usize) -> Cell<'_> {
        self.0[column].get(row)
    }
}

/// `batch` has the `used` columns of the plan, and `index` is its place in its file.
pub(super) fn parse_batch(
    batch: &RecordBatch,
    used: &[usize],
    plan: &Plan<'_>,
    index: usize,
) -> Result<Chunk, ArrowError> {
    let (cells, mut parser) = (Cells::new(batch, used)?, RowParser::new(plan, index, batch.num_rows()));
    let plain = cells.plain(plan);
    for row in 0..batch.num_rows() {
        if !plain.as_ref().is_some_and(|plain| row > 0 && plain.push(row, &mut parser)) {
            parser.push(|column| cells.get(column, row), || row as u64);
        }
    }
    Ok(parser.finish(batch.num_rows() as u64))
}

/// `geo` is GeoParquet's metadata.
pub(super) fn header_of(schema: &Schema, geo: Option<&String>, batches: &[RecordBatch]) -> Header {
    let firsts = batches.iter().map(|batch| batch.slice(0, batch.num_rows().min(SAMPLE_ROWS)));
    Header {
        names: schema.fields().iter().map(|field| field.name().clone()).collect(),
        sample: firsts.flat_map(|batch| sample_of(&batch)).take(SAMPLE_ROWS).collect(),
        geometry: geo.and_then(|geo| declared_geometry(geo)).or_else(|| geoarrow_geometry(schema)),
        comma_may_group: true,
    }
}

/// The rows of a batch as text, to recognise the columns by.
pub(super) fn sample_of(batch: &RecordBatch) -> Vec<Vec<String>> {
    let columns: Vec<Column> =
        batch.columns().iter().map(|array| Column::new(array).unwrap_or(Column::Unused)).collect();
    let text = |cell: Cell<'_>| match cell {
        Cell::Binary(_) if is_line(cell) => "LINESTRING (0 0)".to_owned(),
        _ => cell.text().unwrap_or_default().into_owned(),
    };
    (0..batch.num_rows()).map(|row| columns.iter().map(|column| text(column.get(row))).collect()).collect()
}

impl Column {
    fn new(array: &ArrayRef) -> Result<Self, ArrowError> {
        let to = |data_type: DataType| cast(array, &data_type);
        Ok(match array.data_type() {
            DataType::Dictionary(_, values) => Self::new(&to((**values).clone())?)?,
            DataType::Null => Self::Unused,
            DataType::Boolean => Self::Flag(array.as_boolean().clone()),
            kind if kind.is_floating() => Self::Float(to(DataType::Float64)?.as_primitive().clone()),
            // Unsigned 64-bit ids may not fit, and go on as text.
            kind if kind.is_integer() && *kind != DataType::UInt64 => {
                Self::Integer(to(DataType::Int64)?.as_primitive().clone())
            }
            DataType::Timestamp(_, zone) => {
                Self::time(&to(DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))?, zone.is_some())
            }
            DataType::Date32 | DataType::Date64 => {
                Self::time(&to(DataType::Timestamp(TimeUnit::Microsecond, None))?, false)
            }
            DataType::Binary
            | DataType::LargeBinary
            | DataType::BinaryView
            | DataType::FixedSizeBinary(_) => Self::Binary(to(DataType::LargeBinary)?.as_binary().clone()),
            kind if kind.is_nested() => Self::new(&nested_as_json(array)?)?,
            _ => Self::Text(to(DataType::LargeUtf8)?.as_string().clone()),
        })
    }

    fn time(array: &ArrayRef, has_zone: bool) -> Self {
        Self::Time { micros: array.as_primitive::<TimestampMicrosecondType>().reinterpret_cast(), has_zone }
    }

    #[inline(always)]
    fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Text(array) if array.is_valid(row) => Cell::Text(array.value(row).as_bytes()),
            Self::Integer(array) if array.is_valid(row) => Cell::Integer(array.value(row)),
            Self::Float(array) if array.is_valid(row) => Cell::Float(array.value(row)),
            Self::Flag(array) if array.is_valid(row) => Cell::Flag(array.value(row)),
            Self::Binary(array) if array.is_valid(row) => Cell::Binary(array.value(row)),
            Self::Time { micros, has_zone } if micros.is_valid(row) => {
                let time = Time::from_micros(micros.value(row));
                if *has_zone { Cell::Instant(time) } else { Cell::WallClock(time) }
            }
            _ => Cell::Missing,
        }
    }
}

/// Writes lists, and GeoArrow's `{x, y}` points, as the JSON lists that the geometry parser reads.
fn nested_as_json(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
    let json = |row| {
        let text = formatter.value(row).try_to_string()?;
        let replacements = [("{x:", "["), (" y:", ""), (" z:", ""), (" m:", ""), ("}", "]")];
        Ok(Some(if text.contains("{x:") {
            replacements.into_iter().fold(text, |text, (from, to)| text.replace(from, to))
        } else {
            text
        }))
    };
    Ok(Arc::new((0..array.len()).map(json).collect::<Result<LargeStringArray, ArrowError>>()?))
}

/// The primary column and its coordinate system, from GeoParquet's metadata.
fn declared_geometry(geo: &str) -> Option<(String, Result<Crs, String>)> {
    let geo: Value = serde_json::from_str(geo).ok()?;
    let column = geo["primary_column"].as_str()?;
    Some((column.to_owned(), declared_crs(&geo["columns"][column]["crs"])))
}

/// The same from the types of GeoArrow.
fn geoarrow_geometry(schema: &Schema) -> Option<(String, Result<Crs, String>)> {
    let field = schema
        .fields()
        .iter()
        .find(|field| field.extension_type_name().is_some_and(|name| name.starts_with("geoarrow.")))?;
    let about: Value =
        serde_json::from_str(field.extension_type_metadata().unwrap_or_default()).unwrap_or_default();
    Some((field.name().clone(), declared_crs(&about["crs"])))
}

fn declared_crs(crs: &Value) -> Result<Crs, String> {
    // An absent system means lon/lat. A null one is unknown, and the range of the values must tell.
    Ok(Crs::from_declared(crs)?.unwrap_or(Crs::LonLat))
}
