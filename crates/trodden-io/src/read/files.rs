//! Reads files, folders and archives.

use std::path::PathBuf;

use trodden::Progress;

use super::{formats, input::Input, options::ReadOptions, origin::display_name, roles::Role, source};
use crate::Result;

/// Reads files, folders and archives, in parallel. The path `-` is standard input.
///
/// # Errors
/// If a file cannot be read, is ambiguous, is mostly unreadable, or if no fix is left. The message
/// names the place and the remedy.
pub fn read(paths: &[PathBuf], options: &ReadOptions, progress: &dyn Progress) -> Result<Input> {
    let everything = paths.iter().map(|path| display_name(path)).collect::<Vec<_>>().join(", ");
    let files = source::read_all(paths, progress, &|mut source| {
        if options.ignores(Role::Object) {
            source.origin.object.clear();
        }
        formats::read(source, options)
    })?;
    Input::of(files, &everything)
}
