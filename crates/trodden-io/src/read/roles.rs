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
/// MarineCadastre and Danish AIS, aisstream, Movebank, Ornitela, OpenSky, GTFS-realtime, Traccar, OwnTracks,
/// Porto, MovingPandas, trackintel and scikit-mobility.
#[rustfmt::skip]
const NAMES: &[(Role, &[&str])] = &[
    (Role::Object, &[
        "object", "individuallocalidentifier", "individualid", "mmsi", "icao24", "taxiid", "vehicleid",
        "vesselid", "animalid", "cabid", "objectid", "objid", "uid", "userid", "vehicle", "vessel", "animal",
        "individual", "taxi", "cab", "user", "deviceid", "device", "driverid", "driver", "taglocalidentifier",
        "tagid", "callsign", "imo", "shipid", "ship", "truckid", "truck", "busid", "bus", "plate", "assetid",
        "unitid", "birdid", "collarid", "idcollar", "collarserialnumber", "deployid", "ptt", "platformid", "veref",
        "devicetag",
    ]),
    (Role::Trip, &[
        "trip", "tripid", "trajectoryid", "trajid", "tid", "trajectory", "trackid", "trackfid", "flightid",
        "voyageid", "journeyid", "rideid",
    ]),
    (Role::Time, &[
        // When the position was measured, which may be long before its row was sent or logged.
        "lastposupdate", "timeposition", "lastposition", "positiontime", "fixtime", "gpsfixtime", "acquisitiontime",
        // PX4 has these beside a `timestamp` that counts from its start.
        "timeutcusec", "timeunixusec",
        "timestamp", "basedatetime", "datetime", "time", "t", "timestamputc", "datetimeutc", "timeutc", "utc",
        "utcdatetime", "utctimestamp", "utctime", "gpstime", "recordedat", "trackedat", "devicetime", "tst",
        "timestampms", "unixtime", "epoch", "ts", "coordtimes", "times", "timestamps", "date",
    ]),
    (Role::Date, &["date", "dateutc", "utcdate"]),
    (Role::Lon, &["lon", "longitude", "lng", "long", "locationlong", "positionlong", "gpslongitude", "gpslon", "silong", "longitudeew"]),
    (Role::Lat, &["lat", "latitude", "locationlat", "positionlat", "gpslatitude", "gpslat", "silati", "latitudens"]),
    (Role::X, &["x", "easting", "utmeasting"]),
    (Role::Y, &["y", "northing", "utmnorthing"]),
    (Role::Position, &[
        "geometry", "polyline", "geom", "thegeom", "wkt", "position", "latlon", "latlng", "lonlat", "lnglat",
        "latlong", "location", "coordinates",
    ]),
    (Role::Active, &["active", "occupied", "occupancy", "hired"]),
    (Role::Visible, &["visible"]),
];

/// This names the object or the trip only if its values show that.
pub(super) const VAGUE_ID_NAME: &str = "id";
/// Under these names, databases also export the numbers of their rows.
pub(super) const ROW_NUMBER_NAMES: &[&str] = &["id", "objectid", "objid", "uid"];
/// Movebank's animals have names that are unique only within their study.
pub(super) const STUDY_NAMES: &[&str] = &["studyname", "studyid"];
/// Only OwnTracks has this column, and its `tid` is the tracker and no trip.
pub(super) const OWNTRACKS_MARK: &str = "tst";

/// A column that says in which zone the times may be.
pub(super) const ZONE_NAMES: &[&str] = &["timezone", "tz", "tzname", "timezoneid", "timezonename"];
/// Beside a column of years, one of these shows that the time is spread over several.
pub(super) const DAY_NAMES: &[&str] = &["day", "julianday", "dayofyear", "doy", "julian"];

/// Only Danish AIS has this column, and it writes the day first.
pub(super) const DAY_FIRST_MARK: &str = "typeofmobile";
/// Porto's column of lines, and the seconds between their positions.
pub(super) const PORTO_LINE: (&str, f64) = ("polyline", 15.0);

impl Role {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|&(role, _)| role)
    }

    pub(super) fn usual_names(self) -> &'static [&'static str] {
        NAMES.iter().find(|(role, _)| *role == self).map_or(&[], |(_, names)| names)
    }

    /// The word for the role, which is also its command-line option.
    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Trip => "trip",
            Self::Time => "time",
            Self::Date => "date",
            Self::Lon => "lon",
            Self::Lat => "lat",
            Self::X => "x",
            Self::Y => "y",
            Self::Position => "position",
            Self::Active => "active",
            Self::Visible => "visible",
        }
    }

    /// The role that a column of this name usually has.
    pub(super) fn of_name(name: &str) -> Option<Self> {
        let simple = simplify(name);
        NAMES.iter().find(|(_, names)| names.contains(&simple.as_str())).map(|&(role, _)| role)
    }
}

/// A column name without case, punctuation or a unit in brackets: `Latitude (°)` is `latitude`.
pub(super) fn simplify(name: &str) -> String {
    let before_unit = name.split(['(', '[']).next().unwrap_or(name);
    before_unit.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
