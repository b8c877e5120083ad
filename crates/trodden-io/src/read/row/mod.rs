//! Turns one row of any format into fixes.

mod cell;
pub(super) mod geometry;
pub(super) mod time;

pub(super) use cell::{Cell, quoted};
use trodden::{Batch, DropReason, Fix, Point, Time, TrackId};

use self::{
    geometry::Geometry,
    time::{Clock, Reading},
};
use super::{
    Crs,
    chunk::{Chunk, Clues, Problem},
    plan::{Coordinates, Plan},
    source::fold,
};

/// Why a row gives no fix.
#[derive(Debug)]
pub(super) enum Refusal {
    Dropped(DropReason),
    /// The cell in this column is not what these words say it should be.
    Unreadable(usize, &'static str),
    /// Like `Unreadable`, but no other row will do better.
    Fatal(usize, &'static str),
}

/// Collects the rows of one chunk.
pub(super) struct RowParser<'a> {
    plan: &'a Plan<'a>,
    clock: Clock<'a>,
    chunk: Chunk,
    index: usize,
    /// The object and trip cells of the row before, and their track. Rows mostly come in runs.
    last_ids: [cell::Remembered; 2],
    last_track: Option<u32>,
    geometry: Geometry,
    attributes: Vec<Box<str>>,
}

impl<'a> RowParser<'a> {
    /// `index` is the chunk's place in its file, and `rows` about how many it has.
    pub fn new(plan: &'a Plan<'a>, index: usize, rows: usize) -> Self {
        let chunk = Chunk {
            batch: Batch::new(plan.space(), rows),
            extent: 0,
            first_unreadable: None,
            fatal: None,
            clues: Clues::default(),
            if_month_first: Vec::new(),
            first_open_date: None,
        };
        Self {
            plan,
            clock: Clock::new(&plan.time_format, plan.options.timezone.as_ref()),
            chunk,
            index,
            last_ids: Default::default(),
            last_track: None,
            geometry: Geometry::default(),
            attributes: Vec::new(),
        }
    }

    /// `extent` is the number of lines or records that the chunk covered.
    pub fn finish(self, extent: u64) -> Chunk {
        Chunk { extent, ..self.chunk }
    }

    /// Takes a row, given as the cell of each column. `offset` counts the lines or records before
    /// it in the chunk, and is called only for a message.
    #[inline]
    pub fn push<'row>(&mut self, cell: impl Fn(usize) -> Cell<'row>, offset: impl Fn() -> u64) {
        let (own_columns, partitions) = (self.plan.own_columns, &self.plan.origin.partitions);
        let cell = |column: usize| match column.checked_sub(own_columns) {
            None => cell(column),
            Some(partition) => {
                partitions.get(partition).map_or(Cell::Missing, |(_, value)| Cell::Text(value.as_bytes()))
            }
        };
        if let Err(refusal) = self.parse(&cell, &offset) {
            self.refuse(&refusal, &cell, &offset);
        }
    }

    /// Takes a row with the ids of the one before. If there is more to it than a fix, it does nothing and says so.
    #[inline(always)]
    pub fn push_onward(&mut self, position: Point, time: Cell<'_>, active: bool) -> bool {
        let Some(track) = self.last_track else { return false };
        let Ok(reading) = self.clock.read(None, time, &mut self.chunk.clues) else { return false };
        self.push_fix(track, Fix { active, ..Fix::new(Time::UNKNOWN, position) }, reading);
        true
    }

    /// Counts a row that the format itself could not take apart.
    #[cold]
    pub fn push_unreadable(&mut self, offset: impl Fn() -> u64, message: impl Fn() -> String) {
        self.chunk.batch.drop_row(DropReason::Unreadable);
        self.chunk.first_unreadable.get_or_insert_with(|| Problem { offset: offset(), message: message() });
    }

    /// Notes that the file cannot be read as it is.
    #[cold]
    pub fn fail(&mut self, offset: impl Fn() -> u64, message: impl Fn() -> String) {
        self.chunk.fatal.get_or_insert_with(|| Problem { offset: offset(), message: message() });
    }

    #[cold]
    fn refuse<'row>(
        &mut self,
        refusal: &Refusal,
        cell: &dyn Fn(usize) -> Cell<'row>,
        offset: &dyn Fn() -> u64,
    ) {
        // Its ids may not have been read.
        self.last_track = None;
        let names = &self.plan.names;
        let describe =
            |column: usize, words| format!("column `{}`: {} {words}", names[column], cell(column).quoted());
        match *refusal {
            Refusal::Dropped(reason) => self.chunk.batch.drop_row(reason),
            Refusal::Unreadable(column, words) => self.push_unreadable(offset, || describe(column, words)),
            Refusal::Fatal(column, words) => {
                // A feed goes on regardless.
                self.push_unreadable(offset, || describe(column, words));
                self.fail(offset, || describe(column, words));
            }
        }
    }

    #[inline]
    fn parse<'row>(
        &mut self,
        cell: &impl Fn(usize) -> Cell<'row>,
        offset: &impl Fn() -> u64,
    ) -> Result<(), Refusal> {
        let plan = self.plan;
        let hidden = plan
            .visible
            .is_some_and(|column| !cell(column).is_missing() && cell(column).flag() == Some(false));
        let mut filters = plan.options.filters.iter().zip(&plan.filtered);
        if hidden || filters.any(|(filter, &column)| !filter.admits(cell(column))) {
            return Err(Refusal::Dropped(DropReason::Filtered));
        }
        let position = match plan.coordinates {
            Coordinates::Pair { x, y } => {
                let number = |column| {
                    cell(column)
                        .number(plan.comma_may_group)
                        .ok_or_else(|| unreadable(column, cell(column), "is not a number"))
                };
                Some(Point::new(number(x)?, number(y)?))
            }
            Coordinates::Field { column, lat_first } => {
                let words = "is not a point or a line in WKT, WKB or GeoJSON, nor \"lat,lon\"";
                self.geometry
                    .parse(cell(column), lat_first)
                    .ok_or_else(|| unreadable(column, cell(column), words))?;
                self.geometry.as_point()
            }
        };
        let active = match plan.active {
            Some(column) => cell(column).flag().ok_or_else(|| {
                unreadable(
                    column,
                    cell(column),
                    "is not a flag such as 1 or true; --active none ignores the column",
                )
            })?,
            None => true,
        };
        let fix = Fix { time: Time::UNKNOWN, position: Point::default(), active, tag: self.tag(cell)? };
        let Some(position) = position else {
            return self.push_line(fix, cell, offset);
        };
        let reading = self.read_time(cell, plan.time.map_or(Cell::Missing, cell), offset)?;
        let track = self.track(cell)?;
        self.push_fix(track, Fix { position, ..fix }, reading);
        Ok(())
    }

    #[inline]
    fn read_time<'row>(
        &mut self,
        cell: &impl Fn(usize) -> Cell<'row>,
        time: Cell<'_>,
        offset: &impl Fn() -> u64,
    ) -> Result<Reading, Refusal> {
        let column = self.plan.time.unwrap_or(0);
        let read = self.clock.read(self.plan.date.map(cell), time, &mut self.chunk.clues);
        let reading = read.map_err(|fault| fault.refusal(column, time))?;
        if reading.if_month_first.is_some() && self.chunk.first_open_date.is_none() {
            let date = cell(self.plan.date.unwrap_or(column)).quoted();
            let message = format!(
                "{date} may have the day or the month first, and no row settles it; pass --time-format \
                 day-first or month-first"
            );
            self.chunk.first_open_date = Some(Problem { offset: offset(), message });
        }
        Ok(reading)
    }

    /// Each part of the row's line is a trip of its own, whatever its ids.
    fn push_line<'row>(
        &mut self,
        fix: Fix,
        cell: &impl Fn(usize) -> Cell<'row>,
        offset: &impl Fn() -> u64,
    ) -> Result<(), Refusal> {
        let time = self.plan.time.map_or(Cell::Missing, cell);
        let count = self.geometry.parts().map(<[Point]>::len).sum();
        let readings: Vec<Reading> = match (time.list(), self.plan.interval_s) {
            (Some(times), _) if times.len() == count => {
                times.into_iter().map(|time| self.read_time(cell, time, offset)).collect::<Result<_, _>>()?
            }
            (Some(_), _) => {
                return Err(Refusal::Unreadable(self.plan.time.unwrap_or(0), "is not one time a position"));
            }
            (None, Some(interval_s)) => {
                let start = self.read_time(cell, time, offset)?;
                (0..count).map(|index| start.later_by(index as f64 * interval_s)).collect()
            }
            (None, None) => vec![Reading::from(Time::UNKNOWN); count],
        };
        let geometry = std::mem::take(&mut self.geometry);
        let mut readings = readings.into_iter().peekable();
        for part in geometry.parts() {
            let start = readings.peek().and_then(|reading| reading.time.micros());
            let track = self.new_track(cell, self.part_number(part, start))?;
            for (&position, reading) in part.iter().zip(&mut readings) {
                self.push_fix(track, Fix { position, ..fix }, reading);
            }
        }
        self.geometry = geometry;
        Ok(())
    }

    /// Tells a line from all others. A timed line is known by its content, so that row order does
    /// not matter and a repeated row is seen as one; an untimed line by its place in the input.
    fn part_number(&self, line: &[Point], start_micros: Option<i64>) -> u64 {
        let number = match start_micros {
            Some(start) => {
                fold(start.cast_unsigned(), line.iter().flat_map(|p| [p.x.to_bits(), p.y.to_bits()]))
            }
            None => {
                self.plan.origin.salt.wrapping_add((self.index as u64) << 32 | self.chunk.batch.len() as u64)
            }
        };
        number.saturating_add(1)
    }

    #[inline(always)]
    fn push_fix(&mut self, track: u32, mut fix: Fix, reading: Reading) {
        let Chunk { batch, clues, if_month_first, .. } = &mut self.chunk;
        let (x, y) = (fix.position.x.abs(), fix.position.y.abs());
        clues.lon_lat_only += u64::from(x > 90.0 && x <= 360.0 && y <= 90.0);
        clues.lat_lon_only += u64::from(x <= 90.0 && y > 90.0 && y <= 360.0 && y != 91.0);
        clues.beyond_degrees += u64::from(x > 360.0 || y > 360.0 || (x > 90.0 && y > 91.0));
        if let Crs::Projected(projection) = &self.plan.crs
            && (x + y).is_finite()
        {
            fix.position = projection.to_lon_lat(fix.position);
        }
        if let Some(bbox) = &self.plan.options.bbox
            && self.plan.space().checked(fix.position).is_some_and(|position| !bbox.contains(position))
        {
            return batch.drop_row(DropReason::Filtered);
        }
        let index = batch.len();
        batch.push(track, Fix { time: reading.time, ..fix });
        if let Some(time) = reading.if_month_first.filter(|_| batch.len() > index) {
            if_month_first.push((index as u32, time));
        }
    }

    #[inline]
    fn track<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>) -> Result<u32, Refusal> {
        let mut same = true;
        for (last, column) in self.last_ids.iter_mut().zip([self.plan.object, self.plan.trip]) {
            same &= column.is_none_or(|column| last.renew(cell(column)));
        }
        let track = match self.last_track.take() {
            Some(track) if same => track,
            _ => self.new_track(cell, 0)?,
        };
        self.last_track = Some(track);
        Ok(track)
    }

    fn new_track<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>, part: u64) -> Result<u32, Refusal> {
        let text = |column: Option<usize>| column.map(|column| text(column, cell(column))).transpose();
        let (object, trip, origin) = (text(self.plan.object)?, text(self.plan.trip)?, self.plan.origin);
        let (object, trip) =
            (object.as_deref().unwrap_or(&origin.object), trip.as_deref().unwrap_or(&origin.trip));
        Ok(self.chunk.batch.track(TrackId { object, trip, part }))
    }

    #[inline]
    fn tag<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>) -> Result<u32, Refusal> {
        if self.plan.keep.is_empty() {
            return Ok(0);
        }
        self.attributes.resize(self.plan.keep.len(), Box::default());
        for (value, &column) in self.attributes.iter_mut().zip(&self.plan.keep) {
            let text = text(column, cell(column))?;
            if **value != *text {
                *value = text.into();
            }
        }
        Ok(self.chunk.batch.tag(&self.attributes))
    }
}

const NOT_UTF8: &str = "is not UTF-8; name the file's encoding with --encoding, such as windows-1252";

fn text(column: usize, cell: Cell<'_>) -> Result<std::borrow::Cow<'_, str>, Refusal> {
    cell.text().ok_or(Refusal::Fatal(column, NOT_UTF8))
}

#[cold]
fn unreadable(column: usize, cell: Cell<'_>, words: &'static str) -> Refusal {
    text(column, cell).err().unwrap_or(Refusal::Unreadable(column, words))
}
