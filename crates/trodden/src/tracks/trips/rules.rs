use serde::{Deserialize, Serialize};

use super::sample::{Census, Sample};
use crate::{
    base::{
        Length, Period, Setting, Speed,
        stats::{quantile, two_digits},
    },
    record,
    stored::v2,
    tracks::fixes::Fixes,
};

/// A trot. Slow animals sampled by the hour hide their real pace, so no derived limit is lower.
const LEAST_LIMIT_MPS: f64 = 3.0;
/// A tunnel or a bridge silences a receiver for minutes without ending a trip.
const LEAST_GAP_S: f64 = 600.0;
/// A meter that is on before and after a longer silence was left on, or shows another fare.
const LEAST_METER_GAP_S: f64 = 3.0 * 3600.0;
/// Longer than a red light.
const LEAST_STOP_S: f64 = 300.0;
/// From the scatter of a receiver at rest to the swing of a ship at anchor.
const STOP_RADIUS_M: (f64, f64) = (50.0, 200.0);

/// The user's wishes for cleaning and cutting. The default derives everything.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct TripOptions {
    /// Fixes that imply a higher speed are dropped.
    pub max_speed: Setting<Speed>,
    /// A longer silence ends a trip.
    pub gap: Setting<Period>,
    /// Standing this long ends a trip.
    pub stop: Setting<Period>,
    /// An object that stays within this distance is standing.
    pub stop_radius: Option<Length>,
}

/// The settled thresholds for cleaning and cutting. `None` switches a rule off.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TripRules {
    /// What counts as a jump.
    pub speed_limit: Option<SpeedLimit>,
    /// Whether a meter flag marks the trips.
    pub by_flag: bool,
    /// Whether neither that nor a trip column marked the trips that the rules were made for.
    pub unmarked: bool,
    /// A longer silence ends a trip.
    pub gap: Option<Period>,
    /// What counts as a stop.
    pub stop: Option<Stop>,
    /// The gap for an object whose meter flag is blank throughout.
    pub unmetered_gap: Option<Period>,
    /// The stop for such an object.
    pub unmetered_stop: Option<Stop>,
}

/// The speed above which a step is a jump.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SpeedLimit {
    /// The limit.
    pub speed: Speed,
    /// Whether steady travel above the limit raises it for a while, as for the one helicopter
    /// among ships. A derived limit yields; one that the user set does not.
    pub yields: bool,
}

/// A stay in one place that ends a trip.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// How long it lasts at least.
    pub duration: Period,
    /// How far the object may drift.
    pub radius: Length,
}

impl TripRules {
    /// The rules for trips that are taken as they are.
    pub(crate) const NONE: Self = Self {
        speed_limit: None,
        by_flag: false,
        unmarked: false,
        gap: None,
        stop: None,
        unmetered_gap: None,
        unmetered_stop: None,
    };

    /// Fills what `options` leaves open from a bounded sample of `fixes`.
    ///
    /// Stops and short gaps are derived only where neither a trip column nor a flag marks the trips.
    pub fn derive(fixes: &Fixes, options: &TripOptions) -> Self {
        Self::of_sample(&Sample::of(fixes), options)
    }

    /// These rules for other `fixes`, except where `options` say otherwise. Gaps and stops are derived
    /// anew if the trips are marked in another way.
    pub fn applied_to(&self, fixes: &Fixes, options: &TripOptions) -> Self {
        self.over(Self::derive(fixes, options), options)
    }

    /// These rules, adapted to other fixes. `own` are the rules that those would get by themselves.
    pub(crate) fn over(&self, own: Self, options: &TripOptions) -> Self {
        let is_alike = (self.unmarked, self.by_flag) == (own.unmarked, own.by_flag);
        let stop = if is_alike && options.stop == Setting::Auto { self.stop } else { own.stop };
        Self {
            speed_limit: if options.max_speed == Setting::Auto { self.speed_limit } else { own.speed_limit },
            gap: if is_alike && options.gap == Setting::Auto { self.gap } else { own.gap },
            stop: stop.map(|stop| Stop { radius: options.stop_radius.unwrap_or(stop.radius), ..stop }),
            ..own
        }
    }

    pub(crate) fn of_sample(sample: &Sample, options: &TripOptions) -> Self {
        let Census { flagged: by_flag, has_uncut_tracks, .. } = sample.census;
        let pace_s = sample.pace_s().filter(|_| has_uncut_tracks);
        let gap_s = pace_s.map(|(usual_s, slow_s)| LEAST_GAP_S.max(10.0 * usual_s).max(3.0 * slow_s));
        let gap = |least_s: f64| options.gap.or_derive(|| Some(Period::rounded_up(gap_s?.max(least_s))));
        let radius = |duration: Period| {
            let cruise_mps = quantile(&mut sample.sustained_speeds_mps(), 0.9).unwrap_or(0.0);
            let crawl_m = 0.05 * cruise_mps * duration.seconds();
            Length::derived(two_digits(crawl_m.clamp(STOP_RADIUS_M.0, STOP_RADIUS_M.1)))
        };
        let duration = options.stop.or_derive(|| Some(Period::rounded_up(LEAST_STOP_S.max(5.0 * pace_s?.0))));
        let stop = duration.map(|duration| Stop {
            duration,
            radius: options.stop_radius.unwrap_or_else(|| radius(duration)),
        });
        Self {
            speed_limit: SpeedLimit::derive(sample, options.max_speed),
            by_flag,
            unmarked: has_uncut_tracks && !by_flag,
            gap: gap(if by_flag { LEAST_METER_GAP_S } else { 0.0 }).filter(|_| has_uncut_tracks),
            stop: stop.filter(|_| has_uncut_tracks && !(by_flag && options.stop == Setting::Auto)),
            unmetered_gap: gap(0.0).filter(|_| by_flag),
            unmetered_stop: stop.filter(|_| by_flag),
        }
    }
}

impl SpeedLimit {
    pub(crate) fn derive(sample: &Sample, setting: Setting<Speed>) -> Option<Self> {
        let speed = setting.or_derive(|| {
            let top_mps = quantile(&mut sample.sustained_speeds_mps(), 0.995)?;
            Some(Speed::derived(two_digits(LEAST_LIMIT_MPS.max(2.0 * top_mps))))
        })?;
        Some(Self { speed, yields: setting == Setting::Auto })
    }
}

record!(TripRules => v2::TripRules { speed_limit, by_flag, unmarked, gap as gap_s, stop, unmetered_gap as unmetered_gap_s, unmetered_stop });

record!(SpeedLimit => v2::SpeedLimit { speed as speed_mps, yields });

record!(Stop => v2::Stop { duration as duration_s, radius as radius_m });
