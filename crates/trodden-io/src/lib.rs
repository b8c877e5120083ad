//! Reads movement data as people have it, and writes Trodden's results.
//!
//! [`read`] turns files into [`trodden::Fixes`]. The functions of [`tables`] lay results out as a
//! [`Table`], which an [`Output`] writes in any [`TableFormat`].

pub mod distributed;
mod error;
mod losses;
mod message;
mod model;
mod read;
mod records;
mod stored;
mod summary;
pub mod tables;
mod within;
mod write;

pub use error::{Error, Result};
pub use losses::loss_warning;
pub use message::{Message, OptionMention, option, setting};
pub use model::SavedModel;
pub use read::{
    ArrowTable, BoundingBox, Crs, Decoded, Filter, Input, LineDecoder, ReadOptions, Role, TableDecoder,
    TimeFormat, parse_encoding, parse_flag, parse_time_range, parse_timezone, read, read_tables, zone_name,
};
pub use stored::Stored;
pub use summary::Summary;
pub use within::Within;
pub use write::{Output, Table, TableFormat, TableWriter, Value, rfc3339};
