//! `trodden watch`, which only the command line has.

mod source;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, ensure};
use trodden::{Length, Period, Setting, WatchOptions};
use trodden_io::Within;
use trodden_live::{Event, Outcome, ServeOptions, Session, SessionOptions};
use trodden_pipeline::{
    Files, Log,
    commands::CorridorSets,
    counted, options,
    options::{Destination, Drawing, ModelSource, Options, Streaming, TableOutputs},
};
use trodden_report::Tiles;

use self::source::Feed;
use crate::console::Console;

const CHECKPOINT_EVERY_S: f64 = 10.0;

options! {
    /// Keep the corridors of a live feed, and raise alerts
    ///
    /// The feed is CSV or NDJSON in about time order. Alerts go to standard output, as NDJSON. The table of
    /// corridors and the other files are written when the feed ends, or on SIGTERM or Ctrl-C.
    pub(crate) struct Watch: "State" {
        /// Where the lines come from.
        feed: Feed,
        /// Keep checkpoints in this folder, and go on from the last
        state: Option<PathBuf> => shown_as("FOLDER"),
        /// The time between two checkpoints
        checkpoint_every: Option<Period> => requiring(&["state"]).by_default(format_args!("{CHECKPOINT_EVERY_S}s")),
        /// Which alerts are raised.
        alerts: Alerting,
        /// The server.
        server: Server,
        /// The files to write.
        files: TableOutputs,
        /// Write the micro-clusters
        micro: Option<Destination> => under("Output"),
        /// How micro-clusters become corridors.
        drawing: Drawing,
        /// From rows to micro-clusters.
        streaming: Streaming,
    }
}

options! {
    /// Which alerts are raised.
    pub(crate) struct Alerting: "Alerts" {
        /// Score and explain each finished trip by a model of `trodden outliers --save-model`
        model: Option<ModelSource>,
        /// Write the trips that it does not flag too
        all_trips: bool => requiring(&["model"]),
        /// Do not report objects that leave the corridors or run against one
        no_corridor_alerts: bool,
    }
}

options! {
    /// The server.
    pub(crate) struct Server: "Server" {
        /// Serve the map, /corridors, /alerts, /metrics and /health on a PORT of loopback, or on HOST:PORT.
        /// Any other host needs a token in the variable `TRODDEN_TOKEN`
        serve: Option<String> => shown_as("ADDRESS"),
        /// A name that clients may call the server by
        allow_host: Vec<String> => shown_as("NAME").requiring(&["serve"]),
        /// Let the map show tiles from an address with {z}, {x} and {y}, whose server learns where you look
        tiles: Option<Tiles> => requiring(&["serve"]),
    }
}

impl Watch {
    pub fn run(&self, source: &PathBuf, console: &Console) -> Result<()> {
        let options = self.session_options(source)?;
        let checkpoint = self.state.as_ref().map(|folder| folder.join("checkpoint"));
        let model = self.alerts.model.as_ref().and_then(ModelSource::path);
        let files = Files::open(self, [source].into_iter().chain(model).chain(&checkpoint))?;
        let drawing = options.drawing;
        let name = options.source.name();
        let tell = |event| tell(event, console);
        let Outcome { stream, summary, was_stopped, failure } =
            console.signals.held(|stop| Session::open(options, io::stdout(), stop, &tell)?.run()).0?;

        if was_stopped {
            console.note(if self.state.is_some() { "Stopped, with a checkpoint" } else { "Stopped" });
        }
        ensure!(
            was_stopped || stream.rows_used() + stream.dropped().total() > 0,
            "{name}: there are no rows of data"
        );
        let log = Log::new(console);
        let found = CorridorSets::of_feed(&stream, &drawing, self.micro.is_some(), &log)?;
        let summary = summary.with_corridors(&found.sets[0].corridors);
        files.conclude(found, summary, Vec::new(), None, log)?;
        Ok(failure.map_or(Ok(()), Err)?)
    }

    fn session_options(&self, source: &Path) -> Result<SessionOptions> {
        let model = self.alerts.model.as_ref().map(ModelSource::load).transpose()?.map(Arc::unwrap_or_clone);
        let mut reading = self.streaming.clustering.reading.options(None)?;
        let within = model.as_ref().and_then(|saved| saved.within.as_ref());
        reading.keep.extend(within.and_then(Within::column).map(str::to_owned));
        let serve = |address: &String| ServeOptions {
            address: address.clone(),
            token: std::env::var("TRODDEN_TOKEN").ok().filter(|token| !token.is_empty()),
            hosts: self.server.allow_host.clone(),
            tiles: self.server.tiles.clone(),
        };
        Ok(SessionOptions {
            source: self.feed.options(source)?,
            watching: WatchOptions { strayings: !self.alerts.no_corridor_alerts, ..self.streaming.options() },
            given: self.streaming.given(),
            drawing: self.drawing.stream_options(&reading)?,
            reading,
            model,
            all_trips: self.alerts.all_trips,
            state: self.state.clone(),
            checkpoint_every: Duration::from_secs_f64(
                self.checkpoint_every.map_or(CHECKPOINT_EVERY_S, Period::seconds),
            ),
            serve: self.server.serve.as_ref().map(serve),
        })
    }
}

fn tell(event: Event, console: &Console) {
    match event {
        Event::Resumed(rows) => {
            console.note(format_args!("Going on from the checkpoint, after {}", counted(rows, "row")));
        }
        Event::Serving(address) => console.note(format_args!("Serving http://{address}/")),
        Event::Recognised(layout) => console.note(format_args!("Recognised {layout}")),
        Event::Settled(options) => {
            let WatchOptions { stream, lateness, .. } = *options;
            let limit = if let Setting::Fixed(speed) = stream.max_speed {
                format!(", speed limit {speed}")
            } else {
                String::new()
            };
            if let (Some(radius), Some(life), Some(gap), Some(lateness)) =
                (stream.radius, stream.life, stream.gap, lateness)
            {
                console.note(format_args!(
                    "Radius {radius}, life {life}, gap {gap}{limit}, lateness {lateness}"
                ));
            }
        }
        Event::ReportingStrays(limit_m) => {
            if let Ok(limit) = Length::from_metres(limit_m) {
                console.note(format_args!(
                    "Now reporting objects that stray from the corridors, for now by {limit}"
                ));
            }
        }
        Event::Warning(text) => console.warn(text),
    }
}
