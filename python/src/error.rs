//! Errors as the exceptions that Python users expect, with options spelled as keywords.

use clap::error::{ContextKind, ErrorKind};
use pyo3::{
    PyErr, create_exception,
    exceptions::{PyOSError, PyTypeError, PyValueError},
};

create_exception!(trodden, InputError, PyValueError, "The data, or a model, cannot be used as it is.");

pub(crate) fn exception(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        return usage_exception(usage);
    }
    let message = with_keywords(&format!("{error:#}"));
    match error.downcast_ref() {
        Some(trodden_io::Error::Io { cause, .. }) => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => std::io::Error::new(cause.kind(), message).into(),
        },
        _ if trodden_cli::is_wrong_usage(&error) => PyValueError::new_err(message),
        _ => InputError::new_err(message),
    }
}

fn usage_exception(error: &clap::Error) -> PyErr {
    if error.kind() == ErrorKind::UnknownArgument {
        let named = |kind| error.get(kind).map(|option| with_keywords(&option.to_string()));
        let hint = named(ContextKind::SuggestedArg).map(|near| format!("; did you mean {near}?"));
        let unknown = named(ContextKind::InvalidArg).unwrap_or_default();
        return PyTypeError::new_err(format!("unexpected keyword {unknown}{}", hint.unwrap_or_default()));
    }
    // The usage that follows is that of a shell.
    let text = error.to_string();
    let problem = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = problem.split_whitespace().collect();
    let mut problem = words.join(" ");
    while let Some((start, end)) =
        problem.find(" <").and_then(|start| Some((start, start + problem[start..].find('>')?)))
    {
        problem.replace_range(start..=end, "");
    }
    PyValueError::new_err(with_keywords(&problem))
}

/// Turns `--time-format unix` into `time_format="unix"`, and `--stop-radius` into `stop_radius=`.
pub(crate) fn with_keywords(text: &str) -> String {
    const VALUES: [&str; 8] = ["none", "off", "planar", "unix", "day-first", "mdl", "lof", "1"];
    let mut parts = text.split("--");
    let mut spelled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_option =
            part.starts_with(|c: char| c.is_ascii_lowercase()) && !spelled.ends_with(char::is_alphanumeric);
        if !is_option {
            spelled.extend(["--", part]);
            continue;
        }
        let (name, rest) =
            part.split_at(part.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(part.len()));
        spelled.extend([&*name.replace('-', "_"), if name == "from" { "_=" } else { "=" }]);
        let value = VALUES.iter().find_map(|value| {
            let after = rest.strip_prefix(' ')?.strip_prefix(value)?;
            (!after.starts_with(char::is_alphanumeric)).then_some((value, after))
        });
        match value {
            Some((value, after)) => spelled.extend(["\"", value, "\"", after]),
            None => spelled.push_str(rest),
        }
    }
    spelled
}
