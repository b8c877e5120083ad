//! The one input path. Each module uses only those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `values`, `crs`, `roles`, `origin` | What a value, a column's name and a path can mean |
//! | `filter`, `options` | What the user says about the input |
//! | `layout` | Which column plays which role |
//! | `rows` | From rows to fixes |
//! | `source`, `formats` | From paths to bytes, and from bytes to rows |
//! | `input` | All files together |
//! | `files`, `memory`, `feed` | The three ways in |

mod crs;
mod feed;
mod files;
mod filter;
mod formats;
mod input;
mod layout;
mod memory;
mod options;
mod origin;
mod roles;
mod rows;
mod source;
mod values;

pub use self::{
    crs::Crs,
    feed::{Decoded, LineDecoder, TableDecoder},
    files::read,
    filter::{BoundingBox, Filter},
    input::Input,
    memory::{ArrowTable, read_tables},
    options::{ReadOptions, parse_encoding, parse_flag, parse_time_range},
    roles::Role,
    values::time::{
        format::TimeFormat,
        zone::{parse_timezone, zone_name},
    },
};
