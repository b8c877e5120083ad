//! An Arrow array of any type as cells.

use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, LargeBinaryArray, LargeListArray,
    LargeStringArray, StructArray, cast::AsArray, types::TimestampMicrosecondType,
};
use arrow_cast::{
    cast,
    display::{ArrayFormatter, FormatOptions},
};
use arrow_schema::{ArrowError, DataType, Fields, TimeUnit};
use trodden::Time;

use super::cell::{Cell, Nested};

/// An array, cast to the widest type of its kind.
#[derive(Debug)]
pub(in crate::read) enum Column {
    Empty,
    Text(LargeStringArray),
    Integer(Int64Array),
    Float(Float64Array),
    Flag(BooleanArray),
    Time { micros: Int64Array, has_zone: bool },
    Binary(LargeBinaryArray),
    List(Box<Lists>),
    Point(Box<Points>),
}

#[derive(Debug)]
pub(in crate::read) struct Lists {
    rows: LargeListArray,
    items: Column,
}

/// GeoArrow's points: a struct of `x`, `y` and perhaps `z` and `m`.
#[derive(Debug)]
pub(in crate::read) struct Points {
    rows: StructArray,
    axes: Vec<Column>,
}

pub(in crate::read) fn is_point(fields: &Fields) -> bool {
    let names: Vec<&str> = fields.iter().map(|field| field.name().as_str()).collect();
    matches!(*names, ["x", "y"] | ["x", "y", "z" | "m"] | ["x", "y", "z", "m"])
}

impl Column {
    pub fn new(array: &ArrayRef) -> Result<Self, ArrowError> {
        let to = |data_type: DataType| cast(array, &data_type);
        Ok(match array.data_type() {
            DataType::Dictionary(_, values) => Self::new(&to((**values).clone())?)?,
            DataType::Null => Self::Empty,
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
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::ListView(item)
            | DataType::LargeListView(item)
            | DataType::FixedSizeList(item, _) => {
                Self::list(to(DataType::LargeList(item.clone()))?.as_list())?
            }
            DataType::Struct(fields) if is_point(fields) => {
                let rows = array.as_struct().clone();
                let axes = rows.columns().iter().map(Self::new).collect::<Result<_, _>>()?;
                Self::Point(Box::new(Points { rows, axes }))
            }
            // Maps and the like can only be kept, as words.
            kind if kind.is_nested() => {
                let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
                let words = |row| formatter.value(row).try_to_string().map(Some);
                Self::Text((0..array.len()).map(words).collect::<Result<_, _>>()?)
            }
            _ => Self::Text(to(DataType::LargeUtf8)?.as_string().clone()),
        })
    }

    fn time(array: &ArrayRef, has_zone: bool) -> Self {
        Self::Time { micros: array.as_primitive::<TimestampMicrosecondType>().reinterpret_cast(), has_zone }
    }

    /// A slice of a list array still holds the items of all rows, so only its own are cast.
    fn list(rows: &LargeListArray) -> Result<Self, ArrowError> {
        let first = rows.value_offsets()[0] as usize;
        let end = rows.value_offsets()[rows.len()] as usize;
        let items = Self::new(&rows.values().slice(first, end - first))?;
        Ok(Self::List(Box::new(Lists { rows: rows.clone(), items })))
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Cell<'_> {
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
            Self::List(lists) if lists.rows.is_valid(row) => Cell::Nested(row as u32, &**lists),
            Self::Point(points) if points.rows.is_valid(row) => Cell::Nested(row as u32, &**points),
            _ => Cell::Missing,
        }
    }
}

impl Nested for Lists {
    fn len(&self, row: usize) -> usize {
        self.rows.value_length(row) as usize
    }

    fn item(&self, row: usize, index: usize) -> Cell<'_> {
        let offsets = self.rows.value_offsets();
        self.items.get((offsets[row] - offsets[0]) as usize + index)
    }
}

impl Nested for Points {
    fn len(&self, _: usize) -> usize {
        self.axes.len()
    }

    fn item(&self, row: usize, index: usize) -> Cell<'_> {
        self.axes[index].get(row)
    }
}
