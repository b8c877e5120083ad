//! Parquet, and GeoParquet 1.1 where the table has lines.

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
    builder::{ListBuilder, TimestampMicrosecondBuilder},
};
use arrow_schema::ArrowError;
use parquet::{
    arrow::ArrowWriter,
    basic::{Compression, Encoding},
    file::{metadata::KeyValue, properties::WriterProperties},
    schema::types::ColumnPath,
};
use serde_json::json;
use trodden::Space;

use super::{
    Kind, Table, Value, geometry,
    table::{Column, Lines, TIMES_COLUMN},
    text::rounded,
};

/// Small enough for readers to share the groups among their threads.
const GROUP_ROWS: usize = 1 << 18;

const GEO_KEY: &str = "geo";
/// GeoParquet's `crs: null` only says that the system is unknown. This member adds that the units are metres.
pub(crate) const PLANAR_MARK: &str = "trodden:planar";

fn geo_metadata(table: &Table<'_>) -> Option<String> {
    // No types are listed, since a line across the antimeridian becomes several.
    let mut column = json!({"encoding": "WKB", "geometry_types": []});
    if table.lines.as_ref()?.space == Space::Planar {
        column["crs"] = serde_json::Value::Null;
        column[PLANAR_MARK] = true.into();
    }
    Some(
        json!({"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}})
            .to_string(),
    )
}

pub(super) struct Writer<'a>(ArrowWriter<&'a mut (dyn Write + Send)>);

impl<'a> Writer<'a> {
    pub fn new(like: &Table<'_>, out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        let times = ColumnPath::new([TIMES_COLUMN, "list", "item"].map(String::from).to_vec());
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(GROUP_ROWS))
            .set_column_dictionary_enabled("geometry".into(), false)
            .set_column_dictionary_enabled(times.clone(), false)
            .set_column_encoding(times, Encoding::DELTA_BINARY_PACKED)
            .set_key_value_metadata(
                geo_metadata(like).map(|geo| vec![KeyValue::new(GEO_KEY.to_owned(), geo)]),
            );
        let schema = batch(like, 0..0).map_err(io::Error::other)?.schema();
        Ok(Self(ArrowWriter::try_new(out, schema, Some(properties.build()))?))
    }

    pub fn write(&mut self, batch: Result<RecordBatch, ArrowError>) -> io::Result<()> {
        Ok(self.0.write(&batch.map_err(io::Error::other)?)?)
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.0.close().map(drop)?)
    }
}

/// Some rows as Arrow, with the lines as WKB.
pub(super) fn batch(table: &Table<'_>, rows: Range<usize>) -> Result<RecordBatch, ArrowError> {
    let columns = table.columns.iter().map(|column| (&*column.name, array(column, rows.clone()), true));
    let lines = table.lines.as_ref().map(|lines| {
        let shapes = rows.clone().map(|row| geometry::wkb(lines.space, &(lines.line)(row)));
        ("geometry", Arc::new(BinaryArray::from_iter_values(shapes)) as ArrayRef, true)
    });
    let timed = table.lines.as_ref().filter(|lines| lines.times.is_some());
    let times = timed.map(|lines| (TIMES_COLUMN, time_lists(lines, rows.clone()), true));
    let mut batch = RecordBatch::try_from_iter_with_nullable(columns.chain(times).chain(lines))?;
    // PyArrow keeps only what the Arrow schema holds, and GeoPandas needs this after a pass through it.
    batch.schema_metadata_mut().extend(geo_metadata(table).map(|geo| (GEO_KEY.to_owned(), geo)));
    Ok(batch)
}

fn time_lists(lines: &Lines<'_>, rows: Range<usize>) -> ArrayRef {
    let mut lists = ListBuilder::new(TimestampMicrosecondBuilder::new().with_timezone("UTC"));
    for times in rows.map(|row| lines.written_times(row)) {
        lists.append_option(times.as_ref().map(|times| times.iter().map(|time| time.micros())));
    }
    Arc::new(lists.finish())
}

fn array(column: &Column<'_>, rows: Range<usize>) -> ArrayRef {
    macro_rules! gather {
        ($array:ty, $pattern:pat => $value:expr) => {
            rows.map(|row| if let $pattern = (column.cell)(row) { $value } else { None }).collect::<$array>()
        };
    }
    match column.kind {
        Kind::Text => Arc::new(gather!(StringArray, Value::Text(text) => Some(text))),
        Kind::Integer => Arc::new(gather!(Int64Array, Value::Integer(number) => Some(number as i64))),
        Kind::Real => {
            Arc::new(gather!(Float64Array, Value::Real(number, decimals) => Some(rounded(number, decimals))))
        }
        Kind::Flag => Arc::new(gather!(BooleanArray, Value::Flag(flag) => Some(flag))),
        Kind::Time => Arc::new(
            gather!(TimestampMicrosecondArray, Value::Time(time) => time.micros()).with_timezone("UTC"),
        ),
    }
}
