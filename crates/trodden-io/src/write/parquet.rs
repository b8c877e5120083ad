//! Parquet, and GeoParquet 1.1 where the table has lines.

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::ArrowError;
use parquet::{
    arrow::ArrowWriter,
    basic::Compression,
    file::{metadata::KeyValue, properties::WriterProperties},
};
use serde_json::json;
use trodden::Space;

use super::{Kind, Table, Value, geometry, table::Column, text::rounded};

/// Small enough for readers to share the groups among their threads.
const GROUP_ROWS: usize = 1 << 18;

pub(super) struct Writer<'a>(ArrowWriter<&'a mut (dyn Write + Send)>);

impl<'a> Writer<'a> {
    pub fn new(like: &Table<'_>, out: &'a mut (dyn Write + Send)) -> io::Result<Self> {
        let geo = like.lines.as_ref().map(|lines| {
            // No types are listed, since a line across the antimeridian becomes several.
            let mut column = json!({"encoding": "WKB", "geometry_types": []});
            if lines.space == Space::Planar {
                column["crs"] = serde_json::Value::Null;
            }
            let geo =
                json!({"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}});
            vec![KeyValue::new("geo".to_owned(), geo.to_string())]
        });
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(GROUP_ROWS))
            .set_column_dictionary_enabled("geometry".into(), false)
            .set_key_value_metadata(geo);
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
    RecordBatch::try_from_iter_with_nullable(columns.chain(lines))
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
