//! The layout of a checkpoint, around that of its watch in [`trodden::stored`].

mod migrate;
pub mod v1;
pub mod v2;
