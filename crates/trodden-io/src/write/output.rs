use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// A file to be written. Until [`Output::write`] succeeds, what was there stays as it was.
#[derive(Debug, Clone)]
pub struct Output {
    name: String,
    /// The path with links followed, so that they are not replaced by the file.
    path: PathBuf,
}

impl Output {
    /// How the name starts of the file that is being written. A process that is killed may leave one.
    pub const SCRATCH_PREFIX: &str = ".trodden-";

    /// Checks that `path` can be written, before any long work.
    ///
    /// # Errors
    /// If it cannot.
    pub fn new(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."));
        let in_folder = || Ok(folder.canonicalize()?.join(path.file_name().unwrap_or_default()));
        let resolved = path
            .canonicalize()
            .or_else(|_: io::Error| in_folder())
            .unwrap_or_else(|_: io::Error| path.into());
        let output = Self { name: path.display().to_string(), path: resolved };
        if output.path.is_dir() {
            return Err(output.failed(io::ErrorKind::IsADirectory.into()));
        }
        if !output.is_device() {
            // The cause would name the scratch file.
            let plain = |cause: io::Error| match cause.kind() {
                kind @ io::ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
                kind => kind.into(),
            };
            output.scratch_file(false).map_err(|cause| output.failed(plain(cause)))?;
        }
        Ok(output)
    }

    /// The path as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the file will be, with links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with what `content` writes.
    ///
    /// # Errors
    /// If `content` or the system fails. No partial file is left.
    pub fn write(&self, content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
        self.replace(content, false)
    }

    /// The same for a model or a checkpoint. It outlasts a power cut and, since it holds real locations,
    /// only its owner can read it.
    pub(crate) fn write_stored(
        &self,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        self.replace(content, true)
    }

    fn replace(
        &self,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
        is_stored: bool,
    ) -> Result<()> {
        let write = || {
            if self.is_device() {
                return content(&mut File::options().append(true).open(&self.path)?);
            }
            let mut scratch = self.scratch_file(is_stored)?;
            content(scratch.as_file_mut())?;
            if !is_stored && let Ok(old) = self.path.metadata() {
                scratch.as_file().set_permissions(old.permissions())?;
            }
            if is_stored {
                scratch.as_file().sync_all()?;
            }
            scratch.persist(&self.path).map_err(|failure| failure.error)?;
            // Only Unix can open a folder, to sync the new name.
            if is_stored && cfg!(unix) { File::open(self.folder())?.sync_all() } else { Ok(()) }
        };
        write().map_err(|cause| self.failed(cause))
    }

    /// A pipe or a device can only be written in place.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|about| !about.is_file())
    }

    /// A new file beside the output. Unless it is private, it has the permissions that any new file gets.
    fn scratch_file(&self, is_private: bool) -> io::Result<NamedTempFile> {
        let mut options = File::options();
        options.write(true).create_new(true);
        if is_private {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let create = |path: &Path| options.open(path);
        tempfile::Builder::new().prefix(Self::SCRATCH_PREFIX).make_in(self.folder(), create)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Io { action: "write", name: self.name.clone(), cause }
    }
}
