//! A watch whose source, consumer or options go wrong loses nothing without a word.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{Read, Write},
    process::{Command, Stdio},
};

use crate::watch::{Running, wait_until, with_feed};

#[test]
fn sigterm_with_a_backlog_leaves_every_unread_row_in_the_pipe() {
    let folder = with_feed(4000);
    let feed = folder.read("feed.csv");
    let whole = folder.run("watch feed.csv");
    let (mut pipe, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || writer.write_all(feed.as_bytes()));
    let mut command = folder.command("watch - --state state --threads 1");
    command.stdin(pipe.try_clone().unwrap()).stdout(Stdio::null());
    let running = Running(command.stderr(File::create(folder.path("notes")).unwrap()).spawn().unwrap());
    wait_until(|| folder.read("notes").contains("Recognised"));
    running.terminate();
    let mut rest = String::from("object,time,lon,lat,occupied\n");
    pipe.read_to_string(&mut rest).unwrap();
    folder.write("rest.csv", rest);
    assert_eq!(folder.run("watch rest.csv --state state").summary, whole.summary);
}

#[test]
fn files_between_two_quick_rotations_are_read_in_their_order() {
    let folder = with_feed(200);
    let feed = folder.read("feed.csv");
    let whole = folder.run("watch feed.csv");
    let lines: Vec<&str> = feed.split_inclusive('\n').collect();
    folder.write("live.csv", lines[..3000].concat());
    folder.run("watch live.csv --state state");
    for (number, part) in [(3, 3000..6000), (2, 6000..9000), (1, 9000..lines.len())] {
        // Files are ordered by their times, which have the steps of the system's tick.
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::rename(folder.path("live.csv"), folder.path(&format!("live.csv.{number}"))).unwrap();
        folder.write("live.csv", lines[part].concat());
    }
    assert_eq!(folder.run("watch live.csv --state state").summary, whole.summary);
}

#[test]
fn a_new_file_with_an_unknown_header_stops_the_watch_until_its_columns_are_named() {
    let folder = with_feed(100);
    let feed = folder.read("feed.csv");
    let whole = folder.run("watch feed.csv");
    let lines: Vec<&str> = feed.split_inclusive('\n').collect();
    let swapped = |line: &&str| {
        let mut fields: Vec<&str> = line.split(',').collect();
        fields.swap(2, 3);
        fields.join(",")
    };
    folder.write("live.csv", lines[..5000].concat());
    folder.run("watch live.csv --state state");
    std::fs::rename(folder.path("live.csv"), folder.path("live.csv.1")).unwrap();
    let rows: String = lines[5000..].iter().map(swapped).collect();
    folder.write("live.csv", format!("object,time,breite,laenge,occupied\n{rows}"));
    folder.refuse("watch live.csv --state state", 1, &["other columns", "`breite`", "--lon"]);
    assert_eq!(folder.run("watch live.csv --state state --lon laenge --lat breite").summary, whole.summary);
}

#[test]
fn a_closed_output_saves_says_why_and_fails_and_a_restart_brings_its_alerts() {
    let folder = with_feed(1000);
    let whole = folder.run("watch feed.csv");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("watch feed.csv --state state -o lanes.csv");
    let output = command.stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the alerts"));
    assert!(folder.read("lanes.csv").lines().count() > 1);
    let again = folder.run("watch feed.csv --state state");
    assert!(again.notes.contains("Going on") && again.csv == whole.csv && !whole.csv.is_empty());
}

#[test]
fn sigterm_saves_while_the_consumer_is_not_reading() {
    let folder = with_feed(1000);
    folder.run("outliers feed.csv --save-model past.model");
    let watch = "watch feed.csv --follow --model past.model --all-trips --state state";
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command: Command = folder.command(watch);
    let running = Running(command.stdout(writer).stderr(Stdio::null()).spawn().unwrap());
    drop(command);
    let mut first = [0];
    reader.read_exact(&mut first).unwrap();
    running.terminate();
    let mut all = String::from("{");
    reader.read_to_string(&mut all).unwrap();
    all += &folder.run(&watch.replace("--follow", "")).csv;
    let whole = folder.run("watch feed.csv --model past.model --all-trips").csv;
    assert!(whole.len() > 200_000 && all.lines().collect::<BTreeSet<_>>() == whole.lines().collect());
}

#[test]
fn a_restart_refuses_any_option_that_would_mix_two_meanings() {
    let folder = with_feed(50);
    let first = folder.run("watch feed.csv --state state --policy window --max-clusters 5000");
    for (options, name) in [
        ("--policy life", "--policy"),
        ("--max-clusters 100000", "--max-clusters"),
        ("--lon lat --lat lon", "--lon"),
        ("--object occupied", "--object"),
        ("--timezone Asia/Tokyo", "--timezone"),
    ] {
        folder.refuse(&format!("watch feed.csv --state state {options}"), 2, &[name, "new --state"]);
    }
    let same = folder.run("watch feed.csv --state state --lon lon --timezone UTC --merge place");
    assert_eq!(same.summary, first.summary);
}
