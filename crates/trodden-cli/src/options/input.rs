use std::path::PathBuf;

use clap::Args;
use trodden::Period;
use trodden_io::{BoundingBox, Crs, Filter, Input, ReadOptions, Role, TimeFormat, Within};

use crate::console::Console;

/// Where the fixes come from, and how to read them.
#[derive(Debug, Clone, Args)]
pub(crate) struct InputArgs {
    /// Files, folders or archives; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: ReadArgs,
}

/// How to read rows.
#[derive(Debug, Clone, Args)]
pub(crate) struct ReadArgs {
    #[command(flatten)]
    roles: RoleArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Columns (usual names need no option; `none` ignores one)")]
struct RoleArgs {
    /// The vehicle, vessel or animal
    #[arg(long, value_name = "COL")]
    object: Option<String>,
    /// The trip, which is then taken as it is
    #[arg(long, value_name = "COL")]
    trip: Option<String>,
    /// The time
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The date, where the time is only a time of day
    #[arg(long, value_name = "COL")]
    date: Option<String>,
    /// Longitude in degrees
    #[arg(long, value_name = "COL", conflicts_with_all = ["x", "y", "position"])]
    lon: Option<String>,
    /// Latitude in degrees
    #[arg(long, value_name = "COL", conflicts_with_all = ["x", "y", "position"])]
    lat: Option<String>,
    /// Easting, in metres unless --crs says otherwise
    #[arg(long, value_name = "COL", conflicts_with = "position")]
    x: Option<String>,
    /// Northing
    #[arg(long, value_name = "COL", conflicts_with = "position")]
    y: Option<String>,
    /// A point or a line in one field: WKT, WKB, GeoJSON or "lat,lon"
    #[arg(long, value_name = "COL")]
    position: Option<String>,
    /// A meter flag; each run of active fixes is a trip
    #[arg(long, value_name = "COL")]
    active: Option<String>,
    /// A flag whose false rows are left out, as in Movebank
    #[arg(long, value_name = "COL")]
    visible: Option<String>,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Reading")]
struct ReadingArgs {
    /// Names for all columns of a file with no header, such as lat,lon,occupied,time
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// The coordinate system: an EPSG code, a PROJ string, or `planar`
    #[arg(long)]
    crs: Option<Crs>,
    /// The zone of times that have no offset, such as Europe/Lisbon [default: UTC]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// day-first, month-first, year-first, unix, unix-ms, unix-us, unix-ns, excel, or a pattern like "%d/%m/%Y %H:%M"
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<TimeFormat>,
    /// The time between the positions of a line [default: 15s for POLYLINE, else untimed]
    #[arg(long, value_name = "DURATION")]
    interval: Option<Period>,
    /// The encoding of text with no byte order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Use only rows that meet a condition: type=tanker,cargo  type!=tug  altitude=3000..9000  "speed>2"
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<Filter>,
    /// Use only fixes inside an area
    #[arg(long, value_name = "WEST,SOUTH,EAST,NORTH", allow_hyphen_values = true)]
    bbox: Option<BoundingBox>,
}

impl ReadArgs {
    pub fn options(&self) -> trodden_io::Result<ReadOptions> {
        let (roles, reading) = (&self.roles, &self.reading);
        let roles = [
            (Role::Object, &roles.object),
            (Role::Trip, &roles.trip),
            (Role::Time, &roles.time),
            (Role::Date, &roles.date),
            (Role::Lon, &roles.lon),
            (Role::Lat, &roles.lat),
            (Role::X, &roles.x),
            (Role::Y, &roles.y),
            (Role::Position, &roles.position),
            (Role::Active, &roles.active),
            (Role::Visible, &roles.visible),
        ];
        Ok(ReadOptions {
            roles: roles.into_iter().filter_map(|(role, name)| Some((role, name.clone()?))).collect(),
            columns: reading.columns.iter().map(|name| name.trim().to_owned()).collect(),
            encoding: reading.encoding.as_deref().map(trodden_io::parse_encoding).transpose()?,
            timezone: reading.timezone.as_deref().map(trodden_io::parse_timezone).transpose()?,
            time_format: reading.time_format.clone().unwrap_or_default(),
            crs: reading.crs.clone(),
            interval: reading.interval,
            keep: Vec::new(),
            optional: None,
            filters: reading.filters.clone(),
            bbox: reading.bbox,
        })
    }

    /// The options that carry some columns through to the trips, in this order. A file may lack the `label`.
    pub fn keeping(
        &self,
        keep: &[String],
        label: Option<&str>,
        within: Option<&Within>,
    ) -> trodden_io::Result<ReadOptions> {
        let more = label.into_iter().chain(within.and_then(Within::column)).map(str::to_owned);
        Ok(ReadOptions {
            keep: keep.iter().cloned().chain(more).collect(),
            optional: label.map(str::to_owned),
            ..self.options()?
        })
    }

    /// The meaning of `--within`, in the input's time zone.
    pub fn within(&self, key: Option<&str>) -> trodden_io::Result<Option<Within>> {
        let zone = self.options()?.timezone;
        Ok(key.map(|key| Within::new(key, zone)))
    }
}

impl InputArgs {
    /// The same options for one path alone.
    pub fn only(&self, path: &std::path::Path) -> Self {
        Self { paths: vec![path.to_owned()], ..self.clone() }
    }

    /// Reads the input, and says how it was understood.
    pub fn read(
        &self,
        keep: &[String],
        label: Option<&str>,
        within: Option<&Within>,
        console: &Console,
    ) -> trodden_io::Result<Input> {
        let options = self.reading.keeping(keep, label, within)?;
        let tables: Option<Vec<_>> =
            self.paths.iter().map(|path| console.embedding.as_ref()?.table(path)).collect();
        let input = match tables {
            Some(tables) => trodden_io::read_tables(&tables, &options, console)?,
            None => trodden_io::read(&self.paths, &options, console)?,
        };
        console.hand_back(|products| products.roles.clone_from(&input.roles));
        for layout in &input.recognised {
            console.note(format_args!("Recognised {layout}"));
        }
        for warning in &input.warnings {
            console.warn(warning);
        }
        Ok(input)
    }
}
