//! `trodden._native`: it converts, releases the GIL, calls the libraries, and maps their errors.

mod arrow;
mod clusterer;
mod command;
mod detector;
mod distributed;
mod error;
mod features;
mod keywords;
mod model;
mod work;

/// The native part of Trodden. It is private to the package.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        clusterer::Clusterer,
        command::{Products, as_text, call, main, simulate, zone_name},
        detector::{Detector, centre_and_unit, threshold},
        distributed::{Job, Task},
        error::InputError,
        features::{FeatureModel, Lines},
        keywords::option_sets,
        model::Model,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
