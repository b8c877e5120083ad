//! Conditions on rows: `--where` and `--bbox`.

use std::{
    ops::{Bound, RangeBounds},
    str::FromStr,
};

use trodden::{Point, Time};

use super::values::{
    cell::Cell,
    time::{format::TimeStyle, reader::TimeReader, typed::parse_span},
};
use crate::{Error, Result, message};

/// A condition on one column: `type=tanker,cargo`, `type!=tug`, `altitude=3000..9000`, `speed>2`.
#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    column: String,
    values: Values,
    negated: bool,
}

/// The values of a condition, as they were typed. What they mean depends on the column.
#[derive(Debug, Clone, PartialEq)]
enum Values {
    OneOf(String),
    Between(Bound<String>, Bound<String>),
}

/// A [`Filter`] whose values have been read in the way of its column.
#[derive(Debug, Clone)]
pub(super) struct Condition {
    test: Test,
    negated: bool,
}

#[derive(Debug, Clone)]
enum Test {
    /// Each value as written, and as a number if it is one.
    OneOf(Vec<(String, Option<f64>)>),
    Within(Bound<f64>, Bound<f64>),
    During(Vec<(Bound<Time>, Bound<Time>)>, TimeStyle),
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse::<f64>().ok().filter(|number| number.is_finite())
}

fn limit(bound: &Bound<String>) -> Option<&str> {
    if let Bound::Included(text) | Bound::Excluded(text) = bound { Some(text) } else { None }
}

impl Filter {
    pub(super) fn column(&self) -> &str {
        &self.column
    }

    /// `style` is that of any times in the column. Plain numbers are compared as such, unless it `has_dates`.
    pub(super) fn condition(&self, style: &TimeStyle, has_dates: bool) -> Result<Condition> {
        let is_time = |text: &str| has_dates || number(text).is_none();
        let span = |text: &str| parse_span(text, style);
        let test = match &self.values {
            Values::Between(low, high) if [low, high].into_iter().filter_map(limit).any(is_time) => {
                let low = match low {
                    Bound::Included(text) => Bound::Included(*span(text)?.start()),
                    Bound::Excluded(text) => Bound::Excluded(*span(text)?.end()),
                    Bound::Unbounded => Bound::Unbounded,
                };
                let high = match high {
                    Bound::Included(text) => Bound::Included(*span(text)?.end()),
                    Bound::Excluded(text) => Bound::Excluded(*span(text)?.start()),
                    Bound::Unbounded => Bound::Unbounded,
                };
                Test::During(vec![(low, high)], style.clone())
            }
            Values::Between(low, high) => {
                let [low, high] =
                    [low, high].map(|end| end.as_ref().map(|text| number(text).unwrap_or(f64::NAN)));
                Test::Within(low, high)
            }
            Values::OneOf(list)
                if list.split(',').all(is_time)
                    && let Ok(spans) = list.split(',').map(span).collect::<Result<Vec<_>>>() =>
            {
                let ends = spans.iter().map(|span| (span.start_bound().cloned(), span.end_bound().cloned()));
                Test::During(ends.collect(), style.clone())
            }
            // A comma may also belong to the value.
            Values::OneOf(list) => Test::OneOf(
                list.split(',').chain([&**list]).map(|one| (one.trim().to_owned(), number(one))).collect(),
            ),
        };
        Ok(Condition { test, negated: self.negated })
    }
}

impl Condition {
    pub fn is_on_times(&self) -> bool {
        matches!(self.test, Test::During(..))
    }

    pub fn admits_time(&self, time: Time) -> bool {
        let is_inside =
            matches!(&self.test, Test::During(spans, _) if spans.iter().any(|span| span.contains(&time)));
        time.is_known() && is_inside != self.negated
    }

    /// `None` for a date whose order is in doubt.
    pub fn admits(&self, cell: Cell<'_>) -> Option<bool> {
        let number = || cell.number(false).filter(|number| !number.is_nan());
        Some(match &self.test {
            Test::Within(low, high) => {
                number().is_some_and(|number| (*low, *high).contains(&number) != self.negated)
            }
            Test::During(_, style) => match TimeReader::new(style).read(None, cell) {
                Ok(reading) if reading.open_date.is_some() => return None,
                read => read.is_ok_and(|reading| self.admits_time(reading.time)),
            },
            Test::OneOf(values) => {
                let text = cell.text().unwrap_or_default();
                // `60` matches `60.0`, but the id `7` is not `007`, nor one long id its neighbour.
                let is_decimal = |text: &str| text.contains(['.', ',']);
                let matches = |(value, as_number): &(String, Option<f64>)| {
                    value.eq_ignore_ascii_case(&text)
                        || (as_number.is_some()
                            && (is_decimal(value) || is_decimal(&text))
                            && number() == *as_number)
                };
                values.iter().any(matches) != self.negated
            }
        })
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (column, rest) = text.split_at(text.find(['=', '!', '<', '>'])?);
            let value = rest.trim_start_matches(['=', '!', '<', '>']);
            let operator = &rest[..rest.len() - value.len()];
            let limit = |text: &str| text.contains(|c: char| c.is_ascii_digit()).then(|| text.to_owned());
            let end = |text: &str| {
                if text.trim().is_empty() { Some(Bound::Unbounded) } else { limit(text).map(Bound::Included) }
            };
            let values = match (operator, value.split_once("..")) {
                ("=" | "==" | "!=", Some((low, high))) => Values::Between(end(low)?, end(high)?),
                ("=" | "==" | "!=", None) => Values::OneOf(value.to_owned()),
                (">", _) => Values::Between(Bound::Excluded(limit(value)?), Bound::Unbounded),
                (">=", _) => Values::Between(Bound::Included(limit(value)?), Bound::Unbounded),
                ("<", _) => Values::Between(Bound::Unbounded, Bound::Excluded(limit(value)?)),
                ("<=", _) => Values::Between(Bound::Unbounded, Bound::Included(limit(value)?)),
                _ => return None,
            };
            Some(Self { column: column.trim().to_owned(), values, negated: operator == "!=" })
        };
        let examples =
            "type=tanker,cargo or type!=tug, or with numbers and times altitude=3000..9000 or speed>2";
        parse().ok_or_else(|| Error::Option(message!["`{text}` is not a condition, such as {examples}"]))
    }
}

/// An area written `WEST,SOUTH,EAST,NORTH`. If west is above east, it spans the antimeridian.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundingBox([f64; 4]);

impl BoundingBox {
    pub(super) fn contains(&self, Point { x, y }: Point) -> bool {
        let [west, south, east, north] = self.0;
        (south..=north).contains(&y)
            && if west <= east { west <= x && x <= east } else { x >= west || x <= east }
    }
}

impl FromStr for BoundingBox {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides: Option<Vec<f64>> = text.split(',').map(|side| side.trim().parse().ok()).collect();
        match sides.as_deref() {
            Some(&[west, south, east, north]) if south <= north => Ok(Self([west, south, east, north])),
            _ => Err(Error::Option(message!["`{text}` is not an area written as WEST,SOUTH,EAST,NORTH"])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_admit_what_they_say() {
        for (condition, admitted, refused) in [
            ("type=Tanker, cargo", "tanker", "tug"),
            ("type=60", "60.0", "61"),
            ("id=7", "7", "007"),
            ("type!=tug", "", "tug"),
            ("altitude=-5..9000", "9000", ""),
            ("altitude=..10", "-3", "10.5"),
            ("type=Cargo, hazard A", "Cargo, hazard A", "Cargo, hazard B"),
            ("time>2018-06-15T12:00", "1529064001000", "2018-06-15 14:00+02:00"),
            ("time=2018-06-14..2018-06-15", "2018-06-15T23:59:59", "2018-06-16T00:00"),
            ("time<=2018-06-15", "2018-06-15T12:00", "2018-06-16"),
            ("time>2018-06-15", "2018-06-16", "2018-06-15T12:00"),
            ("time=2018-06-15", "2018-06-15T12:00", "2018-06-14T12:00"),
            ("speed>2", "2,5", "2"),
        ] {
            let filter =
                condition.parse::<Filter>().unwrap().condition(&TimeStyle::default(), false).unwrap();
            assert_eq!(
                [admitted, refused].map(|text| filter.admits(Cell::of(text))),
                [Some(true), Some(false)],
                "{condition}"
            );
        }
        assert!("speed".parse::<Filter>().is_err() && "speed>fast".parse::<Filter>().is_err());
    }

    #[test]
    fn a_box_can_span_the_antimeridian() {
        let pacific: BoundingBox = "170,-10,-170,10".parse().unwrap();
        assert!(pacific.contains(Point::new(-175.0, 0.0)) && !pacific.contains(Point::new(0.0, 0.0)));
    }
}
