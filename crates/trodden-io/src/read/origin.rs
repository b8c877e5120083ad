//! What the path of a file says about its rows.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

const COMPRESSED: [&str; 4] = ["gz", "gzip", "zst", "zstd"];

/// Where some rows come from.
#[derive(Debug, Clone, Default)]
pub(super) struct Origin {
    /// The file's name, as messages show it.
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

pub(super) fn display_name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

pub(super) fn stem_and_extension(path: &Path) -> (String, String) {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = path.file_stem().unwrap_or_default();
    if COMPRESSED.contains(&extension.as_str()) {
        return stem_and_extension(Path::new(stem));
    }
    (stem.to_string_lossy().into_owned(), extension)
}

/// Among several files, each is an object until its columns say otherwise.
pub(super) fn origins(paths: &[PathBuf], alone: bool) -> Vec<Origin> {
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
