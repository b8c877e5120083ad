//! The commands that come from the MiPo paper.

use std::fmt::Write;

use crate::support::{Folder, column};

/// Trips 0 to 39 bend north and 40 to 59 south. Every tenth is an example.
fn two_routes() -> Folder {
    let mut text = "trip,x,y,side\n".to_owned();
    for trip in 0..60 {
        let (sign, side) = if trip < 40 { (1, "north") } else { (-1, "south") };
        for step in 0..=20 {
            let y = sign * 8 * step * (20 - step) + trip * step * 7 % 11;
            let side = if trip % 10 == 0 { side } else { "" };
            writeln!(text, "{trip},{},{y},{side}", 1000 + 200 * step).unwrap();
        }
    }
    Folder::with("in.csv", text)
}

#[test]
fn the_hand_worked_trip_has_named_features() {
    let trip = |id| ["0,0", "1,3", "8,4", "9,-3", "10,0"].map(|point| format!("{id},{point}\n")).concat();
    let folder = Folder::with("in.csv", format!("trip,x,y\n{}{}{}", trip(1), trip(2), trip(3)));
    let outcome = folder.run("features in.csv --crs planar --single-group --features paper --bins 3");
    let row = ["distance_1", "distance_2", "distance_3", "count_left", "count_right"]
        .map(|name| outcome.numbers(name)[0]);
    assert!(
        row.iter().zip([10.0 / 3.0, 10.0 / 3.0, 3.75, 4.0, 1.0]).all(|(a, b)| (a - b).abs() < 1e-6),
        "{row:?}"
    );
}

#[test]
fn routes_labels_and_similar_trips_follow_the_two_sides() {
    let folder = two_routes();
    assert_eq!(folder.run("routes in.csv --members members.csv").numbers("trips"), [40.0, 20.0]);
    assert_eq!(column(&folder.read("members.csv"), "route"), [vec!["1"; 40], vec!["2"; 20]].concat());
    assert_eq!(
        folder.run("classify in.csv --label side").column("label"),
        [vec!["north"; 40], vec!["south"; 20]].concat()
    );
    folder.write("today.csv", "trip,x,y\nnew,1000,0\nnew,3000,-800\nnew,5000,0\n");
    assert_eq!(folder.run("classify in.csv today.csv --label side").column("label").pop().unwrap(), "south");
    let nearest = folder.run("similar in.csv --to 45 --top 20").numbers("trip");
    assert!(nearest[..19].iter().all(|&trip| trip >= 40.0 && trip != 45.0) && nearest[19] < 40.0);
    folder.refuse("similar in.csv --to 99", 1, &["no trip `99`"]);
}

#[test]
fn injected_detours_are_found_by_every_kind_of_method() {
    let folder = two_routes();
    folder.succeed("inject in.csv --kinds detour,thinning --share 0.1 -o labelled.csv");
    let outcome =
        folder.run("evaluate labelled.csv --method default --method knn,lof --method ibat --neighbours 5");
    assert!(outcome.numbers("roc_auc").iter().all(|&auc| auc > 0.95), "{}", outcome.csv);
    let top = folder.run("outliers labelled.csv --detector knn --neighbours 5 --top 3 --keep label");
    assert_eq!(top.column("label")[..4], ["1", "1", "1", "0"]);
}

#[test]
fn the_best_of_a_grid_is_marked_as_tuned() {
    let folder = two_routes();
    folder.succeed("inject in.csv --share 0.2 -o labelled.csv");
    let outcome = folder.run(
        "evaluate labelled.csv --method lof --grid --grid-bins 3..6 --grid-neighbours 3..7 --cells grid.csv",
    );
    let cells: Vec<f64> =
        column(&folder.read("grid.csv"), "roc_auc").iter().map(|auc| auc.parse().unwrap()).collect();
    assert_eq!(outcome.column("tuned_on_labels"), ["false", "true"]);
    assert_eq!((cells.len(), cells.into_iter().fold(0.0, f64::max)), (20, outcome.numbers("roc_auc")[1]));
}

#[test]
fn settings_that_would_be_ignored_and_unknown_names_are_refused() {
    let folder = two_routes();
    folder.refuse("outliers in.csv --features paper", 2, &["--detector"]);
    folder.refuse("outliers in.csv --detector svd", 2, &["iforest", "atdc"]);
    folder.refuse("outliers in.csv --detector ibat --smoothing average", 2, &["--smoothing"]);
    folder.refuse("features in.csv --bins 9999", 2, &["360"]);
    folder.refuse("evaluate in.csv --label side", 1, &["`north`"]);
}
