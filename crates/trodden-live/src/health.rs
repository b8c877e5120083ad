//! Whether the feed is of any use: are rows coming, and do they have a good time and place?

use std::time::{Duration, Instant, SystemTime};

use trodden::{Period, tracks::DropReason, watch::Standing};

/// A feed is silent after its lateness with no row, and at least this long.
const LEAST_SILENCE: Duration = Duration::from_mins(1);
/// The share of faulty rows is taken over at least this many.
const TELLING_ROWS: u64 = 50;
/// Above this share, the feed is unusable.
const MOST_FAULTY: f64 = 0.9;
/// Rows that are filtered, repeated or at rest show a feed that works.
const FAULTS: [DropReason; 7] = [
    DropReason::Unreadable,
    DropReason::NoPosition,
    DropReason::ImpossiblePosition,
    DropReason::NoTime,
    DropReason::Late,
    DropReason::Future,
    DropReason::LoneFix,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    WarmingUp,
    Ok,
    Silent,
    Unusable,
    /// The loop does not come round, since its output or its disk holds it up.
    Stalled,
}

impl Condition {
    pub const ALL: [Self; 5] = [Self::WarmingUp, Self::Ok, Self::Silent, Self::Unusable, Self::Stalled];

    pub fn name(self) -> &'static str {
        match self {
            Self::WarmingUp => "warming up",
            Self::Ok => "ok",
            Self::Silent => "silent",
            Self::Unusable => "unusable",
            Self::Stalled => "stalled",
        }
    }

    /// What is wrong, if anything.
    pub fn problem(self) -> Option<&'static str> {
        match self {
            Self::WarmingUp | Self::Ok => None,
            Self::Silent => Some("no row has come for longer than the lateness"),
            Self::Unusable => {
                Some("nearly all recent rows are unreadable, late, wrongly dated or far from any other")
            }
            Self::Stalled => Some("the watch is held up by its output or its disk"),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Health {
    rows: u64,
    last_row: Instant,
    /// When the last row came, by the calendar. There is none before the first row of this run.
    pub last_row_time: Option<SystemTime>,
    /// The rows, and the faulty ones, when the share was last taken.
    counted: (u64, u64),
    pub faulty_share: f64,
    /// The feed's lateness, once the warm-up has settled it.
    lateness: Option<Duration>,
}

fn faulty_rows(standing: &Standing) -> u64 {
    standing.disputed + FAULTS.into_iter().map(|reason| standing.dropped.count(reason)).sum::<u64>()
}

impl Health {
    pub fn new(standing: &Standing, now: Instant) -> Self {
        Self {
            rows: standing.read(),
            last_row: now,
            last_row_time: None,
            counted: (standing.read(), faulty_rows(standing)),
            faulty_share: 0.0,
            lateness: None,
        }
    }

    pub fn update(&mut self, standing: &Standing, lateness: Option<Period>, now: Instant) {
        self.lateness = lateness.and_then(|lateness| Duration::try_from_secs_f64(lateness.seconds()).ok());
        if std::mem::replace(&mut self.rows, standing.read()) != self.rows {
            self.last_row = now;
            self.last_row_time = Some(SystemTime::now());
        }
        let (rows_before, faulty_before) = self.counted;
        let rows = self.rows.saturating_sub(rows_before);
        if rows >= TELLING_ROWS {
            self.counted = (self.rows, faulty_rows(standing));
            self.faulty_share = (self.counted.1.saturating_sub(faulty_before) as f64 / rows as f64).min(1.0);
        }
    }

    pub fn condition(&self, now: Instant) -> Condition {
        if now.duration_since(self.last_row) > LEAST_SILENCE.max(self.lateness.unwrap_or_default()) {
            Condition::Silent
        } else if self.faulty_share > MOST_FAULTY {
            Condition::Unusable
        } else if self.lateness.is_some() {
            Condition::Ok
        } else {
            Condition::WarmingUp
        }
    }
}

#[cfg(test)]
mod tests {
    use trodden::{Time, tracks::Dropped};

    use super::*;

    fn standing(used: u64, late: usize) -> Standing {
        let dropped = Dropped::of(DropReason::Late, late);
        Standing { used, waiting: 0, disputed: 0, dropped, watermark: Time::UNKNOWN, straying_limit_m: None }
    }

    #[test]
    fn a_feed_is_ill_while_it_is_silent_or_nearly_all_late_and_then_recovers() {
        let start = Instant::now();
        let mut health = Health::new(&standing(0, 0), start);
        let lateness = Period::from_seconds(120.0).ok();
        let mut after = |seconds, used, late| {
            let now = start + Duration::from_secs(seconds);
            health.update(&standing(used, late), lateness, now);
            health.condition(now)
        };
        assert_eq!(after(1, 10_000, 0), Condition::Ok);
        assert_eq!(after(100, 10_000, 0), Condition::Ok);
        assert_eq!(after(122, 10_000, 0), Condition::Silent);
        assert_eq!(after(123, 10_000, 10), Condition::Ok);
        assert_eq!(after(124, 10_002, 100), Condition::Unusable);
        assert_eq!(after(125, 10_052, 150), Condition::Ok);
    }
}
