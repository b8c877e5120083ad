//! What columns are called in the wild.

/// What a column means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The vehicle, vessel or animal.
    Object,
    /// The trip.
    Trip,
    /// The date and time, or the time of day.
    Time,
    /// The date, beside a time of day.
    Date,
    /// Longitude in degrees.
    Lon,
    /// Latitude in degrees.
    Lat,
    /// Easting.
    X,
    /// Northing.
    Y,
    /// A point or a line in one field.
    Position,
    /// Whether a meter is running.
    Active,
    /// Movebank's mark, which is false on rows that the data's owner has rejected.
    Visible,
}

/// The usual names of each role in [`simplify`]'s form, the most telling first. They cover
/// MarineCadastre and Danish AIS, Movebank, OpenSky, Porto, MovingPandas and scikit-mobility.
#[rustfmt::skip]
const NAMES: &[(Role, &[&str])] = &[
    (Role::Object, &[
        "object", "individuallocalidentifier", "individualid", "mmsi", "icao24", "taxiid", "vehicleid",
        "vesselid", "animalid", "cabid", "objectid", "objid", "uid", "userid", "vehicle", "vessel", "animal",
        "individual", "taxi", "cab", "user", "deviceid", "device", "driverid", "driver", "taglocalidentifier",
        "tagid", "callsign", "imo", "shipid", "ship", "truckid", "truck", "busid", "bus", "plate", "assetid",
        "unitid", "birdid", "collarid",
    ]),
    (Role::Trip, &[
        "trip", "tripid", "trajectoryid", "trajid", "tid", "trajectory", "trackid", "trackfid", "flightid",
        "voyageid", "journeyid", "rideid",
    ]),
    (Role::Time, &[
        "timestamp", "basedatetime", "datetime", "time", "t", "timestamputc", "datetimeutc", "timeutc", "utc",
        "gpstime", "recordedat", "unixtime", "epoch", "ts", "coordtimes", "times", "date",
    ]),
    (Role::Date, &["date", "dateutc", "utcdate"]),
    (Role::Lon, &["lon", "longitude", "lng", "long", "locationlong"]),
    (Role::Lat, &["lat", "latitude", "locationlat"]),
    (Role::X, &["x", "easting", "utmeasting"]),
    (Role::Y, &["y", "northing", "utmnorthing"]),
    (Role::Position, &[
        "geometry", "polyline", "geom", "thegeom", "wkt", "position", "latlon", "latlng", "lonlat", "lnglat",
        "location", "coordinates",
    ]),
    (Role::Active, &["active", "occupied", "occupancy", "hired"]),
    (Role::Visible, &["visible"]),
];

/// These name the object or the trip only when nothing else names either.
pub(super) const VAGUE_ID_NAMES: &[&str] = &["id"];
/// Under these names, databases also export the numbers of their rows.
pub(super) const ROW_NUMBER_NAMES: &[&str] = &["id", "objectid", "objid", "uid"];

/// Only Danish AIS has this column, and it writes the day first.
pub(super) const DAY_FIRST_MARK: &str = "typeofmobile";
/// Porto's column of lines, and the seconds between their positions.
pub(super) const PORTO_LINE: (&str, f64) = ("polyline", 15.0);

impl Role {
    pub(super) fn usual_names(self) -> &'static [&'static str] {
        NAMES.iter().find(|(role, _)| *role == self).map_or(&[], |(_, names)| names)
    }

    /// The word for the role, which is also its command-line option.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A column name without case, punctuation or a unit in brackets: `Latitude (°)` is `latitude`.
pub(super) fn simplify(name: &str) -> String {
    let before_unit = name.split(['(', '[']).next().unwrap_or(name);
    before_unit.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
