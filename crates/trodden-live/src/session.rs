//! The loop: read some lines, work through them, tell what came of it, and now and then save.

use std::{
    borrow::Cow,
    io::Write,
    net::SocketAddr,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use trodden::{CorridorOptions, DropReason, Findings, Finished, Space, Stream, Watch, WatchOptions};
use trodden_io::{ReadOptions, SavedModel, Summary};

use crate::{
    Error, Result, ServeOptions, SourceOptions,
    alerts::Alerter,
    checkpoint::{Checkpoint, StateFolder},
    reader::{Kept, Reader},
    server::Server,
    source::{Piece, Position, Source},
};

/// What to watch, and how.
#[derive(Debug)]
pub struct SessionOptions {
    /// Where the lines come from.
    pub source: SourceOptions,
    /// How they become fixes.
    pub reading: ReadOptions,
    /// How those are summed up. The rules for trips come from the model.
    pub watching: WatchOptions,
    /// How corridors are drawn.
    pub drawing: CorridorOptions,
    /// What finished trips are scored by.
    pub model: Option<SavedModel>,
    /// Whether trips that it does not flag are written too.
    pub all_trips: bool,
    /// The folder of the checkpoints.
    pub state: Option<PathBuf>,
    /// The time between them.
    pub checkpoint_every: Duration,
    /// The HTTP server.
    pub serve: Option<ServeOptions>,
}

/// Something that whoever runs the watch should know.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// It goes on from a checkpoint, after this many rows.
    Resumed(u64),
    /// The server listens here.
    Serving(SocketAddr),
    /// The lines are understood like this.
    Recognised(String),
    /// The warm-up is over, and these are the parameters.
    Settled(Box<WatchOptions>),
    /// Enough is known of the corridors, and objects that go this many metres off them are reported.
    LookingOut(f64),
    /// Something is amiss, but the watch goes on.
    Warning(String),
}

/// What a watch ends with.
#[derive(Debug)]
pub struct Outcome {
    /// The summary of every row that was read.
    pub stream: Stream,
    /// Its account, without the corridors.
    pub summary: Summary,
    /// Whether it was told to stop before its source ended.
    pub was_stopped: bool,
}

/// A watch that is ready to run.
pub struct Session<'a> {
    source: Box<dyn Source>,
    reader: Reader,
    watch: Watch,
    alerter: Alerter,
    folder: Option<StateFolder>,
    server: Option<Server>,
    drawing: CorridorOptions,
    checkpoint_every: Duration,
    space: Space,
    /// The channels that had nothing more after the rows of the last step.
    idle: Vec<bool>,
    told: Told,
    tell: &'a dyn Fn(Event),
}

/// What has been said, so that it is not said again.
#[derive(Default)]
struct Told {
    layout: Option<String>,
    parameters: bool,
    lookout: bool,
    late_key: bool,
    /// For each of [`Session::WARNED_OF`], the count at the last warning.
    dropped: [u64; 3],
    problem: Option<String>,
}

impl<'a> Session<'a> {
    const WARNED_OF: [DropReason; 3] = [DropReason::Unreadable, DropReason::Late, DropReason::Future];

    /// Takes the lock, loads the checkpoint, opens the source and starts the server.
    ///
    /// # Errors
    /// If one of those fails, or if an option differs from what the checkpoint was made with.
    pub fn open(options: SessionOptions, tell: &'a dyn Fn(Event)) -> Result<Self> {
        let watching = WatchOptions {
            trips: options.model.as_ref().map(|saved| *saved.model.rules()),
            ..options.watching
        };
        let folder = options.state.as_deref().map(StateFolder::lock).transpose()?;
        let stored = folder.as_ref().map(StateFolder::load).transpose()?.flatten();
        let is_resumed = stored.is_some();
        let Checkpoint { position, reader, counts, watch } = stored.unwrap_or_else(|| Checkpoint {
            position: Position::Unknown,
            reader: Kept::default(),
            counts: [].into(),
            watch: Cow::Owned(Watch::new(watching)),
        });
        let mut watch = watch.into_owned();
        watch.resume_with(&watching).map_err(|option| {
            Error::usage(format!("the checkpoint was made with another --{option}; leave the option out, or choose a new --state"))
        })?;
        if is_resumed {
            tell(Event::Resumed(watch.standing().read()));
        }
        let name = options.source.name();
        let server = options
            .serve
            .map(|serve| Server::start(serve, &name, &options.reading, options.drawing))
            .transpose()?;
        if let Some(server) = &server {
            tell(Event::Serving(server.address()));
        }
        Ok(Self {
            source: options.source.open(&position)?,
            reader: Reader::new(name, options.reading, reader)?,
            space: watch.space().unwrap_or(Space::Geographic),
            told: Told {
                dropped: Self::WARNED_OF.map(|reason| watch.standing().dropped.count(reason)),
                ..Told::default()
            },
            watch,
            idle: Vec::new(),
            alerter: Alerter { model: options.model, all_trips: options.all_trips, counts },
            folder,
            server,
            drawing: options.drawing,
            checkpoint_every: options.checkpoint_every,
            tell,
        })
    }

    /// Writes alerts to `out` until the source ends or `stop` is set, and then makes a last checkpoint.
    ///
    /// # Errors
    /// If the source, `out` or the disk fails, or if the first lines make no sense.
    pub fn run(mut self, out: &mut dyn Write, stop: &AtomicBool) -> Result<Outcome> {
        let (mut saved_at, mut is_saved, mut has_ended) = (Instant::now(), true, false);
        while !has_ended && !stop.load(Ordering::Relaxed) {
            self.watch.widen_to(self.source.channels());
            let poll = self.source.poll(&|channel| self.watch.wants(channel))?;
            poll.warnings.into_iter().for_each(|warning| (self.tell)(Event::Warning(warning)));
            (is_saved, has_ended) = (is_saved && poll.pieces.is_empty(), poll.has_ended);
            self.watch.widen_to(self.source.channels());
            self.step(poll.pieces, poll.idle, false, out)?;
            if !is_saved && saved_at.elapsed() >= self.checkpoint_every {
                self.save()?;
                (saved_at, is_saved) = (Instant::now(), true);
            }
        }
        let last_pieces = self.source.drain();
        self.step(last_pieces, self.idle.clone(), false, out)?;
        // The checkpoint leaves all tracks open, since a restart may find that the feed has gone on.
        self.save()?;
        let open_line = self.source.open_line().filter(|_| has_ended);
        self.step(open_line.into_iter().collect(), self.idle.clone(), has_ended, out)?;

        let unfinished = std::mem::replace(&mut self.watch, Watch::new(WatchOptions::default()));
        let Finished { stream, findings, options } =
            if has_ended { unfinished } else { unfinished.snapshot() }.finish();
        self.publish(&findings, out)?;
        if !self.told.parameters && stream.rows_used() > 0 {
            (self.tell)(Event::Settled(Box::new(options)));
        }
        let summary = Summary::of_stream(&stream, &self.drawing).with_feed(&options, &self.alerter.counts);
        Ok(Outcome { stream, summary, was_stopped: !has_ended })
    }

    fn step(&mut self, pieces: Vec<Piece>, idle: Vec<bool>, is_all: bool, out: &mut dyn Write) -> Result<()> {
        let may_be_new = self.told.layout.is_none()
            || self.reader.is_unsettled()
            || pieces.iter().any(|piece| piece.starts_anew);
        // The rows of the last step are worked through while these are parsed.
        let (findings, rows) =
            rayon::join(|| self.watch.advance(&self.idle), || self.reader.read(pieces, is_all));
        for (channel, decoded) in rows? {
            self.told.problem =
                decoded.first_problem.map(|problem| problem.to_string()).or(self.told.problem.take());
            if let Some(warning) =
                decoded.warning.filter(|_| !std::mem::replace(&mut self.told.late_key, true))
            {
                (self.tell)(Event::Warning(warning.to_string()));
            }
            for rows in &decoded.batches {
                self.alerter.model.iter().try_for_each(|model| model.check_space(rows.space()))?;
                self.watch.take(channel, rows).map_err(|_| {
                    Error::Stopped("the feed has changed between lon/lat and metres; check --crs".into())
                })?;
                self.space = rows.space();
                self.server.iter().for_each(|server| server.saw(rows));
            }
        }
        if let Some(layout) = may_be_new.then(|| self.reader.recognised()).flatten()
            && self.told.layout.replace(layout.clone()).as_ref() != Some(&layout)
        {
            (self.tell)(Event::Recognised(layout));
            self.reader
                .warnings()
                .iter()
                .for_each(|warning| (self.tell)(Event::Warning(warning.to_string())));
        }
        self.idle = idle;
        self.tell_news();
        self.publish(&findings, out)?;
        self.server.iter().for_each(|server| server.attend(&self.watch, &self.alerter.counts));
        Ok(())
    }

    /// Alerts are out before the next checkpoint, so a crash can repeat one but never lose it.
    fn publish(&mut self, findings: &Findings, out: &mut dyn Write) -> Result<()> {
        let alerts = self.alerter.alerts(findings, self.space)?;
        let lines: String = alerts.iter().flat_map(|alert| [&*alert.json, "\n"]).collect();
        out.write_all(lines.as_bytes()).and_then(|()| out.flush()).map_err(Error::Alerts)?;
        self.server.iter().for_each(|server| server.announce(&alerts));
        Ok(())
    }

    fn tell_news(&mut self) {
        let standing = self.watch.standing();
        if self.watch.stream().is_some() && !std::mem::replace(&mut self.told.parameters, true) {
            (self.tell)(Event::Settled(Box::new(self.watch.options())));
        }
        if let Some(limit_m) = standing.straying_limit_m
            && !std::mem::replace(&mut self.told.lookout, true)
        {
            (self.tell)(Event::LookingOut(limit_m));
        }
        // Once for each power of ten, so that a log of months stays short.
        for (reason, told) in Self::WARNED_OF.into_iter().zip(&mut self.told.dropped) {
            let rows = standing.dropped.count(reason);
            if rows.checked_ilog10() > told.checked_ilog10() {
                let what = match reason {
                    DropReason::Late => {
                        "came too late; the feed must be in about time order, and --lateness says how nearly"
                            .to_owned()
                    }
                    DropReason::Future => "were dated far ahead of the others".to_owned(),
                    _ => format!(
                        "could not be read, such as this: {}",
                        self.told.problem.as_deref().unwrap_or_default()
                    ),
                };
                (self.tell)(Event::Warning(format!("{rows} of the rows so far {what}")));
                *told = rows;
            }
        }
    }

    fn save(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        folder.save(&Checkpoint {
            position: self.source.position(),
            reader: self.reader.kept.clone(),
            counts: self.alerter.counts.clone(),
            watch: Cow::Borrowed(&self.watch),
        })?;
        self.server.iter().for_each(Server::saved);
        Ok(())
    }
}
