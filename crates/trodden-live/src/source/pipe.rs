//! Standard input, or any other pipe.

use std::{
    fs::File,
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    time::{Duration, Instant},
};

use super::{PATIENCE, POLL_BYTES, Piece, Poll, Position, Source, lines::OpenLine};
use crate::{Error, Result};

const READ_BYTES: usize = 1 << 16;
/// When the watch stops, it waits this long for the rest of the line that it is reading.
const LAST_LINE_WAIT: Duration = Duration::from_millis(500);

/// A thread does the reading, so that the writer need not wait while the lines before are worked through.
pub(super) struct Pipe {
    name: String,
    reads: Receiver<io::Result<Vec<u8>>>,
    is_stopping: Arc<AtomicBool>,
    open_line: OpenLine,
    is_new: bool,
}

/// Standard input without its buffer, which would take more out of the pipe than is asked for.
pub(super) fn standard_input() -> io::Result<File> {
    cfg_select! {
        unix => std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from),
        _ => std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned().map(File::from),
    }
}

/// Waits briefly for data or the end. Where that cannot be asked, the read itself waits.
fn is_readable(pipe: &File) -> bool {
    cfg_select! {
        unix => {
            use rustix::event::{PollFd, PollFlags, Timespec, poll};
            let patience = Timespec::try_from(PATIENCE).ok();
            poll(&mut [PollFd::new(pipe, PollFlags::IN)], patience.as_ref()).is_ok_and(|ready| ready > 0)
        }
        _ => true,
    }
}

/// Once told to stop, it reads only up to the end of the line. The next reader of the pipe gets all the rest.
fn read_until_stopped(mut pipe: File, sender: &SyncSender<io::Result<Vec<u8>>>, is_stopping: &AtomicBool) {
    let mut buffer = vec![0; READ_BYTES];
    let mut is_within_line = false;
    let mut stopped_at = None;
    loop {
        if is_stopping.load(Ordering::Relaxed)
            && (!is_within_line || stopped_at.get_or_insert_with(Instant::now).elapsed() > LAST_LINE_WAIT)
        {
            return;
        }
        if !is_readable(&pipe) {
            continue;
        }
        let room = if stopped_at.is_some() { 1 } else { READ_BYTES };
        let read = match pipe.read(&mut buffer[..room]) {
            Ok(0) => return drop(sender.send(Ok(b"\n".to_vec()))),
            Ok(count) => Ok(buffer[..count].to_vec()),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => Err(cause),
        };
        is_within_line = read.as_ref().is_ok_and(|bytes| !matches!(bytes.last(), Some(b'\n' | b'\r')));
        if sender.send(read).is_err() {
            return;
        }
    }
}

impl Pipe {
    pub fn open(pipe: File, name: String) -> Self {
        let (sender, reads) = mpsc::sync_channel(POLL_BYTES / READ_BYTES);
        let is_stopping = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_stopping);
        std::thread::spawn(move || read_until_stopped(pipe, &sender, &flag));
        Self { name, reads, is_stopping, open_line: OpenLine::default(), is_new: true }
    }

    fn pieces(&mut self, reads: Vec<io::Result<Vec<u8>>>) -> Result<Vec<Piece>> {
        let mut text = Vec::new();
        for read in reads {
            self.open_line.push(&read.map_err(|cause| Error::system("read", &self.name, cause))?, &mut text);
        }
        if text.trim_ascii().is_empty() {
            return Ok(Vec::new());
        }
        Ok(vec![Piece { channel: 0, text, starts_anew: std::mem::take(&mut self.is_new) }])
    }
}

impl Source for Pipe {
    fn poll(&mut self, _: &dyn Fn(usize) -> bool) -> Result<Poll> {
        let first = self.reads.recv_timeout(PATIENCE);
        let has_ended = matches!(first, Err(RecvTimeoutError::Disconnected));
        let reads = first.into_iter().chain(self.reads.try_iter().take(POLL_BYTES / READ_BYTES)).collect();
        Ok(Poll { pieces: self.pieces(reads)?, has_ended, ..Poll::default() })
    }

    fn position(&self) -> Position {
        Position::Unknown
    }

    fn drain(&mut self) -> Result<Poll> {
        self.is_stopping.store(true, Ordering::Relaxed);
        let reads = std::iter::from_fn(|| self.reads.recv_timeout(2 * LAST_LINE_WAIT).ok()).collect();
        let mut poll = Poll { pieces: self.pieces(reads)?, ..Poll::default() };
        if !self.open_line.take().is_empty() {
            poll.warnings.push(format!("the last line of {} was not whole, and is left out", self.name));
        }
        Ok(poll)
    }
}
