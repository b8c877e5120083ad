/// Why reading or writing stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused, or a compressed stream is damaged.
    #[error("cannot {action} {name}: {cause}")]
    Io {
        /// Such as `read` or `write`.
        action: &'static str,
        /// The file.
        name: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The content of an input cannot be used.
    #[error("{place}: {problem}")]
    Input {
        /// The file and, where there is one, the line.
        place: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// An option cannot be used.
    #[error("{0}")]
    Option(String),
    /// The algorithms refused, or the work was cancelled.
    #[error(transparent)]
    Core(#[from] trodden::Error),
}

impl Error {
    pub(crate) fn input(place: impl std::fmt::Display, problem: impl std::fmt::Display) -> Self {
        Self::Input { place: place.to_string(), problem: problem.to_string() }
    }

    pub(crate) fn reading(name: impl std::fmt::Display, cause: impl Into<std::io::Error>) -> Self {
        Self::Io { action: "read", name: name.to_string(), cause: cause.into() }
    }
}

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
