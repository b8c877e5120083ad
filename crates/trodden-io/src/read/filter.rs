//! Conditions on rows: `--where` and `--bbox`.

use std::{
    ops::{Bound, RangeBounds},
    str::FromStr,
};

use trodden::Point;

use super::{row::Cell, row::time::parse_time};
use crate::{Error, Result};

/// A condition on one column: `type=tanker,cargo`, `type!=tug`, `altitude=3000..9000`, `speed>2`.
#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    column: String,
    test: Test,
    negated: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Test {
    /// Each value as written, and as a number if it is one.
    OneOf(Vec<(String, Option<f64>)>),
    Within(Bound<f64>, Bound<f64>),
    /// The same in microseconds, for a column of times.
    During(Bound<f64>, Bound<f64>),
}

impl Filter {
    pub(super) fn column(&self) -> &str {
        &self.column
    }

    pub(super) fn admits(&self, cell: Cell<'_>) -> bool {
        let number = cell.number(false).filter(|number| !number.is_nan());
        match &self.test {
            Test::Within(low, high) => {
                number.is_some_and(|number| (*low, *high).contains(&number) != self.negated)
            }
            Test::During(low, high) => {
                let time = cell.text().and_then(|text| micros(&text));
                time.is_some_and(|time| (*low, *high).contains(&time) != self.negated)
            }
            Test::OneOf(values) => {
                let text = cell.text().unwrap_or_default();
                // `60` matches `60.0`, but the id `7` is not `007`, nor one long id its neighbour.
                let is_decimal = |text: &str| text.contains(['.', ',']);
                let matches = |(value, as_number): &(String, Option<f64>)| {
                    value.eq_ignore_ascii_case(&text)
                        || (number.is_some()
                            && number == *as_number
                            && (is_decimal(value) || is_decimal(&text)))
                };
                values.iter().any(matches) != self.negated
            }
        }
    }
}

fn micros(text: &str) -> Option<f64> {
    Some(parse_time(text, None).ok()?.micros()? as f64)
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (column, rest) = text.split_at(text.find(['=', '!', '<', '>'])?);
            let value = rest.trim_start_matches(['=', '!', '<', '>']);
            let operator = &rest[..rest.len() - value.len()];
            let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
            let is_time = value.split("..").any(|end| number(end).is_none() && micros(end).is_some());
            let limit = |text: &str| if is_time { micros(text) } else { number(text) };
            let within = if is_time { Test::During } else { Test::Within };
            let end = |text: &str| {
                if text.trim().is_empty() { Some(Bound::Unbounded) } else { limit(text).map(Bound::Included) }
            };
            let test = match (operator, value.split_once("..")) {
                ("=" | "==" | "!=", Some((low, high))) => within(end(low)?, end(high)?),
                ("=" | "==" | "!=", None) => {
                    // A comma may also belong to the value.
                    Test::OneOf(
                        value
                            .split(',')
                            .chain([value])
                            .map(|one| (one.trim().to_owned(), number(one)))
                            .collect(),
                    )
                }
                (">", _) => within(Bound::Excluded(limit(value)?), Bound::Unbounded),
                (">=", _) => within(Bound::Included(limit(value)?), Bound::Unbounded),
                ("<", _) => within(Bound::Unbounded, Bound::Excluded(limit(value)?)),
                ("<=", _) => within(Bound::Unbounded, Bound::Included(limit(value)?)),
                _ => return None,
            };
            Some(Self { column: column.trim().to_owned(), test, negated: operator == "!=" })
        };
        let examples =
            "type=tanker,cargo or type!=tug, or with numbers and times altitude=3000..9000 or speed>2";
        parse().ok_or_else(|| Error::Option(format!("`{text}` is not a condition, such as {examples}")))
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
            _ => Err(Error::Option(format!("`{text}` is not an area written as WEST,SOUTH,EAST,NORTH"))),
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
            ("speed>2", "2,5", "2"),
        ] {
            let filter: Filter = condition.parse().unwrap();
            assert!(filter.admits(Cell::Text(admitted.as_bytes())), "{condition}");
            assert!(!filter.admits(Cell::Text(refused.as_bytes())), "{condition}");
        }
        assert!("speed".parse::<Filter>().is_err() && "speed>fast".parse::<Filter>().is_err());
    }

    #[test]
    fn a_box_can_span_the_antimeridian() {
        let pacific: BoundingBox = "170,-10,-170,10".parse().unwrap();
        assert!(pacific.contains(Point::new(-175.0, 0.0)) && !pacific.contains(Point::new(0.0, 0.0)));
    }
}
