use std::{io, path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use trodden::{Length, Period, Setting, WatchOptions};
use trodden_io::tables::{self, CorridorSet};
use trodden_live::{Event, Outcome, ServeOptions, Session, SessionOptions};
use trodden_report::Tiles;

use super::corridors::{note_corridors, note_stream};
use crate::{
    console::{Console, counted},
    options::{DrawingArgs, FeedArgs, OutputArgs, Outputs, ReadArgs, SourceArgs, load_model},
};

const EXAMPLES: &str = "\
Examples:
  trodden simulate --pace 600 | trodden watch - --serve 8080
  trodden watch fleet.csv --follow --state fleet.state --model may.model >> alerts.ndjson
  trodden watch kafka://localhost:9092/ais --state ais.state --serve 8080";

/// Keep the corridors of a live feed, and raise alerts
///
/// The feed is CSV or NDJSON in about time order. Alerts go to standard output, as NDJSON. The files of
/// the output are written when the feed ends, or on SIGTERM or Ctrl-C.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("output", |arg| arg.help("Write the corridors as .csv, .parquet, .geojson or .ndjson")))]
pub(crate) struct Watch {
    #[command(flatten)]
    source: SourceArgs,
    /// Keep checkpoints in this folder, and go on from the last
    #[arg(long, value_name = "FOLDER", help_heading = "State")]
    state: Option<PathBuf>,
    /// The time between two checkpoints
    #[arg(long, value_name = "DURATION", default_value = "10s", requires = "state", help_heading = "State")]
    checkpoint_every: Period,
    #[command(flatten)]
    alerts: AlertArgs,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Write the micro-clusters
    #[arg(long, value_name = "FILE")]
    micro: Option<PathBuf>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    feed: FeedArgs,
    #[command(flatten)]
    reading: ReadArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Alerts")]
struct AlertArgs {
    /// Score and explain each finished trip by a model of `trodden outliers --save-model`
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Write the trips that it does not flag too
    #[arg(long, requires = "model")]
    all_trips: bool,
    /// Do not report objects that leave the corridors or run against one
    #[arg(long)]
    no_corridor_alerts: bool,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Server")]
struct ServerArgs {
    /// Serve the map, /corridors, /alerts, /metrics and /health on a PORT of loopback, or on HOST:PORT.
    /// Any other host needs a token in the variable `TRODDEN_TOKEN`
    #[arg(long, value_name = "ADDRESS")]
    serve: Option<String>,
    /// A name that clients may call the server by
    #[arg(long, value_name = "NAME", requires = "serve")]
    allow_host: Vec<String>,
    /// Let the map show tiles from an address with {z}, {x} and {y}, whose server learns where you look
    #[arg(long, value_name = "URL", requires = "serve")]
    tiles: Option<Tiles>,
}

impl Watch {
    pub fn run(&self, console: &Console) -> Result<()> {
        let (options, checkpoint) =
            (self.options(console)?, self.state.as_ref().map(|folder| folder.join("checkpoint")));
        let mut outputs =
            Outputs::beside([&self.source.source].into_iter().chain(&self.alerts.model).chain(&checkpoint));
        let (results, micro) = (outputs.results(&self.output)?, outputs.table(self.micro.as_deref())?);
        let (drawing, name, tell) = (options.drawing, options.source.name(), |event| tell(event, console));
        let Outcome { stream, summary, was_stopped, failure } =
            console.signals.held(|stop| Session::open(options, io::stdout(), stop, &tell)?.run()).0?;

        if was_stopped {
            console.note(if self.state.is_some() { "Stopped, with a checkpoint" } else { "Stopped" });
        }
        ensure!(
            was_stopped || stream.rows_used() + stream.dropped().total() > 0,
            "{name}: there are no rows of data"
        );
        note_stream(&stream, console);
        let (found, space) = (stream.corridors(&drawing, console)?, stream.rules().space);
        note_corridors(&found, console);
        if let Some(output) = micro {
            output.write(
                &tables::micro_clusters(&[CorridorSet::of(&stream.micro_clusters(&drawing))], space),
                console,
            )?;
        }
        results.write_files(
            &tables::corridors(&[CorridorSet::of(&found.all)], space),
            &summary.with_corridors(&found),
            console,
        )?;
        Ok(failure.map_or(Ok(()), Err)?)
    }

    fn options(&self, console: &Console) -> Result<SessionOptions> {
        let model = load_model(self.alerts.model.as_deref(), console)?;
        let reading =
            self.reading.keeping(&[], None, model.as_ref().and_then(|saved| saved.within.as_ref()))?;
        let serve = |address: &String| ServeOptions {
            address: address.clone(),
            token: std::env::var("TRODDEN_TOKEN").ok().filter(|token| !token.is_empty()),
            hosts: self.server.allow_host.clone(),
            tiles: self.server.tiles.clone(),
        };
        Ok(SessionOptions {
            source: self.source.options()?,
            watching: WatchOptions { strayings: !self.alerts.no_corridor_alerts, ..self.feed.options() },
            given: self.feed.given(),
            drawing: self.drawing.stream_options(&reading)?,
            reading,
            model,
            all_trips: self.alerts.all_trips,
            state: self.state.clone(),
            checkpoint_every: Duration::from_secs_f64(self.checkpoint_every.seconds()),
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
