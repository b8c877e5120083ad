//! What holds across all modules.

use std::path::Path;

use fearless_simd::Level;

use crate::{
    base::{Silent, simd::FORCED},
    corridors::{CorridorOptions, StreamOptions},
    mipo::{
        FeatureOptions, GroupOptions, Grouped,
        tabular::{Detector, DetectorOptions},
    },
    outliers::{OutlierOptions, find_outliers},
    simulate::{Scenario, Simulation},
    testing::{default_trips, stored_bytes, summary},
};

/// The results of every kernel, as text.
fn results() -> String {
    let scenario = Scenario { fares: 600, cabs: 20, stands: 3, unusual_share: 0.05, ..Scenario::default() };
    let (fixes, _) = Simulation::new(&scenario).unwrap().into_fixes();
    let trips = default_trips(&fixes);
    let outliers = find_outliers(&trips, &OutlierOptions::default(), &Silent).unwrap();
    let reasons = Vec::from_fn(trips.len(), |trip| outliers.explanation(trip));
    let features =
        Grouped::new(&trips, &GroupOptions::default()).features(&FeatureOptions::default(), true).unwrap();
    let neighbours = Detector::Knn.fit(&features.table, DetectorOptions::default());
    let stream =
        summary(fixes, &StreamOptions { max_clusters: 200.try_into().unwrap(), ..StreamOptions::default() });
    let corridors = stream.corridors(&CorridorOptions::default(), &Silent).unwrap();
    assert!(outliers.flagged() > 0 && stream.tally().merged > 0 && !corridors.all.is_empty());
    format!("{:?}", (outliers.verdicts(), reasons, neighbours.scores(), stored_bytes(&stream), corridors))
}

#[test]
fn every_instruction_set_of_this_processor_gives_the_same_results() {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    let widest = results();
    for level in levels {
        let pool =
            rayon::ThreadPoolBuilder::new().start_handler(move |_| FORCED.set(Some(level))).build().unwrap();
        assert!(pool.install(results) == widest, "{level:?}");
    }
}

#[test]
fn modules_import_each_other_one_way() {
    const MAY_IMPORT: [(&str, &[&str]); 6] = [
        ("base", &[]),
        ("tracks", &["base"]),
        ("corridors", &["base", "tracks"]),
        ("groups", &["base", "tracks"]),
        ("mipo", &["base", "tracks", "groups"]),
        ("outliers", &["base", "tracks", "groups", "mipo"]),
    ];
    let modules =
        MAY_IMPORT.map(|(module, _)| module).into_iter().chain(["watch", "distributed", "simulate"]);
    for (module, allowed) in MAY_IMPORT {
        let imports = imports_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
        assert!(allowed.iter().all(|other| imports.contains(&format!("{other}::"))), "{module}");
        for other in modules.clone().filter(|other| *other != module && !allowed.contains(other)) {
            assert!(!imports.contains(&format!("{other}::")), "{module} imports {other}");
        }
    }
}

/// All `use crate::…;` outside tests.
fn imports_in(path: &Path) -> String {
    if path.is_dir() {
        let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        return entries
            .filter(|path| path.file_stem().unwrap() != "tests")
            .map(|path| imports_in(&path))
            .collect();
    }
    let source = std::fs::read_to_string(path).unwrap();
    source.split("\nuse crate::").skip(1).filter_map(|rest| rest.split(';').next()).collect()
}
