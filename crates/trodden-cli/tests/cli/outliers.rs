use std::collections::HashMap;

use crate::support::{Folder, column, plain_fleet, shuffled};

fn simulated() -> Folder {
    let folder = Folder::new();
    folder.succeed("simulate --trips 2000 --objects 20 --stands 4 -o fleet.csv --labels truth.csv");
    folder
}

#[test]
fn the_planted_fares_lead_the_ranking() {
    let folder = simulated();
    let truth = folder.read("truth.csv");
    let labels: HashMap<_, _> = column(&truth, "trip").into_iter().zip(column(&truth, "label")).collect();
    let planted = labels.values().filter(|label| *label == "1").count();
    let ranking = folder.run("outliers fleet.csv").column("trip");
    let found = ranking[..planted].iter().filter(|trip| labels[*trip] == "1").count();
    assert!(ranking.len() == 2000 && 10 * found >= 9 * planted, "{found} of {planted}");
}

#[test]
fn threads_row_order_and_format_change_no_byte() {
    let folder = simulated();
    folder.write("shuffled.csv", shuffled(&folder.read("fleet.csv")));
    folder.succeed("simulate --trips 2000 --objects 20 --stands 4 -o fleet.parquet");
    let expected = folder.run("outliers fleet.csv --threads 1").csv;
    for arguments in ["fleet.csv --threads 5", "shuffled.csv", "fleet.parquet"] {
        assert!(folder.run(&format!("outliers {arguments}")).csv == expected, "{arguments}");
    }
}

#[test]
fn a_budget_sets_the_number_of_flags() {
    let flags = simulated().run("outliers fleet.csv --top 7").column("flagged");
    assert_eq!(flags.iter().rposition(|flag| flag == "true"), Some(6));
}

#[test]
fn trips_without_peers_keep_their_row_and_say_why() {
    let outcome = Folder::with("in.csv", plain_fleet()).run("outliers in.csv");
    assert_eq!(outcome.column("score"), ["", ""]);
    assert!(outcome.column("reason").iter().all(|reason| reason.contains("too few other trips")));
}
