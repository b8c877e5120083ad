//! The default detector, and the feature model.

use serde::{Deserialize, Serialize};

use super::{Point, Routing, Space, TripRules, Vector};

/// The default detector, with the model of each group by its number.
#[derive(Debug, Serialize, Deserialize)]
pub struct Model {
    pub space: Space,
    pub rules: TripRules,
    pub routing: Routing,
    pub groups: Vec<(u32, GroupModel)>,
    pub drawn_threshold: f64,
    pub threshold: f64,
    pub is_for_own_trips: bool,
}

/// What scores and explains the trips of one group.
#[derive(Debug, Serialize, Deserialize)]
pub struct GroupModel {
    pub norm: Norm,
    pub peers: Peers,
    pub usual_line: Vec<Point>,
}

/// What is normal in a group. A reference is the fingerprint of a trip, and its row in `shapes`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Norm {
    pub usual: UsualTrip,
    pub column_weights: [f32; 18],
    pub shapes: FeatureBlocks,
    pub references: Vec<(u64, u32)>,
    pub neighbours: u64,
    pub usual_isolation: f32,
    pub excess: SignalScale,
    pub looping: SignalScale,
    pub duration: Option<SignalScale>,
}

/// The usual trip of a group.
#[derive(Debug, Serialize, Deserialize)]
pub struct UsualTrip {
    pub layout: GroupMap,
    pub round: bool,
    pub trip: u32,
    pub length_m: f64,
    pub excess_m: f64,
    pub duration_s: Option<f64>,
}

/// The usual value of a measurement, and the evidence in each unit above it.
#[derive(Debug, Serialize, Deserialize)]
pub struct SignalScale {
    pub usual: f32,
    pub per_unit: f32,
}

/// For each block of 16 rows, one entry a column. Spare rows are infinite.
#[derive(Debug, Serialize, Deserialize)]
pub struct FeatureBlocks {
    pub columns: u64,
    pub blocks: Vec<[f32; 16]>,
}

/// A sample of a group's trips on its map, each with its fingerprint.
#[derive(Debug, Serialize, Deserialize)]
pub struct Peers {
    pub usual: UsualTrip,
    pub lines: Vec<(u64, Vec<[f32; 2]>)>,
    pub tolerance_m: f32,
    pub recording: Recording,
}

/// How a group's trips are usually recorded. With no times, the top speed is infinite.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recording {
    pub interval_s: f64,
    pub top_speed_mps: f64,
    pub is_winding: bool,
}

/// The map that a group's trips are compared on.
#[derive(Debug, Serialize, Deserialize)]
pub struct GroupMap {
    pub frame: Frame,
    pub half_span_m: f64,
    pub scatter_m: f64,
}

/// The origin and the axes of a flat map.
#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    pub space: Space,
    pub origin: Vector,
    pub along: Vector,
    pub across: Vector,
    pub up: Vector,
}

/// MiPo's features. For each group, a map and the low end and the unit of each column.
#[derive(Debug, Serialize, Deserialize)]
pub struct FeatureModel {
    pub space: Space,
    pub options: FeatureOptions,
    pub routing: Option<Routing>,
    pub maps: Vec<GroupMap>,
    pub scalings: Vec<Vec<(f64, f64)>>,
    pub names: Vec<String>,
}

/// Which features a trip gets.
#[derive(Debug, Serialize, Deserialize)]
pub struct FeatureOptions {
    pub form: FeatureForm,
    pub bins: Option<u64>,
    pub medians: bool,
    pub shares: bool,
}

/// The variant of MiPo.
#[derive(Debug, Serialize, Deserialize)]
pub enum FeatureForm {
    General,
    Standard,
    Quadrants,
    Script,
    Plain,
}
