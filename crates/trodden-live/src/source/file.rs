//! A file that may grow, be cut back, or be renamed and replaced.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use same_file::Handle;

use super::{PATIENCE, POLL_BYTES, Piece, Poll, Position, Source, lines::OpenLine, pipe::Pipe, rotation};
use crate::{Error, Result};

const TAIL_BYTES: u64 = 256;
/// No more files are held open. Later ones are found by their names.
const MOST_SUCCESSORS: usize = 32;
/// A writer may go on with a file for a moment after it was renamed.
const GRACE: Duration = Duration::from_secs(1);

struct Log {
    path: PathBuf,
    follow: bool,
    reading: Reading,
    /// The files that have had its name since, oldest first. They are held open, so they are read wherever they go.
    successors: Vec<Handle>,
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
        successors: Vec::new(),
        warnings: Vec::new(),
    };
    if let Position::File { offset, tail } = position {
        match Reading::resumed(path, *offset, tail) {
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

    /// Finds the file that holds `tail` before `offset`. It may have been renamed or copied.
    fn resumed(path: &Path, offset: u64, tail: &[u8]) -> Option<Self> {
        let resume = |path: PathBuf| {
            let mut reading = Self::new(File::open(path).ok()?, offset, tail.to_vec());
            reading.is_intact().ok()?.then_some(reading)
        };
        let rotated = rotation::rotated_files(path).map(|(path, _)| path);
        std::iter::once(path.to_owned()).chain(rotated).chain(rotation::neighbours(path)).find_map(resume)
    }

    fn bytes_before_offset(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let count = self.offset.min(TAIL_BYTES);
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
        let mut bytes = Vec::with_capacity(POLL_BYTES);
        let mut piece = Piece { starts_anew: self.offset == 0, ..Piece::default() };
        self.file.seek(SeekFrom::Start(self.read_bytes))?;
        if (&self.file).take(POLL_BYTES as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(None);
        }
        let whole = self.open_line.push(&bytes, &mut piece.text);
        if whole > 0 {
            self.offset = self.read_bytes + whole as u64;
            self.tail = self.bytes_before_offset()?;
        }
        self.read_bytes += bytes.len() as u64;
        self.last_growth = Instant::now();
        Ok(Some(piece))
    }
}

impl Log {
    fn look(&mut self) -> io::Result<Poll> {
        let mut poll = Poll::default();
        if !self.reading.is_intact()? {
            self.go_on_after_cut()?;
        }
        self.note_successor()?;
        loop {
            if let Some(piece) = self.reading.read()? {
                poll.pieces.push(piece);
            } else if let Some(successor) = self.next_file()? {
                poll.pieces.extend(self.open_line());
                self.reading = Reading::new(successor, 0, Vec::new());
                continue;
            } else if self.follow {
                std::thread::sleep(PATIENCE);
            } else {
                poll.has_ended = true;
            }
            return Ok(Poll { warnings: std::mem::take(&mut self.warnings), ..poll });
        }
    }

    /// A log that is rotated by copying it and cutting it back has its unread rest in the copy.
    fn go_on_after_cut(&mut self) -> io::Result<()> {
        let Reading { offset, tail, .. } = &self.reading;
        if let Some(copy) = Reading::resumed(&self.path, *offset, tail).filter(|_| *offset > 0) {
            self.reading = copy;
        } else {
            let name = self.path.display();
            self.warnings.push(format!("{name} was cut back or rewritten, and is read from its start"));
            self.reading = Reading::new(self.reading.file.try_clone()?, 0, Vec::new());
        }
        Ok(())
    }

    fn is_known(&self, file: &Handle) -> io::Result<bool> {
        Ok(self.successors.contains(file) || *file == Handle::from_file(self.reading.file.try_clone()?)?)
    }

    /// Opens the file that now has the log's name, if it is new, and any that had it since the last look.
    fn note_successor(&mut self) -> io::Result<()> {
        let named = match Handle::from_path(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
            opened => opened?,
        };
        if self.successors.len() >= MOST_SUCCESSORS || self.is_known(&named)? {
            return Ok(());
        }
        let newest = rotation::age_of(self.successors.last().map_or(&self.reading.file, Handle::as_file));
        let mut between = Vec::new();
        for (path, is_compressed) in rotation::rotated_files(&self.path) {
            let Ok(file) = Handle::from_path(&path) else { continue };
            let age = rotation::age_of(file.as_file());
            // A compressed file is made late, but keeps the time of its last line.
            let is_later =
                if is_compressed { age.map(|age| age.1) > newest.map(|age| age.1) } else { age > newest };
            if !is_later || file == named || self.is_known(&file)? {
                continue;
            }
            if is_compressed {
                self.warnings
                    .push(format!("{} was compressed before it was read, and is left out", path.display()));
            } else {
                between.push((age, file));
            }
        }
        between.sort_by_key(|(age, _)| *age);
        self.successors.extend(between.into_iter().map(|(_, file)| file).chain([named]));
        Ok(())
    }

    /// The file to go on with, once the writer has left the one that is being read.
    fn next_file(&mut self) -> io::Result<Option<File>> {
        let has_moved_on = match &*self.successors {
            [] => return Ok(None),
            [only] => only.as_file().metadata()?.len() > 0 && self.reading.last_growth.elapsed() >= GRACE,
            _ => true,
        };
        (has_moved_on || !self.follow).then(|| self.successors.remove(0).as_file().try_clone()).transpose()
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
