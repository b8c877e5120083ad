use std::{
    collections::HashMap,
    fmt::Write as _,
    io::Write as _,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;

/// 2018-06-15T12:00:00Z.
pub const NOON: i64 = 1_529_064_000;

/// A scratch folder to run the command in.
pub struct Folder(tempfile::TempDir);

/// The table, the summary and the notes of a run that succeeded.
pub struct Outcome {
    pub csv: String,
    pub summary: Value,
    pub notes: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// `arguments` are split at spaces. `DATA/` stands for the folder of real recordings.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trodden"));
        let resolve = |word: &str| word.strip_prefix("DATA/").map_or(word.into(), real_data);
        command.current_dir(self.0.path()).args(arguments.split_whitespace().map(resolve));
        command
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Runs a command that must succeed and account for every row.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.succeed(&format!("{arguments} --summary .summary.json"));
        let summary: Value = serde_json::from_str(&self.read(".summary.json")).unwrap();
        let dropped: u64 =
            summary["rows_dropped"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
        assert_eq!(summary["rows_read"], summary["rows_used"].as_u64().unwrap() + dropped);
        let [csv, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { csv, summary, notes }
    }

    /// Runs a command that must end with `code`, no results, and a message that has all the `words`.
    #[track_caller]
    pub fn refuse(&self, arguments: &str, code: i32, words: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{arguments}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
    }
}

impl Outcome {
    pub fn column(&self, name: &str) -> Vec<String> {
        column(&self.csv, name)
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|text| text.parse().unwrap_or(f64::NAN)).collect()
    }

    pub fn count(&self, name: &str) -> u64 {
        self.summary[name].as_u64().unwrap()
    }

    pub fn dropped(&self, reason: &str) -> u64 {
        self.summary["rows_dropped"][reason].as_u64().unwrap_or(0)
    }
}

pub fn column(csv: &str, name: &str) -> Vec<String> {
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_deserialize::<HashMap<String, String>>();
    rows.map(|row| row.unwrap().remove(name).unwrap()).collect()
}

fn real_data(name: &str) -> PathBuf {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    std::env::var_os("TRODDEN_SHARED").map_or_else(beside, PathBuf::from).join("data").join(name)
}

/// The trips of a CSV file.
#[track_caller]
pub fn trips_of(text: impl AsRef<[u8]>) -> Outcome {
    Folder::with("in.csv", text).run("trips in.csv")
}

/// One fix of [`fleet`].
pub struct Row {
    pub object: &'static str,
    pub time: i64,
    pub lon: f64,
    pub lat: f64,
}

impl Row {
    /// The time of day in UTC.
    pub fn clock(&self) -> String {
        format!("{:02}:{:02}:{:02}", self.time / 3600 % 24, self.time / 60 % 60, self.time % 60)
    }

    pub fn plain(&self) -> String {
        format!("{},{},{},{}\n", self.object, self.time, self.lon, self.lat)
    }
}

/// Two vans that each drive east for 12 fixes, a minute apart, from [`NOON`].
pub fn fleet() -> Vec<Row> {
    let drive = |(object, lat)| {
        (0..12).map(move |step| Row {
            object,
            time: NOON + 60 * i64::from(step),
            lon: f64::from(-8600 + 5 * step) / 1000.0,
            lat,
        })
    };
    [("a", 41.125), ("b", 41.25)].into_iter().flat_map(drive).collect()
}

/// The [`fleet`] with each row written by `line`.
pub fn fleet_as(header: &str, line: impl Fn(&Row) -> String) -> String {
    fleet().iter().fold(header.to_owned(), |text, row| text + &line(row))
}

pub fn plain_fleet() -> String {
    fleet_as("object,time,lon,lat\n", Row::plain)
}

/// CSV of one object that is at each lon/lat in turn, `interval_s` apart.
pub fn track(interval_s: i64, positions: impl IntoIterator<Item = (f64, f64)>) -> String {
    let mut text = "object,time,lon,lat\n".to_owned();
    for (step, (lon, lat)) in (0..).zip(positions) {
        writeln!(text, "a,{},{lon},{lat}", NOON + step * interval_s).unwrap();
    }
    text
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// The same CSV with its rows in a scrambled order.
pub fn shuffled(csv: &str) -> String {
    let mut lines: Vec<(u64, &str)> = (0..).zip(csv.split_inclusive('\n')).collect();
    lines[1..].sort_by_key(|(number, _)| number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    lines.into_iter().map(|(_, line)| line).collect()
}
