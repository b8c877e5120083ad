//! Joins the chunks of one file, and refuses it if they show that it was misread.

use super::chunk::{Chunk, Clues, Problem};
use crate::{
    Error, Message, Result, message, option,
    read::{
        crs::Crs,
        layout::{
            Layout,
            position::{Coordinates, may_be_degrees},
        },
        values::time::{
            format::TimeFormat,
            order::{Doubt, day_or_month_advice},
            spelling::DateOrder,
        },
    },
    setting,
};

/// How a format counts its way through a file.
#[derive(Debug, Clone, Copy)]
pub(in crate::read) struct Numbering {
    pub format: &'static str,
    /// `line`, `row` or `record`.
    pub unit: &'static str,
    /// How many of them come before the first chunk.
    pub skipped: u64,
}

/// What came of one file.
#[derive(Debug)]
pub(in crate::read) enum FileRows {
    Empty,
    /// It lay in a folder or an archive, and is no data. The message names it and says why.
    PassedOver(Message),
    Read(Box<ParsedFile>),
}

#[derive(Debug)]
pub(in crate::read) struct ParsedFile {
    pub chunks: Vec<Chunk>,
    pub layout: Layout,
    pub numbering: Numbering,
}

impl FileRows {
    pub fn join(chunks: Vec<Chunk>, layout: Layout, numbering: Numbering) -> Result<Self> {
        let file = ParsedFile { chunks, layout, numbering };
        file.first_problem(|chunk| &chunk.fatal).map_or(Ok(()), Err)?;
        let rows = file.rows();
        let unreadable: u64 = file.chunks.iter().map(Chunk::unreadable).sum();
        if 2 * unreadable > rows {
            let first = file.first_problem(|chunk| &chunk.first_unreadable).map(|first| first.message());
            return Err(
                file.error(message!["{unreadable} of {rows} rows are unreadable, the first at ", first])
            );
        }
        file.check()?;
        Ok(Self::Read(Box::new(file)))
    }
}

impl ParsedFile {
    pub fn error(&self, problem: impl Into<Message>) -> Error {
        Error::input(&self.layout.origin.name, problem)
    }

    /// The format and the roles in words.
    pub fn recognised(&self) -> String {
        format!("{}: {}", self.numbering.format, self.layout.describe())
    }

    pub fn rows(&self) -> u64 {
        self.chunks.iter().map(Chunk::rows).sum()
    }

    pub fn fixes(&self) -> u64 {
        self.chunks.iter().map(|chunk| chunk.batch.len() as u64).sum()
    }

    pub fn clues(&self) -> Clues {
        self.chunks.iter().map(|chunk| chunk.clues).sum()
    }

    /// The first problem of some kind, with its place in the file.
    pub fn first_problem(&self, problem: fn(&Chunk) -> &Option<Problem>) -> Option<Error> {
        let index = self.chunks.iter().position(|chunk| problem(chunk).is_some())?;
        let Problem { offset, message } = problem(&self.chunks[index]).as_ref()?;
        let before: u64 = self.chunks[..index].iter().map(|chunk| chunk.extent).sum();
        let number = self.numbering.skipped + before + offset + 1;
        Some(Error::input(
            format!("{}, {} {number}", self.layout.origin.name, self.numbering.unit),
            message.clone(),
        ))
    }

    /// The order of its dates, where their spelling leaves that open. `None` if there are no such dates.
    pub fn date_order(&self, have_year_first: bool) -> Result<Option<DateOrder>> {
        let has_open_dates = self.chunks.iter().any(|chunk| !chunk.open_dates.is_empty());
        if has_open_dates && have_year_first {
            return Ok(Some(DateOrder::YearFirst));
        }
        let order = self.clues().times.dates.day_or_month().map_err(|doubt| self.doubt(doubt))?;
        Ok(order.or(has_open_dates.then_some(DateOrder::DayFirst)))
    }

    pub fn doubt(&self, doubt: Doubt) -> Error {
        match doubt {
            Doubt::Other(problem) => self.error(problem),
            Doubt::DayOrMonth => {
                let first = self.first_problem(|chunk| &chunk.first_open_date);
                first.unwrap_or_else(|| self.error(message!["a date", day_or_month_advice()]))
            }
        }
    }

    /// Checks that the positions and the numbers of the times leave no doubt.
    pub fn check(&self) -> Result<()> {
        let clues = self.clues();
        self.check_coordinates(&clues).map_err(|problem| self.error(problem))?;
        let may_be_days = clues.times.day_numbers >= self.fixes().max(1) && clues.times.fractions > 0;
        if may_be_days && self.layout.timing.style.format == TimeFormat::Auto {
            return Err(self.error(message![
                "the times may be seconds or a spreadsheet's day numbers; pass ",
                setting("time-format", "unix"),
                " or excel",
            ]));
        }
        Ok(())
    }

    fn check_coordinates(&self, clues: &Clues) -> std::result::Result<(), Message> {
        let Layout { position, names, .. } = &self.layout;
        let Clues { lat_lon_only: swapped, beyond_degrees: beyond, .. } = *clues;
        let rows = self.rows();
        let kept = self.fixes();
        // A stray value, such as the 91 and 181 that AIS has for "unknown", does not make metres.
        if position.metres_assumed && kept > 0 && 20 * (swapped + beyond) <= kept {
            return Err(may_be_degrees(position, names));
        }
        let takes_degrees = match &position.crs {
            Crs::LonLat => true,
            Crs::Projected(projection) if !projection.takes_degrees() && kept > 0 && beyond == 0 => {
                return Err(message![
                    "the positions fit the range of degrees, which are not the units of their coordinate system; check ",
                    option("crs")
                ]);
            }
            _ => false,
        };
        if takes_degrees && 2 * beyond > rows {
            return Err(message![
                "the positions are not degrees; name their coordinate system with ",
                option("crs"),
                ", or pass ",
                setting("crs", "planar"),
                " if they are metres. If they are millionths of a degree, call the columns `lon_e6` and `lat_e6`",
            ]);
        }
        let are_many = 5 * swapped > rows || (swapped >= 100 && 100 * swapped > rows);
        if takes_degrees && are_many && swapped > 10 * clues.lon_lat_only {
            let remedy = match position.coordinates {
                Coordinates::Pair(pair) => {
                    message!["pass ", setting("lon", &names[pair.y]), " ", setting("lat", &names[pair.x])]
                }
                Coordinates::Field { .. } => "swap them in the file".into(),
            };
            return Err(message![
                "{swapped} latitudes lie beyond 90°, so latitude and longitude seem swapped; ",
                remedy
            ]);
        }
        Ok(())
    }
}
