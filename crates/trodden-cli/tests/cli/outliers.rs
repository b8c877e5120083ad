use std::{collections::HashMap, fmt::Write};

use crate::support::{Folder, NOON, column, plain_fleet, shuffled};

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
    assert_eq!(["score", "kind"].map(|name| outcome.column(name)), [["", ""], ["group outlier"; 2]]);
    assert!(outcome.column("reason").iter().all(|reason| reason.contains("too few other trips")));
}

#[test]
fn advice_leaves_out_an_option_that_is_already_given() {
    let folder = Folder::with("in.csv", plain_fleet());
    let advises = |arguments| folder.run(arguments).notes.contains("--either-direction");
    assert!(advises("outliers in.csv") && !advises("outliers in.csv --either-direction"));
}

#[test]
fn stretches_and_the_roll_up_agree_with_the_ranking() {
    let folder = simulated();
    let outcome = folder.run("outliers fleet.csv --stretches odd.csv --by-object cabs.csv");
    let flagged = outcome.count("flagged") as usize;
    assert_eq!(column(&folder.read("odd.csv"), "reason"), outcome.column("reason")[..flagged]);
    let lengths = folder.run("trips odd.csv").numbers("length_m").iter().sum::<f64>();
    assert!((lengths / outcome.numbers("odd_length_m")[..flagged].iter().sum::<f64>() - 1.0).abs() < 0.001);

    let total = |name| {
        column(&folder.read("cabs.csv"), name)
            .iter()
            .map(|count| count.parse::<usize>().unwrap())
            .sum::<usize>()
    };
    assert_eq!((total("trips"), total("unusual") + total("data_faults")), (2000, flagged));
}

#[test]
fn a_route_that_is_usual_for_others_is_unusual_within_a_kind() {
    // Vans keep to the south and buses, on Saturday, to the north. Van 0 goes north.
    let mut text = "type,trip,time,x,y\n".to_owned();
    for trip in 0..60 {
        let (kind, start) = if trip < 30 { ("van", NOON) } else { ("bus", NOON + 86_400) };
        let side = if trip == 0 || kind == "bus" { 1 } else { -1 };
        for (step, y) in (0..).zip([0, 800, 800, 0]) {
            writeln!(text, "{kind},{trip},{},{},{}", start + 100 * step, 1000 * step, side * y + trip % 3)
                .unwrap();
        }
    }
    let folder = Folder::with("in.csv", text);
    assert_eq!(folder.run("outliers in.csv").count("flagged"), 0);
    for (key, value) in [("type", "van"), ("weekday", "Friday")] {
        let outcome = folder.run(&format!("outliers in.csv --within {key}"));
        let first = ["trip", "kind", "within"].map(|name| outcome.column(name).remove(0));
        assert_eq!((outcome.count("flagged"), first), (1, ["0", "other route", value].map(String::from)));
    }
}
