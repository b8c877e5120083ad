//! A file that may grow, be cut back, or be renamed and replaced.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use same_file::Handle;

use super::{LOT_BYTES, PATIENCE, Piece, Poll, Position, Source, lines::OpenLine, stdin::Pipe};
use crate::{Error, Result};

const TAIL_BYTES: u64 = 256;
/// A writer may go on with a file for a moment after it was renamed.
const GRACE: Duration = Duration::from_secs(1);

struct Log {
    path: PathBuf,
    follow: bool,
    reading: Reading,
    warnings: Vec<String>,
}

/// The way through one file, whatever it is called by now.
struct Reading {
    file: File,
    /// The end of the last whole line, and the bytes before it.
    offset: u64,
    tail: Vec<u8>,
    read_bytes: u64,
    open_line: OpenLine,
    last_growth: Instant,
}

pub(super) fn open(path: &Path, follow: bool, position: &Position) -> Result<Box<dyn Source>> {
    let failed = |cause| Error::system("read", path.display(), cause);
    let file = File::open(path).map_err(failed)?;
    if !file.metadata().map_err(failed)?.is_file() {
        return Ok(Box::new(Pipe::open(file, path.display().to_string())));
    }
    let mut log = Log {
        path: path.to_owned(),
        follow,
        reading: Reading::new(file, 0, Vec::new()),
        warnings: Vec::new(),
    };
    if let Position::File { offset, tail } = position {
        // It may have been rotated meanwhile.
        let folder = std::path::absolute(path).ok().and_then(|path| path.parent()?.read_dir().ok());
        let others =
            folder.into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_file());
        let resume = |path: PathBuf| {
            let mut reading = Reading::new(File::open(path).ok()?, *offset, tail.clone());
            reading.is_intact().ok()?.then_some(reading)
        };
        match std::iter::once(path.to_owned()).chain(others).find_map(resume) {
            Some(reading) => log.reading = reading,
            None => log.warnings.push(format!(
                "{} is not the file of the checkpoint, nor is any beside it; it is read from its start, and any rest of the old one is lost",
                path.display()
            )),
        }
    }
    Ok(Box::new(log))
}

impl Reading {
    fn new(file: File, offset: u64, tail: Vec<u8>) -> Self {
        Self {
            file,
            offset,
            tail,
            read_bytes: offset,
            open_line: OpenLine::default(),
            last_growth: Instant::now(),
        }
    }

    fn bytes_before_offset(&mut self) -> io::Result<Vec<u8>> {
        let (mut bytes, count) = (Vec::new(), self.offset.min(TAIL_BYTES));
        self.file.seek(SeekFrom::Start(self.offset - count))?;
        (&self.file).take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether the file still holds what was last read from it.
    fn is_intact(&mut self) -> io::Result<bool> {
        Ok(self.bytes_before_offset()? == self.tail && self.file.metadata()?.len() >= self.read_bytes)
    }

    /// `None` at the end.
    fn read(&mut self) -> io::Result<Option<Piece>> {
        let (mut bytes, mut piece) =
            (Vec::with_capacity(LOT_BYTES), Piece { starts_anew: self.offset == 0, ..Piece::default() });
        self.file.seek(SeekFrom::Start(self.read_bytes))?;
        if (&self.file).take(LOT_BYTES as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(None);
        }
        let whole = self.open_line.push(&bytes, &mut piece.text);
        if whole > 0 {
            self.offset = self.read_bytes + whole as u64;
            self.tail = self.bytes_before_offset()?;
        }
        (self.read_bytes, self.last_growth) = (self.read_bytes + bytes.len() as u64, Instant::now());
        Ok(Some(piece))
    }
}

impl Log {
    fn look(&mut self) -> io::Result<Poll> {
        let mut poll = Poll { warnings: std::mem::take(&mut self.warnings), ..Poll::default() };
        if !self.reading.is_intact()? {
            poll.warnings.push(format!(
                "{} was cut back or rewritten, and is read from its start",
                self.path.display()
            ));
            self.reading = Reading::new(self.reading.file.try_clone()?, 0, Vec::new());
        }
        if let Some(piece) = self.reading.read()? {
            poll.pieces.push(piece);
        } else if let Some(successor) = self.successor()? {
            poll.pieces.extend(self.open_line());
            self.reading = Reading::new(successor, 0, Vec::new());
        } else if self.follow {
            std::thread::sleep(PATIENCE);
        } else {
            poll.has_ended = true;
        }
        Ok(poll)
    }

    /// The file that has taken the name of the one that is being read.
    fn successor(&self) -> io::Result<Option<File>> {
        let named = match File::open(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let is_new =
            Handle::from_file(named.try_clone()?)? != Handle::from_file(self.reading.file.try_clone()?)?;
        let has_moved_on = named.metadata()?.len() > 0 && self.reading.last_growth.elapsed() >= GRACE;
        Ok((is_new && (has_moved_on || !self.follow)).then_some(named))
    }
}

impl Source for Log {
    fn poll(&mut self, _: &dyn Fn(usize) -> bool) -> Result<Poll> {
        self.look().map_err(|cause| Error::system("read", self.path.display(), cause))
    }

    fn position(&self) -> Position {
        Position::File { offset: self.reading.offset, tail: self.reading.tail.clone() }
    }

    fn open_line(&mut self) -> Option<Piece> {
        Some(Piece { text: self.reading.open_line.take(), ..Piece::default() })
            .filter(|piece| !piece.text.is_empty())
    }
}
