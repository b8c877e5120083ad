//! The account of a run: where every row went, and every parameter that was used.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};
use trodden::{
    CorridorOptions, Corridors, Length, OutlierOptions, Outliers, Period, Space, Trips, WatchOptions,
    corridors::{Stream, StreamRules, Tally, TraclusOptions},
    distributed::Account,
    groups::Grouping,
    mipo::{FeatureOptions, Form, GroupOptions, Scorer},
    tracks::{SpeedLimit, TripRules},
};

/// What `--summary` writes. A parameter that is `null` was switched off.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    version: &'static str,
    rows_read: u64,
    rows_used: u64,
    rows_dropped: Map<String, Value>,
    #[serde(flatten)]
    counts: Map<String, Value>,
    parameters: Map<String, Value>,
}

impl Default for Summary {
    /// The summary of a run with no input.
    fn default() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            rows_read: 0,
            rows_used: 0,
            rows_dropped: Map::new(),
            counts: Map::new(),
            parameters: Map::new(),
        }
    }
}

impl Summary {
    fn new(Account { used, dropped, .. }: Account, space: Space, limit: Option<SpeedLimit>) -> Self {
        let summary = Self {
            rows_read: used + dropped.total(),
            rows_used: used,
            rows_dropped: dropped
                .iter()
                .map(|(reason, rows)| (reason.name().to_owned(), rows.into()))
                .collect(),
            ..Self::default()
        };
        let parameters = json!({
            "coordinates": space.name(),
            "max_speed_mps": limit.map(|limit| limit.speed.mps()),
        });
        summary.with(json!({}), parameters)
    }

    fn with(mut self, counts: Value, parameters: Value) -> Self {
        for (own, more) in [(&mut self.counts, counts), (&mut self.parameters, parameters)] {
            if let Value::Object(more) = more {
                own.extend(more);
            }
        }
        self
    }

    /// The account of cutting `rows_read` rows into trips.
    pub fn of_trips(rows_read: u64, trips: &Trips) -> Self {
        let account = Account {
            used: trips.fixes_used() as u64,
            dropped: trips.dropped(),
            trips: trips.len() as u64,
            has_untimed: false,
        };
        Self { rows_read, ..Self::of_cutting(trips.rules(), trips.space(), account) }
    }

    pub(crate) fn of_cutting(rules: &TripRules, space: Space, account: Account) -> Self {
        let parameters = json!({
            "cut_by_flag": rules.by_flag,
            "gap_s": rules.gap.map(Period::seconds),
            "stop_s": rules.stop.map(|stop| stop.duration.seconds()),
            "stop_radius_m": rules.stop.map(|stop| stop.radius.metres()),
        });
        Self::new(account, space, rules.speed_limit).with(json!({"trips": account.trips}), parameters)
    }

    /// The account of the online phase, and what was asked of the offline phase.
    pub fn of_stream(stream: &Stream, options: &CorridorOptions) -> Self {
        let account = Account {
            used: stream.rows_used(),
            dropped: stream.dropped(),
            trips: 0,
            has_untimed: stream.has_untimed(),
        };
        Self::of_clustering(stream.rules(), account, stream.tally(), stream.cluster_count(), options)
    }

    pub(crate) fn of_clustering(
        rules: &StreamRules,
        account: Account,
        tally: Tally,
        clusters: usize,
        options: &CorridorOptions,
    ) -> Self {
        let counts = json!({
            "segments": tally.segments,
            "micro_clusters": clusters,
            "ssq": tally.ssq_m2,
            "merged": tally.merged,
            "evicted": tally.evicted,
            "evicted_segments": tally.evicted_segments,
        });
        let parameters = json!({
            "radius_m": rules.radius.metres(),
            "life_s": rules.life.seconds(),
            "gap_s": rules.gap.seconds(),
            "untimed_tracks": account.has_untimed,
            "partition": word(&rules.partition),
            "resolution_m": rules.resolution.metres(),
            "policy": word(&rules.policy),
            "max_clusters": rules.max_clusters,
            "merge": word(&rules.merging),
            "method": word(&options.method),
            "from": options.from.map(crate::write::rfc3339),
            "until": options.until.map(crate::write::rfc3339),
        });
        Self::new(account, rules.space, rules.speed_limit).with(counts, parameters)
    }

    /// Adds what only a live feed has.
    pub fn with_feed(self, options: &WatchOptions, counts: &BTreeMap<String, u64>) -> Self {
        self.with(json!(counts), json!({"lateness_s": options.lateness.map(Period::seconds)}))
    }

    /// Adds the parameters of TRACLUS.
    pub fn with_traclus(self, options: &TraclusOptions) -> Self {
        let parameters = json!({
            "method": "traclus",
            "radius_m": options.radius.metres(),
            "resolution_m": options.resolution.metres(),
            "directed": options.directed,
        });
        self.with(json!({}), parameters)
    }

    /// Adds the account of drawing corridors.
    pub fn with_corridors(self, corridors: &Corridors) -> Self {
        let parameters = json!({
            "scale_m": corridors.scale.metres(),
            "min_objects": corridors.min_objects,
            "min_traffic": corridors.min_traffic,
        });
        self.with(json!({"corridors": corridors.all.len()}), parameters)
    }

    /// Adds the key of `--within`.
    pub fn within(self, key: Option<&str>) -> Self {
        self.with(json!({}), json!({"within": key}))
    }

    /// The account of a run from those of its named `sets`. Counts add up, and a parameter that differs
    /// is given for each set.
    pub fn of_sets(sets: &[(&str, &Self)]) -> Option<Self> {
        let (&(_, first), rest) = sets.split_first()?;
        let mut whole = first.clone();
        for (_, set) in rest {
            whole.rows_read += set.rows_read;
            whole.rows_used += set.rows_used;
            for (sums, counts) in
                [(&mut whole.rows_dropped, &set.rows_dropped), (&mut whole.counts, &set.counts)]
            {
                for (name, count) in counts {
                    let sum = sums.entry(name).or_insert(0.into());
                    let whole_sum = sum.as_u64().zip(count.as_u64()).map(|(a, b)| Value::from(a + b));
                    *sum = whole_sum
                        .unwrap_or_else(|| sum.as_f64().zip(count.as_f64()).map(|(a, b)| a + b).into());
                }
            }
        }
        for (name, value) in &mut whole.parameters {
            if rest.iter().any(|(_, set)| set.parameters.get(name) != Some(value)) {
                *value =
                    sets.iter().map(|(set, summary)| (*set, summary.parameters.get(name).cloned())).collect();
            }
        }
        Some(whole)
    }

    /// Adds a count.
    pub fn counting(self, name: &str, count: usize) -> Self {
        self.with(json!({name: count}), json!({}))
    }

    /// Adds how the trips are grouped.
    pub fn with_groups(self, options: &GroupOptions) -> Self {
        let grouping = match options.grouping {
            Grouping::Automatic => json!("automatic"),
            Grouping::Single => json!("single"),
            Grouping::Between { source, destination, radius } => json!({
                "source": [source.x, source.y],
                "destination": [destination.x, destination.y],
                "radius_m": Length::metres(radius),
            }),
        };
        self.with(json!({}), json!({"grouping": grouping, "either_direction": options.either_direction}))
    }

    /// Adds the form of the features of `trips`.
    pub fn with_features(self, options: &FeatureOptions, trips: &Trips) -> Self {
        let form = match options.form {
            Form::Plain => "default".to_owned(),
            Form::Script => "paper".to_owned(),
            form => word(&form),
        };
        self.with(json!({}), json!({"features": form, "bins": options.bins_for(trips), "medians": options.medians, "shares": options.shares}))
    }

    pub(crate) fn with_threshold(
        self,
        groups: usize,
        threshold: Option<f64>,
        options: &OutlierOptions,
    ) -> Self {
        let rule = options.threshold.map_or("default".to_owned(), |rule| word(&rule));
        self.counting("groups", groups).with(json!({}), json!({"top": options.top, "threshold_rule": rule, "threshold": threshold, "detector": "default"}))
    }

    /// Adds the account of scoring `trips`.
    pub fn with_outliers(self, trips: &Trips, outliers: &Outliers, options: &OutlierOptions) -> Self {
        let summary = self
            .with_threshold(outliers.groups(), outliers.threshold(), options)
            .counting("scored", outliers.scored())
            .counting("flagged", outliers.flagged());
        let Some(method) = &options.method else { return summary };
        let shared = json!({"detector": method.scorer.to_string(), "neighbours": method.detector.neighbours, "seed": method.detector.seed});
        let summary = summary.with(json!({}), shared);
        match method.scorer {
            Scorer::Baseline(_) => summary.with(json!({}), json!({"cell_m": method.cell.metres()})),
            Scorer::Tabular(_) => summary
                .with_features(&method.features, trips)
                .with(json!({}), json!({"smoothing": word(&method.smoothing)})),
        }
    }
}

fn word(choice: &dyn std::fmt::Debug) -> String {
    format!("{choice:?}").to_lowercase()
}
