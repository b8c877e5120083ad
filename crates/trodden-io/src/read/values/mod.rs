//! What a single value of a row can mean: a number, a name, a time or a shape.

pub(super) mod cell;
pub(super) mod column;
pub(super) mod geometry;
pub(super) mod time;
