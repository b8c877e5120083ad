//! The loop: read some lines, work through them, tell what came of it, and now and then save.

use std::{
    borrow::Cow,
    io::{self, Write},
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use trodden::{
    CorridorOptions, Space, Watch, WatchOptions,
    corridors::Stream,
    watch::{Findings, Finished},
};
use trodden_io::{ReadOptions, SavedModel, Summary};

use crate::{
    Error, Event, Result, ServeOptions, SourceOptions,
    alerts::Alerter,
    checkpoint::{Checkpoint, StateFolder},
    health::Health,
    idle::IdleChannels,
    news::News,
    outbox::Outbox,
    reader::Reader,
    server::Server,
    source::{Poll, Source},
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
    /// The names of those options that the user has set. The others keep the values of a checkpoint.
    pub given: Vec<String>,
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

/// What a watch ends with.
#[derive(Debug)]
pub struct Outcome {
    /// The summary of every row that was read.
    pub stream: Stream,
    /// Its account, without the corridors.
    pub summary: Summary,
    /// Whether it was told to stop before its source ended.
    pub was_stopped: bool,
    /// What else ended it early. The state was saved all the same.
    pub failure: Option<Error>,
}

/// A watch that is ready to run.
pub struct Session<'a> {
    source: Box<dyn Source>,
    reader: Reader,
    watch: Watch,
    alerter: Alerter,
    outbox: Outbox,
    folder: Option<StateFolder>,
    server: Option<Server>,
    drawing: CorridorOptions,
    checkpoint_every: Duration,
    space: Space,
    idle_channels: IdleChannels,
    /// The channels that had nothing more after the rows of the last step.
    idle: Vec<bool>,
    health: Health,
    news: News<'a>,
    stop: &'a AtomicBool,
}

impl<'a> Session<'a> {
    /// Takes the lock, loads the checkpoint, opens the source and starts the server. Alerts will go to `out`,
    /// until the source ends or `stop` is set.
    ///
    /// # Errors
    /// If one of those fails, or if an option differs from what the checkpoint was made with.
    pub fn open(
        options: SessionOptions,
        out: impl Write + Send + 'static,
        stop: &'a AtomicBool,
        tell: &'a dyn Fn(Event),
    ) -> Result<Self> {
        let watching = WatchOptions {
            trips: options.model.as_ref().map(|saved| *saved.model.rules()),
            ..options.watching
        };
        let folder = options.state.as_deref().map(StateFolder::lock).transpose()?;
        let stored = folder.as_ref().map(StateFolder::load).transpose()?.flatten();
        let is_resumed = stored.is_some();
        let checkpoint = stored.unwrap_or_else(|| Checkpoint::empty(watching));
        let mut watch = checkpoint.watch.into_owned();
        watch.resume_with(&watching, |name| options.given.iter().any(|given| given == name)).map_err(|option| {
            Error::usage(format!("the checkpoint was made with another --{option}; leave the option out, or choose a new --state"))
        })?;
        let name = options.source.name();
        let reader = Reader::new(name.clone(), options.reading.clone(), checkpoint.reader)?;
        if is_resumed {
            tell(Event::Resumed(watch.standing().read()));
        }
        let health = Health::new(&watch.standing(), Instant::now());
        let start = |serve| Server::start(serve, &name, &options.reading, options.drawing, health);
        let server = options.serve.map(start).transpose()?;
        if let Some(server) = &server {
            server.announce(checkpoint.recent_alerts.iter());
            tell(Event::Serving(server.address()));
        }
        let mut session = Self {
            source: options.source.open(&checkpoint.position)?,
            reader,
            space: watch.space().unwrap_or(Space::Geographic),
            news: News::new(&watch, tell),
            watch,
            alerter: Alerter {
                model: options.model,
                all_trips: options.all_trips,
                counts: checkpoint.counts,
                recent: checkpoint.recent_alerts,
            },
            outbox: Outbox::new(out),
            folder,
            server,
            drawing: options.drawing,
            checkpoint_every: options.checkpoint_every,
            idle_channels: IdleChannels::new(options.source.idle_after()),
            idle: Vec::new(),
            health,
            stop,
        };
        session.outbox.write(&checkpoint.unwritten_alerts, || stop.load(Ordering::Relaxed));
        Ok(session)
    }

    /// Follows the source for as long as it can, and then makes a last checkpoint.
    ///
    /// # Errors
    /// If the disk fails, if the rows do not fit the state or the model, or if the feed fails before its first row.
    pub fn run(mut self) -> Result<Outcome> {
        let mut saved_at = Instant::now();
        let mut is_saved = true;
        let mut has_ended = false;
        let mut failure = None;
        while !has_ended && failure.is_none() && !self.is_stopping() && self.outbox.failure().is_none() {
            self.watch.widen_to(self.source.channels());
            match self.source.poll(&|channel| self.watch.wants(channel)) {
                Ok(poll) => {
                    is_saved &= poll.pieces.is_empty();
                    has_ended = poll.has_ended;
                    failure = self.step(poll, false)?;
                }
                Err(error) => failure = Some(error),
            }
            if !is_saved && saved_at.elapsed() >= self.checkpoint_every {
                self.save()?;
                saved_at = Instant::now();
                is_saved = true;
            }
        }
        match self.source.drain() {
            Ok(last) => failure = failure.or(self.step(last, false)?),
            Err(error) => failure = failure.or(Some(error)),
        }
        self.finish(has_ended, failure)
    }

    fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn finish(mut self, has_ended: bool, mut failure: Option<Error>) -> Result<Outcome> {
        // Lines that make no sense would stop every later run too.
        if self.watch.standing().read() == 0
            && let Some(failure) = failure
        {
            return Err(failure);
        }
        // The checkpoint leaves all tracks open, since a restart may find that the feed has gone on.
        self.save()?;
        let open_line = self.source.open_line().filter(|_| has_ended);
        let unreadable =
            self.step(Poll { pieces: open_line.into_iter().collect(), ..Poll::default() }, true)?;
        match unreadable {
            Some(error) if has_ended && self.watch.standing().read() == 0 => return Err(error),
            Some(error) if has_ended => failure = failure.or(Some(error)),
            _ => {}
        }

        let unfinished = std::mem::replace(&mut self.watch, Watch::new(WatchOptions::default()));
        let Finished { stream, findings, options } =
            if has_ended { unfinished } else { unfinished.snapshot() }.finish();
        self.publish(&findings)?;
        if stream.rows_used() > 0 {
            self.news.of_parameters(&options);
        }
        self.news.of_dropped(&stream.dropped());
        let failure = failure.or(self.output_failure());
        let summary = Summary::of_stream(&stream, &self.drawing).with_feed(&options, &self.alerter.counts);
        Ok(Outcome { stream, summary, was_stopped: !has_ended, failure })
    }

    /// A consumer that is merely behind at a stop is only warned of, if a restart will bring it the rest.
    fn output_failure(&self) -> Option<Error> {
        let cause = self.outbox.failure()?;
        let unwritten = self.outbox.unwritten().len();
        let fate = if self.folder.is_some() { "a restart writes" } else { "with no --state, it has lost" };
        let problem =
            format!("cannot write the alerts to standard output: {cause}; {fate} the last {unwritten}");
        if cause.kind() == io::ErrorKind::TimedOut && self.folder.is_some() {
            self.news.warn(problem);
            return None;
        }
        Some(Error::Stopped(problem))
    }

    /// Returns why some lines make no sense, if so. They stay with the reader, so the state can still be saved.
    fn step(&mut self, poll: Poll, is_all: bool) -> Result<Option<Error>> {
        poll.warnings.into_iter().for_each(|warning| self.news.warn(warning));
        self.watch.widen_to(self.source.channels());
        // The rows of the last step are worked through while these are parsed.
        let (findings, (rows, unreadable)) =
            rayon::join(|| self.watch.advance(&self.idle), || self.reader.read(poll.pieces, is_all));
        for (channel, decoded) in rows {
            self.news.of_rows(&decoded);
            for rows in &decoded.batches {
                self.alerter.model.iter().try_for_each(|model| model.check_space(rows.space()))?;
                self.watch.take(channel, rows).map_err(|_| {
                    Error::Stopped("the feed has changed between lon/lat and metres; check --crs".into())
                })?;
                self.space = rows.space();
                self.server.iter().for_each(|server| server.saw(rows));
            }
        }
        let now = Instant::now();
        if !poll.caught_up.is_empty() {
            self.idle = self.idle_channels.update(&poll.caught_up, &self.watch.channel_times(), now);
        }
        let lateness = self.watch.stream().and(self.watch.options().lateness);
        self.health.update(&self.watch.standing(), lateness, now);
        self.news.of_layout(&self.reader);
        self.publish(&findings)?;
        self.news.of_state(&self.watch, self.health.condition(now));
        if let Some(server) = &self.server {
            server.update(&self.watch, &self.alerter.counts, self.health);
            server.hand_over_copy(&self.watch);
        }
        Ok(unreadable)
    }

    /// Alerts are out before the next checkpoint, or else in it. So a crash can repeat one, but never lose it.
    fn publish(&mut self, findings: &Findings) -> Result<()> {
        self.news.of_findings(findings);
        let alerts = self.alerter.alerts(findings, self.space)?;
        self.server.iter().for_each(|server| server.announce(alerts.iter()));
        self.outbox.write(&alerts, || {
            self.server.iter().for_each(|server| server.hand_over_copy(&self.watch));
            self.stop.load(Ordering::Relaxed)
        });
        Ok(())
    }

    fn save(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        folder.save(&Checkpoint {
            position: self.source.position(),
            reader: self.reader.kept.clone(),
            counts: self.alerter.counts.clone(),
            recent_alerts: self.alerter.recent.clone(),
            unwritten_alerts: self.outbox.unwritten().cloned().collect(),
            watch: Cow::Borrowed(&self.watch),
        })?;
        self.server.iter().for_each(Server::saved);
        Ok(())
    }
}
