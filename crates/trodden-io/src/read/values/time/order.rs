//! Settles whether dates such as `01/06/18` have the day, the month or the year first.

use std::ops::AddAssign;

use jiff::{Timestamp, civil::Date, tz::Offset};

use super::spelling::{DateOrder, Spelled};
use crate::{Message, message, setting};

const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
/// Days taken for years stretch a recording about this many times or more.
const DECISIVE_STRETCH: i64 = 10;
/// A stretch between this and [`DECISIVE_STRETCH`] leaves the order in doubt.
const DOUBTFUL_STRETCH: i64 = 2;

/// What some dates say of their order.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::read) struct DateClues {
    all: u64,
    only_day_first: u64,
    only_month_first: u64,
    /// The values that are one date with the day first, and another with the month first.
    day_or_month_first: u64,
    may_be_year_first: u64,
    only_year_first: u64,
    /// The first and the last date in each of [`ORDERS`], of those with no century.
    spans: [Option<[Date; 2]>; 3],
}

/// Why the order is not known.
#[derive(Debug)]
pub(in crate::read) enum Doubt {
    /// No date shows whether the day or the month is first.
    DayOrMonth,
    Other(Message),
}

/// What follows a date in the message for [`Doubt::DayOrMonth`].
pub(in crate::read) fn day_or_month_advice() -> Message {
    message![
        " may have the day or the month first, and no row settles it; pass ",
        setting("time-format", "day-first"),
        " or month-first"
    ]
}

impl DateClues {
    /// Takes note of a date. Returns an order that it can have, and whether the others may yet overrule that.
    #[inline]
    pub fn note(&mut self, spelled: &Spelled) -> Option<(DateOrder, bool)> {
        let dates @ [day_first, month_first, year_first] = ORDERS.map(|order| spelled.date(order));
        let order = ORDERS[dates.iter().position(Option::is_some)?];
        let is_day_or_month = day_first.is_some() && month_first.is_some() && day_first != month_first;
        self.all += 1;
        self.only_day_first += u64::from(day_first.is_some() && month_first.is_none());
        self.only_month_first += u64::from(order == DateOrder::MonthFirst);
        self.day_or_month_first += u64::from(is_day_or_month);
        if spelled.lacks_century() {
            self.may_be_year_first += u64::from(year_first.is_some());
            self.only_year_first += u64::from(order == DateOrder::YearFirst);
            for (span, date) in self.spans.iter_mut().zip(dates) {
                *span = joined(*span, date.map(|date| [date; 2]));
            }
        }
        Some((order, is_day_or_month || spelled.lacks_century()))
    }

    /// Whether the year comes first. It is last unless the dates speak against that.
    pub fn have_year_first(&self) -> Result<bool, Doubt> {
        let [day_first, month_first, Some(year_first)] = self.spans else { return Ok(false) };
        if 100 * self.may_be_year_first < 99 * self.all {
            return Ok(false);
        }
        let possible = [(day_first, self.only_month_first), (month_first, self.only_day_first)];
        let possible = possible.into_iter().filter_map(|(span, against)| span.filter(|_| against == 0));
        let Some(year_last) = possible.min_by_key(|&span| days(span)) else {
            return Ok(self.spans[0].is_none());
        };
        if 100 * self.only_year_first > self.all || days(year_last) > DECISIVE_STRETCH * days(year_first) {
            return Ok(true);
        }
        let is_in_future =
            |[_, last]: [Date; 2]| last.year() > Offset::UTC.to_datetime(Timestamp::now()).year();
        let is_stretched = days(year_last) > DOUBTFUL_STRETCH * days(year_first);
        if is_stretched || (is_in_future(year_last) && !is_in_future(year_first)) {
            let [last, other] = [year_last[1], year_first[1]];
            return Err(Doubt::Other(message![
                "the dates reach {last} if the year is last, and {other} if it is first; pass ",
                setting("time-format", "year-first"),
                ", day-first or month-first",
            ]));
        }
        Ok(false)
    }

    /// Whether the day or the month is first, if the year is last. `None` if it makes no difference.
    pub fn day_or_month(&self) -> Result<Option<DateOrder>, Doubt> {
        match (self.only_day_first, self.only_month_first) {
            (0, 0) if self.day_or_month_first > 0 => Err(Doubt::DayOrMonth),
            (0, 0) => Ok(None),
            (_, 0) => Ok(Some(DateOrder::DayFirst)),
            (0, _) => Ok(Some(DateOrder::MonthFirst)),
            (days, months) => Err(Doubt::Other(message![
                "{days} dates have the day first and {months} the month first; choose with ",
                setting("time-format", "day-first"),
                " or month-first, and the others are dropped",
            ])),
        }
    }

    pub fn order(&self) -> Result<Option<DateOrder>, Doubt> {
        if self.have_year_first()? { Ok(Some(DateOrder::YearFirst)) } else { self.day_or_month() }
    }
}

impl AddAssign for DateClues {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.only_day_first += other.only_day_first;
        self.only_month_first += other.only_month_first;
        self.day_or_month_first += other.day_or_month_first;
        self.may_be_year_first += other.may_be_year_first;
        self.only_year_first += other.only_year_first;
        self.spans = std::array::from_fn(|order| joined(self.spans[order], other.spans[order]));
    }
}

fn joined(one: Option<[Date; 2]>, other: Option<[Date; 2]>) -> Option<[Date; 2]> {
    one.zip(other).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).or(one).or(other)
}

/// The days from the first to the last, both included.
fn days([first, last]: [Date; 2]) -> i64 {
    last.duration_since(first).as_hours() / 24 + 1
}
