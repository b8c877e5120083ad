//! Coordinate systems, and the way from each to longitude and latitude.

mod epsg;
mod name;
mod proj_string;
mod projjson;
#[cfg(test)]
mod tests;
mod wkt;

use std::{str::FromStr, sync::Arc};

use proj4rs::Proj;
use serde_json::Value;
use trodden::Point;

use crate::{Error, Message, message, option};

/// Why a system cannot be used, as the end of a sentence about it.
type Reason = String;

/// How much of a long definition a message repeats.
const QUOTED_CHARS: usize = 80;

/// What the coordinates of an input are.
#[derive(Debug, Clone, PartialEq)]
pub enum Crs {
    /// Longitude and latitude on WGS 84.
    LonLat,
    /// Metres on a plane, which stay as they are.
    Planar,
    /// Anything else, to be turned into longitude and latitude.
    Projected(Arc<Projection>),
}

impl Crs {
    /// The system that a file declares: PROJJSON, any text that `--crs` takes, or GeoJSON's old `crs` member.
    /// Null means unknown, and gives `None`.
    ///
    /// # Errors
    ///
    /// If the system is not supported. The message names a remedy.
    pub fn from_declared(declared: &Value) -> Result<Option<Self>, Message> {
        let properties = &declared["properties"];
        let text = match (declared, declared["type"].as_str().map(str::to_ascii_lowercase).as_deref()) {
            (Value::Null, _) => return Ok(None),
            (_, Some("name")) => plain_text(&properties["name"]),
            (_, Some("epsg")) => format!("EPSG:{}", plain_text(&properties["code"])),
            (_, Some("ogc")) => plain_text(&properties["urn"]),
            (_, Some("link")) => plain_text(&properties["href"]),
            (Value::Object(_), _) => {
                let name = declared["name"].as_str().unwrap_or("of the file");
                return projjson::read(declared).map(Some).map_err(|reason| refusal(name, &reason));
            }
            _ => plain_text(declared),
        };
        Self::from_text(&text).map(Some)
    }

    /// The system of an SRID in EWKT or EWKB, which is an EPSG code.
    ///
    /// # Errors
    ///
    /// If the code is not supported, or is the 0 that stands for none. The message names a remedy.
    pub fn from_srid(srid: u32) -> Result<Self, Message> {
        epsg::read(srid).map_err(|reason| refusal(&format!("SRID={srid}"), &reason))
    }

    fn from_text(text: &str) -> Result<Self, Message> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let crs = if let Ok(json @ Value::Object(_)) = serde_json::from_str(text) {
            projjson::read(&json)
        } else if wkt::is_wkt(text) {
            wkt::read(text)
        } else if text.contains("proj=") {
            proj_string::Definition::parse(text).into_crs(1.0)
        } else {
            name::read(text)
        };
        crs.map_err(|reason| refusal(text, &reason))
    }
}

impl FromStr for Crs {
    type Err = Error;

    /// Takes `planar`, an EPSG code in any usual spelling, a PROJ string, WKT or PROJJSON.
    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_text(text).map_err(Error::Option)
    }
}

fn refusal(system: &str, reason: &str) -> Message {
    let start: String = system.chars().take(QUOTED_CHARS).collect();
    let cut = if start.len() < system.len() { "..." } else { "" };
    message![
        "the coordinate system `{start}{cut}` {reason}; convert the positions to EPSG:4326 first, or give ",
        option("crs"),
        " an EPSG code, a PROJ string such as '+proj=utm +zone=32 +datum=WGS84', or `planar` if the units are metres",
    ]
}

/// Codes come as numbers and as strings.
fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The way from some coordinate system to WGS 84.
#[derive(Debug)]
pub struct Projection {
    definition: proj_string::Definition,
    /// The size of the unit of a system in angles: 0.9 for grads.
    degrees_per_unit: f64,
    from: Proj,
    to: Proj,
}

impl std::fmt::Display for Crs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::LonLat => f.write_str("EPSG:4326"),
            Self::Planar => f.write_str("planar"),
            Self::Projected(projection) => f.write_str(&projection.definition.spell(|_| true)),
        }
    }
}

/// Equal definitions are equal systems. One system can still be spelled in two unequal ways.
impl PartialEq for Projection {
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition && self.degrees_per_unit == other.degrees_per_unit
    }
}

impl Projection {
    pub(super) fn takes_degrees(&self) -> bool {
        self.from.is_latlong()
    }

    /// Infinite where there is no such place.
    pub(super) fn to_lon_lat(&self, Point { x, y }: Point) -> Point {
        let scale = if self.takes_degrees() { self.degrees_per_unit.to_radians() } else { 1.0 };
        let mut point = (x * scale, y * scale, 0.0);
        match proj4rs::transform::transform(&self.from, &self.to, &mut point) {
            Ok(()) => Point::new(point.0.to_degrees(), point.1.to_degrees()),
            Err(_) => Point::new(f64::INFINITY, f64::INFINITY),
        }
    }
}
