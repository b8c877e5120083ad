use crate::support::{Folder, NOON, Row, column, fleet_as, plain_fleet, shuffled};

/// Three vans drive the fleet's first road at noon, and three buses its second a day later.
fn two_days() -> Folder {
    let copies = |row: &Row| {
        let (kind, time) = if row.object == "a" { ("van", row.time) } else { ("bus", row.time + 86_400) };
        ["1", "2", "3"]
            .map(|number| format!("{kind},{kind}{number},{time},{},{}\n", row.lon, row.lat))
            .concat()
    };
    Folder::with("in.csv", fleet_as("type,object,time,lon,lat\n", copies))
}

#[test]
fn a_corridor_has_its_traffic_speed_and_times() {
    let folder = two_days();
    let outcome = folder.run("corridors in.csv --until 2018-06-16 --micro micro.csv --usage usage.csv");
    assert_eq!(["traffic", "objects"].map(|name| outcome.numbers(name)), [[3.0], [3.0]]);
    assert!((outcome.numbers("length_m")[0] - 4618.7).abs() < 150.0);
    assert!((outcome.numbers("speed_mps")[0] - 4618.7 / 660.0).abs() < 0.01);
    assert_eq!(outcome.column("last_seen"), ["2018-06-15T12:11:00Z"]);
    assert!(column(&folder.read("micro.csv"), "segments").iter().all(|members| members == "3"));
    assert_eq!(column(&folder.read("usage.csv"), "object"), ["van1", "van2", "van3"]);
}

#[test]
fn each_value_gets_its_own_corridors() {
    let folder = two_days();
    for (options, values) in [
        ("--within type", ["bus", "van"]),
        ("--within weekday", ["Friday", "Saturday"]),
        ("--within weekday --timezone Pacific/Auckland", ["Saturday", "Sunday"]),
    ] {
        let outcome = folder.run(&format!("corridors in.csv {options} --usage usage.csv"));
        assert_eq!(
            (outcome.column("within"), outcome.count("rows_read")),
            (values.map(String::from).to_vec(), 72)
        );
        assert_eq!(column(&folder.read("usage.csv"), "corridor"), ["1", "1", "1", "2", "2", "2"]);
    }
}

#[test]
fn threads_and_row_order_change_no_byte() {
    let folder = Folder::new();
    folder.succeed("simulate --trips 1000 --objects 20 -o fleet.csv");
    folder.write("shuffled.csv", shuffled(&folder.read("fleet.csv")));
    let expected = folder.run("corridors fleet.csv --threads 1").csv;
    assert!(
        expected.lines().count() > 10 && folder.run("corridors shuffled.csv --threads 5").csv == expected
    );
}

#[test]
fn the_summary_counts_segments_and_squared_distances() {
    let text = "object,time,x,y\na,0,1000,0\na,1,1100,0\nb,0,1000,6\nb,1,1100,6\nc,0,1000,50\nc,1,1100,50\n";
    let outcome = Folder::with("in.csv", text).run("corridors in.csv --partition steps --radius 10");
    assert_eq!((outcome.count("segments"), outcome.count("micro_clusters")), (3, 2));
    assert_eq!(outcome.summary["ssq"], 36.0);
}

#[test]
fn what_gives_no_corridor_says_why() {
    let folder = Folder::with("in.csv", plain_fleet());
    assert!(folder.run("corridors in.csv").notes.contains("--min-objects"));
    let untimed = folder.run("corridors in.csv --time none --min-objects 1");
    assert!(untimed.notes.contains("order of their fixes") && untimed.column("first_seen") == ["", ""]);
    folder.refuse(&format!("corridors in.csv --time none --from {NOON}"), 1, &["need times"]);
    folder.refuse("corridors in.csv --radius 100km", 1, &["--radius"]);
    folder.refuse("corridors in.csv --from 2020-01-02 --until 2020-01-01", 2, &["before"]);
}

/// The summary works the rows used out from the other two counts, so here all three are counted by hand.
#[test]
fn corridors_and_watch_account_for_each_row_of_the_file() {
    let voyage = |boat: u32| {
        let row =
            move |step: u32| format!("{boat},{},10.{step:03},50\n", 1_700_000_000 + 3600 * boat + 10 * step);
        (0..100).map(row)
    };
    let mut rows: Vec<String> = (0..4).flat_map(voyage).collect();
    rows.insert(150, rows[150].clone());
    rows.insert(250, "2,1700007700,,\n2,soon,10,50\nlone,1700007700,11,51\n".to_owned());
    let folder = Folder::with("in.csv", format!("object,time,lon,lat\n{}", rows.concat()));
    for command in ["corridors", "watch"] {
        let outcome = folder.run(&format!("{command} in.csv --radius 50m"));
        let dropped =
            ["repeated_time", "no_position", "unreadable", "lone_fix"].map(|reason| outcome.dropped(reason));
        assert_eq!(
            (outcome.count("rows_read"), outcome.count("rows_used"), dropped),
            (404, 400, [1; 4]),
            "{command}"
        );
    }
}
