//! Finds the files behind some paths, and opens each as a stream of plain bytes.

use std::{
    collections::HashMap,
    ffi::OsStr,
    fs::File,
    io::{self, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use trodden::Progress;

use super::{
    origin::{Origin, origins, stem_and_extension},
    rows::file::FileRows,
};
use crate::{Error, Result};

/// The files of a folder or an archive that are taken for data.
#[rustfmt::skip]
pub(super) const EXTENSIONS: [&str; 15] = [
    "csv", "tsv", "tab", "txt", "parquet", "geoparquet", "pq", "json", "ndjson", "jsonl", "geojson", "geojsonl", "gpx",
    "plt", "tra",
];
/// How the names start that macOS, Spark and Delta Lake give their own files and folders.
#[rustfmt::skip]
const BOOKKEEPING: [&str; 10] = [
    ".", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata", "_temporary", "_delta_log", "_spark_metadata",
    "_committed_", "_started_",
];
/// Enough to tell any format by.
const HEAD_BYTES: u64 = 512;
/// The most that is held in memory of a file that cannot be read as a stream.
pub(super) const HELD_LIMIT_BYTES: usize = 2 << 30;

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;
type ReadFile<'a> = dyn Fn(Source<'_>) -> Result<FileRows> + Sync + 'a;

/// One file, decompressed.
pub(super) struct Source<'a> {
    pub origin: Origin,
    /// Its first bytes, which `stream` yields again.
    pub head: Vec<u8>,
    pub stream: Stream<'a>,
    /// Set if it lies on disk as it is, so that a reader can seek in it.
    pub path: Option<&'a Path>,
    pub progress: &'a dyn Progress,
}

impl Source<'_> {
    /// All its bytes, for a format whose index is at the end.
    pub fn read_whole(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.stream.by_ref().take(HELD_LIMIT_BYTES as u64 + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::reading(&self.origin.name, cause))? > HELD_LIMIT_BYTES {
            let problem = format!(
                "it is over the limit of {} GiB for a stream; unpack it to a file",
                HELD_LIMIT_BYTES >> 30
            );
            return Err(Error::input(&self.origin.name, problem));
        }
        Ok(bytes)
    }
}

/// Calls `read` on every file that `paths` stand for, and returns the results in their order.
pub(super) fn read_all(
    paths: &[PathBuf],
    progress: &dyn Progress,
    read: &ReadFile<'_>,
) -> Result<Vec<FileRows>> {
    let mut files = Vec::new();
    let mut unread = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(keep_data_files(files_in(path)?, &path.display().to_string(), &mut unread)?);
        } else {
            files.push(path.clone());
        }
    }
    let sizes = files.iter().filter_map(|path| path.metadata().ok()).map(|about| about.len());
    progress.begin("Reading", sizes.sum());
    let alone = files.len() == 1 && !paths[0].is_dir();
    let read_file = |(path, origin): (&PathBuf, Origin)| {
        let rows = read_path(path, origin, progress, read);
        if rows.is_ok() || paths.contains(path) {
            rows
        } else {
            or_passed_over(rows, path, |file| vec![file])
        }
    };
    let read: Vec<_> = files.par_iter().zip(origins(&files, alone)).map(read_file).collect();
    Ok(read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().chain(unread).collect())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_bookkeeping(entry.file_name())) {
        let entry = entry.map_err(|cause| Error::reading(folder.display(), cause))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

fn is_bookkeeping(name: &OsStr) -> bool {
    BOOKKEEPING.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// A file with no extension, or whose name starts with an underscore, may be data or a tool's own. It is
/// read if it can be, and otherwise named in a warning.
fn or_passed_over<T>(rows: Result<T>, path: &Path, wrap: impl Fn(FileRows) -> T) -> Result<T> {
    let (stem, extension) = stem_and_extension(path);
    match rows {
        Err(error @ Error::Input { .. }) if extension.is_empty() || stem.starts_with('_') => {
            Ok(wrap(FileRows::PassedOver(error.message())))
        }
        rows => rows,
    }
}

/// Files of other kinds may be data too, so each gets an entry in `unread`.
fn keep_data_files(
    mut files: Vec<PathBuf>,
    container: &str,
    unread: &mut Vec<FileRows>,
) -> Result<Vec<PathBuf>> {
    let is_geolife = files.iter().any(|path| stem_and_extension(path).1 == "plt");
    files.retain(|path| {
        let (stem, extension) = stem_and_extension(path);
        let is_note = ["readme", "license", "licence"].contains(&stem.to_lowercase().as_str());
        let is_label_file = is_geolife && stem == "labels";
        let may_be_data =
            EXTENSIONS.contains(&extension.as_str()) || ["zip", ""].contains(&extension.as_str());
        if !may_be_data && !is_note {
            unread
                .push(FileRows::PassedOver(format!("{}, which is of no known kind", path.display()).into()));
        }
        may_be_data && !is_note && !is_label_file
    });
    if files.is_empty() {
        let problem = format!("it holds no file that ends in .{}", EXTENSIONS.join(", ."));
        return Err(Error::input(container, problem + "; convert other formats first"));
    }
    Ok(files)
}

fn read_path(
    path: &Path,
    origin: Origin,
    progress: &dyn Progress,
    read: &ReadFile<'_>,
) -> Result<Vec<FileRows>> {
    let name = origin.name.clone();
    let failed = |cause| Error::reading(&name, cause);
    let raw: Stream<'_> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(failed)?) };
    let on_disk = (path != "-" && path.is_file()).then_some(path);
    let mut source = open(origin, Box::new(Metered { inner: raw, progress }), on_disk, progress)?;
    if !source.head.starts_with(b"PK\x03\x04") {
        return Ok(vec![read(source)?]);
    }
    if let Some(path) = source.path {
        let file = Metered { inner: File::open(path).map_err(failed)?, progress };
        return read_archive(io::BufReader::new(file), &source.origin, progress, read);
    }
    read_archive(Cursor::new(source.read_whole()?), &source.origin, progress, read)
}

fn read_archive(
    file: impl Read + Seek + Send,
    outer: &Origin,
    progress: &dyn Progress,
    read: &ReadFile<'_>,
) -> Result<Vec<FileRows>> {
    let failed = |cause| Error::reading(&outer.name, cause);
    let mut archive = zip::ZipArchive::new(file).map_err(failed)?;
    let entries: Vec<PathBuf> = archive
        .file_names()
        .map(|name| Ok(PathBuf::from(&*name?)))
        .collect::<std::result::Result<_, _>>()
        .map_err(failed)?;
    let index_of: HashMap<PathBuf, usize> = entries.iter().cloned().zip(0..).collect();
    let is_shown = |path: &PathBuf| {
        let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        !is_folder && !path.iter().any(|name| name != "." && is_bookkeeping(name))
    };
    let mut unread = Vec::new();
    let mut members =
        keep_data_files(entries.into_iter().filter(is_shown).collect(), &outer.name, &mut unread)?;
    members.sort();
    let origins = origins(&members, members.len() == 1 && outer.object.is_empty());
    let read_member = |(member, mut origin): (&PathBuf, Origin)| {
        origin.name = format!("{}/{}", outer.name, origin.name);
        let stream = Box::new(archive.by_index(index_of[member]).map_err(failed)?);
        let source = open(origin, stream, None, progress)?;
        if source.head.starts_with(b"PK\x03\x04") {
            return Err(Error::input(
                &source.origin.name,
                "it is an archive inside an archive; unpack it first",
            ));
        }
        or_passed_over(read(source), member, |file| file)
    };
    members.iter().zip(origins).map(read_member).chain(unread.into_iter().map(Ok)).collect()
}

/// Takes off a layer of gzip or zstd, which their first bytes give away.
fn open<'a>(
    origin: Origin,
    raw: Stream<'a>,
    path: Option<&'a Path>,
    progress: &'a dyn Progress,
) -> Result<Source<'a>> {
    let failed = |cause| Error::reading(&origin.name, cause);
    let (head, stream) = peek(raw).map_err(failed)?;
    let unpacked: Stream<'a> = match *head {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(stream)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::new(stream).map_err(failed)?),
        _ => return Ok(Source { origin, head, stream, path, progress }),
    };
    let (head, stream) = peek(unpacked).map_err(failed)?;
    Ok(Source { origin, head, stream, path: None, progress })
}

fn peek(mut stream: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Reports the bytes that pass through it as progress.
struct Metered<'a, R> {
    inner: R,
    progress: &'a dyn Progress,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.progress.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
