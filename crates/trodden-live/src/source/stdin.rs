//! Standard input, or any other pipe.

use std::{
    io::{self, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
};

use super::{LOT_BYTES, PATIENCE, Piece, Poll, Position, Source, lines::OpenLine};
use crate::{Error, Result};

const READ_BYTES: usize = 1 << 16;

/// A thread does the reading, since that cannot be given a time limit.
pub(super) struct Pipe {
    name: String,
    reads: Receiver<io::Result<Vec<u8>>>,
    open_line: OpenLine,
    is_new: bool,
}

impl Pipe {
    pub fn open(mut pipe: impl Read + Send + 'static, name: String) -> Self {
        let (sender, reads) = mpsc::sync_channel(LOT_BYTES / READ_BYTES);
        std::thread::spawn(move || {
            let mut buffer = vec![0; READ_BYTES];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(0) => return,
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                    read if sender
                        .send(
                            read.as_ref()
                                .map(|&count| buffer[..count].to_vec())
                                .map_err(|cause| cause.kind().into()),
                        )
                        .is_err() =>
                    {
                        return;
                    }
                    _ => {}
                }
            }
        });
        Self { name, reads, open_line: OpenLine::default(), is_new: true }
    }
}

impl Source for Pipe {
    fn poll(&mut self, _: &dyn Fn(usize) -> bool) -> Result<Poll> {
        let first = self.reads.recv_timeout(PATIENCE);
        let (has_ended, mut text) = (matches!(first, Err(RecvTimeoutError::Disconnected)), Vec::new());
        for read in first.into_iter().chain(self.reads.try_iter().take(LOT_BYTES / READ_BYTES)) {
            self.open_line.push(&read.map_err(|cause| Error::system("read", &self.name, cause))?, &mut text);
        }
        if has_ended {
            text.append(&mut self.open_line.take());
        }
        let piece = (!text.is_empty()).then(|| Piece {
            channel: 0,
            text,
            starts_anew: std::mem::take(&mut self.is_new),
        });
        Ok(Poll { pieces: piece.into_iter().collect(), has_ended, ..Poll::default() })
    }

    fn position(&self) -> Position {
        Position::Unknown
    }

    fn drain(&mut self) -> Vec<Piece> {
        self.poll(&|_| true).unwrap_or_default().pieces
    }
}
