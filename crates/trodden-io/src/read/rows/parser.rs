//! Turns one row of any format into fixes.

use std::{borrow::Cow, ops::Range};

use trodden::{
    Fix, Point, Time, TrackId,
    tracks::{DropReason, Meter},
};

use super::chunk::{Chunk, Problem, name_in_study};
use crate::{
    Message, message, option,
    read::{
        crs::Crs,
        filter::Condition,
        layout::{Layout, position::Coordinates},
        origin::fold,
        values::{
            cell::{Cell, Remembered},
            geometry::Geometry,
            time::{
                order::day_or_month_advice,
                reader::{Reading, TimeFault, TimeReader, with_half_day},
            },
        },
    },
    setting,
};

const WGS84_SRID: u32 = 4326;

/// Why a row gives no fix.
#[derive(Debug, Clone, Copy)]
enum Refusal {
    Dropped(DropReason),
    /// The cell in this column is not what it should be.
    Cell(usize, Flaw),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Flaw {
    NotANumber,
    NotAShape,
    OtherSrid,
    NotAFlag,
    NotATime,
    NotOneTimeEach,
    NoDate,
    RoundedTime,
    OpenDate,
    NotUtf8,
}

impl Flaw {
    /// Whether no other row will do better.
    fn is_fatal(self) -> bool {
        matches!(self, Self::NoDate | Self::RoundedTime | Self::OpenDate | Self::NotUtf8)
    }

    fn describe(self) -> Message {
        match self {
            Self::NotANumber => " is not a number".into(),
            Self::NotAShape => " is not a point or a line in WKT, WKB or GeoJSON, nor \"lat,lon\"".into(),
            Self::OtherSrid => " states another SRID than the first rows".into(),
            Self::NotAFlag => message![
                " is not a flag such as 1 or true; ",
                setting("active", "none"),
                " ignores the column"
            ],
            Self::NotATime => message![" is not a time; describe it with ", option("time-format")],
            Self::NotOneTimeEach => " is not one time a position".into(),
            Self::NoDate => message![
                " has no date; name the column of dates with ",
                option("date"),
                ", or use the order of the rows with ",
                setting("time", "none"),
            ],
            Self::RoundedTime => {
                message![
                    " has lost digits, as in a spreadsheet; export the times in full, or pass ",
                    setting("time", "none")
                ]
            }
            Self::OpenDate => day_or_month_advice(),
            Self::NotUtf8 => message![
                " is not UTF-8; name the file's encoding, as with ",
                setting("encoding", "windows-1252")
            ],
        }
    }
}

/// Collects the rows of one chunk.
pub(in crate::read) struct RowParser<'a> {
    layout: &'a Layout,
    times: TimeReader<'a>,
    chunk: Chunk,
    /// Differs between all chunks of an input, by more than their rows.
    salt: u64,
    /// The columns that name the track, each with its cell of the row before. Rows mostly come in runs.
    last_ids: Vec<(usize, Remembered)>,
    last_track: Option<u32>,
    geometry: Geometry,
    attributes: Vec<Box<str>>,
}

impl<'a> RowParser<'a> {
    /// `place` tells the chunk from the others of its file, and `rows` is about how many it has.
    pub fn new(layout: &'a Layout, place: u64, rows: usize) -> Self {
        let identity = &layout.identity;
        let ids = [identity.object, identity.stand_in, identity.study, identity.trip].into_iter().flatten();
        Self {
            layout,
            times: TimeReader::new(&layout.timing.style),
            chunk: Chunk::new(layout.position.space(), rows),
            salt: layout.origin.salt.wrapping_add(place),
            last_ids: ids.map(|column| (column, Remembered::default())).collect(),
            last_track: None,
            geometry: Geometry::default(),
            attributes: Vec::new(),
        }
    }

    /// `extent` is the number of lines or records that the chunk covered.
    pub fn finish(mut self, extent: u64) -> Chunk {
        self.chunk.batch.shrink();
        self.chunk.clues.times = self.times.clues;
        Chunk { extent, ..self.chunk }
    }

    /// Takes a row, given as the cell of each column. `offset` counts the lines or records before
    /// it in the chunk, and is called only for a message.
    #[inline]
    pub fn push<'row>(&mut self, cell: impl Fn(usize) -> Cell<'row>, offset: impl Fn() -> u64) {
        let own_columns = self.layout.own_columns;
        let partitions = &self.layout.origin.partitions;
        let cell = |column: usize| match column.checked_sub(own_columns) {
            None => cell(column),
            Some(partition) => partitions.get(partition).map_or(Cell::Missing, |(_, value)| Cell::of(value)),
        };
        if let Err(refusal) = self.parse(&cell, &offset) {
            self.refuse(refusal, &cell, &offset);
        }
    }

    /// Takes a row with the ids of the one before. If there is more to it than a fix, it does nothing and says so.
    #[inline(always)]
    pub fn push_onward(&mut self, position: Point, time: Cell<'_>, meter_level: f64) -> bool {
        let Some(track) = self.last_track else { return false };
        let Ok(time) = self.times.read_typed(time) else { return false };
        let meter = self.meter(meter_level);
        self.push_fix(track, Fix { meter, ..Fix::new(Time::UNKNOWN, position) }, time.into());
        true
    }

    /// Counts a row that the format itself could not take apart.
    #[cold]
    pub fn push_unreadable(&mut self, offset: impl Fn() -> u64, message: impl Fn() -> Message) {
        self.chunk.batch.drop_row(DropReason::Unreadable);
        self.chunk.first_unreadable.get_or_insert_with(|| Problem { offset: offset(), message: message() });
    }

    /// Notes that the file cannot be read as it is.
    #[cold]
    pub fn fail(&mut self, offset: impl Fn() -> u64, message: impl Fn() -> Message) {
        self.chunk.fatal.get_or_insert_with(|| Problem { offset: offset(), message: message() });
    }

    /// Notes something that the user should hear of.
    #[cold]
    pub fn warn(&mut self, offset: impl Fn() -> u64, message: impl Fn() -> Message) {
        self.chunk.warning.get_or_insert_with(|| Problem { offset: offset(), message: message() });
    }

    #[cold]
    fn refuse<'row>(
        &mut self,
        refusal: Refusal,
        cell: &dyn Fn(usize) -> Cell<'row>,
        offset: &dyn Fn() -> u64,
    ) {
        // Its ids may not have been read.
        self.last_track = None;
        let (column, flaw) = match refusal {
            Refusal::Dropped(reason) => return self.chunk.batch.drop_row(reason),
            Refusal::Cell(column, _) if cell(column).text().is_none() => (column, Flaw::NotUtf8),
            Refusal::Cell(column, flaw) => (column, flaw),
        };
        let name = &self.layout.names[column];
        let describe = || message!["column `{name}`: ", cell(column).quoted(), flaw.describe()];
        // It is counted even if it is fatal, since a feed goes on regardless.
        self.push_unreadable(offset, describe);
        if flaw.is_fatal() {
            self.fail(offset, describe);
        }
    }

    #[inline]
    fn parse<'row>(
        &mut self,
        cell: &impl Fn(usize) -> Cell<'row>,
        offset: &impl Fn() -> u64,
    ) -> Result<(), Refusal> {
        let layout = self.layout;
        if layout.visible.is_some_and(|column| cell(column).level() == Some(0.0)) {
            return Err(Refusal::Dropped(DropReason::Filtered));
        }
        for &(column, ref condition) in &layout.conditions {
            if !condition.admits(cell(column)).ok_or(Refusal::Cell(column, Flaw::OpenDate))? {
                return Err(Refusal::Dropped(DropReason::Filtered));
            }
        }
        let position = self.position(cell)?;
        let meter = match layout.active {
            Some(column) => self.meter(cell(column).level().ok_or(Refusal::Cell(column, Flaw::NotAFlag))?),
            None => Meter::On,
        };
        let fix = Fix { time: Time::UNKNOWN, position: Point::default(), meter, tag: self.tag(cell)? };
        let Some(position) = position else {
            return self.push_lines(fix, cell, offset);
        };
        let time = match (layout.timing.time, self.geometry.measures()) {
            (Some(column), _) => cell(column),
            (None, Some(&[measure])) if layout.timing.is_in_geometry => Cell::Float(measure),
            (None, _) => Cell::Missing,
        };
        let reading = self.read_time(cell, time, offset)?;
        if !self.admits(reading) {
            return Err(Refusal::Dropped(DropReason::Filtered));
        }
        let track = self.track(cell)?;
        self.push_fix(track, Fix { position, ..fix }, reading);
        Ok(())
    }

    /// `None` if the row holds a line, which is then in `self.geometry`.
    #[inline]
    fn position<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>) -> Result<Option<Point>, Refusal> {
        let layout = self.layout;
        match &layout.position.coordinates {
            Coordinates::Pair(pair) => {
                let number = |column| {
                    cell(column).number(layout.comma_may_group).ok_or(Refusal::Cell(column, Flaw::NotANumber))
                };
                let [x, y] = [number(pair.x)?, number(pair.y)?];
                Ok(Some(if pair.is_plain() { Point::new(x, y) } else { pair.point([x, y], cell) }))
            }
            &Coordinates::Field { column, latitude_first } => {
                self.geometry
                    .parse(cell(column), latitude_first)
                    .ok_or(Refusal::Cell(column, Flaw::NotAShape))?;
                let first_srid = layout.position.srid.unwrap_or(WGS84_SRID);
                if self.geometry.srid.is_some_and(|srid| srid != first_srid) && layout.options.crs.is_none() {
                    return Err(Refusal::Cell(column, Flaw::OtherSrid));
                }
                Ok(self.geometry.as_point())
            }
        }
    }

    #[inline(always)]
    fn meter(&mut self, level: f64) -> Meter {
        self.chunk.clues.meter_ones += u64::from(level == 1.0);
        self.chunk.clues.meter_counts += u64::from(level > 0.0 && level != 1.0);
        if level.is_nan() { Meter::Blank } else { Meter::from(level > 0.0) }
    }

    /// Whether a time meets the conditions on times. An open date waits until its order is known.
    #[inline]
    fn admits(&self, reading: Reading) -> bool {
        let admits =
            |condition: &Condition| reading.open_date.is_some() || condition.admits_time(reading.time);
        self.layout.time_conditions.iter().all(admits)
    }

    #[inline]
    fn read_time<'row>(
        &mut self,
        cell: &impl Fn(usize) -> Cell<'row>,
        time: Cell<'_>,
        offset: &impl Fn() -> u64,
    ) -> Result<Reading, Refusal> {
        let timing = &self.layout.timing;
        let column =
            || timing.time.or(self.layout.position.columns().map(|(_, column)| column).next()).unwrap_or(0);
        let joined =
            timing.half_day.and_then(|column| Some(with_half_day(&time.text()?, &cell(column).text()?)));
        let time = joined.as_deref().map_or(time, Cell::of);
        let reading = self.times.read(timing.date.map(cell), time).map_err(|fault| match fault {
            TimeFault::NotATime => Refusal::Cell(column(), Flaw::NotATime),
            TimeFault::NoDate => Refusal::Cell(column(), Flaw::NoDate),
            TimeFault::Rounded => Refusal::Cell(column(), Flaw::RoundedTime),
            TimeFault::RepeatedHour => Refusal::Dropped(DropReason::AmbiguousTime),
        })?;
        if reading.open_date.is_some() && self.chunk.first_open_date.is_none() {
            let message = message![cell(timing.date.unwrap_or_else(column)).quoted(), day_or_month_advice()];
            self.chunk.first_open_date = Some(Problem { offset: offset(), message });
        }
        Ok(reading)
    }

    /// Each line of the row is a trip of its own, whatever its ids.
    fn push_lines<'row>(
        &mut self,
        fix: Fix,
        cell: &impl Fn(usize) -> Cell<'row>,
        offset: &impl Fn() -> u64,
    ) -> Result<(), Refusal> {
        let geometry = std::mem::take(&mut self.geometry);
        let (start, readings) = self.line_times(&geometry, cell, offset)?;
        if start.is_some_and(|start| !self.admits(start)) {
            return Err(Refusal::Dropped(DropReason::Filtered));
        }
        for line in geometry.lines() {
            let track = self.new_track(cell, self.part_number(geometry.points(), line.clone(), &readings))?;
            for index in line.filter(|&index| !geometry.is_added(index)) {
                if start.is_some() || self.admits(readings[index]) {
                    self.push_fix(track, Fix { position: geometry.points()[index], ..fix }, readings[index]);
                } else {
                    self.chunk.batch.drop_row(DropReason::Filtered);
                }
            }
        }
        self.geometry = geometry;
        Ok(())
    }

    /// The time of a row with a line, if it has only one, and that of each of its positions.
    fn line_times<'row>(
        &mut self,
        geometry: &Geometry,
        cell: &impl Fn(usize) -> Cell<'row>,
        offset: &impl Fn() -> u64,
    ) -> Result<(Option<Reading>, Vec<Reading>), Refusal> {
        let Layout { timing, interval_s, time_conditions, .. } = self.layout;
        let count = geometry.points().len();
        let time = timing.time.map_or(Cell::Missing, cell);
        let measures = geometry.measures().filter(|_| timing.is_in_geometry);
        let unknown = Reading::from(Time::UNKNOWN);
        match (
            time.list().or(measures.map(|all| all.iter().copied().map(Cell::Float).collect())),
            *interval_s,
        ) {
            (Some(times), _) if times.len() == count => {
                let readings: Vec<Reading> = times
                    .into_iter()
                    .map(|time| self.read_time(cell, time, offset))
                    .collect::<Result<_, _>>()?;
                Ok((None, readings))
            }
            (Some(_), _) => Err(Refusal::Cell(timing.time.unwrap_or(0), Flaw::NotOneTimeEach)),
            (None, Some(interval_s)) => {
                let start = self.read_time(cell, time, offset)?;
                Ok((Some(start), (0..count).map(|index| start.later_by(index as f64 * interval_s)).collect()))
            }
            (None, None) if time_conditions.is_empty() => Ok((None, vec![unknown; count])),
            (None, None) => match self.read_time(cell, time, offset)? {
                Reading { open_date: Some(_), .. } => {
                    Err(Refusal::Cell(timing.time.unwrap_or(0), Flaw::OpenDate))
                }
                start => Ok((Some(start), vec![unknown; count])),
            },
        }
    }

    /// Tells a line from all others. A timed line is known by its content, so that row order does
    /// not matter and a repeated row is seen as one; an untimed line by its place in the input.
    fn part_number(&self, points: &[Point], line: Range<usize>, readings: &[Reading]) -> u64 {
        let number = match readings[line.start].time.micros() {
            Some(start) => {
                fold(start.cast_unsigned(), points[line].iter().flat_map(|p| [p.x.to_bits(), p.y.to_bits()]))
            }
            None => self.salt.wrapping_add(self.chunk.batch.len() as u64),
        };
        number.saturating_add(1)
    }

    #[inline(always)]
    fn push_fix(&mut self, track: u32, mut fix: Fix, reading: Reading) {
        let Chunk { batch, clues, open_dates, .. } = &mut self.chunk;
        let Layout { position, options, .. } = self.layout;
        clues.note_position(fix.position);
        if let Crs::Projected(projection) = &position.crs
            && (fix.position.x + fix.position.y).is_finite()
        {
            fix.position = projection.to_lon_lat(fix.position);
        }
        if let Some(bbox) = &options.bbox
            && position.space().checked(fix.position).is_some_and(|position| !bbox.contains(position))
        {
            return batch.drop_row(DropReason::Filtered);
        }
        let index = batch.len();
        batch.push(track, Fix { time: reading.time, ..fix });
        if let Some(date) = reading.open_date.filter(|_| batch.len() > index) {
            open_dates.push((index as u32, date));
        }
    }

    #[inline]
    fn track<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>) -> Result<u32, Refusal> {
        let mut same = true;
        for (column, last) in &mut self.last_ids {
            same &= last.renew(cell(*column));
        }
        let track = match self.last_track.take() {
            Some(track) if same => track,
            _ => self.new_track(cell, 0)?,
        };
        self.last_track = Some(track);
        Ok(track)
    }

    fn new_track<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>, part: u64) -> Result<u32, Refusal> {
        let Layout { identity, origin, .. } = self.layout;
        let text = |column: Option<usize>| column.map(|column| text(column, cell(column))).transpose();
        let mut object = text(identity.object)?.unwrap_or(Cow::Borrowed(&origin.object));
        if identity.stand_in.is_some()
            && Cell::of(&object).is_missing()
            && let Some(tag) = text(identity.stand_in)?.filter(|tag| !tag.is_empty())
        {
            object = format!("tag {tag}").into();
        }
        if let Some(study) = text(identity.study)?.filter(|study| !study.is_empty()) {
            let name = name_in_study(&object, &study);
            self.chunk.own_names.entry(name.clone()).or_insert_with(|| object.into_owned());
            object = name.into();
        }
        let trip = text(identity.trip)?.unwrap_or(Cow::Borrowed(&origin.trip));
        Ok(self.chunk.batch.track(TrackId { object: &object, trip: &trip, part }))
    }

    #[inline]
    fn tag<'row>(&mut self, cell: &impl Fn(usize) -> Cell<'row>) -> Result<u32, Refusal> {
        if self.layout.keep.is_empty() {
            return Ok(0);
        }
        self.attributes.resize(self.layout.keep.len(), Box::default());
        for (value, &column) in self.attributes.iter_mut().zip(&self.layout.keep) {
            let text = text(column, cell(column))?;
            if **value != *text {
                *value = text.into();
            }
        }
        Ok(self.chunk.batch.tag(&self.attributes))
    }
}

fn text(column: usize, cell: Cell<'_>) -> Result<Cow<'_, str>, Refusal> {
    cell.text().ok_or(Refusal::Cell(column, Flaw::NotUtf8))
}
