//! Options as Python's keywords.

use std::{collections::BTreeMap, ffi::OsString, sync::Arc};

use pyo3::prelude::*;
use trodden_pipeline::{
    commands::{self, Simulate},
    distributed::{Scoring, Summing},
    options::{Cutting, Definition, Drawing, Featuring, Given, GroupedInput, Options, Streaming, ValueKind},
};

use crate::{error::exception, model::Model};

/// What `trodden._options.as_settings` makes of the value of a keyword.
#[derive(Clone, FromPyObject, IntoPyObject)]
pub(crate) enum Setting {
    Flag(bool),
    Values(Vec<OsString>),
    Model(Model),
}

/// By their keywords.
pub(crate) type Keywords = BTreeMap<String, Setting>;

/// `from` is a word of Python's own.
pub(crate) fn keyword(option: &str) -> String {
    if option == "from" { "from_".to_owned() } else { option.replace('-', "_") }
}

pub(crate) fn settings(keywords: &Keywords) -> Vec<(String, Given)> {
    let setting = |(keyword, setting): (&String, &Setting)| {
        let given = match setting {
            Setting::Flag(is_set) => is_set.then_some(Given::Flag)?,
            Setting::Values(values) => Given::Values(values.clone()),
            Setting::Model(model) => Given::Model(Arc::clone(&model.0)),
        };
        Some((keyword.trim_suffix('_').replace('_', "-"), given))
    };
    keywords.iter().filter_map(setting).collect()
}

pub(crate) fn options<Set: Options>(keywords: &Keywords) -> PyResult<Set> {
    Set::of(&settings(keywords)).map_err(exception)
}

/// An option's group, its keyword, and the hint of its type.
type Typed = (&'static str, String, String);

/// Each set of options by its name.
#[pyfunction]
pub(crate) fn option_sets() -> Vec<(String, Vec<Typed>)> {
    fn set<Set: Options>() -> (String, Vec<Definition>) {
        (Set::NAME.to_owned(), Set::definitions())
    }
    let of_command = |command: &commands::Command| {
        let (first, rest) = command.name.split_at(1);
        (first.to_uppercase() + rest, (command.definitions)())
    };
    let others = [
        set::<Simulate>(),
        set::<Cutting>(),
        set::<GroupedInput>(),
        set::<Featuring>(),
        set::<Streaming>(),
        set::<Drawing>(),
        set::<Scoring>(),
        set::<Summing>(),
    ];
    let describe = |own: Definition| (own.group, keyword(&own.name), type_hint(&own));
    let sets = commands::ALL.iter().map(of_command).chain(others);
    sets.map(|(name, definitions)| (name, definitions.into_iter().map(describe).collect())).collect()
}

/// It may use the aliases of `trodden._values`.
fn type_hint(definition: &Definition) -> String {
    let hint = match definition.kind {
        _ if definition.is_repeatable => "Names",
        ValueKind::Flag => "bool",
        ValueKind::Text => "str",
        ValueKind::Id => "str | int",
        ValueKind::Integer => "int",
        ValueKind::Number => "float | str",
        ValueKind::Length => "Length",
        ValueKind::Duration => "Duration",
        ValueKind::Time => "Moment",
        ValueKind::Zone => "Zone",
        ValueKind::Crs => "Crs",
        ValueKind::List => "Values",
        ValueKind::Range => "str | range",
        ValueKind::Path => "Path",
        ValueKind::Output(_) => "Output",
        ValueKind::Choice(words) => {
            let words: Vec<String> = words.iter().map(|(word, _)| format!("{word:?}")).collect();
            return format!("Literal[{}]", words.join(", "));
        }
    };
    hint.to_owned()
}
