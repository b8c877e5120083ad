//! `/alerts`, as server-sent events.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    extract::State,
    http::HeaderMap,
    response::sse::{Event, KeepAlive, Sse},
};
use tokio::sync::broadcast;
use tokio_stream::{
    Stream, StreamExt,
    wrappers::{BroadcastStream, errors::BroadcastStreamRecvError::Lagged},
};

use super::{Shared, locked};
use crate::alerts::{Alert, RECENT_ALERTS};

pub(super) struct Broadcast {
    sender: broadcast::Sender<Arc<Alert>>,
    latest: Mutex<VecDeque<Arc<Alert>>>,
}

impl Default for Broadcast {
    fn default() -> Self {
        Self { sender: broadcast::Sender::new(RECENT_ALERTS), latest: Mutex::default() }
    }
}

impl Broadcast {
    /// It never waits for a client.
    pub fn send(&self, alert: &Alert) {
        // An event's id is a line, and a header when the client comes back.
        let alert = Arc::new(Alert { id: alert.id.escape_default().to_string(), json: alert.json.clone() });
        let mut latest = locked(&self.latest);
        if latest.len() == RECENT_ALERTS {
            latest.pop_front();
        }
        latest.push_back(Arc::clone(&alert));
        drop(self.sender.send(alert));
    }
}

pub(super) async fn events(
    State(shared): State<Arc<Shared>>,
    headers: HeaderMap,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let latest = locked(&shared.alerts.latest);
    let last_id = headers.get("last-event-id").filter(|id| !id.is_empty());
    let seen = last_id.and_then(|id| latest.iter().rposition(|alert| alert.id == *id));
    let mut opening = vec![Ok(Event::default().comment("alerts"))];
    if last_id.is_some() && seen.is_none() {
        opening.push(Ok(Event::default().event("missed").data("unknown")));
    }
    let unseen: Vec<_> = latest.iter().skip(seen.map_or(0, |place| place + 1)).cloned().map(Ok).collect();
    let all = tokio_stream::iter(unseen).chain(BroadcastStream::new(shared.alerts.sender.subscribe()));
    let event = |alert: Result<Arc<Alert>, _>| match alert {
        Ok(alert) => Ok(Event::default().id(&alert.id).data(&alert.json)),
        Err(Lagged(count)) => Ok(Event::default().event("missed").data(count.to_string())),
    };
    Sse::new(tokio_stream::iter(opening).chain(all.map(event))).keep_alive(KeepAlive::default())
}
