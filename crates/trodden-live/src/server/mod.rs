//! The read-only HTTP server. It has threads of its own, and the loop only ever hands it copies.

mod alerts;
mod connections;
mod corridors;
mod guard;
mod metrics;

use std::{
    collections::{BTreeMap, VecDeque},
    net::{SocketAddr, TcpListener},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    time::{Instant, SystemTime},
};

use axum::{Router, middleware, routing::get};
use trodden::{Batch, CorridorOptions, Point, Watch, corridors::Tally, watch::Standing};
use trodden_io::ReadOptions;
use trodden_report::Tiles;

use self::{alerts::Broadcast, corridors::Drawer, guard::Guard};
use crate::{Error, Result, alerts::Alert, health::Health};

/// The map's backdrop is this many of the latest positions, and at most a tenth of them from one batch.
const BACKDROP_FIXES: usize = 20_000;

/// Where to listen, and whom to answer.
#[derive(Clone)]
pub struct ServeOptions {
    /// `PORT`, which is on loopback, or `HOST:PORT`.
    pub address: String,
    /// What clients must show. It is needed on any address but loopback.
    pub token: Option<String>,
    /// Names that clients may call the server by, besides `localhost` and its address.
    pub hosts: Vec<String>,
    /// The map's tiles.
    pub tiles: Option<Tiles>,
}

impl std::fmt::Debug for ServeOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.address)
    }
}

/// The loop's side of the server.
pub(crate) struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    /// Each asks for a copy of the state.
    requests: mpsc::Receiver<mpsc::Sender<Watch>>,
    /// Dropping it stops the server.
    _running: tokio::sync::oneshot::Sender<()>,
}

struct Shared {
    status: Mutex<Status>,
    positions: Mutex<VecDeque<Point>>,
    alerts: Broadcast,
    /// Queries take turns, so that however many come they cost no more than one.
    drawer: Arc<tokio::sync::Mutex<Drawer>>,
}

#[derive(Clone)]
struct Status {
    standing: Option<Standing>,
    /// The counts of the online phase, and the number of micro-clusters. There is none during the warm-up.
    tally: Option<(Tally, usize)>,
    counts: BTreeMap<String, u64>,
    health: Health,
    updated: Instant,
    saved: Option<SystemTime>,
}

/// Nothing that is done under these locks can leave half a change.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub fn start(
        options: ServeOptions,
        source: &str,
        reading: &ReadOptions,
        drawing: CorridorOptions,
        health: Health,
    ) -> Result<Self> {
        let (guard, address) = Guard::new(&options)?;
        let failed = |cause| Error::system("listen on", address, cause);
        let listener = TcpListener::bind(address).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;

        let (ask, requests) = mpsc::channel();
        let shared = Arc::new(Shared {
            status: Mutex::new(Status {
                standing: None,
                tally: None,
                counts: BTreeMap::new(),
                health,
                updated: Instant::now(),
                saved: None,
            }),
            positions: Mutex::default(),
            alerts: Broadcast::default(),
            drawer: Arc::new(Drawer::new(ask, source, reading, drawing, options.tiles)?.into()),
        });
        let routes = Router::new()
            .route("/", get(corridors::page))
            .route("/map", get(corridors::page_data))
            .route("/corridors", get(corridors::geojson))
            .route("/alerts", get(alerts::events))
            .route("/metrics", get(metrics::prometheus))
            .route("/health", get(metrics::health))
            .with_state(Arc::clone(&shared))
            .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(listener) }).map_err(failed)?;
        let (running, stopped) = tokio::sync::oneshot::channel();
        runtime.spawn(connections::serve(listener, routes));
        std::thread::spawn(move || runtime.block_on(stopped));
        Ok(Self { address, shared, requests, _running: running })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn saw(&self, rows: &Batch) {
        let mut positions = locked(&self.shared.positions);
        positions.extend(rows.positions().iter().step_by(rows.len().div_ceil(BACKDROP_FIXES / 10).max(1)));
        let excess = positions.len().saturating_sub(BACKDROP_FIXES);
        positions.drain(..excess);
    }

    pub fn announce<'a>(&self, alerts: impl Iterator<Item = &'a Alert>) {
        for alert in alerts {
            self.shared.alerts.send(alert);
        }
    }

    /// Brings the figures up to date.
    pub fn update(&self, watch: &Watch, counts: &BTreeMap<String, u64>, health: Health) {
        let tally = watch.stream().map(|stream| (stream.tally(), stream.cluster_count()));
        let mut status = locked(&self.shared.status);
        *status = Status {
            standing: Some(watch.standing()),
            tally,
            counts: counts.clone(),
            health,
            updated: Instant::now(),
            ..*status
        };
    }

    /// Hands a copy of the state to a query that waits for one.
    pub fn hand_over_copy(&self, watch: &Watch) {
        if let Ok(query) = self.requests.try_recv() {
            drop(query.send(watch.snapshot()));
        }
    }

    pub fn saved(&self) {
        locked(&self.shared.status).saved = Some(SystemTime::now());
    }
}
