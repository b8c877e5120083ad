use anyhow::{Result, ensure};
use clap::Args;
use trodden::{
    DropReason, Dropped, Fixes, Length, Model, Period, Setting, Speed, Stop, Trip, TripOptions, TripRules,
    Trips,
};

use crate::console::{Console, counted};

/// How fixes become trips.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Trips (each is derived from the data, unless set to a value or `off`)")]
pub(crate) struct TripArgs {
    /// Drop fixes that imply a higher speed, such as 150km/h or 35kn
    #[arg(long, value_name = "SPEED")]
    max_speed: Option<Setting<Speed>>,
    /// End a trip at a longer silence, such as 30min
    #[arg(long, value_name = "DURATION")]
    gap: Option<Setting<Period>>,
    /// End a trip where the object stands this long
    #[arg(long, value_name = "DURATION")]
    stop: Option<Setting<Period>>,
    /// How far a standing object may drift, such as 100m
    #[arg(long, value_name = "LENGTH")]
    stop_radius: Option<Length>,
    /// Carry a column of the input through to the trips
    #[arg(long, value_name = "COL", value_delimiter = ',', help_heading = "Output")]
    pub keep: Vec<String>,
}

impl TripArgs {
    pub fn options(&self) -> TripOptions {
        TripOptions {
            max_speed: self.max_speed.unwrap_or_default(),
            gap: self.gap.unwrap_or_default(),
            stop: self.stop.unwrap_or_default(),
            stop_radius: self.stop_radius,
        }
    }

    /// Cuts the trips, as `model` did if there is one, and says how.
    pub fn find_trips(&self, fixes: &Fixes, model: Option<&Model>, console: &Console) -> Result<Trips> {
        let options = self.options();
        let rules = model.map_or_else(
            || TripRules::derive(fixes, &options),
            |model| model.rules().applied_to(fixes, &options),
        );
        let trips = trodden::cut_trips(fixes, rules, console)?;
        let (rules, dropped) = (trips.rules(), trips.dropped());
        ensure!(!trips.is_empty(), "the input holds no trip: {} (dropped: {dropped})", why_no_trip(dropped));

        let mut how = Vec::new();
        how.extend(rules.by_flag.then(|| "by the meter flag".to_owned()));
        how.extend(rules.gap.map(|gap| format!("at gaps over {gap}")));
        how.extend(rules.stop.map(|stop| format!("at stops of {} within {}", stop.duration, stop.radius)));
        let how = if how.is_empty() {
            "taken as they are".to_owned()
        } else {
            format!("cut {}", how.join(" and "))
        };
        let limit = rules.speed_limit.map(|limit| format!("; speed limit {}", limit.speed));
        let order = trips
            .iter()
            .any(|trip| trip.duration_s().is_none())
            .then_some("; untimed fixes keep their order");
        console.note(format_args!(
            "Found {}, {how}{}{}",
            counted(trips.len(), "trip"),
            limit.unwrap_or_default(),
            order.unwrap_or_default()
        ));
        if let Some(how) =
            rules.unmetered_gap.zip(rules.unmetered_stop).filter(|_| fixes.unmetered_tracks() > 0)
        {
            let (gap, Stop { duration, radius }) = how;
            console.note(format_args!(
                "The meter flag of {} is blank throughout, so their trips are cut at gaps over {gap} and at stops of {duration} within {radius}",
                counted(fixes.unmetered_tracks(), "object")
            ));
        }
        let repeats = trips.iter().filter(Trip::shares_id).count();
        if repeats > 0 {
            console.note(format_args!(
                "Trip ids return after long silences, so {} are called `ID@START`",
                counted(repeats, "trip")
            ));
        }
        let asks_for_cuts =
            matches!(options.gap, Setting::Fixed(_)) || matches!(options.stop, Setting::Fixed(_));
        if asks_for_cuts && rules.gap.is_none() && rules.stop.is_none() {
            console.warn(
                "--gap and --stop do not cut lines, GPX segments or the trips of a trip column; --trip none ignores such a column",
            );
        }
        note_rows(trips.fixes_used() as u64, dropped, console);
        Ok(trips)
    }
}

/// Says where the rows went.
pub(crate) fn note_rows(used: u64, dropped: Dropped, console: &Console) {
    let count = |(reason, rows): (DropReason, u64)| {
        format!("{} {}", indicatif::HumanCount(rows), reason.name().replace('_', " "))
    };
    let reasons = dropped.iter().map(count).collect::<Vec<_>>().join(", ");
    let all = counted(used + dropped.total(), "row");
    if reasons.is_empty() {
        console.note(format_args!("Used all of {all}"));
    } else {
        console.note(format_args!("Used {} of {all}; dropped {reasons}", indicatif::HumanCount(used)));
    }
    if let Some(warning) = trodden_io::loss_warning(used, dropped) {
        console.warn(warning);
    }
}

fn why_no_trip(dropped: Dropped) -> &'static str {
    match dropped.iter().max_by_key(|&(_, rows)| rows) {
        Some((DropReason::LoneFix, _)) => {
            "no object has two fixes close in time; check --object and --time, or raise --gap"
        }
        Some((DropReason::Inactive, _)) => {
            "the meter is never on; --active none cuts at gaps and stops instead"
        }
        Some((DropReason::Stationary, _)) => "nothing moves; lower --stop-radius, or pass --stop off",
        Some((DropReason::RepeatedTime, _)) => "the fixes share their times; check --object and --time",
        _ => "too few rows are usable",
    }
}
