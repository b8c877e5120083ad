/// Why the watch cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A source, the state or the server cannot be used. The text names the cause and the remedy.
    #[error("{0}")]
    Stopped(String),
    /// Reading or writing failed, or an option cannot be used.
    #[error(transparent)]
    Io(#[from] trodden_io::Error),
}

impl Error {
    pub(crate) fn usage(problem: impl Into<String>) -> Self {
        trodden_io::Error::Option(problem.into().into()).into()
    }

    pub(crate) fn system(action: &'static str, name: impl std::fmt::Display, cause: std::io::Error) -> Self {
        trodden_io::Error::Io { action, name: name.to_string(), cause }.into()
    }
}

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
