//! Where results go, and where a model comes from.

use std::{ffi::OsStr, path::PathBuf, sync::Arc};

use trodden::Fixes;
use trodden_io::{SavedModel, Stored};
use trodden_report::{Report, Tiles};

use super::{Content, Given, Value, ValueKind};
use crate::{Message, Result, Source, options};

/// Where an output goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// It is written whole, or not at all.
    File(PathBuf),
    /// It is only made, for the caller to take from the outcome.
    Memory,
}

impl Value for Destination {
    const KIND: ValueKind = ValueKind::Output(Content::Table);
    const PLACEHOLDER: &str = "FILE";

    fn parse(text: &str) -> Result<Self, Message> {
        Self::parse_os(text.as_ref())
    }

    fn parse_os(text: &OsStr) -> Result<Self, Message> {
        Ok(Self::File(text.into()))
    }

    fn of_given(given: &Given) -> Option<Self> {
        matches!(given, Given::Flag).then_some(Self::Memory)
    }

    fn destination(&self) -> Option<&Destination> {
        Some(self)
    }
}

/// A model to score by.
#[derive(Debug, Clone)]
pub enum ModelSource {
    /// A file that `save-model` has written.
    File(PathBuf),
    /// One that is at hand.
    Loaded(Arc<SavedModel>),
}

impl ModelSource {
    /// Its file, if it has one.
    pub fn path(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The model.
    ///
    /// # Errors
    /// If its file cannot be read, or is damaged.
    pub fn load(&self) -> Result<Arc<SavedModel>> {
        match self {
            Self::File(path) => SavedModel::load(path).map(Arc::new),
            Self::Loaded(model) => Ok(Arc::clone(model)),
        }
    }
}

impl Value for ModelSource {
    const KIND: ValueKind = ValueKind::Path;
    const PLACEHOLDER: &str = "FILE";

    fn parse(text: &str) -> Result<Self, Message> {
        Self::parse_os(text.as_ref())
    }

    fn parse_os(text: &OsStr) -> Result<Self, Message> {
        Ok(Self::File(text.into()))
    }

    fn of_given(given: &Given) -> Option<Self> {
        if let Given::Model(model) = given { Some(Self::Loaded(Arc::clone(model))) } else { None }
    }
}

options! {
    /// The files that every command can write.
    pub struct TableOutputs: "Output" {
        /// Write the table as .csv, .parquet, .geojson or .ndjson
        output: Option<Destination> => short('o'),
        /// Write the count of used and dropped rows, and all parameters, as JSON
        summary: Option<Destination> => holding(Content::Summary),
    }
}

options! {
    /// The map page.
    pub struct MapOutput: "Output" {
        /// Write a map as one HTML file that works offline
        report: Option<Destination> => holding(Content::Page),
        /// Let the report show map tiles from an address with {z}, {x} and {y}, whose server learns where you look
        tiles: Option<Tiles> => requiring(&["report"]),
    }
}

impl MapOutput {
    /// A page with only the fixes on it, if one is asked for.
    pub(crate) fn page(&self, source: &Source, fixes: &Fixes) -> Option<Report> {
        self.report.as_ref().map(|_| Report::new(&source.title(), fixes, self.tiles.clone()))
    }
}
