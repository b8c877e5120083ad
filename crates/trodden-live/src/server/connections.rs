//! Accepts connections, so that no client can use up the watch's open files or keep the others out.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use axum::Router;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinHandle,
};

const MOST_CONNECTIONS: usize = 256;
/// A connection is closed if no whole request comes in this time.
const IDLE: Duration = Duration::from_secs(10);

struct Connection {
    task: JoinHandle<()>,
    /// Whether a request of it has been let through.
    is_known: Arc<AtomicBool>,
}

/// Half of the files that the process may open are left for the source and the checkpoints.
fn most_connections() -> usize {
    let files = cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::Nofile).current,
        _ => None::<u64>,
    };
    files.map_or(MOST_CONNECTIONS, |files| MOST_CONNECTIONS.min(files as usize / 2))
}

/// When there are too many, the oldest stranger makes room, or else the oldest of all.
pub(super) async fn serve(listener: TcpListener, routes: Router) -> ! {
    let most_connections = most_connections();
    let mut open: VecDeque<Connection> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= most_connections {
            // The newest have not had the time to ask.
            let mut older = open.iter().take(open.len() - open.len() / 8);
            let stranger = older.position(|connection| !connection.is_known.load(Ordering::Relaxed));
            if let Some(Connection { task, .. }) = open.remove(stranger.unwrap_or(0)) {
                task.abort();
                drop(task.await);
            }
        }
        let is_known = Arc::new(AtomicBool::new(false));
        let task = tokio::spawn(answer(stream, routes.clone(), Arc::clone(&is_known)));
        open.push_back(Connection { task, is_known });
    }
}

async fn answer(stream: TcpStream, routes: Router, is_known: Arc<AtomicBool>) {
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|request| {
        let response = routes.call(request);
        async { response.await.inspect(|done| is_known.store(done.status().is_success(), Ordering::Relaxed)) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE);
    // What goes wrong with a connection is its client's concern.
    drop(builder.serve_connection(TokioIo::new(stream), service).await);
}
