//! Finds the files that a log has been rotated into.

use std::{
    fs::File,
    path::{Path, PathBuf},
    time::SystemTime,
};

const COMPRESSED: [&str; 5] = [".gz", ".zst", ".bz2", ".xz", ".zip"];

/// All files in the folder of `path`.
pub(super) fn neighbours(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = std::path::absolute(path).ok().and_then(|path| path.parent()?.read_dir().ok());
    folder.into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| path.is_file())
}

/// What orders the files of a log: when each was made or, where that is not kept, last written.
pub(super) fn age_of(file: &File) -> Option<(SystemTime, SystemTime)> {
    let metadata = file.metadata().ok()?;
    let written = metadata.modified().ok()?;
    Some((metadata.created().unwrap_or(written), written))
}

/// The rotated files of the log at `path`, each with whether it is compressed.
pub(super) fn rotated_files(path: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
    let log_name = path.file_name().unwrap_or_default().to_string_lossy();
    neighbours(path).filter_map(move |other| {
        let name = other.file_name()?.to_str()?;
        let plain = COMPRESSED.iter().find_map(|ending| name.strip_suffix(ending));
        let is_compressed = plain.is_some();
        is_rotated_name(plain.unwrap_or(name), &log_name).then_some((other, is_compressed))
    })
}

/// Whether `name` is the log's with a number or a date, before or after the extension.
fn is_rotated_name(name: &str, log_name: &str) -> bool {
    let (stem, extension) = log_name.rfind('.').map_or((log_name, ""), |dot| log_name.split_at(dot));
    let is_number_or_date = |mark: &str| {
        mark.starts_with(['.', '-', '_'])
            && mark.contains(|letter: char| letter.is_ascii_digit())
            && mark.chars().all(|letter| letter.is_ascii_digit() || ".-_:TZ".contains(letter))
    };
    // `fleet-2.csv` is more likely another feed than a rotated one.
    let is_date = |mark: &str| is_number_or_date(mark) && (mark.starts_with('.') || mark.len() > 6);
    name.strip_prefix(log_name).is_some_and(is_number_or_date)
        || name.strip_circumfix(stem, extension).is_some_and(is_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotated_names_are_told_from_other_files() {
        for name in ["fleet.csv.1", "fleet.csv-20270105", "fleet.2.csv", "fleet-2027-01-05T10:00.csv"] {
            assert!(is_rotated_name(name, "fleet.csv"), "{name}");
        }
        for name in ["fleet.csv", "fleet.csv.bak", "fleet2.csv", "fleet-2.csv", "fleet.state", "other.csv.1"]
        {
            assert!(!is_rotated_name(name, "fleet.csv"), "{name}");
        }
    }
}
