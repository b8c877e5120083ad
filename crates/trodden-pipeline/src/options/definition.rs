//! How a struct of options describes itself, and is set by name.

use std::{ffi::OsString, fmt::Display, sync::Arc};

use trodden_io::{SavedModel, message, option};

use super::Destination;
use crate::{Error, Result};

/// Defines a struct of options. A field is an option, named after it and explained by its doc comment, or else
/// another such struct. After `=>` come methods of its [`Definition`]. After the name may come a heading for the help.
#[macro_export]
macro_rules! options {
    ($(#[doc = $about:literal])+ $visibility:vis struct $name:ident $(: $heading:literal)? {$(
        $(#[doc = $help:literal])+
        $field:ident: $type:ty $(=> $($method:ident($($argument:expr),*)).+)?,
    )+}) => {
        $(#[doc = $about])+
        #[derive(Debug, Clone, Default)]
        $visibility struct $name {$($(#[doc = $help])+ pub $field: $type,)+}

        impl $crate::options::Options for $name {
            const NAME: &str = stringify!($name);
            const ABOUT: &str = concat!($($about, "\n"),+);
        }

        impl $crate::options::Field for $name {
            fn define(_: $crate::options::Definition, all: &mut Vec<$crate::options::Definition>) {
                let heading: Option<&'static str> = None$(.or(Some($heading)))?;
                $(
                    let help = concat!($($help),+);
                    let own = $crate::options::Definition::new(stringify!($field), help, stringify!($name), heading);
                    <$type as $crate::options::Field>::define(own$($(.$method($($argument),*))+)?, all);
                )+
            }

            fn set(&mut self, _: &str, name: &str, given: &$crate::options::Given) -> $crate::Result<()> {
                $($crate::options::Field::set(&mut self.$field, stringify!($field), name, given)?;)+
                Ok(())
            }

            fn visit(&self, _: &str, visit: &mut dyn FnMut(&str, Option<&$crate::options::Destination>)) {
                $($crate::options::Field::visit(&self.$field, stringify!($field), visit);)+
            }
        }
    };
}

/// What kind of value an option takes, for help texts and type hints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum ValueKind {
    /// It takes none.
    Flag,
    Text,
    /// Text, or a whole number that stands for it.
    Id,
    Integer,
    Number,
    Length,
    Duration,
    Time,
    Zone,
    Crs,
    /// Some names or numbers, with commas between them.
    List,
    Range,
    Path,
    Output(Content),
    /// One of some words, each with its meaning.
    Choice(&'static [(&'static str, &'static str)]),
}

/// What an output holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Rows, in the format of the file's extension.
    Table,
    /// The account of the run.
    Summary,
    /// The map.
    Page,
    /// What was learned.
    Model,
}

/// All that an interface needs to offer an option.
#[derive(Debug, Clone)]
pub struct Definition {
    /// In lower case with hyphens, such as `stop-radius`.
    pub name: String,
    /// What it does.
    pub help: String,
    /// The struct that defines it.
    pub group: &'static str,
    /// Where the help lists it.
    pub heading: Option<&'static str>,
    /// What it takes.
    pub kind: ValueKind,
    /// What the help calls its value.
    pub placeholder: Option<&'static str>,
    /// A letter that stands for it.
    pub letter: Option<char>,
    /// Whether it may be given several times.
    pub is_repeatable: bool,
    /// Whether its value may start with a minus.
    pub may_be_negative: bool,
    requires: &'static [&'static str],
    conflicts: &'static [&'static str],
}

/// The name of the option that a field stands for.
pub(super) fn option_name(field: &str) -> String {
    field.trim_prefix("r#").replace('_', "-")
}

impl Definition {
    #[doc(hidden)]
    pub fn new(field: &str, help: &str, group: &'static str, heading: Option<&'static str>) -> Self {
        Self {
            name: option_name(field),
            help: help.trim().to_owned(),
            group,
            heading,
            kind: ValueKind::Flag,
            placeholder: None,
            letter: None,
            is_repeatable: false,
            may_be_negative: false,
            requires: &[],
            conflicts: &[],
        }
    }

    /// Has the help call its value this.
    pub fn shown_as(self, placeholder: &'static str) -> Self {
        Self { placeholder: Some(placeholder), ..self }
    }

    /// Says more exactly what it takes than its type does.
    pub fn taking(self, kind: ValueKind) -> Self {
        Self { kind, ..self }
    }

    /// Says what it is an output for, if not a table.
    pub fn holding(self, content: Content) -> Self {
        self.taking(ValueKind::Output(content))
    }

    /// Lists it under another heading than its struct's.
    pub fn under(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    /// Gives it a short form.
    pub fn short(self, letter: char) -> Self {
        Self { letter: Some(letter), ..self }
    }

    /// Lets its value start with a minus.
    pub fn signed(self) -> Self {
        Self { may_be_negative: true, ..self }
    }

    /// Adds to its help.
    pub fn adding(self, words: impl Display) -> Self {
        Self { help: format!("{} {words}", self.help), ..self }
    }

    /// Has its help state what holds if it is not given.
    pub fn by_default(self, value: impl Display) -> Self {
        self.adding(format_args!("[default: {value}]"))
    }

    /// Refuses it without all of these.
    pub fn requiring(self, requires: &'static [&'static str]) -> Self {
        Self { requires, ..self }
    }

    /// Refuses it beside any of these.
    pub fn excluding(self, conflicts: &'static [&'static str]) -> Self {
        Self { conflicts, ..self }
    }
}

/// What a user has given for an option.
#[derive(Debug, Clone)]
pub enum Given {
    /// Only its name. An output is then kept in memory.
    Flag,
    /// One value, or several.
    Values(Vec<OsString>),
    /// A model that is already loaded.
    Model(Arc<SavedModel>),
}

/// Options by their names.
pub type Settings = [(String, Given)];

/// An option, or a struct of them. Each method takes the name of the field that holds it.
#[doc(hidden)]
pub trait Field {
    fn define(own: Definition, all: &mut Vec<Definition>);

    /// Sets the option `name`, if that is this one or lies within it.
    fn set(&mut self, field: &str, name: &str, given: &Given) -> Result<()>;

    /// Calls `visit` with each option that is set, and its destination if it is an output.
    fn visit(&self, field: &str, visit: &mut dyn FnMut(&str, Option<&Destination>));
}

/// A struct that [`options!`](crate::options!) has defined.
pub trait Options: Field + Default {
    /// The name of the struct.
    const NAME: &str;
    /// Its doc comment.
    const ABOUT: &str;

    /// The definitions of all its options, in order.
    fn definitions() -> Vec<Definition> {
        let mut all = Vec::new();
        Self::define(Definition::new("", "", "", None), &mut all);
        all
    }

    /// The options with some of them set.
    ///
    /// # Errors
    /// If there is no option of some name, if a value cannot be used, or if two clash.
    fn of(settings: &Settings) -> Result<Self> {
        let definitions = Self::definitions();
        let mut options = Self::default();
        for (name, given) in settings {
            if !definitions.iter().any(|definition| definition.name == *name) {
                return Err(Error::Option(message![option(name), " is no option of this command"]));
            }
            options.set("", name, given)?;
        }
        options.check()?;
        Ok(options)
    }

    /// The names of those that are set.
    fn given(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.visit("", &mut |field, _| names.push(option_name(field)));
        names
    }

    /// The name, the content and the destination of each output that is asked for.
    fn outputs(&self) -> Vec<(String, Content, Destination)> {
        let definitions = Self::definitions();
        let mut outputs = Vec::new();
        self.visit("", &mut |field, destination| {
            let own = definitions.iter().find(|definition| definition.name == option_name(field));
            if let Some((Definition { name, kind: ValueKind::Output(content), .. }, place)) =
                own.zip(destination)
            {
                outputs.push((name.clone(), *content, place.clone()));
            }
        });
        outputs
    }

    /// Checks the options against each other.
    ///
    /// # Errors
    /// If one lacks another that it needs, or if two clash.
    fn check(&self) -> Result<()> {
        let given = self.given();
        let is_given = |name: &str| given.iter().any(|own| own == name);
        for Definition { name, requires, conflicts, .. } in
            Self::definitions().iter().filter(|own| is_given(&own.name))
        {
            if let Some(other) = conflicts.iter().find(|other| is_given(other)) {
                return Err(Error::Option(message![option(name), " cannot be used with ", option(other)]));
            }
            if let Some(other) = requires.iter().find(|other| !is_given(other)) {
                return Err(Error::Option(message![option(name), " needs ", option(other)]));
            }
        }
        Ok(())
    }
}
