//! Looks columns up by name.

use super::header::Header;
use crate::{
    Message, message, option,
    read::{
        options::ReadOptions,
        roles::{Role, simplify},
        values::cell::quoted,
    },
};

/// A message lists at most this many columns.
const LISTED_COLUMNS: usize = 40;
/// A nested field answers to its own name with up to this many of its parents' in front.
const NAMED_PARENTS: usize = 2;

pub(in crate::read) struct Columns<'a> {
    pub names: &'a [String],
    /// Each column's simplified name, and then those of its ends: `vehicle.trip.id` is also `id` and `tripid`.
    aliases: Vec<Vec<String>>,
    is_nested: bool,
    options: &'a ReadOptions,
}

/// What the options say of a role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Given {
    Nothing,
    Unused,
    Column(usize),
}

impl<'a> Columns<'a> {
    pub fn new(header: &'a Header, options: &'a ReadOptions) -> Self {
        Self { is_nested: header.is_nested, ..Self::of_names(&header.names, options) }
    }

    pub fn of_names(names: &'a [String], options: &'a ReadOptions) -> Self {
        let aliases = |name: &String| {
            let ends = name.rmatch_indices('.').take(NAMED_PARENTS + 1).map(|(dot, _)| &name[dot + 1..]);
            std::iter::once(&**name).chain(ends).map(simplify).collect()
        };
        Self { names, aliases: names.iter().map(aliases).collect(), is_nested: false, options }
    }

    /// The simplified name of a column, without any parents.
    pub fn leaf(&self, column: usize) -> &str {
        self.aliases[column].get(1).unwrap_or(&self.aliases[column][0])
    }

    /// The names of the fields that a column lies in.
    pub fn parent(&self, column: usize) -> &str {
        self.names[column].rsplit_once('.').map_or("", |(parent, _)| parent)
    }

    pub fn answers_to(&self, column: usize, simple: &str) -> bool {
        !simple.is_empty() && self.aliases[column].iter().any(|alias| alias == simple)
    }

    /// The columns that answer to one of some simplified names, the best match first.
    pub fn called(&self, simple_names: &[&str]) -> Vec<usize> {
        let rank = |column: usize| {
            let place = simple_names.iter().position(|simple| self.answers_to(column, simple))?;
            let is_partial = self.aliases[column][0] != simple_names[place];
            let depth = self.names[column].matches('.').count();
            Some((is_partial && !self.is_nested, place, is_partial, depth, column))
        };
        let mut ranked: Vec<_> = (0..self.names.len()).filter_map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., column)| column).collect()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|own| own == name);
        let inner =
            || self.names.iter().position(|own| own.rsplit_once('.').is_some_and(|(_, leaf)| leaf == name));
        exact
            .or_else(|| inner().filter(|_| self.is_nested))
            .or_else(|| self.called(&[&simplify(name)]).first().copied())
    }

    /// The column that the option `wanted_by` names.
    pub fn require(&self, name: &str, wanted_by: &'static str) -> Result<usize, Message> {
        self.find(name).ok_or_else(|| {
            message!["there is no column `{name}` for ", option(wanted_by), "; ", self.listing()]
        })
    }

    pub fn listing(&self) -> String {
        let shown: Vec<_> =
            self.names.iter().take(LISTED_COLUMNS).map(|name| quoted(name.as_bytes())).collect();
        format!("the columns are {}", shown.join(", "))
    }

    pub(super) fn given(&self, role: Role) -> Result<Given, Message> {
        match self.options.roles.iter().find(|(given, _)| *given == role).map(|(_, name)| name.as_str()) {
            None => Ok(Given::Nothing),
            Some("none") => Ok(Given::Unused),
            Some(name) => self.require(name, role.name()).map(Given::Column),
        }
    }

    /// Whether the user has left a column without a role.
    pub fn is_free(&self, column: usize) -> bool {
        !self.options.roles.iter().any(|(_, name)| name != "none" && self.find(name) == Some(column))
    }

    /// The column that the user gave a role, or else those with one of its usual names, the best first.
    pub fn candidates(&self, role: Role) -> Result<Vec<usize>, Message> {
        Ok(match self.given(role)? {
            Given::Nothing => {
                self.called(role.usual_names()).into_iter().filter(|&column| self.is_free(column)).collect()
            }
            Given::Unused => Vec::new(),
            Given::Column(column) => vec![column],
        })
    }
}
