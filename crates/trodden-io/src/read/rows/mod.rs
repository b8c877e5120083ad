//! Turns the rows of any format into fixes, and judges what only a whole file can show.

pub(super) mod chunk;
pub(super) mod file;
pub(super) mod parser;
