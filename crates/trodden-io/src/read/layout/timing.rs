//! Which columns hold the time, and how it is written.
//!
//! Names are not enough: a `timestamp` may be the second of the minute, or when a whole batch was uploaded.
//! So each candidate is tried on the sample. Does it give a date, and speeds that something could travel at?

use std::collections::HashSet;

use trodden::Time;

use super::{
    columns::{Columns, Given},
    header::{Header, Sample},
    identity::{Identity, RowsTogether},
    position::Trial,
};
use crate::{
    Message, message, option,
    read::{
        options::ReadOptions,
        roles::{DAY_FIRST_MARK, DAY_NAMES, Role, ZONE_NAMES, simplify},
        values::{
            cell::Cell,
            time::{
                digits::{packed_date_format, time_of_day},
                format::{TimeFormat, TimeOfDay, TimeStyle},
                reader::{LIKELY_DAY_NUMBERS, TimeReader, with_half_day},
                spelling::{self, is_time_of_day},
                zone::{parse_timezone, stated_zone},
            },
        },
    },
    setting,
};

/// Faster than any vehicle or animal.
const IMPOSSIBLE_MPS: f64 = 1000.0;
/// A shorter step may be the scatter of a receiver.
const LEAST_STEP_M: f64 = 10.0;
/// A number of seconds that ends before 1973 counts from some other start.
const EARLIEST_DATE_S: f64 = 1e8;
/// From 2001 to 2039. Under a name that does not say so, only such numbers are taken for times.
const RECENT_UNIX_S: std::ops::Range<f64> = 1e9..2.2e9;
/// The units that the name of a column can state, in nanoseconds.
const UNITS: [(&str, i64); 5] =
    [("ns", 1), ("us", 1000), ("ms", 1_000_000), ("min", 60_000_000_000), ("h", 3_600_000_000_000)];

/// How the times of a file are read.
#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Timing {
    pub time: Option<usize>,
    pub date: Option<usize>,
    /// The column of `AM` or `PM`.
    pub half_day: Option<usize>,
    /// Whether each position has its time as its last number, as kepler.gl and PostGIS write it.
    pub is_in_geometry: bool,
    pub style: TimeStyle,
}

/// What one reading of the times makes of the sample.
struct Candidate {
    column: usize,
    timing: Timing,
    /// Each row's time, where it is readable.
    times: Vec<Option<Time>>,
    /// Whether they are plain numbers, which need not be times at all.
    are_numbers: bool,
    /// Why they cannot be read without a word from the user.
    doubt: Option<Message>,
}

pub(super) struct Chooser<'a> {
    pub header: &'a Header,
    pub columns: &'a Columns<'a>,
    pub trial: &'a Trial,
    pub options: &'a ReadOptions,
}

impl Chooser<'_> {
    fn sample(&self) -> &Sample {
        &self.header.sample
    }

    pub fn rows_together(&self) -> RowsTogether {
        let named =
            self.columns.candidates(Role::Time).into_iter().flatten().map(|column| self.candidate(column));
        let Some(candidate) = named.min_by_key(|candidate| !candidate.is_dated()) else {
            return RowsTogether::Neither;
        };
        let distinct = candidate.times.iter().flatten().collect::<HashSet<_>>().len();
        match distinct {
            1 => RowsTogether::OneMoment,
            _ if distinct == self.sample().len() && self.fits(&candidate, &Identity::default()) => {
                RowsTogether::OneTrack
            }
            _ => RowsTogether::Neither,
        }
    }

    /// Adds to `warnings` where the choice is not the one that the names suggest.
    pub fn choose(&self, identity: &Identity, warnings: &mut Vec<Message>) -> Result<Timing, Message> {
        let untimed = Timing { style: self.options.time_style(), ..Timing::default() };
        let chosen = match self.columns.given(Role::Time)? {
            Given::Unused => None,
            Given::Column(column) => Some(self.candidate(column)),
            Given::Nothing if let Some(lists) = self.lists_of_times() => Some(self.candidate(lists)),
            Given::Nothing if self.has_times_in_geometry() => {
                return Ok(Timing { is_in_geometry: true, ..untimed });
            }
            Given::Nothing if self.trial.has_lines() => {
                self.columns.candidates(Role::Time)?.first().map(|&column| self.candidate(column))
            }
            Given::Nothing => self.best_for_points(identity, warnings)?,
        };
        self.columns.given(Role::Date)?;
        let Some(Candidate { column, timing, doubt, .. }) = chosen else { return Ok(untimed) };
        if let Some((given, Ok(Some(stated)))) =
            self.options.timezone.as_ref().zip(Some(self.stated_zone(column)))
            && *given != stated
        {
            let name = &self.columns.names[column];
            warnings.push(message![
                "`{name}` states a time zone, but its times are read in that of ",
                option("timezone")
            ]);
        }
        doubt.or_else(|| self.zone_question(column, &timing)).map_or(Ok(timing), Err)
    }

    /// A column of zones may be that of the times, or only say where times in UTC were taken.
    fn zone_question(&self, column: usize, timing: &Timing) -> Option<Message> {
        let zones = *self.columns.called(ZONE_NAMES).first()?;
        let name = self.sample().values(zones).next()?;
        let local = TimeStyle { zone: Some(parse_timezone(name).ok()?), ..timing.style.clone() };
        let is_open = self.options.timezone.is_none() && self.stated_zone(column) == Ok(None);
        let [as_utc, as_local] = [&timing.style, &local].map(|style| self.time_of_row(0, timing, style));
        (is_open && as_utc != as_local).then(|| {
            let zones = &self.columns.names[zones];
            message![
                "`{zones}` names a time zone; pass ",
                setting("timezone", name),
                " if the times are local, or else ",
                setting("timezone", "UTC")
            ]
        })
    }

    fn time_of_row(&self, row: usize, timing: &Timing, style: &TimeStyle) -> Option<Time> {
        let text = |column| self.sample().text(row, column);
        let time = text(timing.time?);
        let with_half_day = timing.half_day.map(|half_day| with_half_day(time, text(half_day)));
        read(style, timing.date.map(text), with_half_day.as_deref().unwrap_or(time))
    }

    fn best_for_points(
        &self,
        identity: &Identity,
        warnings: &mut Vec<Message>,
    ) -> Result<Option<Candidate>, Message> {
        let usual = self.columns.candidates(Role::Time)?;
        let is_right = |candidate: &Candidate| candidate.is_dated() && self.fits(candidate, identity);
        let mut passed_over = Vec::new();
        for candidate in usual.iter().map(|&column| self.candidate(column)) {
            if is_right(&candidate) {
                let with_hours = self.times_of_day_beside(&candidate, identity).find(is_right);
                return Ok(Some(with_hours.unwrap_or(candidate)));
            }
            passed_over.push(candidate);
        }
        // The one that the names suggest, of those that can be read at all.
        let named = passed_over.into_iter().min_by_key(|candidate| {
            (candidate.doubt.is_none(), !candidate.is_dated(), candidate.readable() == 0)
        });
        let others = (0..self.columns.names.len())
            .filter(|column| !usual.contains(column) && self.may_hold_times(*column, identity));
        let (mut right, wrong): (Vec<_>, Vec<_>) =
            others.map(|column| self.candidate(column)).partition(is_right);
        right.sort_by_key(|candidate| candidate.are_numbers);
        let name = |candidate: &Candidate| &self.columns.names[candidate.column];
        let question = |candidate: &Candidate| {
            let name = name(candidate);
            message![
                "column `{name}` holds times; use it with ",
                setting("time", name),
                ", or pass ",
                setting("time", named.as_ref().map_or("none", |named| &self.columns.names[named.column]))
            ]
        };
        match (&*right, &named) {
            ([one, other, ..], _) if !other.are_numbers && one.times != other.times => {
                let [one, other] = [one, other].map(name);
                Err(message!["both `{one}` and `{other}` hold times; choose with ", option("time")])
            }
            ([words, ..], _) if !words.are_numbers => {
                let taken = name(words);
                let wrong = named.as_ref().map(name);
                warnings.extend(wrong.map(|wrong| {
                    message![
                        "`{wrong}` does not hold the time of each fix, so `{taken}` is used; ",
                        option("time"),
                        " chooses another"
                    ]
                }));
                Ok(Some(right.swap_remove(0)))
            }
            // A counter from the start of a recording is a time too, and the numbers may be ids.
            ([numbers, ..], Some(counter))
                if self.rises(counter, identity) && self.fits(counter, identity) =>
            {
                warnings.push(message!["the times have no date, but ", question(numbers)]);
                Ok(named)
            }
            ([numbers, ..], _) => Err(question(numbers)),
            ([], None)
                if let Some(words) = wrong.iter().find(|wrong| !wrong.are_numbers && wrong.has_hours()) =>
            {
                Err(question(words))
            }
            ([], None)
                if [&["year"], DAY_NAMES].iter().all(|names| !self.columns.called(names).is_empty()) =>
            {
                Err(message![
                    "the time is spread over columns for the year, the day and so on; join them into one, or pass ",
                    setting("time", "none"),
                ])
            }
            ([], _) => Ok(named),
        }
    }

    /// The readings that add a column of times of day to one of bare dates.
    fn times_of_day_beside(&self, dates: &Candidate, identity: &Identity) -> impl Iterator<Item = Candidate> {
        let is_clock = |&column: &usize| {
            self.columns.leaf(column).contains("time") && self.may_hold_times(column, identity)
        };
        let others = (0..self.columns.names.len()).filter(|_| !dates.has_hours()).filter(is_clock);
        let candidates: Vec<_> = others.map(|column| self.candidate(column)).collect();
        candidates.into_iter().filter(|candidate| candidate.timing.date == Some(dates.column))
    }

    /// The column of dates for one of times: its namesake, as `SI_DATE` is of `SI_TIME`, or else the usual one.
    fn date_column(&self, times: usize) -> Result<Option<usize>, Message> {
        let name = simplify(&self.columns.names[times]).replace("time", "date");
        let namesakes = self.columns.called(&[&name]).into_iter();
        let is_open = self.columns.given(Role::Date)? == Given::Nothing;
        let namesakes = namesakes.filter(|&date| is_open && self.columns.is_free(date));
        Ok(namesakes.chain(self.columns.candidates(Role::Date)?).find(|&date| date != times))
    }

    /// A quick look at the first value of a column with no usual name.
    fn may_hold_times(&self, column: usize, identity: &Identity) -> bool {
        let is_unix = |text: &str| {
            read(&TimeStyle::default(), None, text).is_some_and(|time| RECENT_UNIX_S.contains(&seconds(time)))
        };
        let is_id = [identity.object, identity.trip].contains(&Some(column))
            || self.columns.leaf(column).ends_with("id");
        let is_time = |text: &str| {
            spelling::parse(text.as_bytes()).is_some()
                || is_time_of_day(text.as_bytes())
                || (!is_id && is_unix(text))
        };
        let is_position = self.trial.position.columns().any(|(_, used)| used == column);
        !is_position
            && self.columns.is_free(column)
            && self.sample().values(column).next().is_some_and(is_time)
    }

    /// The column that has a time for each position of a line.
    fn lists_of_times(&self) -> Option<usize> {
        let (row, size) =
            self.trial.line_sizes.iter().enumerate().find_map(|(row, size)| Some((row, (*size)?)))?;
        let usual = self.columns.candidates(Role::Time).ok()?;
        let first_time = |column: usize| {
            let list = self.sample().cell(row, column).list().filter(|list| list.len() == size)?;
            read(&self.options.time_style(), None, &list[0].text()?)
        };
        let is_list = |&column: &usize| self.sample().values(column).any(|text| text.starts_with('['));
        let is_dated =
            |&column: &usize| first_time(column).is_some_and(|time| RECENT_UNIX_S.contains(&seconds(time)));
        usual.into_iter().find(is_list).or_else(|| (0..self.columns.names.len()).find(is_dated))
    }

    fn has_times_in_geometry(&self) -> bool {
        let is_time = |&measure: &f64| {
            let reading = TimeReader::new(&self.options.time_style()).read(None, Cell::Float(measure));
            reading.is_ok_and(|reading| seconds(reading.time) >= EARLIEST_DATE_S)
        };
        !self.trial.measures.is_empty() && self.trial.measures.iter().all(is_time)
    }

    fn stated_zone(&self, column: usize) -> Result<Option<jiff::tz::TimeZone>, Message> {
        match self.header.units.get(column).filter(|unit| !unit.is_empty()) {
            Some(unit) => stated_zone(&format!("{} ({unit})", self.columns.names[column])),
            None => stated_zone(&self.columns.names[column]),
        }
    }

    fn candidate(&self, column: usize) -> Candidate {
        let mut timing = Timing { time: Some(column), style: self.options.time_style(), ..Timing::default() };
        let doubt = self.settle_style(column, &mut timing).err();
        let sample = self.sample();
        let times = (0..sample.len()).map(|row| self.time_of_row(row, &timing, &timing.style)).collect();
        let are_numbers =
            timing.date.is_none() && sample.values(column).take(1).all(|text| text.parse::<f64>().is_ok());
        Candidate { column, timing, times, are_numbers, doubt }
    }

    /// Fills in what the names and the values say of the format, the column of dates and the zone.
    fn settle_style(&self, column: usize, timing: &mut Timing) -> Result<(), Message> {
        let values: Vec<&str> = self.sample().values(column).collect();
        let date = self.date_column(column)?;
        let is_half_day = |text: &str| ["am", "pm"].iter().any(|half| text.eq_ignore_ascii_case(half));
        // Beside a 24-hour clock, such a column only names the shift.
        let is_twelve_hour = |text: &&str| {
            let text = with_half_day(text, "PM");
            is_time_of_day(text.as_bytes()) || spelling::is_date_and_time(&text)
        };
        timing.half_day = (0..self.columns.names.len())
            .find(|&other| self.sample().all(other, is_half_day) && values.iter().all(is_twelve_hour));
        let style = &mut timing.style;
        let takes_numbers = matches!(style.format, TimeFormat::Unix(_) | TimeFormat::Excel);
        if let Some(date) = date.filter(|_| !takes_numbers) {
            let has_several_dates = self.sample().values(date).collect::<HashSet<_>>().len() > 1;
            let meaning = match &style.format {
                TimeFormat::Pattern(pattern) if pattern.contains("%H%M") && !pattern.contains("%S") => {
                    Ok(Some(TimeOfDay::HourMinute))
                }
                TimeFormat::Pattern(pattern) if pattern.contains("%H%M%S") => {
                    Ok(Some(TimeOfDay::HourMinuteSecond))
                }
                _ => time_of_day(&values, has_several_dates),
            };
            let are_short =
                values.iter().all(|text| text.split('.').next().is_some_and(|whole| whole.len() <= 6));
            let is_given = self.columns.given(Role::Date)? == Given::Column(date);
            if is_given
                || values.iter().any(|text| is_time_of_day(text.as_bytes()))
                || (are_short && meaning != Ok(None))
            {
                timing.date = Some(date);
                style.time_of_day = meaning?.unwrap_or_default();
                let dates: Vec<&str> = self.sample().values(date).collect();
                let are_packed = style.time_of_day == TimeOfDay::HourMinuteSecond
                    && dates.iter().all(|text| text.len() == 6)
                    && !values.iter().any(|text| text.contains([':', '.']));
                if style.format == TimeFormat::Auto && are_packed {
                    style.format = packed_date_format(&dates, " %H%M%S")?.unwrap_or_default();
                }
            }
        }
        let is_day_number =
            |text: &&str| text.parse().is_ok_and(|number| LIKELY_DAY_NUMBERS.contains(&number));
        let are_day_numbers = !values.is_empty() && values.iter().all(is_day_number);
        if style.format == TimeFormat::Auto && are_day_numbers && self.columns.leaf(column).contains("date") {
            let name = &self.columns.names[column];
            return Err(message![
                "`{name}` holds a spreadsheet's day numbers; save them as dates or, if they hold the whole time, pass ",
                setting("time-format", "excel"),
            ]);
        }
        if style.format == TimeFormat::Auto && timing.date.is_none() {
            let unit = self.columns.names[column]
                .rsplit(['(', '[', '_'])
                .next()
                .map(|unit| unit.trim_end_matches([')', ']']));
            let stated = UNITS
                .iter()
                .find(|(name, _)| Some(*name) == unit)
                .map(|&(_, unit_ns)| TimeFormat::Unix(unit_ns));
            let is_counter = values.iter().all(|text| text.parse::<f64>().is_ok_and(|number| number < 1e9));
            style.format = match stated.filter(|_| is_counter) {
                Some(format) => format,
                None if self.is_from_garmin(&values) => TimeFormat::Garmin,
                None => packed_date_format(&values, "")?.unwrap_or_default(),
            };
        }
        if style.format == TimeFormat::Auto && !self.columns.called(&[DAY_FIRST_MARK]).is_empty() {
            style.format = TimeFormat::DayFirst;
        }
        if style.zone.is_none() {
            let of_date = timing.date.map_or(Ok(None), |date| self.stated_zone(date));
            style.zone =
                self.stated_zone(column)?.or(of_date?).filter(|zone| *zone != jiff::tz::TimeZone::UTC);
        }
        Ok(())
    }

    /// Raw FIT files have positions in semicircles, and times that would lie before 2008 as Unix time.
    fn is_from_garmin(&self, times: &[&str]) -> bool {
        self.trial.position.is_in_semicircles()
            && times.iter().all(|text| {
                text.parse::<u32>().is_ok_and(|number| (1 << 28..1_200_000_000).contains(&number))
            })
    }

    /// The rows that have a time, track by track and otherwise in their order.
    fn tracks<'a>(&'a self, candidate: &Candidate, identity: &Identity) -> Vec<([&'a str; 3], Time, usize)> {
        let timed =
            |(row, time): (usize, &Option<Time>)| Some((identity.key(self.sample(), row), (*time)?, row));
        let mut rows: Vec<_> = candidate.times.iter().enumerate().filter_map(timed).collect();
        rows.sort_by_key(|&(key, ..)| key);
        rows
    }

    /// Whether most rows have a time, and most steps between them could be travelled.
    fn fits(&self, candidate: &Candidate, identity: &Identity) -> bool {
        let mut rows = self.tracks(candidate, identity);
        rows.sort_unstable();
        let steps = rows.array_windows().filter(|[from, to]| from.0 == to.0);
        let moves = steps.filter_map(|[from, to]| {
            let step_m = self.trial.distance_m(from.2, to.2).filter(|&step_m| step_m > LEAST_STEP_M)?;
            Some(step_m <= IMPOSSIBLE_MPS * to.1.seconds_since(from.1))
        });
        // Two steps in three must be possible.
        let balance: i32 = moves.map(|is_possible| if is_possible { 1 } else { -2 }).sum();
        balance >= 0 && 2 * candidate.readable() >= self.sample().len()
    }

    /// Whether the times go one way within each track, as a counter does and the second of the minute does not.
    fn rises(&self, candidate: &Candidate, identity: &Identity) -> bool {
        let rows = self.tracks(candidate, identity);
        let steps = || rows.array_windows().filter(|[from, to]| from.0 == to.0);
        steps().all(|[from, to]| from.1 <= to.1) || steps().all(|[from, to]| from.1 >= to.1)
    }
}

impl Candidate {
    fn readable(&self) -> usize {
        self.times.iter().flatten().count()
    }

    /// Whether most of its times are those of a calendar.
    fn is_dated(&self) -> bool {
        let is_plain = self.are_numbers
            && !matches!(self.timing.style.format, TimeFormat::Pattern(_) | TimeFormat::Excel);
        let dated =
            self.times.iter().flatten().filter(|&&time| !is_plain || seconds(time) >= EARLIEST_DATE_S);
        2 * dated.count() > self.readable()
    }

    fn has_hours(&self) -> bool {
        self.times.iter().flatten().any(|&time| seconds(time) % 86_400.0 != 0.0)
    }
}

fn read(style: &TimeStyle, date: Option<&str>, text: &str) -> Option<Time> {
    let reading = TimeReader::new(style).read(date.map(Cell::of), Cell::of(text)).ok()?;
    reading.time.is_known().then_some(reading.time)
}

fn seconds(time: Time) -> f64 {
    time.seconds_since(Time::from_micros(0))
}
