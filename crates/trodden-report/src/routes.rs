//! The routes of the largest groups.

use serde::Serialize;
use serde_json::value::RawValue;
use trodden::{Trips, mipo::Route};
use trodden_io::{Summary, tables};

use crate::{geometry::Quantiser, record};

const MOST_ROUTES: usize = 1000;
const TYPICAL_POINTS: usize = 100;
/// The trips that are drawn with a route, and their points.
const SAMPLE: (usize, usize) = (12, 40);

#[derive(Debug, Serialize)]
pub(crate) struct RoutesPart {
    summary: Summary,
    routes: Vec<ListedRoute>,
}

#[derive(Debug, Serialize)]
struct ListedRoute {
    row: Box<RawValue>,
    line: Vec<i64>,
    sample: Vec<Vec<i64>>,
}

impl RoutesPart {
    pub fn new(trips: &Trips, routes: &[Route], summary: &Summary, quantiser: Quantiser) -> Self {
        let table = tables::routes(routes, trips);
        let line = |trip: usize, most| quantiser.line(trips.get(trip).positions, most);
        let listed = |(row, route): (usize, &Route)| ListedRoute {
            row: record(&table, row),
            line: line(route.typical, TYPICAL_POINTS),
            sample: route
                .trips
                .iter()
                .step_by(route.trips.len().div_ceil(SAMPLE.0))
                .map(|&trip| line(trip, SAMPLE.1))
                .collect(),
        };
        Self {
            summary: summary.clone(),
            routes: routes.iter().enumerate().take(MOST_ROUTES).map(listed).collect(),
        }
    }
}
