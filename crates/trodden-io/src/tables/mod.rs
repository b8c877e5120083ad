//! Every result table, defined once for all formats and interfaces.

mod corridors;
mod grouped;
mod outliers;
mod simulation;
mod trips;

pub use corridors::{CorridorSet, corridors, micro_clusters, passages};
pub use grouped::{
    Evaluation, evaluations, features, injected_fixes, predictions, route_members, routes, similar,
};
pub use outliers::{objects, outliers, stretches};
pub use simulation::{fares, fixes, roads};
pub use trips::{trip_id, trips};
