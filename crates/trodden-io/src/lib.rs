//! Reads movement data as people have it, and writes Trodden's results.
//!
//! [`read`] turns files into [`trodden::Fixes`]. The functions of [`tables`] lay results out as a
//! [`Table`], which an [`Output`] writes in any [`TableFormat`].

mod error;
mod read;
mod summary;
pub mod tables;
mod within;
mod write;

pub use error::{Error, Result};
pub use read::{
    BoundingBox, Crs, Filter, Input, ReadOptions, Role, TimeFormat, parse_encoding, parse_flag, parse_time,
    parse_timezone, read,
};
pub use summary::Summary;
pub use within::Within;
pub use write::{Output, Table, TableFormat, TableWriter, Value};
