//! The account of a run: where every row went, and every parameter that was used.

use serde::Serialize;
use serde_json::{Map, Value, json};
use trodden::{Dropped, Grouping, Length, OutlierOptions, Outliers, Period, Space, SpeedLimit, Trips};

/// What `--summary` writes. A parameter that is `null` was switched off.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    version: &'static str,
    rows_read: u64,
    rows_used: u64,
    rows_dropped: Map<String, Value>,
    #[serde(flatten)]
    counts: Map<String, Value>,
    parameters: Map<String, Value>,
}

impl Summary {
    fn new(
        rows_read: u64,
        rows_used: u64,
        dropped: Dropped,
        space: Space,
        limit: Option<SpeedLimit>,
    ) -> Self {
        let summary = Self {
            version: env!("CARGO_PKG_VERSION"),
            rows_read,
            rows_used,
            rows_dropped: dropped
                .iter()
                .map(|(reason, rows)| (reason.name().to_owned(), rows.into()))
                .collect(),
            counts: Map::new(),
            parameters: Map::new(),
        };
        let parameters = json!({
            "coordinates": if space == Space::Planar { "planar" } else { "lon/lat" },
            "max_speed_mps": limit.map(|limit| limit.speed.mps()),
        });
        summary.with(json!({}), parameters)
    }

    fn with(mut self, counts: Value, parameters: Value) -> Self {
        for (own, more) in [(&mut self.counts, counts), (&mut self.parameters, parameters)] {
            if let Value::Object(more) = more {
                own.extend(more);
            }
        }
        self
    }

    /// The account of cutting `rows_read` rows into trips.
    pub fn of_trips(rows_read: u64, trips: &Trips) -> Self {
        let rules = trips.rules();
        let parameters = json!({
            "cut_by_flag": rules.by_flag,
            "gap_s": rules.gap.map(Period::seconds),
            "stop_s": rules.stop.map(|stop| stop.duration.seconds()),
            "stop_radius_m": rules.stop.map(|stop| stop.radius.metres()),
        });
        Self::new(rows_read, trips.fixes_used() as u64, trips.dropped(), trips.space(), rules.speed_limit)
            .with(json!({"trips": trips.len()}), parameters)
    }

    /// Adds the account of scoring those trips.
    pub fn with_outliers(self, outliers: &Outliers, options: &OutlierOptions) -> Self {
        let counts =
            json!({"groups": outliers.groups(), "scored": outliers.scored(), "flagged": outliers.flagged()});
        let grouping = match options.grouping {
            Grouping::Automatic => json!("automatic"),
            Grouping::Single => json!("single"),
            Grouping::Between { source, destination, radius } => json!({
                "source": [source.x, source.y],
                "destination": [destination.x, destination.y],
                "radius_m": Length::metres(radius),
            }),
        };
        let parameters = json!({
            "grouping": grouping,
            "either_direction": options.either_direction,
            "top": options.top,
            "threshold": outliers.threshold(),
        });
        self.with(counts, parameters)
    }
}
