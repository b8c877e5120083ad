//! Joins the parts of a file that threads have parsed, and judges what only the whole can show.

use trodden::{Batch, DropReason, Time};

use super::{
    Crs, Role, TimeFormat,
    plan::{Coordinates, Plan},
};
use crate::{Error, Result};

/// Something wrong with a row.
#[derive(Debug, Clone)]
pub(super) struct Problem {
    /// Lines or records before it, within its chunk.
    pub offset: u64,
    pub message: String,
}

/// The parsed form of some consecutive rows.
#[derive(Debug)]
pub(super) struct Chunk {
    pub batch: Batch,
    /// The lines or records that it covers.
    pub extent: u64,
    pub first_unreadable: Option<Problem>,
    /// A row that shows that the file cannot be read as it is.
    pub fatal: Option<Problem>,
    pub clues: Clues,
    /// Fixes whose date was read day first, with their time if the month comes first.
    pub if_month_first: Vec<(u32, Time)>,
    /// The first such date.
    pub first_open_date: Option<Problem>,
}

/// Counts of rows that say something about how the whole file is meant.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Clues {
    pub day_first: u64,
    pub month_first: u64,
    /// Positions that fit degrees only with x as the longitude, only with y as it, and not at all.
    pub lon_lat_only: u64,
    pub lat_lon_only: u64,
    pub beyond_degrees: u64,
    /// Times that could be a spreadsheet's day numbers, and those of them with a fraction.
    pub day_numbers: u64,
    pub day_fractions: u64,
}

/// All the rows of one file.
#[derive(Debug, Default)]
pub(super) struct FileRows {
    pub name: String,
    pub batches: Vec<Batch>,
    pub flagged: bool,
    /// `None` for an empty file.
    pub recognised: Option<String>,
    pub first_unreadable: Option<String>,
    /// If nothing names the object, the columns that might.
    pub possible_ids: Vec<String>,
    pub roles: Vec<(Role, String)>,
    /// Whether it lay in a folder or an archive, and is of no known kind.
    pub is_passed_over: bool,
}

/// How a format counts its way through a file.
pub(super) struct Numbering {
    pub format: &'static str,
    /// `line`, `row` or `record`.
    pub unit: &'static str,
    /// How many of them come before the first chunk.
    pub skipped: u64,
}

impl FileRows {
    pub fn join(mut chunks: Vec<Chunk>, plan: &Plan<'_>, numbering: &Numbering) -> Result<Self> {
        let name = &plan.origin.name;
        let first = |problem| first_problem(&chunks, plan, numbering, problem);
        first(|chunk| &chunk.fatal).map_or(Ok(()), Err)?;
        let first_unreadable = first(|chunk| &chunk.first_unreadable).map(|error| error.to_string());
        let (rows, unreadable): (u64, u64) =
            (chunks.iter().map(Chunk::rows).sum(), chunks.iter().map(Chunk::unreadable).sum());
        if 2 * unreadable > rows {
            let first = first_unreadable.unwrap_or_default();
            return Err(Error::input(
                name,
                format!("{unreadable} of {rows} rows are unreadable, the first at {first}"),
            ));
        }
        if judge(&chunks, plan, numbering)? == TimeFormat::MonthFirst {
            chunks.iter_mut().for_each(Chunk::put_month_first);
        }
        Ok(Self {
            name: name.clone(),
            batches: chunks.into_iter().map(|chunk| chunk.batch).collect(),
            flagged: plan.active.is_some(),
            recognised: Some(format!("{}: {}", numbering.format, plan.describe())),
            first_unreadable,
            possible_ids: plan.possible_ids.clone(),
            roles: plan.named_roles(),
            is_passed_over: false,
        })
    }
}

/// The first problem of some kind, with its place in the file.
pub(super) fn first_problem(
    chunks: &[Chunk],
    plan: &Plan<'_>,
    numbering: &Numbering,
    problem: fn(&Chunk) -> &Option<Problem>,
) -> Option<Error> {
    let index = chunks.iter().position(|chunk| problem(chunk).is_some())?;
    let Problem { offset, message } = problem(&chunks[index]).as_ref()?;
    let before: u64 = chunks[..index].iter().map(|chunk| chunk.extent).sum();
    let number = numbering.skipped + before + offset + 1;
    Some(Error::input(format!("{}, {} {number}", plan.origin.name, numbering.unit), message))
}

/// Checks that the positions and the times leave no doubt, and returns how the times are written.
pub(super) fn judge(chunks: &[Chunk], plan: &Plan<'_>, numbering: &Numbering) -> Result<TimeFormat> {
    let name = &plan.origin.name;
    let kept: u64 = chunks.iter().map(|chunk| chunk.batch.len() as u64).sum();
    let total = |clue: fn(&Clues) -> u64| chunks.iter().map(|chunk| clue(&chunk.clues)).sum::<u64>();
    check_coordinates(plan, kept, chunks.iter().map(Chunk::rows).sum(), total)
        .map_err(|problem| Error::input(name, problem))?;
    if plan.time_format == TimeFormat::Auto
        && total(|c| c.day_numbers) >= kept
        && total(|c| c.day_fractions) > 0
    {
        let problem =
            "the times may be seconds or a spreadsheet's day numbers; pass --time-format unix or excel";
        return Err(Error::input(name, problem));
    }
    match (total(|clues| clues.day_first), total(|clues| clues.month_first)) {
        (0, 0) => first_problem(chunks, plan, numbering, |chunk| &chunk.first_open_date)
            .map_or(Ok(plan.time_format.clone()), Err),
        (_, 0) => Ok(TimeFormat::DayFirst),
        (0, _) => Ok(TimeFormat::MonthFirst),
        (days, months) => {
            let problem = format!(
                "{days} dates have the day first and {months} the month first; choose with --time-format \
                 day-first or month-first, and the others are dropped"
            );
            Err(Error::input(name, problem))
        }
    }
}

impl Chunk {
    fn rows(&self) -> u64 {
        self.batch.len() as u64 + self.batch.dropped().total()
    }

    fn unreadable(&self) -> u64 {
        self.batch.dropped().count(DropReason::Unreadable)
    }

    pub fn is_all_unreadable(&self) -> bool {
        self.unreadable() == self.rows()
    }

    fn put_month_first(&mut self) {
        let times = self.batch.times_mut();
        for &(fix, time) in &self.if_month_first {
            times[fix as usize] = time;
        }
    }
}

fn check_coordinates(
    plan: &Plan<'_>,
    kept: u64,
    rows: u64,
    total: impl Fn(fn(&Clues) -> u64) -> u64,
) -> std::result::Result<(), String> {
    let (swapped, beyond) = (total(|clues| clues.lat_lon_only), total(|clues| clues.beyond_degrees));
    let pair = match plan.coordinates {
        Coordinates::Pair { x, y } => Some((&plan.names[x], &plan.names[y])),
        Coordinates::Field { .. } => None,
    };
    // A stray value, such as the 91 and 181 that AIS has for "unknown", does not make metres.
    if let Some((x, y)) = pair.filter(|_| plan.metres_assumed && kept > 0 && 20 * (swapped + beyond) <= kept)
    {
        return Err(format!(
            "`{x}` and `{y}` fit the range of degrees; pass --lon {x} --lat {y} if they are degrees, or \
             --crs planar if they are metres"
        ));
    }
    if matches!(&plan.crs, Crs::Projected(projection) if !projection.takes_degrees())
        && kept > 0
        && beyond == 0
    {
        return Err(
            "the positions fit the range of degrees, which are not the units of --crs; leave it out".into()
        );
    }
    if !matches!(plan.crs, Crs::LonLat) {
        return Ok(());
    }
    if 2 * beyond > rows {
        return Err(
            "the positions are not degrees; name their coordinate system with --crs, or pass --crs planar if \
             they are metres. Degrees in millionths or the like must be divided first"
                .into(),
        );
    }
    let are_many = 5 * swapped > rows || (swapped >= 100 && 100 * swapped > rows);
    if are_many && swapped > 10 * total(|clues| clues.lon_lat_only) {
        let remedy =
            pair.map_or("swap them in the file".to_owned(), |(x, y)| format!("pass --lon {y} --lat {x}"));
        return Err(format!(
            "{swapped} latitudes lie beyond 90°, so latitude and longitude seem swapped; {remedy}"
        ));
    }
    Ok(())
}
