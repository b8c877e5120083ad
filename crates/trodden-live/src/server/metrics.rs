//! `/metrics` and `/health`.

use std::{fmt::Write, sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};

use super::{Shared, Status, locked};
use crate::alerts::{KINDS, TRIPS_SCORED};

/// The loop comes round many times a second, unless its output or its disk holds it up.
const STALLED: Duration = Duration::from_mins(1);

pub(super) async fn health(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let status = locked(&shared.status);
    let (code, word) = match status.tally {
        _ if status.attended.elapsed() > STALLED => (StatusCode::SERVICE_UNAVAILABLE, "stalled"),
        Some(_) => (StatusCode::OK, "ok"),
        None => (StatusCode::OK, "warming up"),
    };
    (code, [(header::CONTENT_TYPE, "application/json")], format!("{{\"status\":\"{word}\"}}\n"))
}

pub(super) async fn prometheus(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let Status { standing, tally, counts, saved, .. } = locked(&shared.status).clone();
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
    let saved_s = saved
        .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
        .map(|since| since.as_secs_f64());
    family("checkpoint_timestamp_seconds", "When the last checkpoint was made.", one(saved_s));
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
