//! `/corridors` and the map: the offline phase on demand.

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use axum::{
    extract::{Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use trodden::{
    CorridorOptions, Corridors, Fixes, Silent, Watch,
    corridors::{CorridorIds, Stream},
};
use trodden_io::{
    ReadOptions, Summary, TableFormat,
    tables::{self, CorridorSet},
};
use trodden_report::{Report, Tiles};

use super::{Shared, locked};
use crate::{Error, Result};

/// Queries share a copy of the state for this long, which bounds what they cost the loop.
const FRESH: Duration = Duration::from_secs(1);

type Answer<T> = std::result::Result<T, (StatusCode, String)>;

pub(super) struct Drawer {
    ask: mpsc::Sender<mpsc::Sender<Watch>>,
    /// Apart from that of the loop, which would otherwise take on a query's work while it waits for its own.
    pool: Arc<rayon::ThreadPool>,
    title: String,
    reading: ReadOptions,
    drawing: CorridorOptions,
    tiles: Option<Tiles>,
    ids: CorridorIds,
    copy: Option<Copy>,
    /// The last page with data. The next keeps its grid, so that the map does not jump.
    page: Option<Report>,
}

struct Copy {
    stream: Stream,
    taken: Instant,
    rows: u64,
    last_drawn: Option<(CorridorOptions, Corridors, Vec<u64>)>,
}

#[derive(Deserialize)]
pub(super) struct Range {
    from: Option<String>,
    until: Option<String>,
}

impl Drawer {
    pub fn new(
        ask: mpsc::Sender<mpsc::Sender<Watch>>,
        source: &str,
        reading: &ReadOptions,
        drawing: CorridorOptions,
        tiles: Option<Tiles>,
    ) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        Ok(Self {
            ask,
            pool: Arc::new(pool.map_err(|cause| Error::Stopped(cause.to_string()))?),
            title: source.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            reading: reading.clone(),
            drawing,
            tiles,
            ids: CorridorIds::default(),
            copy: None,
            page: None,
        })
    }

    fn options(&self, range: &Range) -> Answer<CorridorOptions> {
        // In a query, the plus of an offset arrives as a space.
        let time = |text: &Option<String>| {
            let text = text.as_ref().filter(|text| !text.is_empty())?;
            Some(if text.contains('T') { text.replace(' ', "+") } else { text.clone() })
        };
        let (from, until) = trodden_io::parse_time_range(
            time(&range.from).as_deref(),
            time(&range.until).as_deref(),
            &self.reading,
        )
        .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string().replace("--", "")))?;
        Ok(CorridorOptions {
            from: from.or(self.drawing.from),
            until: until.or(self.drawing.until),
            ..self.drawing
        })
    }

    /// `rows` is how many the loop has read by now.
    fn draw(&mut self, options: CorridorOptions, rows: u64) -> Answer<(&Stream, &Corridors, &[u64])> {
        let copy = match self.copy.take().filter(|copy| copy.rows == rows || copy.taken.elapsed() < FRESH) {
            Some(copy) => copy,
            None => self
                .fresh_copy()
                .ok_or((StatusCode::SERVICE_UNAVAILABLE, "the watch has ended".to_owned()))?,
        };
        let Copy { stream, last_drawn, .. } = self.copy.insert(copy);
        let drawn = if let Some(same) = last_drawn.take().filter(|(earlier, ..)| *earlier == options) {
            same
        } else {
            let found = stream.corridors(&options, &Silent).map_err(failed)?;
            let ids = self.ids.assign(&found, stream.rules().space, options == self.drawing);
            (options, found, ids)
        };
        let (_, found, ids) = last_drawn.insert(drawn);
        Ok((stream, found, ids))
    }

    fn fresh_copy(&self) -> Option<Copy> {
        let (sender, receiver) = mpsc::channel();
        self.ask.send(sender).ok()?;
        let watch = receiver.recv().ok()?;
        Some(Copy {
            rows: watch.standing().read(),
            taken: Instant::now(),
            stream: watch.finish().stream,
            last_drawn: None,
        })
    }

    fn map(&mut self, shared: &Shared, rows: u64) -> Answer<&Report> {
        let positions: Vec<_> = locked(&shared.positions).iter().copied().collect();
        let options = self.drawing;
        let title = self.title.clone();
        let tiles = self.tiles.clone();
        let earlier = self.page.take();
        let (stream, found, ids) = self.draw(options, rows)?;
        // After a restart, the corridors are known before any new fix is.
        let lines = found.all.iter().map(|corridor| &corridor.line).filter(|_| positions.is_empty());
        let fixes = Fixes::from_lines(stream.rules().space, lines.chain([&positions]));
        let summary = Summary::of_stream(stream, &options).with_corridors(found);
        let page = Report::live(&title, &fixes, tiles, earlier.as_ref());
        let page =
            page.with_corridors(&[CorridorSet { ids: Some(ids), ..CorridorSet::of(&found.all) }], &summary);
        Ok(self.page.insert(page))
    }
}

fn failed(cause: impl std::fmt::Display) -> (StatusCode, String) {
    (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
}

/// Waits for its turn, and then has `write` make the body.
async fn respond(
    shared: Arc<Shared>,
    content_type: &'static str,
    write: impl FnOnce(&mut Drawer, &Shared, u64, &mut Vec<u8>) -> Answer<()> + Send + 'static,
) -> Response {
    let mut drawer = Arc::clone(&shared.drawer).lock_owned().await;
    let answer = tokio::task::spawn_blocking(move || {
        let pool = Arc::clone(&drawer.pool);
        let mut body = Vec::new();
        let rows = locked(&shared.status).standing.map_or(0, |standing| standing.read());
        pool.install(|| write(&mut drawer, &shared, rows, &mut body)).map(|()| body)
    });
    match answer.await.map_err(failed).flatten() {
        Ok(body) => ([(header::CONTENT_TYPE, content_type)], body).into_response(),
        Err((code, problem)) => (code, problem + "\n").into_response(),
    }
}

pub(super) async fn geojson(State(shared): State<Arc<Shared>>, Query(range): Query<Range>) -> Response {
    respond(shared, "application/geo+json", move |drawer, _, rows, body| {
        let (stream, found, ids) = drawer.draw(drawer.options(&range)?, rows)?;
        let set = CorridorSet { ids: Some(ids), ..CorridorSet::of(&found.all) };
        tables::corridors(&[set], stream.rules().space).write(TableFormat::GeoJson, body).map_err(failed)
    })
    .await
}

pub(super) async fn page(State(shared): State<Arc<Shared>>) -> Response {
    respond(shared, "text/html; charset=utf-8", |drawer, shared, rows, body| {
        drawer.map(shared, rows)?.write(body).map_err(failed)
    })
    .await
}

/// What the page polls.
pub(super) async fn page_data(State(shared): State<Arc<Shared>>) -> Response {
    respond(shared, "application/json", |drawer, shared, rows, body| {
        serde_json::to_writer(body, drawer.map(shared, rows)?).map_err(failed)
    })
    .await
}
