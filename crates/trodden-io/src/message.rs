//! Errors and notes as data, so that each interface can spell the options in them its own way.

use std::fmt;

/// Some words for the user, which may name options.
///
/// It displays as the command line spells it: `pass --time-format unix`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Part {
    Text(String),
    Option(OptionMention),
}

/// An option that a [`Message`] names, perhaps with the value to give it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OptionMention {
    /// In lower case with hyphens, such as `time-format`.
    pub name: String,
    /// The value that the message suggests.
    pub value: Option<String>,
}

/// Names an option in a [`message!`](crate::message!).
pub fn option(name: &str) -> OptionMention {
    OptionMention { name: name.to_owned(), value: None }
}

/// Names an option with a value in a [`message!`](crate::message!).
pub fn setting(name: &str, value: impl fmt::Display) -> OptionMention {
    OptionMention { name: name.to_owned(), value: Some(value.to_string()) }
}

/// Joins format strings, options and other messages into a [`Message`].
///
/// ```
/// use trodden_io::{message, setting};
///
/// let column = "posted";
/// let advice = message!["`{column}` holds times; pass ", setting("time", column)];
/// assert_eq!(advice.to_string(), "`posted` holds times; pass --time posted");
/// ```
#[macro_export]
macro_rules! message {
    () => { $crate::Message::default() };
    ($text:literal $(, $($rest:tt)*)?) => {
        $crate::Message::from(format!($text)).then($crate::message![$($($rest)*)?])
    };
    ($part:expr $(, $($rest:tt)*)?) => {
        $crate::Message::from($part).then($crate::message![$($($rest)*)?])
    };
}

impl Message {
    /// This message, followed by `more`.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The words, with each option as `spell` writes it.
    pub fn spelled(&self, spell: impl Fn(&OptionMention) -> String) -> String {
        let words = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option(option) => spell(option),
        };
        self.0.iter().map(words).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<OptionMention> for Message {
    fn from(option: OptionMention) -> Self {
        Self(vec![Part::Option(option)])
    }
}

impl<Part: Into<Self>> From<Option<Part>> for Message {
    fn from(part: Option<Part>) -> Self {
        part.map_or_default(Into::into)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(ToString::to_string))
    }
}

impl fmt::Display for OptionMention {
    /// A value that a shell would take apart is quoted, so that it can be pasted.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |value: &str| value.chars().all(|c| c.is_alphanumeric() || "-_.,:/".contains(c));
        match &self.value {
            None => write!(f, "--{}", self.name),
            Some(value) if is_plain(value) => write!(f, "--{} {value}", self.name),
            Some(value) => write!(f, "--{} '{}'", self.name, value.replace('\'', r"'\''")),
        }
    }
}
