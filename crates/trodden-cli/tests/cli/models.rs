use crate::support::Folder;

/// The model learned from that fleet, with `--within month --timezone Asia/Tokyo`.
pub fn with_model() -> Folder {
    let folder = Folder::with("v1.model", include_bytes!("../stored/v1.model"));
    folder.write("fleet.csv", include_bytes!("../stored/fleet.csv"));
    folder
}

#[test]
fn a_model_of_format_1_still_gives_its_scores_and_reasons() {
    let scored = with_model().run("outliers fleet.csv --model v1.model");
    assert_eq!(scored.csv, include_str!("../stored/v1.scores.csv"));
    assert_eq!(scored.summary["parameters"]["within"], "month");
}

#[test]
fn new_trips_are_scored_on_the_old_scale_with_the_old_rules() {
    let folder = Folder::new();
    folder.succeed("simulate --trips 600 --stands 2 -o past.csv");
    let past = folder.run("outliers past.csv --max-speed 99m/s --save-model past.model");
    // The same city, where nearly all fares are odd. Among themselves, they would be the usual.
    folder.succeed("simulate --trips 30 --objects 7 --stands 2 --unusual 1 -o today.csv");
    let today = folder.run("outliers today.csv --model past.model --report today.html");
    assert_eq!(today.count("flagged"), 30);
    assert_eq!(today.summary["parameters"], past.summary["parameters"]);
    assert!(today.column("reason").iter().all(|reason| reason.contains("longer than the usual")));

    folder.succeed("simulate --trips 30 --stands 2 --seed 2 -o elsewhere.csv");
    let elsewhere = folder.run("outliers elsewhere.csv --model past.model");
    assert!(elsewhere.column("kind").iter().all(|kind| kind == "group outlier"));
    assert!(elsewhere.notes.contains("no trip has peers in the model"));
}

#[test]
fn a_foreign_damaged_or_newer_model_is_refused() {
    let folder = with_model();
    let good = include_bytes!("../stored/v1.model");
    let changed = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    let cases = [
        (changed(0), "not a Trodden model"),
        (changed(8), "format version 3"),
        (changed(12), "damaged"),
        (changed(good.len() / 2), "damaged"),
        (good[..good.len() - 1].to_vec(), "cut off"),
        (good[..10].to_vec(), "cut off"),
        (Vec::new(), "cut off"),
    ];
    for (bytes, words) in cases {
        folder.write("bad.model", bytes);
        folder.refuse("outliers fleet.csv --model bad.model", 1, &["bad.model", words]);
    }
}

#[test]
fn a_model_is_not_overwritten_or_mixed_with_what_it_cannot_honour() {
    let folder = with_model();
    folder.refuse("outliers fleet.csv --model v1.model --summary v1.model", 2, &["is an input"]);
    folder.refuse("outliers fleet.csv --model v1.model --single-group", 2, &["--single-group"]);
    folder.refuse("outliers fleet.csv --save-model new.model --detector lof", 2, &["--detector"]);
    folder.refuse("outliers fleet.csv --model v1.model --x lon --y lat", 1, &["lon/lat", "planar"]);
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_a_model_and_a_checkpoint() {
    use std::{fs, os::unix::fs::PermissionsExt};

    let folder = with_model();
    folder.write("old.model", "open to all");
    fs::set_permissions(folder.path("old.model"), fs::Permissions::from_mode(0o666)).unwrap();
    folder.run("outliers fleet.csv --save-model old.model");
    folder.run("outliers fleet.csv --save-model new.model");
    folder.run("watch fleet.csv --state state");
    for name in ["old.model", "new.model", "state/checkpoint"] {
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}
