/// Why the library refused to go on.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value that the caller chose cannot be used.
    #[error("`{value}` is not {expected}")]
    Invalid {
        /// The value, as the caller wrote it.
        value: String,
        /// What would have been accepted.
        expected: &'static str,
    },
    /// The [`Progress`](crate::base::progress::Progress) hook asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn invalid(value: impl std::fmt::Display, expected: &'static str) -> Self {
        Self::Invalid { value: value.to_string(), expected }
    }
}

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
