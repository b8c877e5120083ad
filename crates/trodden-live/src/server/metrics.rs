//! `/metrics` and `/health`.

use std::{
    fmt::Write,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde_json::json;

use super::{Shared, Status, locked};
use crate::{
    alerts::{KINDS, TRIPS_SCORED},
    health::Condition,
};

/// The loop comes round many times a second, unless its output or its disk holds it up.
const STALLED: Duration = Duration::from_mins(1);

impl Status {
    fn condition(&self) -> Condition {
        if self.updated.elapsed() > STALLED {
            Condition::Stalled
        } else {
            self.health.condition(Instant::now())
        }
    }
}

pub(super) async fn health(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let condition = locked(&shared.status).condition();
    let (code, body) = match condition.problem() {
        None => (StatusCode::OK, json!({"status": condition.name()})),
        Some(reason) => {
            (StatusCode::SERVICE_UNAVAILABLE, json!({"status": condition.name(), "reason": reason}))
        }
    };
    (code, [(header::CONTENT_TYPE, "application/json")], format!("{body}\n"))
}

fn unix_seconds(time: Option<SystemTime>) -> Option<f64> {
    Some(time?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64())
}

pub(super) async fn prometheus(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let status = locked(&shared.status).clone();
    let condition = status.condition();
    let Status { standing, tally, counts, health, saved, .. } = status;
    let mut text = String::new();
    let mut family = |name: &str, help: &str, samples: Vec<(String, f64)>| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP trodden_{name} {help}\n# TYPE trodden_{name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(text, "trodden_{name}{labels} {value}");
        }
    };
    let one = |value: Option<f64>| value.map(|value| (String::new(), value)).into_iter().collect();
    let count = |name: &str| counts.get(name).map_or(0.0, |&count| count as f64);
    let dropped = standing.iter().flat_map(|standing| standing.dropped.iter());
    let (tally, clusters) = tally.unwrap_or_default();

    family(
        "rows_read_total",
        "Rows read.",
        one(Some(standing.map_or(0.0, |standing| standing.read() as f64))),
    );
    family(
        "rows_waiting",
        "Rows that wait for their turn.",
        one(standing.map(|standing| standing.waiting as f64)),
    );
    let by_reason = dropped.map(|(reason, rows)| (format!("{{reason=\"{}\"}}", reason.name()), rows as f64));
    family("rows_dropped_total", "Rows dropped.", by_reason.collect());
    family("segments_total", "Segments clustered.", one(Some(tally.segments as f64)));
    family("micro_clusters", "Micro-clusters kept.", one(Some(clusters as f64)));
    family(
        "evicted_segments_total",
        "Segments forgotten to stay under the cap.",
        one(Some(tally.evicted_segments as f64)),
    );
    family(
        "alerts_total",
        "Alerts raised.",
        KINDS.map(|kind| (format!("{{alert=\"{kind}\"}}"), count(kind))).into(),
    );
    family("trips_scored_total", "Finished trips that the model scored.", one(Some(count(TRIPS_SCORED))));
    let watermark_s =
        standing.and_then(|standing| standing.watermark.micros()).map(|micros| micros as f64 / 1e6);
    family("watermark_timestamp_seconds", "The feed's time that all work has reached.", one(watermark_s));
    family("checkpoint_timestamp_seconds", "When the last checkpoint was made.", one(unix_seconds(saved)));
    family("last_row_timestamp_seconds", "When the last row came.", one(unix_seconds(health.last_row_time)));
    family(
        "recent_rows_faulty_ratio",
        "The share of recent rows that were unreadable, late or wrongly dated.",
        one(Some(health.faulty_share)),
    );
    let is_current =
        |other: Condition| (format!("{{status=\"{}\"}}", other.name()), f64::from(other == condition));
    family("health", "1 for the status that /health gives.", Condition::ALL.map(is_current).into());
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
