//! Writes the alerts out. A thread does that, since a consumer that has stopped reading would block it for good.

use std::{
    collections::VecDeque,
    io::{self, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use crate::alerts::Alert;

/// A pipe takes a write of up to this many bytes whole, so a consumer never gets half a line.
const WHOLE_WRITE_BYTES: usize = 4096;
/// How often it looks up from waiting.
const PATIENCE: Duration = Duration::from_millis(50);
/// Once the watch is to stop, a consumer that takes nothing for this long is given up.
const LAST_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Outbox {
    /// Oldest first.
    unwritten: VecDeque<Alert>,
    to_writer: Sender<(usize, String)>,
    /// The number of alerts in each write.
    written: Receiver<io::Result<usize>>,
    failure: Option<io::Error>,
}

impl Outbox {
    pub fn new(mut out: impl Write + Send + 'static) -> Self {
        let (to_writer, writes) = mpsc::channel::<(usize, String)>();
        let (report, written) = mpsc::channel();
        std::thread::spawn(move || {
            for (alerts, lines) in writes {
                let outcome = out.write_all(lines.as_bytes()).and_then(|()| out.flush());
                let has_failed = outcome.is_err();
                if report.send(outcome.map(|()| alerts)).is_err() || has_failed {
                    return;
                }
            }
        });
        Self { unwritten: VecDeque::new(), to_writer, written, failure: None }
    }

    /// Returns when `alerts` are written, or when it is clear that they will not be. Meanwhile it calls
    /// `is_stopping` now and then.
    pub fn write(&mut self, alerts: &[Alert], mut is_stopping: impl FnMut() -> bool) {
        self.unwritten.extend(alerts.iter().cloned());
        if self.failure.is_some() {
            return;
        }
        let mut rest = alerts.iter().peekable();
        while let Some(first) = rest.next() {
            let mut lines = format!("{}\n", first.json);
            let mut count = 1;
            while let Some(next) = rest.next_if(|next| lines.len() + next.json.len() < WHOLE_WRITE_BYTES) {
                lines.extend([&next.json, "\n"]);
                count += 1;
            }
            // If the writer has ended, it has left word of why.
            drop(self.to_writer.send((count, lines)));
        }
        let mut last_written = Instant::now();
        while !self.unwritten.is_empty() && self.failure.is_none() {
            match self.written.recv_timeout(PATIENCE) {
                Ok(Ok(count)) => {
                    self.unwritten.drain(..count);
                    last_written = Instant::now();
                }
                Ok(Err(cause)) => self.failure = Some(cause),
                Err(RecvTimeoutError::Timeout) if !is_stopping() || last_written.elapsed() < LAST_WAIT => {}
                Err(_) => {
                    self.failure = Some(io::Error::new(io::ErrorKind::TimedOut, "it is not being read"));
                }
            }
        }
    }

    pub fn unwritten(&self) -> impl ExactSizeIterator<Item = &Alert> {
        self.unwritten.iter()
    }

    /// Why nothing more is written.
    pub fn failure(&self) -> Option<&io::Error> {
        self.failure.as_ref()
    }
}
