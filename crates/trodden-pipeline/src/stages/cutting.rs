use trodden::{
    Fixes, Model, Setting, Trip, TripOptions, Trips,
    tracks::{DropReason, Dropped, Stop, TripRules},
};
use trodden_io::{message, option, setting};

use super::note_rows;
use crate::{Error, Log, Result, counted};

/// Cuts the trips, as `model` did if there is one, and says how.
pub(crate) fn cut_trips(
    fixes: &Fixes,
    options: &TripOptions,
    model: Option<&Model>,
    log: &Log<'_>,
) -> Result<Trips> {
    let rules = model
        .map_or_else(|| TripRules::derive(fixes, options), |model| model.rules().applied_to(fixes, options));
    let trips = trodden::tracks::cut_trips(fixes, rules, log.listener)?;
    if trips.is_empty() {
        return Err(no_trip(trips.dropped()));
    }
    note_rules(&trips, log);
    let unmetered = rules.unmetered_gap.zip(rules.unmetered_stop).filter(|_| fixes.unmetered_tracks() > 0);
    if let Some((gap, Stop { duration, radius })) = unmetered {
        log.note(format!(
            "The meter flag of {} is blank throughout, so their trips are cut at gaps over {gap} and at stops of {duration} within {radius}",
            counted(fixes.unmetered_tracks(), "object")
        ));
    }
    let repeats = trips.iter().filter(Trip::shares_id).count();
    if repeats > 0 {
        log.note(format!(
            "Trip ids return after long silences, so {} are called `ID@START`",
            counted(repeats, "trip")
        ));
    }
    let asks_for_cuts = matches!(options.gap, Setting::Fixed(_)) || matches!(options.stop, Setting::Fixed(_));
    if asks_for_cuts && rules.gap.is_none() && rules.stop.is_none() {
        log.warn(message![
            option("gap"),
            " and ",
            option("stop"),
            " do not cut lines, GPX segments or the trips of a trip column; ",
            setting("trip", "none"),
            " ignores such a column",
        ]);
    }
    note_rows(trips.fixes_used() as u64, trips.dropped(), log);
    Ok(trips)
}

fn note_rules(trips: &Trips, log: &Log<'_>) {
    let rules = trips.rules();
    let mut cuts = Vec::new();
    cuts.extend(rules.by_flag.then(|| "by the meter flag".to_owned()));
    cuts.extend(rules.gap.map(|gap| format!("at gaps over {gap}")));
    cuts.extend(rules.stop.map(|stop| format!("at stops of {} within {}", stop.duration, stop.radius)));
    let how =
        if cuts.is_empty() { "taken as they are".to_owned() } else { format!("cut {}", cuts.join(" and ")) };
    let limit = rules.speed_limit.map_or_default(|limit| format!("; speed limit {}", limit.speed));
    let has_untimed = trips.iter().any(|trip| trip.duration_s().is_none());
    let order = if has_untimed { "; untimed fixes keep their order" } else { "" };
    log.note(format!("Found {}, {how}{limit}{order}", counted(trips.len(), "trip")));
}

/// Why no trip is left, by the commonest reason for dropping a row.
pub(crate) fn no_trip(dropped: Dropped) -> Error {
    let check_columns = message!["check ", option("object"), " and ", option("time")];
    let why = match dropped.iter().max_by_key(|&(_, rows)| rows).map(|(reason, _)| reason) {
        Some(DropReason::LoneFix) => {
            message!["no object has two fixes close in time; ", check_columns, ", or raise ", option("gap")]
        }
        Some(DropReason::Inactive) => {
            message!["the meter is never on; ", setting("active", "none"), " cuts at gaps and stops instead"]
        }
        Some(DropReason::Stationary) => {
            message!["nothing moves; lower ", option("stop-radius"), ", or pass ", setting("stop", "off")]
        }
        Some(DropReason::RepeatedTime) => message!["the fixes share their times; ", check_columns],
        _ => "too few rows are usable".into(),
    };
    Error::Data(message!["the input holds no trip: ", why, " (dropped: {dropped})"])
}
