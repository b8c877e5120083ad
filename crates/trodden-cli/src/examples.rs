//! What the help of each command ends with.

#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = &[
("trips", "\
Examples:
  trodden trips fleet.csv -o trips.geojson
  trodden trips ais.csv.gz --gap 30min --stop off --summary rows.json
  trodden trips cabs/ --columns lat,lon,occupied,time"),

("outliers", "\
Examples:
  trodden outliers taxis.parquet -o trips.csv --report trips.html --by-object drivers.csv
  trodden outliers may.parquet --save-model may.model -o may.csv
  trodden outliers today.csv --model may.model
  trodden outliers airport.csv --single-group --features paper --detector abod
  trodden outliers ais.csv --within VesselType -o trips.csv
  trodden outliers ferries.csv --either-direction --top 20 -o odd.geojson
  trodden outliers taxis.parquet --source -122.387,37.616 --destination -122.408,37.788 --radius 400m"),

("corridors", "\
Examples:
  trodden corridors ais.csv.gz -o lanes.geojson --report lanes.html
  trodden corridors ais.csv.gz --from 2020-12-05 --until 2020-12-07 -o weekend.geojson
  trodden corridors taxis.parquet --radius 50m -o streets.parquet --usage passages.csv
  trodden corridors deer.tra --method traclus --radius 29 --min-traffic 8"),

("watch", "\
Examples:
  trodden simulate --pace 600 | trodden watch - --serve 8080
  trodden watch fleet.csv --follow --state fleet.state --model may.model >> alerts.ndjson
  trodden watch kafka://localhost:9092/ais --state ais.state --serve 8080"),

("features", "\
Examples:
  trodden features airport.csv --single-group -o table.parquet
  trodden features airport.csv --single-group --features paper --bins 25 --scaled"),

("routes", "\
Example:
  trodden routes taxis.parquet -o routes.geojson --report routes.html"),

("classify", "\
Example:
  trodden classify examples.csv today.csv --label route -o labelled.csv"),

("similar", "\
Example:
  trodden similar fleet.csv --to cab-7@2025-06-02T08:15:00Z -o alike.geojson"),

("inject", "\
Example:
  trodden inject airport.csv --kinds detour,doubling-back --share 0.1 -o labelled.csv
  trodden evaluate labelled.csv"),

("evaluate", "\
Examples:
  trodden evaluate sets/*.csv --method default --method lof --method ibat --features paper
  trodden evaluate labelled.csv --method lof --features paper --grid --cells grid.csv"),

("simulate", "\
Examples:
  trodden simulate -o fleet.csv --labels truth.csv --roads roads.geojson
  trodden simulate --trips 1000000 --objects 2000 -o large.parquet
  trodden simulate | trodden outliers - -o trips.csv
  trodden simulate --pace 600 | trodden watch - --serve 8080"),

("completions", "\
Example:
  source <(trodden completions bash)"),

("trodden", "\
Examples:
  trodden demo
  trodden outliers taxis.parquet -o trips.csv
  trodden trips ais.csv.gz --gap 30min -o trips.geojson

Thresholds are derived from the data and printed. `trodden COMMAND --help` shows how to set them."),
];

pub(crate) fn of(command: &str) -> Option<&'static str> {
    EXAMPLES.iter().find(|(name, _)| *name == command).map(|&(_, examples)| examples)
}
