//! The layout of models and checkpoints, apart from the types that do the work.
//!
//! A file holds a plain record: one of [`v2`], or one of [`v1`] that [`From`] turns into it. Each working type
//! is mapped to its record where it is defined, by [`record!`](crate::record).
//!
//! Times are microseconds since the Unix epoch, and `i64::MIN` where they are unknown.

mod containers;
mod macros;
mod migrate;
pub mod v1;
pub mod v2;

/// A record that no working value could have given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the stored value is damaged")]
pub struct Damaged;

/// A working type that has a record in the current format.
pub trait Recorded: Sized {
    /// Its layout.
    type Record;

    /// A copy to be stored.
    fn to_record(&self) -> Self::Record;

    /// The value again.
    ///
    /// # Errors
    /// If the record breaks a rule that later work relies on. A checksum does not stop a forgery.
    fn from_record(record: Self::Record) -> Result<Self, Damaged>;
}

/// Whether a count is so far from overflow that it can grow, and be added to others.
pub fn is_count(count: u64) -> bool {
    count <= 1 << 53
}

/// Passes on a value that is sound.
///
/// # Errors
/// If it is not.
pub fn checked<T>(value: T, is_sound: impl FnOnce(&T) -> bool) -> Result<T, Damaged> {
    if is_sound(&value) { Ok(value) } else { Err(Damaged) }
}
