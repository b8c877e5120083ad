//! How rows become fixes.

use trodden::Period;
use trodden_io::{ArrowTable, BoundingBox, Crs, Filter, ReadOptions, Role, TimeFormat};

use super::ValueKind;
use crate::{Result, options};

options! {
    /// Which column plays which role.
    pub struct Columns: "Columns (usual names need no option; `none` ignores one)" {
        /// The vehicle, vessel or animal
        object: Option<String>,
        /// The trip
        trip: Option<String>,
        /// The time
        time: Option<String>,
        /// The date, where the time is only a time of day
        date: Option<String>,
        /// Longitude in degrees
        lon: Option<String> => excluding(&["x", "y", "position"]),
        /// Latitude in degrees
        lat: Option<String> => excluding(&["x", "y", "position"]),
        /// Easting, in metres unless --crs says otherwise
        x: Option<String> => excluding(&["position"]),
        /// Northing
        y: Option<String> => excluding(&["position"]),
        /// A point or a line in one field: WKT, WKB, GeoJSON or "lat,lon"
        position: Option<String>,
        /// A meter flag; each run of active fixes is a trip
        active: Option<String>,
        /// A flag whose false rows are left out, as in Movebank
        visible: Option<String>,
    }
}

options! {
    /// How to read rows.
    pub struct Reading: "Reading" {
        /// Which column plays which role.
        roles: Columns,
        /// Names for all columns of a file with no header, such as lat,lon,occupied,time
        columns: Vec<String> => shown_as("NAMES"),
        /// The coordinate system: an EPSG code, a PROJ string, or `planar`
        crs: Option<Crs>,
        /// The zone of times that have no offset, such as Europe/Lisbon
        timezone: Option<String> => shown_as("ZONE").taking(ValueKind::Zone).by_default("UTC").signed(),
        /// day-first, month-first, year-first, unix, unix-ms, unix-us, unix-ns, excel, garmin, or a pattern like
        /// "%d/%m/%Y %H:%M"
        time_format: Option<TimeFormat>,
        /// The time between the positions of a line
        interval: Option<Period> => by_default("15s for POLYLINE, else untimed"),
        /// The encoding of text with no byte order mark, such as windows-1252
        encoding: Option<String> => shown_as("NAME").by_default("UTF-8"),
        /// Use only rows that meet a condition: type=tanker,cargo  type!=tug  altitude=3000..9000  "speed>2"
        r#where: Vec<Filter>,
        /// Use only fixes inside an area
        bbox: Option<BoundingBox> => signed(),
    }
}

impl Columns {
    fn named(&self) -> Vec<(Role, String)> {
        let roles = [
            (Role::Object, &self.object),
            (Role::Trip, &self.trip),
            (Role::Time, &self.time),
            (Role::Date, &self.date),
            (Role::Lon, &self.lon),
            (Role::Lat, &self.lat),
            (Role::X, &self.x),
            (Role::Y, &self.y),
            (Role::Position, &self.position),
            (Role::Active, &self.active),
            (Role::Visible, &self.visible),
        ];
        roles.into_iter().filter_map(|(role, name)| Some((role, name.clone()?))).collect()
    }
}

impl Reading {
    /// What the readers take. If the times of `table` have a zone, that is the default one.
    ///
    /// # Errors
    /// If the zone or the encoding is not known.
    pub fn options(&self, table: Option<&ArrowTable>) -> Result<ReadOptions> {
        let mut options = ReadOptions {
            roles: self.roles.named(),
            columns: self.columns.iter().map(|name| name.trim().to_owned()).collect(),
            encoding: self.encoding.as_deref().map(trodden_io::parse_encoding).transpose()?,
            timezone: self.timezone.as_deref().map(trodden_io::parse_timezone).transpose()?,
            time_format: self.time_format.clone().unwrap_or_default(),
            crs: self.crs.clone(),
            interval: self.interval,
            keep: Vec::new(),
            optional: None,
            filters: self.r#where.clone(),
            bbox: self.bbox,
        };
        if options.timezone.is_none() {
            options.timezone = table.and_then(|table| table.zone_of_times(&options));
        }
        Ok(options)
    }
}
