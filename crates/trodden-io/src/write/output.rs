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
    /// With links followed, so that they are not replaced by the file.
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
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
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
            output.scratch_file().map_err(|cause| output.failed(plain(cause)))?;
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

    /// The same, and the new file then outlasts a power cut.
    pub(crate) fn write_durably(&self, content: &[u8]) -> Result<()> {
        self.replace(|out| out.write_all(content), true)
    }

    fn replace(
        &self,
        content: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
        sync: bool,
    ) -> Result<()> {
        let write = || {
            if self.is_device() {
                return content(&mut File::options().append(true).open(&self.path)?);
            }
            let mut scratch = self.scratch_file()?;
            content(scratch.as_file_mut())?;
            if let Ok(old) = self.path.metadata() {
                scratch.as_file().set_permissions(old.permissions())?;
            }
            if sync {
                scratch.as_file().sync_all()?;
            }
            scratch.persist(&self.path).map_err(|failure| failure.error)?;
            // Only Unix can open a folder, to sync the new name.
            if sync && cfg!(unix) { File::open(self.folder())?.sync_all() } else { Ok(()) }
        };
        write().map_err(|cause| self.failed(cause))
    }

    /// A pipe or a device can only be written in place.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|about| !about.is_file())
    }

    /// A new file beside the output, with the permissions that any new file gets.
    fn scratch_file(&self) -> io::Result<NamedTempFile> {
        let create = |path: &Path| File::create_new(path);
        tempfile::Builder::new().prefix(Self::SCRATCH_PREFIX).make_in(self.folder(), create)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    fn failed(&self, cause: io::Error) -> Error {
        Error::Io { action: "write", name: self.name.clone(), cause }
    }
}
