//! The folder that lets a watch go on where it was stopped.

use std::{
    borrow::Cow,
    collections::{BTreeMap, VecDeque},
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use trodden::{Watch, WatchOptions, record, stored::is_count};
use trodden_io::{Output, Stored};

use crate::{
    Error, Result,
    alerts::Alert,
    reader::Kept,
    records::{v1, v2},
    source::Position,
};

const LATEST: &str = "checkpoint";
const PREVIOUS: &str = "checkpoint.previous";
const NEXT: &str = "checkpoint.next";

/// The state after some line of the source, and where the next one is.
#[derive(Debug)]
pub(crate) struct Checkpoint<'a> {
    pub position: Position,
    pub reader: Kept,
    /// The alerts so far, by kind, and the trips that were scored.
    pub counts: BTreeMap<String, u64>,
    /// The latest, for the server's clients.
    pub recent_alerts: VecDeque<Alert>,
    /// The alerts that the output has not taken.
    pub unwritten_alerts: Vec<Alert>,
    pub watch: Cow<'a, Watch>,
}

impl Stored for Checkpoint<'_> {
    const NOUN: &'static str = "checkpoint";
    const REMEDY: &'static str = "remove it to go on from the one before, if the folder has a checkpoint.previous, or else from the start";
    const MAGIC: [u8; 8] = *b"TRODDENC";
    type Format1 = v1::Checkpoint;
}

impl Checkpoint<'_> {
    /// The checkpoint of a feed that has had no line.
    pub fn empty(options: WatchOptions) -> Self {
        Self {
            position: Position::Unknown,
            reader: Kept::default(),
            counts: BTreeMap::new(),
            recent_alerts: VecDeque::new(),
            unwritten_alerts: Vec::new(),
            watch: Cow::Owned(Watch::new(options)),
        }
    }

    fn is_sound(&self) -> bool {
        self.counts.values().copied().all(is_count) && self.position.is_sound()
    }
}

record!(Checkpoint<'_> => v2::Checkpoint {
    position, reader, counts, recent_alerts, unwritten_alerts, watch,
} if Self::is_sound);

pub(crate) struct StateFolder {
    path: PathBuf,
    /// The system releases it when the process ends, however it does.
    _lock: File,
}

impl StateFolder {
    pub fn lock(path: &Path) -> Result<Self> {
        let failed = |cause| Error::system("write", path.display(), cause);
        let mut builder = fs::DirBuilder::new();
        // It holds locations.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path).map_err(failed)?;
        let lock = File::options().create(true).append(true).open(path.join("lock")).map_err(failed)?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::Error(cause) => failed(cause),
            TryLockError::WouldBlock => Error::Stopped(format!(
                "another watch is using {}; stop it, or choose another --state",
                path.display()
            )),
        })?;
        for entry in path.read_dir().map_err(failed)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(Output::SCRATCH_PREFIX) {
                fs::remove_file(entry.path()).map_err(failed)?;
            }
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn load(&self) -> Result<Option<Checkpoint<'static>>> {
        let newest =
            [LATEST, PREVIOUS].map(|name| self.path.join(name)).into_iter().find(|path| path.exists());
        Ok(newest.map(|path| Checkpoint::load(&path)).transpose()?)
    }

    /// At every moment, [`Self::load`] would find a whole checkpoint.
    pub fn save(&self, checkpoint: &Checkpoint<'_>) -> Result<()> {
        let [latest, previous, next] = [LATEST, PREVIOUS, NEXT].map(|name| self.path.join(name));
        let rotate = || -> io::Result<()> {
            if latest.exists() {
                fs::rename(&latest, previous)?;
            }
            fs::rename(&next, &latest)?;
            if cfg!(unix) { File::open(&self.path)?.sync_all() } else { Ok(()) }
        };
        let saved = Output::new(&next).and_then(|output| checkpoint.save(&output)).map_err(Error::from);
        saved
            .and_then(|()| rotate().map_err(|cause| Error::system("write", latest.display(), cause)))
            .map_err(|error| {
                Error::Stopped(format!(
                    "{error}; the last good checkpoint is kept, and a restart goes on from it"
                ))
            })
    }
}
