//! Turns the records of format 1 into those of format 2.

use super::{v1, v2};

fn each<Old, New: From<Old>>(records: Vec<Old>) -> Vec<New> {
    records.into_iter().map(New::from).collect()
}

impl From<v1::Dropped> for v2::Dropped {
    fn from(old: v1::Dropped) -> Self {
        let named = v1::Dropped::REASONS.map(String::from).into_iter().zip(old.rows);
        Self { rows: named.filter(|&(_, rows)| rows > 0).collect() }
    }
}

impl From<v1::Batch> for v2::Batch {
    fn from(old: v1::Batch) -> Self {
        Self {
            space: old.space,
            tracks: old.tracks,
            runs: old.runs,
            times_us: old.times_us,
            positions: old.positions,
            meters: old.meters,
            tags: old.tags,
            attributes: old.attributes,
            dropped: old.dropped.into(),
        }
    }
}

impl From<v1::TripRules> for v2::TripRules {
    fn from(old: v1::TripRules) -> Self {
        Self {
            speed_limit: old.speed_limit,
            by_flag: old.by_flag,
            unmarked: old.unmarked,
            gap_s: old.gap_s,
            stop: old.stop,
            unmetered_gap_s: None,
            unmetered_stop: None,
        }
    }
}

impl From<v1::TripCutter> for v2::TripCutter {
    fn from(old: v1::TripCutter) -> Self {
        Self { space: old.space, rules: old.rules.into(), limits: old.limits, tracks: old.tracks }
    }
}

impl From<v1::Model> for v2::Model {
    fn from(old: v1::Model) -> Self {
        Self {
            space: old.space,
            rules: old.rules.into(),
            routing: old.routing,
            groups: old.groups,
            drawn_threshold: old.drawn_threshold,
            threshold: old.threshold,
            is_for_own_trips: old.is_for_own_trips,
        }
    }
}

impl From<v1::Stream> for v2::Stream {
    fn from(old: v1::Stream) -> Self {
        Self {
            rules: old.rules,
            feed: old.feed.into(),
            clusters: old.clusters.into(),
            rows: old.rows,
            has_untimed: old.has_untimed,
        }
    }
}

impl From<v1::Feed> for v2::Feed {
    fn from(old: v1::Feed) -> Self {
        Self { tracks: old.tracks, waiting: old.waiting, now_us: old.now_us, dropped: old.dropped.into() }
    }
}

impl From<v1::MicroClusters> for v2::MicroClusters {
    fn from(old: v1::MicroClusters) -> Self {
        Self {
            all: each(old.all),
            expired: old.expired,
            apart: old.apart,
            first_time_us: old.first_time_us,
            tally: old.tally,
        }
    }
}

impl From<v1::MicroCluster> for v2::MicroCluster {
    fn from(old: v1::MicroCluster) -> Self {
        Self {
            line: old.line,
            count: old.count,
            resultant: old.resultant,
            centre_m2: old.centre_m2,
            across_m2: old.across_m2,
            length_m2: old.length_m2,
            born_us: old.born_us,
            traffic: old.traffic.into(),
        }
    }
}

impl From<v1::Traffic> for v2::Traffic {
    fn from(old: v1::Traffic) -> Self {
        Self {
            objects: v2::Objects::Lowest(old.objects),
            activity: old.activity,
            timed_m: old.timed_m,
            speed_sum: old.speed_sum,
        }
    }
}

impl From<v1::Watch> for v2::Watch {
    fn from(old: v1::Watch) -> Self {
        Self { options: old.options.into(), phase: old.phase.into() }
    }
}

impl From<v1::WatchOptions> for v2::WatchOptions {
    fn from(old: v1::WatchOptions) -> Self {
        Self {
            stream: old.stream,
            lateness_s: old.lateness_s,
            warm_up_s: old.warm_up_s,
            strayings: old.strayings,
            trips: old.trips.map(Into::into),
        }
    }
}

impl From<v1::Phase> for v2::Phase {
    fn from(old: v1::Phase) -> Self {
        match old {
            v1::Phase::WarmingUp(warm_up) => Self::WarmingUp(warm_up.into()),
            v1::Phase::Running(engines) => Self::Running(engines.into()),
        }
    }
}

impl From<v1::WarmUp> for v2::WarmUp {
    fn from(old: v1::WarmUp) -> Self {
        Self { space: old.space, channels: each(old.channels), span_s: old.span_s, doublings: old.doublings }
    }
}

impl From<v1::Engines> for v2::Engines {
    fn from(old: v1::Engines) -> Self {
        Self {
            reorder: old.reorder.into(),
            stream: old.stream.into(),
            review: None,
            segments: old.segments,
            strayings: old.strayings,
            cutter: old.cutter.map(Into::into),
            own_trip_rules: old.own_trip_rules.into(),
            released: old.released,
            relearn_at: old.relearn_at,
            calibrate_at: old.calibrate_at,
        }
    }
}

impl From<v1::Reorder> for v2::Reorder {
    fn from(old: v1::Reorder) -> Self {
        Self {
            lateness_s: old.lateness_s,
            clocks: each(old.clocks),
            waiting: old.waiting.into(),
            passed_us: old.passed_us,
        }
    }
}

impl From<v1::Clock> for v2::Clock {
    fn from(old: v1::Clock) -> Self {
        const WEEK_US: i64 = 7 * 86_400_000_000;
        Self {
            lateness_s: old.lateness_s,
            now_us: old.front_us,
            votes: Vec::new(),
            roster: v2::Roster { period: 2, ..v2::Roster::default() },
            dissents: Default::default(),
            verdict: None,
            postponed: old.ahead,
            // A clock that has run away with a wrong date can then come back.
            skipped_us: vec![(i64::MIN, old.front_us.saturating_sub(WEEK_US))],
            early_us: old.early_us,
            marks_us: old.marks_us,
            admitted: old.admitted,
        }
    }
}
