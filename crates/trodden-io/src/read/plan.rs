//! Decides, once for each file, which column plays which role.

use std::fmt::Write;

use trodden::Space;

use super::{
    Crs, ReadOptions, Role, TimeFormat,
    roles::{DAY_FIRST_MARK, PORTO_LINE, ROW_NUMBER_NAMES, VAGUE_ID_NAMES, simplify},
    row::{Cell, geometry::is_line, time},
    source::Origin,
};

/// Rows that a format hands over to help recognise the columns.
pub(super) const SAMPLE_ROWS: usize = 200;

/// What a format knows before it reads the rows.
#[derive(Debug, Clone, Default)]
pub(super) struct Header {
    pub names: Vec<String>,
    /// The text of the first rows.
    pub sample: Vec<Vec<String>>,
    /// The column of geometries and their coordinate system, where the file declares them.
    pub geometry: Option<(String, Result<Crs, String>)>,
    /// Whether a comma in a number may separate thousands.
    pub comma_may_group: bool,
}

/// Where a row keeps its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Coordinates {
    Pair {
        x: usize,
        y: usize,
    },
    /// A point or a line. `lat_first` applies to two bare numbers.
    Field {
        column: usize,
        lat_first: bool,
    },
}

/// How to turn the rows of one file into fixes. Columns are indices into `names`.
#[derive(Debug)]
pub(super) struct Plan<'a> {
    pub options: &'a ReadOptions,
    pub origin: &'a Origin,
    pub names: Vec<String>,
    pub coordinates: Coordinates,
    pub crs: Crs,
    /// Whether only their names say that `x` and `y` are metres.
    pub metres_assumed: bool,
    pub object: Option<usize>,
    pub trip: Option<usize>,
    pub time: Option<usize>,
    pub date: Option<usize>,
    pub active: Option<usize>,
    pub visible: Option<usize>,
    /// If nothing names the object or the trip, the columns that might.
    pub possible_ids: Vec<String>,
    /// The columns from this one on stand in the path, or nowhere.
    pub own_columns: usize,
    pub keep: Vec<usize>,
    /// The column of each of the options' filters.
    pub filtered: Vec<usize>,
    pub time_format: TimeFormat,
    pub interval_s: Option<f64>,
    pub comma_may_group: bool,
}

/// Looks columns up by name.
pub(super) struct Columns<'a> {
    names: &'a [String],
    simple: Vec<String>,
    options: &'a ReadOptions,
}

impl<'a> Columns<'a> {
    pub fn new(names: &'a [String], options: &'a ReadOptions) -> Self {
        Self { names, simple: names.iter().map(|name| simplify(name)).collect(), options }
    }

    fn given(&self, role: Role) -> Option<&'a str> {
        self.options.roles.iter().find(|(given, _)| *given == role).map(|(_, name)| name.as_str())
    }

    fn simply(&self, simple: &str) -> Option<usize> {
        self.simple.iter().position(|name| name == simple && !name.is_empty())
    }

    fn named(&self, name: &str, option: &str) -> Result<usize, String> {
        let exact = self.names.iter().position(|own| own == name);
        let found = exact.or_else(|| self.simply(&simplify(name)));
        found.ok_or_else(|| {
            let wish = if option.is_empty() { String::new() } else { format!(" for --{option}") };
            format!("there is no column `{name}`{wish}; {}", self.listing())
        })
    }

    fn listing(&self) -> String {
        let shown: Vec<_> =
            self.names.iter().take(40).map(|name| super::row::quoted(name.as_bytes())).collect();
        format!("the columns are {}", shown.join(", "))
    }

    /// The column that the user gave a role, else the first with a usual name that `suits`.
    fn find_where(
        &self,
        role: Role,
        usual: &[&str],
        suits: impl Fn(usize) -> bool,
    ) -> Result<Option<usize>, String> {
        match self.given(role) {
            Some("none") => Ok(None),
            Some(name) => self.named(name, &role.name()).map(Some),
            None => {
                let is_free =
                    |column| !self.options.roles.iter().any(|(_, name)| self.named(name, "") == Ok(column));
                Ok(usual
                    .iter()
                    .filter_map(|name| self.simply(name))
                    .find(|&column| is_free(column) && suits(column)))
            }
        }
    }

    fn find(&self, role: Role) -> Result<Option<usize>, String> {
        self.find_where(role, role.usual_names(), |_| true)
    }

    /// The columns of the position, and the first role among them.
    pub fn coordinates(&self, declared: Option<&str>) -> Result<(Coordinates, Role), String> {
        let projected = self.options.crs.as_ref().is_some_and(|crs| !matches!(crs, Crs::LonLat));
        let mut kinds = [(Role::Lon, Some(Role::Lat)), (Role::Position, None), (Role::X, Some(Role::Y))];
        kinds.sort_by_key(|&(first, second)| {
            let is_given = |role| self.given(role).is_some_and(|name| name != "none");
            (!(is_given(first) || second.is_some_and(is_given)), projected && first == Role::Lon)
        });
        for (first, second) in kinds {
            let declared = declared.filter(|_| first == Role::Position && self.given(first).is_none());
            let column = if let Some(name) = declared {
                Some(self.named(name, "position")?)
            } else {
                self.find(first)?
            };
            match (column, second.map(|role| self.find(role)).transpose()?) {
                (Some(x), Some(Some(y))) => return Ok((Coordinates::Pair { x, y }, first)),
                (Some(column), None) => {
                    let lat_first =
                        !projected && !["lonlat", "lnglat"].contains(&self.simple[column].as_str());
                    return Ok((Coordinates::Field { column, lat_first }, first));
                }
                _ => {}
            }
        }
        Err(format!(
            "no columns of positions were recognised; {}. Name them with --lon and --lat, --x and --y, or \
             --position; if the file has no header, name all columns with --columns",
            self.listing()
        ))
    }
}

impl<'a> Plan<'a> {
    /// # Errors
    /// With the cause and the remedy, if a needed column is missing.
    pub fn new(mut header: Header, origin: &'a Origin, options: &'a ReadOptions) -> Result<Self, String> {
        let own_columns = header.names.len();
        header.names.extend(origin.partitions.iter().map(|(name, _)| name.clone()));
        let is_missing = |name: &&String| Columns::new(&header.names, options).named(name, "").is_err();
        header.names.extend(options.optional.as_ref().filter(is_missing).cloned());
        let columns = Columns::new(&header.names, options);
        let values =
            |column: usize| header.sample.iter().filter_map(move |row| Some(row.get(column)?.trim()));

        let (coordinates, kind) =
            columns.coordinates(header.geometry.as_ref().map(|(name, _)| name.as_str()))?;
        let crs = match (&options.crs, &header.geometry, kind) {
            (Some(crs), ..) => crs.clone(),
            (None, Some((_, declared)), Role::Position) => declared.clone()?,
            (None, _, Role::X) => Crs::Planar,
            _ => Crs::LonLat,
        };
        let time = columns.find(Role::Time)?;
        if time.is_none()
            && columns.given(Role::Time).is_none()
            && matches!(coordinates, Coordinates::Pair { .. })
            && let Some(column) = (0..header.names.len()).find(|&column| time::holds_times(values(column)))
        {
            let name = &header.names[column];
            return Err(format!(
                "column `{name}` holds times; use it with --time '{name}', or pass --time none"
            ));
        }
        let needs_date = time.is_some_and(|column| time::holds_times_of_day(values(column)));
        let date = columns.find_where(Role::Date, Role::Date.usual_names(), |_| needs_date)?;

        let field = if let Coordinates::Field { column, .. } = coordinates { Some(column) } else { None };
        let row_is_line =
            field.is_some_and(|column| values(column).any(|text| is_line(Cell::Text(text.as_bytes()))));
        // A fleet that reports in step also counts up, but its rows share a time.
        let in_step =
            time.is_some_and(|column| values(column).zip(values(column).skip(1)).all(|(a, b)| a == b));
        let is_id = |column| row_is_line || in_step || !numbers_the_rows(values(column));
        let names_objects =
            |column: usize| !ROW_NUMBER_NAMES.contains(&columns.simple[column].as_str()) || is_id(column);
        let mut object = columns.find_where(Role::Object, Role::Object.usual_names(), names_objects)?;
        let mut trip = columns.find(Role::Trip)?;
        if object.is_none() && trip.is_none() {
            let (role, slot) =
                if row_is_line { (Role::Trip, &mut trip) } else { (Role::Object, &mut object) };
            *slot = columns.find_where(role, VAGUE_ID_NAMES, is_id)?;
        }

        let is_porto = field.is_some_and(|column| columns.simple[column] == PORTO_LINE.0);
        let day_first = options.time_format == TimeFormat::Auto && columns.simply(DAY_FIRST_MARK).is_some();
        let is_flag = |column| values(column).all(|text| Cell::Text(text.as_bytes()).flag().is_some());
        let is_unnamed = object.or(trip).is_none() && !row_is_line && columns.given(Role::Object).is_none();
        let is_measured = |column| {
            values(column)
                .any(|text| text.contains(['.', ',']) && Cell::Text(text.as_bytes()).number(false).is_some())
        };
        let possible_ids: Vec<usize> = (0..header.names.len())
            .filter(|&column| is_unnamed && is_id(column) && !is_measured(column))
            .collect();
        let mut plan = Self {
            metres_assumed: kind == Role::X && options.crs.is_none() && columns.given(Role::X).is_none(),
            active: columns.find(Role::Active)?,
            visible: columns.find_where(Role::Visible, Role::Visible.usual_names(), is_flag)?,
            keep: options.keep.iter().map(|name| columns.named(name, "")).collect::<Result<_, _>>()?,
            filtered: options
                .filters
                .iter()
                .map(|f| columns.named(f.column(), "where"))
                .collect::<Result<_, _>>()?,
            time_format: if day_first { TimeFormat::DayFirst } else { options.time_format.clone() },
            interval_s: options.interval.map(trodden::Period::seconds).or(is_porto.then_some(PORTO_LINE.1)),
            comma_may_group: header.comma_may_group && !matches!(crs, Crs::LonLat),
            names: header.names,
            options,
            origin,
            coordinates,
            crs,
            object,
            trip,
            time,
            date,
            possible_ids: Vec::new(),
            own_columns,
        };
        let is_free = |column: &usize| plan.roles().all(|(_, used)| used != *column);
        plan.possible_ids = possible_ids
            .into_iter()
            .filter(is_free)
            .take(20)
            .map(|column| plan.names[column].clone())
            .collect();
        Ok(plan)
    }

    pub fn space(&self) -> Space {
        if matches!(self.crs, Crs::Planar) { Space::Planar } else { Space::Geographic }
    }

    fn roles(&self) -> impl Iterator<Item = (Role, usize)> {
        let (x, y) =
            if matches!(self.crs, Crs::LonLat) { (Role::Lon, Role::Lat) } else { (Role::X, Role::Y) };
        let [first, second] = match self.coordinates {
            Coordinates::Pair { x: a, y: b } => [(x, Some(a)), (y, Some(b))],
            Coordinates::Field { column, .. } => [(Role::Position, Some(column)), (y, None)],
        };
        let ids = [
            (Role::Object, self.object),
            (Role::Trip, self.trip),
            (Role::Date, self.date),
            (Role::Time, self.time),
        ];
        let rest = [first, second, (Role::Active, self.active), (Role::Visible, self.visible)];
        ids.into_iter().chain(rest).filter_map(|(role, column)| Some((role, column?)))
    }

    pub fn named_roles(&self) -> Vec<(Role, String)> {
        self.roles().map(|(role, column)| (role, self.names[column].clone())).collect()
    }

    /// Turns to rows whose columns have these names.
    ///
    /// # Errors
    /// With the name of a column that is missing there.
    pub fn move_to(&mut self, names: Vec<String>) -> Result<(), String> {
        let position = match &mut self.coordinates {
            Coordinates::Pair { x, y } => [Some(x), Some(y)],
            Coordinates::Field { column, .. } => [Some(column), None],
        };
        let others = [
            &mut self.object,
            &mut self.trip,
            &mut self.time,
            &mut self.date,
            &mut self.active,
            &mut self.visible,
        ];
        for column in position
            .into_iter()
            .chain(others.map(Option::as_mut))
            .flatten()
            .chain(&mut self.keep)
            .chain(&mut self.filtered)
        {
            let name = &self.names[*column];
            *column = names.iter().position(|own| own == name).ok_or(name)?;
        }
        (self.own_columns, self.names) = (names.len(), names);
        Ok(())
    }

    /// The columns that rows are asked for, in rising order.
    pub fn used_columns(&self) -> Vec<usize> {
        let mut used: Vec<usize> = self.roles().map(|(_, column)| column).collect();
        used.extend(self.keep.iter().chain(&self.filtered));
        used.retain(|&column| column < self.own_columns);
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The roles in words, such as `object = MMSI, time = BaseDateTime, lon, lat`.
    pub fn describe(&self) -> String {
        let describe = |(role, column): (Role, usize)| match (role.name(), &self.names[column]) {
            (role, name) if role == *name => role,
            (role, name) => format!("{role} = {name}"),
        };
        let mut text = self.roles().map(describe).collect::<Vec<_>>().join(", ");
        if self.object.is_none() && !self.origin.object.is_empty() {
            text.push_str("; the object comes from the path");
        }
        if let Some(seconds) = self.interval_s {
            let _ = write!(text, "; a line has a position every {seconds} s");
        }
        text
    }
}

/// Whether the values are rising whole numbers, as the row numbers that databases export are.
fn numbers_the_rows<'a>(values: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u64>> = values.map(|text| text.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b))
}
