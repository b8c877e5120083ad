//! Errors as the exceptions that Python users expect, with options spelled as keywords.

use pyo3::{
    PyErr, create_exception,
    exceptions::{PyOSError, PyValueError},
};
use trodden_io::{Error, Message, OptionMention};

use crate::keywords::keyword;

create_exception!(trodden, InputError, PyValueError, "The data, or a model, cannot be used as it is.");

pub(crate) fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = spelled(&error.message());
    match error {
        Error::Io { cause, .. } => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => std::io::Error::new(cause.kind(), message).into(),
        },
        _ if error.is_wrong_usage() => PyValueError::new_err(message),
        _ => InputError::new_err(message),
    }
}

/// For what only a fault of the package or of the machine can cause.
pub(crate) fn unexpected(cause: impl std::fmt::Display) -> Error {
    Error::Data(cause.to_string().into())
}

/// A message with `stop_radius=` and `time_format="unix"` in it.
pub(crate) fn spelled(message: &Message) -> String {
    message.spelled(|OptionMention { name, value }| match value {
        None => format!("{}=", keyword(name)),
        Some(number) if number.parse::<u32>().is_ok() => format!("{}={number}", keyword(name)),
        Some(text) => format!("{}={text:?}", keyword(name)),
    })
}
