//! Reads the values of options from text.

use std::{
    ffi::{OsStr, OsString},
    num::NonZeroUsize,
    ops::RangeInclusive,
    path::PathBuf,
};

use trodden::{Length, Period, Point, Setting, Speed, mipo::Scorer};
use trodden_io::{BoundingBox, Crs, Filter, TimeFormat, message, option};
use trodden_report::Tiles;

use super::{Definition, Destination, Field, Given, ValueKind, definition::option_name};
use crate::{Error, Message, Result};

/// What an option can hold. The option is a field of `Option<Self>`, or of `Vec<Self>` if it takes several.
pub trait Value: Sized {
    /// What it takes.
    const KIND: ValueKind;
    /// What the help calls it.
    const PLACEHOLDER: &str;
    /// Whether a comma separates two of them, and is not part of one.
    const IS_SPLIT_AT_COMMAS: bool = true;

    /// Reads one.
    ///
    /// # Errors
    /// With what would have been accepted.
    fn parse(text: &str) -> Result<Self, Message>;

    /// Reads one that need not be UTF-8.
    ///
    /// # Errors
    /// As for [`Self::parse`].
    fn parse_os(text: &OsStr) -> Result<Self, Message> {
        Self::parse(text.to_str().ok_or("the value is not UTF-8")?)
    }

    /// What something else than text stands for.
    fn of_given(_: &Given) -> Option<Self> {
        None
    }

    /// Where it sends an output.
    fn destination(&self) -> Option<&Destination> {
        None
    }
}

fn refusal(name: &str, problem: impl Into<Message>) -> Error {
    Error::Option(message![option(name), ": ", problem.into()])
}

fn define<T: Value>(own: Definition) -> Definition {
    let kind = if own.kind == ValueKind::Flag { T::KIND } else { own.kind };
    let placeholder = own.placeholder.unwrap_or(T::PLACEHOLDER);
    own.taking(kind).shown_as(placeholder)
}

impl Field for bool {
    fn define(own: Definition, all: &mut Vec<Definition>) {
        all.push(own);
    }

    fn set(&mut self, field: &str, name: &str, given: &Given) -> Result<()> {
        if option_name(field) == name {
            *self = matches!(given, Given::Flag)
                .then_some(true)
                .ok_or_else(|| refusal(name, "it takes no value"))?;
        }
        Ok(())
    }

    fn visit(&self, field: &str, visit: &mut dyn FnMut(&str, Option<&Destination>)) {
        if *self {
            visit(field, None);
        }
    }
}

impl<T: Value> Field for Option<T> {
    fn define(own: Definition, all: &mut Vec<Definition>) {
        all.push(define::<T>(own));
    }

    fn set(&mut self, field: &str, name: &str, given: &Given) -> Result<()> {
        if option_name(field) == name {
            let value = match given {
                Given::Values(parts) => T::parse_os(&parts.join(OsStr::new(","))),
                _ => T::of_given(given).ok_or_else(|| "it needs a value".into()),
            };
            *self = Some(value.map_err(|problem| refusal(name, problem))?);
        }
        Ok(())
    }

    fn visit(&self, field: &str, visit: &mut dyn FnMut(&str, Option<&Destination>)) {
        if let Some(value) = self {
            visit(field, value.destination());
        }
    }
}

impl<T: Value> Field for Vec<T> {
    fn define(own: Definition, all: &mut Vec<Definition>) {
        let mut own = define::<T>(own);
        own.is_repeatable = true;
        all.push(own);
    }

    fn set(&mut self, field: &str, name: &str, given: &Given) -> Result<()> {
        if option_name(field) != name {
            return Ok(());
        }
        let Given::Values(texts) = given else { return Err(refusal(name, "it needs a value")) };
        let split = |text: &OsString| match text.to_str().filter(|_| T::IS_SPLIT_AT_COMMAS) {
            Some(text) => text.split(',').map(T::parse).collect(),
            None => vec![T::parse_os(text)],
        };
        for value in texts.iter().flat_map(split) {
            self.push(value.map_err(|problem| refusal(name, problem))?);
        }
        Ok(())
    }

    fn visit(&self, field: &str, visit: &mut dyn FnMut(&str, Option<&Destination>)) {
        if !self.is_empty() {
            visit(field, None);
        }
    }
}

/// Types whose own errors say what would have been accepted.
macro_rules! parsed {
    ($($type:ty: $kind:ident $placeholder:literal,)+) => {$(
        impl Value for $type {
            const KIND: ValueKind = ValueKind::$kind;
            const PLACEHOLDER: &str = $placeholder;
            const IS_SPLIT_AT_COMMAS: bool = false;

            fn parse(text: &str) -> Result<Self, Message> {
                text.parse().map_err(|error| Error::from(error).message())
            }
        }
    )+};
}

parsed! {
    Length: Length "LENGTH",
    Period: Duration "DURATION",
    Setting<Period>: Duration "DURATION",
    Setting<Speed>: Text "SPEED",
    Point: List "X,Y",
    Scorer: List "NAME",
    BoundingBox: List "WEST,SOUTH,EAST,NORTH",
    Crs: Crs "CRS",
    Filter: Text "CONDITION",
    TimeFormat: Text "FORMAT",
    Tiles: Text "URL",
}

macro_rules! numbers {
    ($($type:ty: $kind:ident $expected:literal,)+) => {$(
        impl Value for $type {
            const KIND: ValueKind = ValueKind::$kind;
            const PLACEHOLDER: &str = "N";

            fn parse(text: &str) -> Result<Self, Message> {
                text.parse().map_err(|_| format!("`{text}` is not {}", $expected).into())
            }
        }
    )+};
}

numbers! {
    NonZeroUsize: Integer "a whole number from 1",
    usize: Integer "a whole number",
    u64: Integer "a whole number",
    f64: Number "a number",
}

impl Value for String {
    const KIND: ValueKind = ValueKind::Text;
    const PLACEHOLDER: &str = "COL";

    fn parse(text: &str) -> Result<Self, Message> {
        Ok(text.to_owned())
    }
}

impl Value for PathBuf {
    const KIND: ValueKind = ValueKind::Path;
    const PLACEHOLDER: &str = "FILE";

    fn parse(text: &str) -> Result<Self, Message> {
        Ok(text.into())
    }

    fn parse_os(text: &OsStr) -> Result<Self, Message> {
        Ok(text.into())
    }
}

/// A range of bins or neighbours.
impl Value for RangeInclusive<usize> {
    const KIND: ValueKind = ValueKind::Range;
    const PLACEHOLDER: &str = "LOW..HIGH";

    fn parse(text: &str) -> Result<Self, Message> {
        let ends = text.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..=high.parse().ok()?));
        ends.filter(|ends: &Self| 1 <= *ends.start() && !ends.is_empty() && *ends.end() <= 360)
            .ok_or_else(|| "write a range within 1..360, such as 3..30".into())
    }
}

/// Lets an option take one of some words, each of which stands for a value.
macro_rules! choices {
    ($type:ty { $($word:literal => $value:expr, $meaning:literal;)+ }) => {
        impl $crate::options::Value for $type {
            const KIND: $crate::options::ValueKind = $crate::options::ValueKind::Choice(&[$(($word, $meaning)),+]);
            const PLACEHOLDER: &str = "WORD";

            fn parse(text: &str) -> $crate::Result<Self, $crate::Message> {
                match text {
                    $($word => Ok($value),)+
                    _ => Err(format!("`{text}` is not one of {}", [$($word),+].join(", ")).into()),
                }
            }
        }
    };
}

pub(crate) use choices;
