use crate::{Message, message};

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
        problem: Message,
    },
    /// The rows were read, but cannot give what is asked of them.
    #[error("{0}")]
    Data(Message),
    /// An option cannot be used.
    #[error("{0}")]
    Option(Message),
    /// The algorithms refused, or the work was cancelled.
    #[error(transparent)]
    Core(#[from] trodden::Error),
}

impl Error {
    /// The cause and the remedy, with the options in them as data.
    pub fn message(&self) -> Message {
        match self {
            Self::Input { place, problem } => message!["{place}: ", problem.clone()],
            Self::Data(problem) | Self::Option(problem) => problem.clone(),
            Self::Io { .. } | Self::Core(_) => self.to_string().into(),
        }
    }

    /// Whether the options are at fault, and not the input or the machine.
    pub fn is_wrong_usage(&self) -> bool {
        matches!(self, Self::Option(_) | Self::Core(trodden::Error::Invalid { .. }))
    }

    pub(crate) fn input(place: impl std::fmt::Display, problem: impl Into<Message>) -> Self {
        Self::Input { place: place.to_string(), problem: problem.into() }
    }

    pub(crate) fn reading(name: impl std::fmt::Display, cause: impl Into<std::io::Error>) -> Self {
        Self::Io { action: "read", name: name.to_string(), cause: cause.into() }
    }
}

/// A result whose error is this crate's [`Error`].
pub type Result<T, Failure = Error> = std::result::Result<T, Failure>;
