//! Exit codes, messages, and the safety of output files.

use std::process::Stdio;

use crate::support::{Folder, plain_fleet};

#[test]
fn bad_input_names_its_place_and_leaves_no_file() {
    let cases: [(&str, &[&str]); 4] = [
        ("", &["in.csv", "no rows"]),
        ("object,time,lon,lat\n", &["in.csv", "no rows"]),
        ("object,time,east,north\na,1,2,3\n", &["in.csv", "`east`", "--lon"]),
        ("object,time,lon,lat\na,1,x,3\na,2,y,3\n", &["line 2", "`lon`", "`x`"]),
    ];
    for (text, words) in cases {
        let folder = Folder::with("in.csv", text);
        folder.refuse("outliers in.csv -o out.csv --summary s.json", 1, words);
        assert_eq!(folder.names(), ["in.csv"]);
    }
}

#[test]
fn a_failed_run_keeps_the_old_output() {
    let folder = Folder::with("out.csv", "old");
    folder.refuse("trips missing.csv -o out.csv", 1, &["missing.csv"]);
    assert_eq!(folder.read("out.csv"), "old");
}

#[test]
fn outputs_that_cannot_or_must_not_be_written_are_refused() {
    let folder = Folder::with("in.csv", plain_fleet());
    folder.refuse("trips in.csv -o nowhere/out.csv", 1, &["cannot write nowhere/out.csv"]);
    folder.refuse("trips in.csv -o out.xlsx", 2, &[".csv, .parquet"]);
    folder.refuse("trips in.csv -o ./in.csv", 2, &["is an input"]);
    folder.refuse("trips in.csv -o out.csv --summary out.csv", 2, &["another output"]);
    assert_eq!((folder.names().len(), folder.read("in.csv")), (1, plain_fleet()));
}

#[test]
fn wrong_usage_ends_with_2() {
    let folder = Folder::with("in.csv", plain_fleet());
    folder.refuse("trips in.csv --gap 30", 2, &["30min"]);
    folder.refuse("outliers in.csv --source 1,2", 2, &["--destination"]);
    folder.refuse("trips in.csv --timezone Mars/Olympus", 2, &["Europe/Lisbon"]);
    folder.refuse("outliers in.csv --report r.html --tiles https://a;b/{z}/{x}/{y}", 2, &["{z}"]);
    folder.refuse("simulate --stands 1", 2, &["from 2 to 40"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    let mut child =
        folder.command("simulate -q").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn the_demo_says_that_its_data_is_simulated() {
    let folder = Folder::new();
    assert!(String::from_utf8(folder.succeed("demo").stderr).unwrap().contains("simulated"));
    assert_eq!(folder.read("trodden-demo/trips.csv").lines().count(), 10_001);
    let page = folder.read("trodden-demo/report.html");
    assert!(page.contains(r#""outliers":{"#) && page.contains(r#""corridors":{"#));
}

#[test]
fn completions_know_the_options() {
    let script = String::from_utf8(Folder::new().succeed("completions bash").stdout).unwrap();
    assert!(script.contains("--save-model") && script.contains("--checkpoint-every"));
}

#[test]
fn ctrl_c_while_a_file_is_written_leaves_the_old_one_and_nothing_else() {
    let folder = Folder::with("fleet.csv", "old");
    let mut child = folder
        .command("simulate --trips 100000000 -o fleet.csv")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let is_growing = |name: &String| folder.path(name).metadata().is_ok_and(|about| about.len() > 1000);
    crate::watch::wait_until(|| folder.names().iter().any(is_growing));
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!((folder.names(), folder.read("fleet.csv")), (vec!["fleet.csv".to_owned()], "old".to_owned()));
}
