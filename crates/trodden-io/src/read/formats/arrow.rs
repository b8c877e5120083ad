//! Arrow record batches, from Parquet or from memory. The fields of a struct count as columns.

use arrow_array::{Array, ArrayRef, RecordBatch, cast::AsArray};
use arrow_schema::{DataType, Field, Schema};
use serde_json::Value;
use trodden::{Point, Time};

use crate::{
    Message, message,
    read::{
        crs::Crs,
        layout::{
            Layout,
            header::{DeclaredGeometry, Header, SAMPLE_ROWS, Sample},
            position::Coordinates,
        },
        rows::{chunk::Chunk, parser::RowParser},
        values::{
            cell::Cell,
            column::{Column, is_point},
        },
    },
    write::PLANAR_MARK,
};

/// Rows that one thread parses at a time.
pub(in crate::read) const BATCH_ROWS: usize = 1 << 15;

/// A column, or a field of a struct at any depth.
struct Leaf {
    /// The field's name with its parents' in front, as in `position.latitude`.
    name: String,
    /// The place of the column in the table, and then that of each field in its parent.
    path: Vec<usize>,
}

impl Leaf {
    fn all_of(schema: &Schema) -> Vec<Self> {
        fn add(field: &Field, name: String, path: Vec<usize>, leaves: &mut Vec<Leaf>) {
            match field.data_type() {
                DataType::Struct(fields) if !is_point(fields) => {
                    for (place, inner) in fields.iter().enumerate() {
                        add(
                            inner,
                            format!("{name}.{}", inner.name()),
                            [&path[..], &[place]].concat(),
                            leaves,
                        );
                    }
                }
                _ => leaves.push(Leaf { name, path }),
            }
        }
        let mut leaves = Vec::new();
        for (place, field) in schema.fields().iter().enumerate() {
            add(field, field.name().clone(), vec![place], &mut leaves);
        }
        leaves
    }

    /// A row whose struct is missing has no value, whatever the field holds there.
    fn column(&self, batch: &RecordBatch) -> Result<Column, arrow_schema::ArrowError> {
        let inner = |array: ArrayRef, &place: &usize| array.as_struct().flatten().1.swap_remove(place);
        Column::new(&self.path[1..].iter().fold(batch.column(self.path[0]).clone(), inner))
    }
}

/// The places of the columns that hold what a layout reads, in rising order.
pub(in crate::read) fn used_roots(schema: &Schema, layout: &Layout) -> Vec<usize> {
    let used = layout.used_columns();
    let is_used = |leaf: &Leaf| used.iter().any(|&column| layout.names[column] == leaf.name);
    let mut roots: Vec<usize> =
        Leaf::all_of(schema).into_iter().filter(is_used).map(|leaf| leaf.path[0]).collect();
    roots.dedup();
    roots
}

/// The columns of the usual table: two of numbers, a time and perhaps a meter, with no value missing.
struct Plain<'a> {
    position: [&'a [f64]; 2],
    times: &'a [i64],
    time_cell: fn(i64) -> Cell<'static>,
    meter: Option<&'a Column>,
    /// Whether a row names the track of the one before.
    continues: Vec<bool>,
}

impl<'a> Plain<'a> {
    fn of(columns: &'a [Column], layout: &Layout) -> Option<Self> {
        let Layout { timing, identity, .. } = layout;
        let Coordinates::Pair(pair) = layout.position.coordinates else { return None };
        let has_conditions = !layout.conditions.is_empty() || !layout.time_conditions.is_empty();
        if timing.date.or(timing.half_day).or(layout.visible).is_some()
            || !layout.keep.is_empty()
            || has_conditions
            || !pair.is_plain()
        {
            return None;
        }
        let numbers = |column: usize| match columns.get(column)? {
            Column::Float(array) if array.null_count() == 0 => Some(&array.values()[..]),
            _ => None,
        };
        let position = [numbers(pair.x)?, numbers(pair.y)?];
        let (times, time_cell): (_, fn(i64) -> Cell<'static>) = match columns.get(timing.time?)? {
            Column::Integer(array) => (array, Cell::Integer),
            Column::Time { micros, has_zone: true } => {
                (micros, |micros| Cell::Instant(Time::from_micros(micros)))
            }
            Column::Time { micros, .. } => (micros, |micros| Cell::WallClock(Time::from_micros(micros))),
            _ => return None,
        };
        let meter = match layout.active.map(|column| columns.get(column)) {
            None => None,
            Some(Some(column @ Column::Flag(array))) if array.null_count() == 0 => Some(column),
            Some(Some(column @ Column::Integer(array))) if array.null_count() == 0 => Some(column),
            Some(_) => return None,
        };
        let mut continues = vec![true; times.len()];
        for column in
            [identity.object, identity.stand_in, identity.study, identity.trip].into_iter().flatten()
        {
            let rows = continues.iter_mut().enumerate().skip(1);
            match columns.get(column)? {
                Column::Integer(ids) if ids.null_count() == 0 => {
                    rows.for_each(|(row, same)| *same &= ids.value(row) == ids.value(row - 1));
                }
                Column::Text(ids) if ids.null_count() == 0 => {
                    rows.for_each(|(row, same)| *same &= ids.value(row) == ids.value(row - 1));
                }
                _ => return None,
            }
        }
        (times.null_count() == 0).then(|| Self {
            position,
            times: times.values(),
            time_cell,
            meter,
            continues,
        })
    }

    /// Takes a row without looking at the types again, if it only goes on with a track.
    #[inline(always)]
    fn push(&self, row: usize, parser: &mut RowParser<'_>) -> bool {
        let position = Point::new(self.position[0][row], self.position[1][row]);
        let meter_level = match self.meter {
            Some(Column::Flag(flags)) => f64::from(flags.value(row)),
            Some(Column::Integer(numbers)) => numbers.value(row) as f64,
            _ => 1.0,
        };
        self.continues[row] && parser.push_onward(position, (self.time_cell)(self.times[row]), meter_level)
    }
}

/// `batch` has at least the columns that the layout reads, in any order. `place` is as for [`RowParser::new`].
pub(in crate::read) fn parse_batch(
    batch: &RecordBatch,
    layout: &Layout,
    place: u64,
) -> Result<Chunk, Message> {
    let leaves = Leaf::all_of(batch.schema_ref());
    let mut columns = Vec::new();
    for used in layout.used_columns() {
        let name = &layout.names[used];
        let leaf = leaves.iter().find(|leaf| leaf.name == *name);
        let leaf = leaf.ok_or_else(|| message!["it lacks the column `{name}`, which the first rows had"])?;
        columns.resize_with(used, || Column::Empty);
        columns.push(
            leaf.column(batch)
                .map_err(|cause| message!["column `{name}` is of a type that cannot be read ({cause})"])?,
        );
    }
    let mut parser = RowParser::new(layout, place, batch.num_rows());
    let plain = Plain::of(&columns, layout);
    for row in 0..batch.num_rows() {
        if !plain.as_ref().is_some_and(|plain| row > 0 && plain.push(row, &mut parser)) {
            parser.push(|column| columns[column].get(row), || row as u64);
        }
    }
    Ok(parser.finish(batch.num_rows() as u64))
}

/// `geo` is GeoParquet's metadata.
pub(in crate::read) fn header_of(schema: &Schema, geo: Option<&String>, batches: &[RecordBatch]) -> Header {
    let firsts = batches.iter().map(|batch| batch.slice(0, batch.num_rows().min(SAMPLE_ROWS)));
    let leaves = Leaf::all_of(schema);
    Header {
        is_nested: leaves.iter().any(|leaf| leaf.path.len() > 1),
        names: leaves.into_iter().map(|leaf| leaf.name).collect(),
        sample: Sample(firsts.flat_map(|batch| sample_of(&batch)).take(SAMPLE_ROWS).collect()),
        geometry: geo.and_then(|geo| geoparquet_geometry(geo, schema)).or_else(|| geoarrow_geometry(schema)),
        comma_may_group: true,
        ..Header::default()
    }
}

/// The rows of a batch as text.
pub(in crate::read) fn sample_of(batch: &RecordBatch) -> Vec<Vec<String>> {
    let leaves = Leaf::all_of(batch.schema_ref());
    let columns: Vec<Column> =
        leaves.iter().map(|leaf| leaf.column(batch).unwrap_or(Column::Empty)).collect();
    let text = |cell: Cell<'_>| cell.text().unwrap_or_default().into_owned();
    (0..batch.num_rows()).map(|row| columns.iter().map(|column| text(column.get(row))).collect()).collect()
}

/// The metadata may have outlived the column, in a table that was made from the file.
fn geoparquet_geometry(geo: &str, schema: &Schema) -> Option<DeclaredGeometry> {
    let geo: Value = serde_json::from_str(geo).ok()?;
    let column = geo["primary_column"].as_str().filter(|name| schema.index_of(name).is_ok())?;
    let about = &geo["columns"][column];
    let crs = if about[PLANAR_MARK] == true { Ok(Some(Crs::Planar)) } else { declared_crs(about.get("crs")) };
    Some(DeclaredGeometry { column: column.to_owned(), crs })
}

fn geoarrow_geometry(schema: &Schema) -> Option<DeclaredGeometry> {
    let is_geometry =
        |field: &Field| field.extension_type_name().is_some_and(|name| name.starts_with("geoarrow."));
    let field = schema.fields().iter().find(|field| is_geometry(field))?;
    let about: Value =
        serde_json::from_str(field.extension_type_metadata().unwrap_or_default()).unwrap_or_default();
    Some(DeclaredGeometry { column: field.name().clone(), crs: declared_crs(about.get("crs")) })
}

/// An absent system means lon/lat, and a null one is unknown.
fn declared_crs(crs: Option<&Value>) -> Result<Option<Crs>, Message> {
    crs.map_or(Ok(Some(Crs::LonLat)), Crs::from_declared)
}
