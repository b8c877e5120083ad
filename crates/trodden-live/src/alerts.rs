//! What a watch has to tell, as JSON records.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value, json};
use trodden::{
    Length, Point, Silent, Space, Time, Trips, record,
    watch::{Findings, Straying},
};
use trodden_io::{SavedModel, rfc3339, tables};

use crate::{Result, records::v2};

/// The count of all trips that were scored, beside those of the alerts.
pub(crate) const TRIPS_SCORED: &str = "trips_scored";
pub(crate) const KINDS: [&str; 3] = ["off_corridor", "wrong_way", "unusual_trip"];
/// A new client of the server gets this many of the latest alerts, and a slow one may fall this far behind.
pub(crate) const RECENT_ALERTS: usize = 1024;

#[derive(Debug, Clone)]
pub(crate) struct Alert {
    /// An id that is the same in every replay.
    pub id: String,
    pub json: String,
}

impl Alert {
    fn is_sound(&self) -> bool {
        !self.json.contains(['\n', '\r'])
    }
}

record!(Alert => v2::Alert { id, json } if Self::is_sound);

pub(crate) struct Alerter {
    pub model: Option<SavedModel>,
    /// Whether trips that are not flagged get a record too.
    pub all_trips: bool,
    pub counts: BTreeMap<String, u64>,
    /// Oldest first.
    pub recent: VecDeque<Alert>,
}

impl Alerter {
    /// The alerts in time order.
    pub fn alerts(&mut self, findings: &Findings, space: Space) -> Result<Vec<Alert>> {
        let mut all: Vec<_> =
            findings.strayings.iter().map(|straying| of_straying(straying, space)).collect();
        for trips in findings.trips.iter().filter(|trips| !trips.is_empty()) {
            self.score(trips, &mut all)?;
        }
        all.sort_by_key(|&(time, ..)| time);
        for (_, kind, _) in all.iter().filter(|(_, kind, _)| KINDS.contains(kind)) {
            *self.counts.entry((*kind).to_owned()).or_default() += 1;
        }
        let alerts: Vec<Alert> = all.into_iter().map(|(.., alert)| alert).collect();
        self.recent.extend(alerts[alerts.len().saturating_sub(RECENT_ALERTS)..].iter().cloned());
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_ALERTS));
        Ok(alerts)
    }

    fn score(&mut self, trips: &Trips, all: &mut Vec<Raised>) -> Result<()> {
        let Some(SavedModel { model, within }) = &self.model else { return Ok(()) };
        let strata = within.as_ref().map(|within| within.strata_of_some(trips));
        let outliers = model.score(trips, strata.as_ref(), None, &Silent).map_err(trodden_io::Error::from)?;
        *self.counts.entry(TRIPS_SCORED.to_owned()).or_default() += outliers.scored() as u64;
        let table = tables::outliers(trips, &outliers, strata.as_ref(), &[]);
        let flagged = outliers.flagged();
        for row in 0..if self.all_trips { trips.len() } else { flagged } {
            let trip = trips.get(outliers.ranking()[row] as usize);
            let mut facts: Map<String, Value> = serde_json::from_str(&table.record(row)).unwrap_or_default();
            // A rank among the trips that happened to end together means nothing.
            facts.shift_remove("rank");
            let kind = if row < flagged { KINDS[2] } else { "trip" };
            let place = (trips.space(), trip.ends()[1]);
            all.push(raise(kind, trip.track, [trip.start_time(), trip.end_time()], place, facts.into()));
        }
        Ok(())
    }
}

/// When it was raised, and its kind.
type Raised = (Time, &'static str, Alert);

fn of_straying(straying: &Straying, space: Space) -> Raised {
    let Straying { ref track, wrong_way, since, time, position, length_m, limit_m } = *straying;
    let [length, limit] = [length_m, limit_m]
        .map(|metres| Length::from_metres(metres).map_or_default(|length| length.to_string()));
    let how = if wrong_way { "against a corridor" } else { "off the known corridors" };
    let named = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
    let facts = json!({
        "object": named(&track.object),
        "trip": named(&track.trip),
        "since": rfc3339(since),
        "length_m": length_m.round(),
        "reason": format!("has gone {length} {how}, where {limit} is unusual"),
    });
    raise(KINDS[usize::from(wrong_way)], track, [since, time], (space, position), facts)
}

fn raise(
    kind: &'static str,
    track: &trodden::TrackId,
    [since, time]: [Time; 2],
    (space, at): (Space, Point),
    facts: Value,
) -> Raised {
    let name = [&*track.object, &*track.trip].join(if track.object.is_empty() || track.trip.is_empty() {
        ""
    } else {
        "/"
    });
    let id = format!("{kind}:{name}@{}", rfc3339(since));
    let [x, y] = if space == Space::Planar { ["x", "y"] } else { ["lon", "lat"] };
    let mut record = json!({"id": id, "alert": kind, "time": rfc3339(time), x: at.x, y: at.y});
    if let (Value::Object(record), Value::Object(facts)) = (&mut record, facts) {
        record.extend(facts);
    }
    (time, kind, Alert { id, json: record.to_string() })
}
