//! Real recordings, which are not part of the project. `scripts/test` runs these where it finds them.

use crate::support::Folder;

#[test]
#[ignore = "skipped without the real recordings"]
fn every_file_loads_with_its_documented_size() {
    for (input, rows) in [
        ("animals/deer_1995.tra", 20_065),
        ("animals/elk_1993.tra", 47_204),
        ("animals/movebank-bats.csv", 1740),
        ("animals/movebank-buffalo.csv.gz", 28_410),
        ("animals/starkey-cattle.csv.gz", 49_669),
        ("flights/flightradar-export.csv", 305),
        ("flights/paris.json.gz", 284_505),
        ("formats/around-visnjan-with-car.gpx", 104),
        ("formats/geolife", 71),
        ("formats/hurricane1950_2006.tra", 18_951),
        ("formats/korita-zbevnica.gpx", 871),
        ("formats/points.geoparquet", 5908),
        ("formats/porto-saved-by-excel.csv", 7911),
        ("formats/strava.gpx", 2144),
        ("ships/marinecadastre-hour.csv.gz", 8689),
        ("taxis/porto.csv.gz", 362_972 + 6),
    ] {
        let outcome = Folder::new().run(&format!("trips DATA/{input}"));
        assert_eq!((outcome.count("rows_read"), outcome.dropped("unreadable")), (rows, 0), "{input}");
        assert!(outcome.dropped("impossible_speed") <= 1 + rows / 50, "{input}");
    }
}

#[test]
#[ignore = "skipped without the real recordings"]
fn files_that_need_a_word_say_which() {
    let folder = Folder::new();
    folder.refuse("trips DATA/ships/danish-ais.csv", 1, &["holds no trip"]);
    folder.refuse("trips DATA/formats/cabspotting", 1, &["--columns"]);
    let mut cabs =
        folder.run("trips DATA/formats/cabspotting --columns lat,lon,occupied,time").column("object");
    cabs.dedup();
    assert_eq!(cabs, ["new_abboip", "new_abcoij"]);
}

#[test]
#[ignore = "skipped without the real recordings"]
fn new_york_has_the_trips_that_other_tools_find() {
    let outcome = Folder::new().run("trips DATA/ships/new-york-week.csv.gz --gap 30min --stop off");
    assert_eq!(outcome.count("trips"), 497);
}

#[test]
#[ignore = "skipped without the real recordings"]
fn san_francisco_is_ranked_with_no_option() {
    let outcome = Folder::new().run("outliers DATA/taxis/san-francisco.parquet -o trips.parquet");
    assert_eq!(outcome.count("rows_read"), 11_219_955);
    // The source counts 464,045 fares; some are a single fix that the cleaner drops.
    assert!((462_000..=464_045).contains(&outcome.count("trips")));
    assert!(outcome.count("scored") > 430_000 && outcome.count("flagged") < 23_000);
}

#[test]
#[ignore = "skipped without the real recordings"]
fn the_labelled_routes_are_ranked_well() {
    let sets = "AiSq10D AiSq10DP AiSq10P AiSq5D AiSq5DP AiSq5P StSt10M StSt10R StSt5M StSt5R UnCh10M UnCh5M";
    let auc = |set: &str| {
        let outcome = Folder::new().run(&format!("outliers DATA/labelled-routes/{set}.csv.gz --keep label"));
        let mut outliers = 0.0;
        let mut normals = 0.0;
        let mut pairs_in_order = 0.0;
        for label in outcome.numbers("label") {
            outliers += label;
            normals += 1.0 - label;
            pairs_in_order += outliers * (1.0 - label);
        }
        pairs_in_order / (outliers * normals)
    };
    let mean = sets.split(' ').map(auc).sum::<f64>() / 12.0;
    assert!(mean >= 0.993, "{mean}");
}

#[test]
#[ignore = "skipped without the real recordings"]
fn traclus_finds_the_published_numbers_of_clusters() {
    for (arguments, published) in [
        ("animals/deer_1995.tra --radius 29 --min-traffic 8", 2),
        ("formats/hurricane1950_2006.tra --radius 30 --min-traffic 6", 7),
    ] {
        assert_eq!(
            Folder::new().run(&format!("corridors DATA/{arguments} --method traclus")).count("corridors"),
            published
        );
    }
}

#[test]
#[ignore = "skipped without the real recordings"]
fn ships_and_cattle_have_corridors_with_no_option() {
    for (input, counts) in
        [("ships/new-york-week.csv.gz", 100..300), ("animals/starkey-cattle.csv.gz", 10..100)]
    {
        let outcome = Folder::new().run(&format!("corridors DATA/{input}"));
        assert!(counts.contains(&outcome.count("corridors")), "{input}");
        assert!(outcome.numbers("length_m").iter().any(|&metres| metres > 4000.0), "{input}");
    }
}

#[test]
#[ignore = "skipped without the real recordings"]
fn no_published_method_flags_a_crowd() {
    for name in ["iboat", "mcd", "knn", "lof"] {
        let outcome =
            Folder::new().run(&format!("outliers DATA/labelled-routes/StSt5M.csv.gz --detector {name}"));
        assert!((1..=19).contains(&outcome.count("flagged")), "{name}");
    }
}

#[test]
#[ignore = "skipped without the real recordings"]
fn the_papers_table_3_is_reproduced() {
    let published =
        [("lof", 0.91), ("knn", 0.94), ("abod", 0.97), ("iforest", 0.94), ("mcd", 0.92), ("copod", 0.80)];
    let methods = published.map(|(name, _)| format!("--method {name}")).join(" ");
    let mut aucs = Vec::new();
    for (route, variants, bins) in
        [("AiSq", "5D 10D 5P 10P 5DP 10DP", 25), ("StSt", "5R 10R 5M 10M", 14), ("UnCh", "5M 10M", 10)]
    {
        let sets: Vec<_> = variants
            .split(' ')
            .map(|variant| format!("DATA/labelled-routes/{route}{variant}.csv.gz"))
            .collect();
        let arguments =
            format!("evaluate {} --single-group --features paper --bins {bins} {methods}", sets.join(" "));
        aucs.extend(Folder::new().run(&arguments).numbers("roc_auc"));
    }
    for (place, (name, auc)) in published.into_iter().enumerate() {
        let mean = aucs.iter().skip(place).step_by(published.len()).sum::<f64>() / 12.0;
        assert!((mean - auc).abs() <= 0.03, "{name}: {mean}");
    }
}
