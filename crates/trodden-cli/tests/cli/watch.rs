use std::{
    collections::BTreeSet,
    fs::File,
    io::Write,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::{
    models::with_model,
    support::{Folder, gzip},
};

pub const SETTLED: &str = "--radius 80m --life 1h --gap 1min --max-speed 40m/s";

/// A folder with `feed.csv`.
pub fn with_feed(fares: usize) -> Folder {
    let folder = Folder::new();
    folder.succeed(&format!("simulate --trips {fares} --objects 30 --stands 4 -o feed.csv"));
    folder
}

pub fn records(ndjson: &str) -> Vec<Value> {
    ndjson.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_mins(1), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A watch in the background, whose output goes to `alerts` and `notes`. Dropping it kills it.
pub struct Running(pub Child);

impl Running {
    pub fn start(folder: &Folder, mut command: Command) -> Self {
        let log = |name| File::options().create(true).append(true).open(folder.path(name)).unwrap();
        Self(command.stdin(Stdio::piped()).stdout(log("alerts")).stderr(log("notes")).spawn().unwrap())
    }

    #[track_caller]
    pub fn terminate(mut self) {
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().unwrap();
        wait_until(|| self.0.try_wait().unwrap().is_some());
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// Kills a watch at random moments, lets it finish, and holds it against an unbroken one.
pub fn survives_kills(folder: &Folder, watch: &str, kills: u64, longest_ms: u64) {
    let whole = folder.run(&format!("{watch} -o whole.geojson"));
    let broken = format!("{watch} -o broken.geojson --state state --checkpoint-every 0.001s");
    let checkpoint = || std::fs::read(folder.path("state/checkpoint")).unwrap_or_default();
    for kill in 0..kills {
        let before = checkpoint();
        let mut running = Running::start(folder, folder.command(&broken));
        // However slow the machine, the first runs get somewhere.
        if kill < 3 {
            wait_until(|| checkpoint() != before || running.0.try_wait().unwrap().is_some());
        } else {
            let random_ms = (kill.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) % longest_ms;
            std::thread::sleep(Duration::from_millis(random_ms));
        }
    }
    let last = folder.run(&broken);
    assert_eq!(folder.read("whole.geojson"), folder.read("broken.geojson"));
    assert_eq!(whole.summary, last.summary);
    let all = folder.read("alerts") + &last.csv;
    assert!(
        whole.csv.lines().count() > 5 && all.lines().collect::<BTreeSet<_>>() == whole.csv.lines().collect()
    );
    let notes = folder.read("notes") + &last.notes;
    let rows = |note: &str| {
        note.split_once("checkpoint, after ")?.1.replace(',', "").split(' ').next()?.parse().ok()
    };
    let resumed_at: BTreeSet<u64> = notes.lines().filter_map(rows).collect();
    assert!(resumed_at.range(1..whole.count("rows_read")).next().is_some(), "{resumed_at:?}");
}

#[test]
fn a_file_in_time_order_gives_the_corridors_of_a_file_run_as_csv_or_ndjson() {
    let folder = with_feed(600);
    folder.succeed("simulate --trips 600 --objects 30 --stands 4 -o feed.ndjson");
    let expected = folder.run(&format!("corridors feed.csv {SETTLED} -o file.geojson"));
    for source in ["feed.csv", "feed.ndjson"] {
        let live = folder.run(&format!("watch {source} {SETTLED} -o live.geojson"));
        assert_eq!(folder.read("live.geojson"), folder.read("file.geojson"));
        assert_eq!(live.summary["rows_dropped"], expected.summary["rows_dropped"]);
    }
}

#[test]
fn bad_lines_are_counted_and_change_nothing_else() {
    let folder = with_feed(100);
    let (feed, clean) =
        (folder.read("feed.csv"), folder.run(&format!("watch feed.csv {SETTLED} -o clean.geojson")));
    let lines: Vec<&str> = feed.split_inclusive('\n').collect();
    let long = "x".repeat(6 << 20) + "\n";
    let bad = [
        lines[0],
        lines[1],
        lines[3999],
        "\"oops,1,2\n",
        "cab-1,4000000000,-35,35,1\n",
        "cab-1,,-35,35,1\n",
        &long,
    ];
    let text = [
        lines[..4000].concat().as_bytes(),
        bad.concat().as_bytes(),
        b"\xff,1,2,3,1\n",
        lines[4000..].concat().as_bytes(),
    ]
    .concat();
    folder.write("feed.csv", text);
    let messy = folder.run(&format!("watch feed.csv {SETTLED} -o messy.geojson"));
    assert_eq!(folder.read("messy.geojson"), folder.read("clean.geojson"));
    let reasons = ["late", "repeated_time", "unreadable", "far_future", "no_time"];
    assert_eq!(reasons.map(|reason| messy.dropped(reason)), [1, 1, 3, 1, 1]);
    assert_eq!(messy.count("rows_read"), clean.count("rows_read") + 7);
}

#[test]
fn what_is_no_feed_is_refused_with_the_remedy() {
    let folder = with_feed(10);
    folder.write("feed.gz", gzip(&folder.read("feed.csv")));
    folder.refuse("watch feed.gz", 1, &["zcat"]);
    folder.refuse("watch feed.csv --time none", 1, &["needs times"]);
    folder.refuse("watch feed.csv --lon east", 1, &["no column `east`"]);
    folder.refuse("watch feed.csv -o feed.csv", 2, &["is an input"]);
    folder.write("array.json", "[\n {\"lon\": 1}\n]");
    folder.refuse("watch array.json", 1, &["jq -c"]);
    folder.write("empty.csv", "");
    folder.refuse("watch empty.csv", 1, &["no rows"]);
}

#[test]
fn kills_at_random_moments_change_neither_corridors_nor_counts_nor_alerts() {
    survives_kills(&with_feed(8000), "watch feed.csv --max-clusters 3000", 50, 120);
}

#[test]
fn finished_trips_get_the_scores_and_reasons_of_a_file_run() {
    let folder = with_feed(600);
    let ranked = folder.run("outliers feed.csv --save-model past.model");
    let all = records(&folder.run("watch feed.csv --model past.model --all-trips --no-corridor-alerts").csv);
    let live: BTreeSet<_> = all
        .iter()
        .map(|trip| {
            (trip["trip"].as_str().unwrap(), trip["reason"].as_str().unwrap_or(""), trip["score"].to_string())
        })
        .collect();
    let [ids, reasons] = ["trip", "reason"].map(|name| ranked.column(name));
    let scores = ranked.numbers("score").into_iter().map(|score| Value::from(score).to_string());
    assert_eq!(
        live,
        ids.iter().zip(&reasons).zip(scores).map(|((id, reason), score)| (&**id, &**reason, score)).collect()
    );
    let flagged = folder.run("watch feed.csv --model past.model --no-corridor-alerts");
    assert_eq!(
        [records(&flagged.csv).len() as u64, flagged.count("unusual_trip")],
        [ranked.count("flagged"); 2]
    );
}

#[test]
fn a_file_is_followed_as_it_grows_and_is_rotated_even_while_the_watch_is_down() {
    let folder = with_feed(200);
    let (feed, whole) = (folder.read("feed.csv"), folder.run("watch feed.csv"));
    let lines: Vec<&str> = feed.split_inclusive('\n').collect();
    let append = |name: &str, text: &str| {
        File::options().append(true).open(folder.path(name)).unwrap().write_all(text.as_bytes()).unwrap();
    };
    let rotate = |to: &str| std::fs::rename(folder.path("live.csv"), folder.path(to)).unwrap();
    let holds = |line: &str| {
        std::fs::read(folder.path("state/checkpoint"))
            .is_ok_and(|state| state.windows(line.len()).any(|part| part == line.as_bytes()))
    };
    let swapped = |line: &&str| line.trim_end().split(',').rev().collect::<Vec<_>>().join(",") + "\n";

    folder.write("live.csv", lines[..3000].concat() + &lines[3000][..9]);
    let running = Running::start(
        &folder,
        folder.command("watch live.csv --follow --state state --checkpoint-every 0.01s"),
    );
    wait_until(|| holds(lines[2999]));
    folder.refuse("watch live.csv --state state", 1, &["another watch"]);
    append("live.csv", &(lines[3000][9..].to_owned() + &lines[3001..6000].concat()));
    rotate("live.csv.2");
    folder.write("live.csv", lines[6000..9000].concat());
    wait_until(|| holds(lines[8999]));
    running.terminate();

    append("live.csv", &lines[9000..12_000].concat());
    rotate("live.csv.1");
    folder.write("live.csv", lines[..1].iter().chain(&lines[12_000..]).map(swapped).collect::<String>());
    assert_eq!(folder.run("watch live.csv --state state").summary, whole.summary);
}

#[test]
fn sigterm_on_standard_input_keeps_all_that_was_read() {
    let folder = with_feed(100);
    let (feed, whole) = (folder.read("feed.csv"), folder.run("watch feed.csv"));
    let (first, rest) = feed.split_at(feed[..feed.len() / 2].rfind('\n').unwrap() + 1);
    let mut running = Running::start(&folder, folder.command("watch - --state state -o lanes.csv"));
    running.0.stdin.as_ref().unwrap().write_all(first.as_bytes()).unwrap();
    wait_until(|| folder.read("notes").contains("Radius"));
    let pipe = running.0.stdin.take();
    running.terminate();
    drop(pipe);
    assert!(folder.read("lanes.csv").lines().count() > 1);
    folder.write("rest.csv", rest);
    assert_eq!(folder.run("watch rest.csv --state state").summary, whole.summary);
}

#[test]
fn a_damaged_checkpoint_or_a_full_disk_leaves_the_last_good_one() {
    let folder = with_feed(100);
    let whole = folder.run("watch feed.csv --state state");
    let full = format!(
        "trap '' XFSZ; ulimit -f 8; exec {} watch feed.csv --state state",
        env!("CARGO_BIN_EXE_trodden")
    );
    let output = Command::new("sh").args(["-c", &full]).current_dir(folder.path("")).output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("last good checkpoint is kept")
    );
    assert_eq!(folder.run("watch feed.csv --state state").summary, whole.summary);
    folder.refuse("watch feed.csv --state state --radius 3km", 2, &["another --radius"]);

    let good = std::fs::read(folder.path("state/checkpoint")).unwrap();
    folder.write("state/checkpoint", &good[..good.len() / 2]);
    folder.refuse("watch feed.csv --state state", 1, &["damaged", "checkpoint.previous"]);
    std::fs::remove_file(folder.path("state/checkpoint")).unwrap();
    let again = folder.run("watch feed.csv --state state");
    assert!(again.notes.contains("Going on from the checkpoint") && again.summary == whole.summary);
}

/// It was made by this command, on the first 400 rows.
#[test]
fn a_checkpoint_of_format_1_still_goes_on_to_the_end() {
    let folder = with_model();
    folder.write("state/checkpoint", include_bytes!("../stored/v1.checkpoint"));
    let resumed = folder.run("watch fleet.csv --state state --model v1.model");
    assert!(resumed.notes.contains("after 400 rows"));
    assert_eq!(
        resumed.summary,
        serde_json::from_str::<Value>(include_str!("../stored/v1.summary.json")).unwrap()
    );
}
