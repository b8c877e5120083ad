//! Finds the files behind some paths, and opens each as a stream of plain bytes.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use trodden::Progress;

use super::{chunk::FileRows, formats};
use crate::{Error, Result};

const COMPRESSED: [&str; 4] = ["gz", "gzip", "zst", "zstd"];
/// Enough to tell any format by.
const HEAD_BYTES: u64 = 512;

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;
type ReadFile<'a> = dyn Fn(Source<'_>) -> Result<FileRows> + Sync + 'a;

/// Where some rows come from.
#[derive(Debug, Clone, Default)]
pub(super) struct Origin {
    /// As messages show it.
    pub name: String,
    /// The last extension that is not a compression's, in lower case.
    pub extension: String,
    /// The file name without extensions.
    pub stem: String,
    /// The object and the trip of rows that name none. Empty if the path says nothing of them.
    pub object: String,
    pub trip: String,
    /// Columns that stand in the path, as in `day=2020-12-01/part-0.parquet`, with their values.
    pub partitions: Vec<(String, String)>,
    /// Differs between the files of one input.
    pub salt: u64,
}

/// A quick hash of `values`, the same in every release.
pub(super) fn fold(seed: u64, values: impl Iterator<Item = u64>) -> u64 {
    values.fold(seed, |hash, value| (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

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

pub(super) fn display_name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// Calls `read` on every file that `paths` stand for, and returns the results in their order.
pub(super) fn read_all(
    paths: &[PathBuf],
    progress: &dyn Progress,
    read: &ReadFile<'_>,
) -> Result<Vec<FileRows>> {
    let (mut files, mut unread) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() {
            files.extend(keep_data_files(files_in(path)?, &path.display().to_string(), &mut unread)?);
        } else {
            files.push(path.clone());
        }
    }
    progress.begin(
        "Reading",
        files.iter().filter_map(|path| path.metadata().ok()).map(|about| about.len()).sum(),
    );
    let alone = files.len() == 1 && !paths[0].is_dir();
    let jobs = files.par_iter().zip(origins(&files, alone));
    let read: Vec<_> = jobs.map(|(path, origin)| read_path(path, origin, progress, read)).collect();
    Ok(read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().chain(unread).collect())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(|cause| Error::reading(folder.display(), cause))?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// Names that tools give their own side files: `.DS_Store`, `_SUCCESS`, `__MACOSX`.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'_'))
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
        let is_known = formats::EXTENSIONS.contains(&extension.as_str()) || extension == "zip";
        if !is_known && !is_note && !extension.is_empty() {
            unread.push(FileRows {
                name: path.display().to_string(),
                is_passed_over: true,
                ..FileRows::default()
            });
        }
        is_known && !is_note && !is_label_file
    });
    if files.is_empty() {
        let problem = format!("it holds no file that ends in .{}", formats::EXTENSIONS.join(", ."));
        return Err(Error::input(container, problem + "; convert other formats first"));
    }
    Ok(files)
}

fn stem_and_extension(path: &Path) -> (String, String) {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = path.file_stem().unwrap_or_default();
    if COMPRESSED.contains(&extension.as_str()) {
        return stem_and_extension(Path::new(stem));
    }
    (stem.to_string_lossy().into_owned(), extension)
}

/// Among several files, each is an object until its columns say otherwise.
fn origins(paths: &[PathBuf], alone: bool) -> Vec<Origin> {
    let stems: HashSet<String> = paths.iter().map(|path| stem_and_extension(path).0).collect();
    let origin = |path: &PathBuf| {
        let (stem, extension) = stem_and_extension(path);
        let partitions = partitions(path);
        let (object, trip) = if extension == "plt" {
            let whole = std::path::absolute(path).unwrap_or_default();
            let mut folders =
                whole.iter().rev().skip(1).filter(|name| !name.eq_ignore_ascii_case("trajectory"));
            (folders.next().unwrap_or_default().to_string_lossy().into_owned(), stem.clone())
        } else if alone || stem.starts_with("part-") || !partitions.is_empty() {
            Default::default()
        } else if stems.len() == paths.len() {
            (stem.clone(), String::new())
        } else {
            (path.display().to_string(), String::new())
        };
        let name = display_name(path);
        let salt = if alone { 0 } else { fold(0, name.bytes().map(u64::from)) >> 1 };
        Origin { name, extension, stem, object, trip, partitions, salt }
    };
    paths.iter().map(origin).collect()
}

fn partitions(path: &Path) -> Vec<(String, String)> {
    let folders = path.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
    let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    folders
        .map(|(name, value)| (decode(name), decode(value).replace("__HIVE_DEFAULT_PARTITION__", "")))
        .collect()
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
    let mut bytes = Vec::new();
    source.stream.read_to_end(&mut bytes).map_err(failed)?;
    read_archive(Cursor::new(bytes), &source.origin, progress, read)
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
    let index_of: std::collections::HashMap<PathBuf, usize> = entries.iter().cloned().zip(0..).collect();
    let is_shown = |path: &PathBuf| !path.iter().any(|name| name != "." && is_hidden(name));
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
        read(source)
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
