//! Each option is defined once, as a field in [`options!`](crate::options!).
//!
//! Rust sets the fields. The command line and Python know an option by its [`Definition`], and set it by name.

mod corridors;
mod definition;
mod groups;
mod methods;
mod outputs;
mod reading;
mod trips;
mod values;

pub use self::{
    corridors::{Clustering, Drawing, DrawingMethod, Streaming},
    definition::{Content, Definition, Field, Given, Options, Settings, ValueKind},
    groups::{Flags, GroupedInput, Groups},
    methods::{Featuring, Published},
    outputs::{Destination, MapOutput, ModelSource, TableOutputs},
    reading::{Columns, Reading},
    trips::Cutting,
    values::Value,
};
pub(crate) use self::{groups::widening_advice, values::choices};
