//! `trodden._native`: it converts, releases the GIL, calls the libraries, and maps their errors.

mod arrow;
mod clusterer;
mod command;
mod detector;
mod error;
mod features;
mod model;
mod sharded;
mod work;

/// The native part of Trodden. It is private to the package.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        clusterer::Clusterer,
        command::{Products, as_text, call, main, options_of, zone_name},
        detector::{Detector, centre_and_unit, threshold},
        error::InputError,
        features::{FeatureModel, Lines},
        model::Model,
        sharded::{Job, Task},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
