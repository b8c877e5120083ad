//! A module for each command: its options, its `run`, and its results.

#![expect(
    clippy::missing_errors_doc,
    reason = "each fails if its options, its input or a file cannot be used"
)]

mod classify;
mod corridors;
mod demo;
mod evaluate;
mod features;
mod inject;
mod outliers;
mod routes;
mod similar;
mod simulate;
mod trips;

pub use self::{
    classify::{Classify, Labelled},
    corridors::{CorridorSets, Corridors, FoundSet},
    demo::Demo,
    evaluate::{Evaluate, Evaluations, MethodName},
    features::{FeatureTable, Features},
    inject::{Altered, Inject, Share},
    outliers::{Outliers, Ranked},
    routes::{FoundRoutes, Routes},
    similar::{Nearest, Similar},
    simulate::{Pace, Simulate, Simulated},
    trips::{CutTrips, Trips},
};
use crate::{
    Listener, Outcome, Result, Results, Source,
    options::{Content, Definition, Destination, Options, Settings},
};

/// The outputs that were asked for, and what a command has made.
pub type Answer = (Vec<(String, Content, Destination)>, Outcome<dyn Results>);

/// A command on a [`Source`], for interfaces that know it and its options by name.
#[derive(Debug, Clone, Copy)]
pub struct Command {
    /// In lower case.
    pub name: &'static str,
    /// What it does.
    pub about: &'static str,
    /// Its options.
    pub definitions: fn() -> Vec<Definition>,
    /// Sets those, and runs it.
    pub run: fn(&Settings, &Source, &dyn Listener) -> Result<Answer>,
}

macro_rules! by_name {
    ($($name:literal: $options:ty,)+) => {
        &[$(Command {
            name: $name,
            about: <$options>::ABOUT,
            definitions: <$options>::definitions,
            run: |settings, source, listener| {
                let options = <$options>::of(settings)?;
                Ok((options.outputs(), options.run(source, listener)?.erased()))
            },
        }),+]
    };
}

/// All commands that take a [`Source`].
pub const ALL: &[Command] = by_name! {
    "trips": Trips,
    "outliers": Outliers,
    "corridors": Corridors,
    "features": Features,
    "routes": Routes,
    "classify": Classify,
    "similar": Similar,
    "inject": Inject,
    "evaluate": Evaluate,
};
