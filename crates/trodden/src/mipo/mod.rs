//! The MiPo paper's methods: a trip as a row of numbers, the detectors for such rows, and the baselines.
//!
//! [`Grouped`] does the paper's tasks on the trips of each group.

pub(crate) mod baselines;
pub(crate) mod features;
pub mod tabular;
pub(crate) mod tasks;

pub use self::{
    baselines::Baseline,
    features::{FeatureModel, FeatureOptions, Form, MiPo},
    tasks::{
        Alteration, Features, GroupOptions, Grouped, InjectOptions, Injected, MethodOptions, Prediction,
        Quality, Route, Scorer,
    },
};
