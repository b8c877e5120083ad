//! Source-destination groups.

use serde::{Deserialize, Serialize};

use super::{Point, Vector};

/// How trips are put into groups.
#[derive(Debug, Serialize, Deserialize)]
pub enum Grouping {
    Automatic,
    Single,
    Between { source: Point, destination: Point, radius_m: f64 },
}

/// For each stratum its router and the number of its first leaf, and the group of each leaf.
#[derive(Debug, Serialize, Deserialize)]
pub struct Routing {
    pub grouping: Grouping,
    pub either_direction: bool,
    pub routers: Vec<(String, (Router, u32))>,
    pub group_of_leaf: Vec<Option<u32>>,
    pub groups: Vec<GroupFacts>,
}

/// The size of a group, and whether its trips are round trips.
#[derive(Debug, Serialize, Deserialize)]
pub struct GroupFacts {
    pub trips: u64,
    pub round: bool,
}

/// Sends the trips of one stratum to leaves.
#[derive(Debug, Serialize, Deserialize)]
pub struct Router {
    pub rule: RoutingRule,
    pub forward: Option<Vector>,
    pub least_span_m: f64,
}

/// How a router decides.
#[derive(Debug, Serialize, Deserialize)]
pub enum RoutingRule {
    Trees { one_way: Tree, round: Tree },
    Single { round: bool },
    Between { source: Vector, destination: Vector, radius_m: f64 },
}

/// A binary tree over the ends of trips, in pre-order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub leaves: u64,
}

/// A cutting plane with the size of its low side, or a leaf.
#[derive(Debug, Serialize, Deserialize)]
pub enum Node {
    Cut { normal: [f64; 6], at_m: f64, low_nodes: u64, low_leaves: u64 },
    Leaf { centre: [f64; 6], reach_m: f64 },
}
