//! The parsed form of some consecutive rows of a file.

use std::ops::AddAssign;

use indexmap::IndexMap;
use trodden::{Batch, Point, Space, tracks::DropReason};

use crate::{
    Message,
    read::{
        layout::Layout,
        values::time::{
            reader::{OpenDate, TimeClues, TimeFault, TimeReader},
            spelling::DateOrder,
        },
    },
};

/// Something wrong with a row.
#[derive(Debug, Clone)]
pub(in crate::read) struct Problem {
    /// Lines or records before it, within its chunk.
    pub offset: u64,
    pub message: Message,
}

#[derive(Debug)]
pub(in crate::read) struct Chunk {
    pub batch: Batch,
    /// The lines or records that it covers.
    pub extent: u64,
    pub first_unreadable: Option<Problem>,
    /// A row that shows that the file cannot be read as it is.
    pub fatal: Option<Problem>,
    /// A row that the user should hear of, although the file can be read.
    pub warning: Option<Problem>,
    pub clues: Clues,
    /// The fixes whose time is provisional, in order.
    pub open_dates: Vec<(u32, OpenDate)>,
    /// The first of those, for the case that no row settles it.
    pub first_open_date: Option<Problem>,
    /// Objects are named with their study until it is known that none shares its name. These are their own names.
    pub own_names: IndexMap<String, String>,
}

/// Counts of rows that say something about how the whole file is meant.
#[derive(Debug, Default, Clone, Copy)]
pub(in crate::read) struct Clues {
    pub times: TimeClues,
    /// Positions that fit degrees only with x as the longitude, only with y as it, and not at all.
    pub lon_lat_only: u64,
    pub lat_lon_only: u64,
    pub beyond_degrees: u64,
    /// Values in the meter's column that are 1, and that are neither 1 nor 0.
    pub meter_ones: u64,
    pub meter_counts: u64,
}

impl Clues {
    #[inline(always)]
    pub fn note_position(&mut self, position: Point) {
        let x = position.x.abs();
        let y = position.y.abs();
        self.lon_lat_only += u64::from(x > 90.0 && x <= 360.0 && y <= 90.0);
        self.lat_lon_only += u64::from(x <= 90.0 && y > 90.0 && y <= 360.0 && y != 91.0);
        self.beyond_degrees += u64::from(x > 360.0 || y > 360.0 || (x > 90.0 && y > 91.0));
    }

    /// Whether the meter's column holds a count of passengers, or a share of the seats. A stray code does not make one.
    pub fn meter_is_a_count(&self) -> bool {
        20 * self.meter_counts > self.meter_ones
    }
}

impl AddAssign for Clues {
    fn add_assign(&mut self, other: Self) {
        self.times += other.times;
        self.lon_lat_only += other.lon_lat_only;
        self.lat_lon_only += other.lat_lon_only;
        self.beyond_degrees += other.beyond_degrees;
        self.meter_ones += other.meter_ones;
        self.meter_counts += other.meter_counts;
    }
}

impl std::iter::Sum for Clues {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

impl Chunk {
    pub fn new(space: Space, rows: usize) -> Self {
        Self {
            batch: Batch::new(space, rows),
            extent: 0,
            first_unreadable: None,
            fatal: None,
            warning: None,
            clues: Clues::default(),
            open_dates: Vec::new(),
            first_open_date: None,
            own_names: IndexMap::new(),
        }
    }

    pub fn rows(&self) -> u64 {
        self.batch.len() as u64 + self.batch.dropped().total()
    }

    pub fn unreadable(&self) -> u64 {
        self.batch.dropped().count(DropReason::Unreadable)
    }

    /// Gives the fixes with open dates their final times, and applies the conditions on times to them.
    pub fn settle_dates(&mut self, order: DateOrder, layout: &Layout) {
        if self.open_dates.is_empty() {
            return;
        }
        let reader = TimeReader::new(&layout.timing.style);
        let mut open_dates = std::mem::take(&mut self.open_dates).into_iter().peekable();
        self.batch.revise_times(|fix, time| {
            let Some((_, date)) = open_dates.next_if(|&(open, _)| open as usize == fix) else {
                return Ok(time);
            };
            match reader.settle(time, date, order) {
                Ok(time) if layout.time_conditions.iter().all(|condition| condition.admits_time(time)) => {
                    Ok(time)
                }
                Ok(_) => Err(DropReason::Filtered),
                Err(TimeFault::RepeatedHour) => Err(DropReason::AmbiguousTime),
                Err(_) => Err(DropReason::Unreadable),
            }
        });
    }

    /// Takes the study off the names of those objects that `is_plain` picks, given both of their names.
    pub fn use_own_names(&mut self, is_plain: impl Fn(&str, &str) -> bool) {
        if !self.own_names.is_empty() {
            let own_name =
                |name: &str| self.own_names.get(name).filter(|own| is_plain(own, name)).map(String::as_str);
            self.batch.rename_objects(own_name);
        }
    }
}

/// What an object is called if another study has one of its name.
pub(in crate::read) fn name_in_study(object: &str, study: &str) -> String {
    format!("{object} ({study})")
}
