//! Which columns hold the position, and how it is written.

use std::collections::HashSet;

use trodden::{Point, Space};

use super::{
    columns::{Columns, Given},
    header::{Header, Sample},
};
use crate::{
    Message, message, option,
    read::{
        crs::Crs,
        options::ReadOptions,
        roles::Role,
        values::{
            cell::Cell,
            geometry::{Geometry, LatitudeFirst},
        },
    },
    setting,
};

/// Two readings of a row agree if they lie this close.
const AGREEMENT_M: f64 = 100.0;
/// Garmin's FIT files count 2³¹ of these to 180°.
const SEMICIRCLES_PER_DEGREE: f64 = (1_u64 << 31) as f64 / 180.0;

/// Where a row keeps its position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) enum Coordinates {
    Pair(Pair),
    /// A point or a line.
    Field {
        column: usize,
        latitude_first: LatitudeFirst,
    },
}

/// A column for each coordinate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) struct Pair {
    pub x: usize,
    pub y: usize,
    /// The columns of `E` or `W`, and of `N` or `S`.
    pub hemispheres: [Option<usize>; 2],
    pub unit: Unit,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) enum Unit {
    AsWritten,
    /// A unit of which this many make a degree.
    Parts(f64),
    /// NMEA's `4807.038` for 48° 7.038′.
    DegreesAndMinutes,
}

impl Pair {
    /// Whether the numbers are the coordinates as they stand.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.hemispheres == [None; 2] && matches!(self.unit, Unit::AsWritten)
    }

    /// The position that the numbers of a row stand for.
    pub fn point<'a>(&self, numbers: [f64; 2], cell: impl Fn(usize) -> Cell<'a>) -> Point {
        let [x, y] = [0, 1].map(|axis| {
            let value = match self.unit {
                Unit::AsWritten => numbers[axis],
                Unit::Parts(per_degree) => numbers[axis] / per_degree,
                Unit::DegreesAndMinutes => (numbers[axis] / 100.0).trunc() + numbers[axis] % 100.0 / 60.0,
            };
            let side = self.hemispheres[axis].and_then(|column| cell(column).text());
            if side.is_some_and(|side| side.starts_with(['S', 's', 'W', 'w'])) { -value.abs() } else { value }
        });
        Point::new(x, y)
    }
}

/// How the positions of a file are read.
#[derive(Debug, Clone)]
pub(in crate::read) struct Position {
    pub coordinates: Coordinates,
    pub crs: Crs,
    /// Whether nothing but a name, or the lack of a system, says that they are metres.
    pub metres_assumed: bool,
    /// The EPSG code that the first geometries state. All others must state the same.
    pub srid: Option<u32>,
}

/// What one reading of the positions makes of the sample.
pub(super) struct Trial {
    pub position: Position,
    /// Each row's position, as it is written. A line gives its first.
    pub points: Vec<Option<Point>>,
    /// The number of positions in each row that holds a line.
    pub line_sizes: Vec<Option<usize>>,
    /// The last number of each position that has more than two.
    pub measures: Vec<f64>,
    is_declared: bool,
    crs_problem: Option<Message>,
}

impl Trial {
    pub fn has_lines(&self) -> bool {
        self.line_sizes.iter().any(Option::is_some)
    }

    /// The distance between the positions of two rows.
    pub fn distance_m(&self, from: usize, to: usize) -> Option<f64> {
        Some(self.position.space().distance_m(self.place(from)?, self.place(to)?))
    }

    fn place(&self, row: usize) -> Option<Point> {
        let point = self.points[row]?;
        let point = if let Crs::Projected(projection) = &self.position.crs {
            projection.to_lon_lat(point)
        } else {
            point
        };
        self.position.space().checked(point)
    }

    fn filled(&self) -> usize {
        self.points.iter().flatten().count()
    }

    fn distinct(&self) -> usize {
        self.points
            .iter()
            .flatten()
            .map(|point| [point.x, point.y].map(f64::to_bits))
            .collect::<HashSet<_>>()
            .len()
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let apart_m = (0..self.points.len())
            .filter_map(|row| Some(Space::Geographic.distance_m(self.place(row)?, other.place(row)?)));
        let balance: i32 = apart_m.map(|metres| if metres <= AGREEMENT_M { 1 } else { -1 }).sum();
        balance >= 0 || self.position.space() != other.position.space()
    }
}

impl Position {
    pub fn space(&self) -> Space {
        if matches!(self.crs, Crs::Planar) { Space::Planar } else { Space::Geographic }
    }

    pub fn is_in_semicircles(&self) -> bool {
        matches!(self.coordinates, Coordinates::Pair(pair) if pair.unit == Unit::Parts(SEMICIRCLES_PER_DEGREE))
    }

    pub fn columns(&self) -> impl Iterator<Item = (Role, usize)> {
        let (x, y) =
            if matches!(self.crs, Crs::LonLat) { (Role::Lon, Role::Lat) } else { (Role::X, Role::Y) };
        match self.coordinates {
            Coordinates::Pair(pair) => vec![(x, pair.x), (y, pair.y)].into_iter(),
            Coordinates::Field { column, .. } => vec![(Role::Position, column)].into_iter(),
        }
    }
}

/// The columns that could hold the position by their names, each with its first role. The likeliest is first.
fn candidates(
    columns: &Columns<'_>,
    declared: Option<usize>,
    options: &ReadOptions,
) -> Result<Vec<(Role, Coordinates)>, Message> {
    let is_projected = options.crs.as_ref().is_some_and(|crs| !matches!(crs, Crs::LonLat));
    let mut fields = columns.candidates(Role::Position)?;
    if let Some(declared) = declared.filter(|_| columns.given(Role::Position) == Ok(Given::Nothing)) {
        fields.retain(|&column| column != declared);
        fields.insert(0, declared);
    }
    let field = |column: usize| {
        let name = columns.names[column].to_lowercase();
        let named_order =
            name.find("lat").zip(name.find("lon").or(name.find("lng"))).map(|(lat, lon)| lat < lon);
        let latitude_first = LatitudeFirst {
            in_pairs: named_order.unwrap_or(!is_projected),
            in_lists: named_order == Some(true),
        };
        (Role::Position, Coordinates::Field { column, latitude_first })
    };
    let mut all = pairs(columns, [Role::Lon, Role::Lat])?;
    all.extend(fields.into_iter().map(field));
    all.extend(pairs(columns, [Role::X, Role::Y])?);
    all.sort_by_key(|&(role, _)| is_projected && role == Role::Lon);
    let is_given = |role| matches!(columns.given(role), Ok(Given::Column(_)));
    let is_wanted = |role| {
        is_given(role) || (role == Role::Lon && is_given(Role::Lat)) || (role == Role::X && is_given(Role::Y))
    };
    if let Some(&wanted) = all.iter().find(|&&(role, _)| is_wanted(role)) {
        return Ok(vec![wanted]);
    }
    Ok(all)
}

fn pairs(columns: &Columns<'_>, roles: [Role; 2]) -> Result<Vec<(Role, Coordinates)>, Message> {
    let with_scaled = |role: Role| -> Result<Vec<usize>, Message> {
        let is_scaled = |&column: &usize| {
            split_exponent(columns.leaf(column)).is_some_and(|(name, _)| role.usual_names().contains(&name))
        };
        let is_open = columns.given(role)? == Given::Nothing;
        let scaled = (0..columns.names.len()).filter(is_scaled).filter(|_| is_open);
        Ok(columns.candidates(role)?.into_iter().chain(scaled).collect())
    };
    let xs = with_scaled(roles[0])?;
    let ys = with_scaled(roles[1])?;
    let pair = |(place, &x): (usize, &usize)| {
        let mut siblings = ys.iter().filter(|&&y| columns.parent(y) == columns.parent(x));
        let rank = xs[..place].iter().filter(|&&other| columns.parent(other) == columns.parent(x)).count();
        let &y = siblings.nth(rank).or(ys.first().filter(|_| xs.len() == 1))?;
        Some((roles[0], Coordinates::Pair(Pair { x, y, hemispheres: [None; 2], unit: Unit::AsWritten })))
    };
    Ok(xs.iter().enumerate().filter_map(pair).collect())
}

/// `latitudee7` is a latitude times 10⁷.
fn split_exponent(name: &str) -> Option<(&str, i32)> {
    let (name, exponent) = name.rsplit_once('e')?;
    Some((name, exponent.parse().ok().filter(|exponent| (3..=9).contains(exponent))?))
}

/// Whether some names could be those of a header.
pub(in crate::read) fn names_position(names: &[String], options: &ReadOptions) -> bool {
    let columns = Columns::of_names(names, options);
    candidates(&columns, None, options).is_ok_and(|found| !found.is_empty())
}

/// Tries each candidate on the sample, and takes the likeliest one whose values are those of movement.
pub(super) fn choose(
    header: &Header,
    columns: &Columns<'_>,
    options: &ReadOptions,
) -> Result<Trial, Message> {
    let declared = header.geometry.as_ref().and_then(|geometry| columns.find(&geometry.column));
    let attempt = |(role, coordinates)| attempt(role, coordinates, declared, header, columns, options);
    let mut trials: Vec<Trial> = candidates(columns, declared, options)?.into_iter().map(attempt).collect();
    let most_filled =
        trials.iter().map(Trial::filled).max().ok_or_else(|| no_position(&header.sample, columns))?;
    let anything_moves = trials.len() > 1 && trials.iter().any(|trial| trial.distinct() > 1);
    let fits = |trial: &Trial| 2 * trial.filled() >= most_filled && (!anything_moves || trial.distinct() > 1);
    // Beside a line, `lon` and `lat` are its start or its centre. A line that many rows repeat is their planned route.
    let is_the_line =
        |trial: &Trial| trial.has_lines() && (trial.is_declared || 2 * trial.distinct() > trial.filled());
    let likeliest = trials.iter().position(is_the_line).or(trials.iter().position(fits)).unwrap_or(0);
    let rivals = || {
        trials.iter().enumerate().filter(|(_, other)| fits(other) && !other.agrees_with(&trials[likeliest]))
    };
    let overruling = rivals().find(|(_, other)| other.is_declared && other.crs_problem.is_none());
    let chosen = overruling.map_or(likeliest, |(place, _)| place);
    // Nested fields can have the same name, as a vehicle's position and its destination do.
    if let Coordinates::Pair(own) = trials[chosen].position.coordinates {
        let is_namesake = |other: &Pair| {
            columns.leaf(other.x) == columns.leaf(own.x)
                && ![own.x, other.x].iter().any(|&x| columns.parent(x).is_empty())
        };
        for (_, rival) in rivals() {
            if let Coordinates::Pair(other) = rival.position.coordinates
                && is_namesake(&other)
            {
                let [one, other] = [own.x, other.x].map(|column| &columns.names[column]);
                return Err(message![
                    "both `{one}` and `{other}` hold positions; choose with ",
                    option("lon"),
                    " and ",
                    option("lat")
                ]);
            }
        }
    }
    let mut trial = trials.swap_remove(chosen);
    trial.crs_problem.take().map_or(Ok(trial), Err)
}

fn no_position(sample: &Sample, columns: &Columns<'_>) -> Message {
    let holds_fixes = |&column: &usize| {
        sample.values(column).take(1).any(|text| text.starts_with('[') && text.contains("\"lat"))
    };
    if let Some(column) = (0..columns.names.len()).find(holds_fixes) {
        let name = &columns.names[column];
        return message![
            "`{name}` holds a list of fixes; flatten the file to one record for each fix, as with jq"
        ];
    }
    message![
        "no columns of positions were recognised; ",
        columns.listing(),
        ". Name them with ",
        option("lon"),
        " and ",
        option("lat"),
        ", ",
        option("x"),
        " and ",
        option("y"),
        ", or ",
        option("position"),
        "; if the file has no header, name all columns with ",
        option("columns"),
    ]
}

fn attempt(
    role: Role,
    coordinates: Coordinates,
    declared: Option<usize>,
    header: &Header,
    columns: &Columns<'_>,
    options: &ReadOptions,
) -> Trial {
    let sample = &header.sample;
    let is_metric = role == Role::X;
    let crs = options.crs.clone().unwrap_or(if is_metric { Crs::Planar } else { Crs::LonLat });
    let metres_assumed = is_metric && options.crs.is_none() && columns.given(Role::X) == Ok(Given::Nothing);
    let mut trial = Trial {
        position: Position { coordinates, crs, metres_assumed, srid: None },
        points: Vec::new(),
        line_sizes: vec![None; sample.len()],
        measures: Vec::new(),
        is_declared: matches!(coordinates, Coordinates::Field { column, .. } if Some(column) == declared),
        crs_problem: None,
    };
    match coordinates {
        Coordinates::Pair(mut pair) => {
            let numbers = |row| {
                Some([sample.cell(row, pair.x).number(false)?, sample.cell(row, pair.y).number(false)?])
            };
            let numbers: Vec<_> =
                (0..sample.len()).map(|row| numbers(row).filter(|both| !both[0].is_nan())).collect();
            if matches!(trial.position.crs, Crs::LonLat) {
                pair.hemispheres = hemispheres(sample, columns);
                pair.unit = unit(&pair, numbers.iter().flatten(), columns);
            }
            let point = |row: usize| Some(pair.point(numbers[row]?, |column| sample.cell(row, column)));
            trial.points = (0..sample.len()).map(point).collect();
            trial.position.coordinates = Coordinates::Pair(pair);
        }
        Coordinates::Field { column, latitude_first } => {
            trial.read_field(sample, column, latitude_first);
            let declared =
                header.geometry.as_ref().filter(|_| trial.is_declared).map(|geometry| geometry.crs.clone());
            let stated =
                trial.position.srid.filter(|&srid| srid != 0).map(|srid| Crs::from_srid(srid).map(Some));
            match stated.or(declared).filter(|_| options.crs.is_none()) {
                Some(Ok(Some(crs))) => trial.position.crs = crs,
                Some(Ok(None)) => {
                    trial.position.crs = Crs::Planar;
                    trial.position.metres_assumed = true;
                }
                Some(Err(problem)) => trial.crs_problem = Some(problem),
                None => {}
            }
            if trial.is_swapped() {
                let LatitudeFirst { in_pairs, in_lists } = latitude_first;
                trial.read_field(sample, column, LatitudeFirst { in_pairs: !in_pairs, in_lists: !in_lists });
            }
        }
    }
    trial
}

impl Trial {
    fn read_field(&mut self, sample: &Sample, column: usize, latitude_first: LatitudeFirst) {
        let mut geometry = Geometry::default();
        self.position.coordinates = Coordinates::Field { column, latitude_first };
        self.points = vec![None; sample.len()];
        self.measures.clear();
        for row in 0..sample.len() {
            if geometry.parse(sample.cell(row, column), latitude_first).is_some() {
                self.points[row] = geometry.points().first().copied();
                self.line_sizes[row] = geometry.as_point().is_none().then_some(geometry.points().len());
                self.measures.extend(geometry.measures().unwrap_or_default());
                self.position.srid = self.position.srid.or(geometry.srid);
            }
        }
    }

    /// Whether the positions are degrees only the other way round. AIS writes 91 for an unknown latitude.
    fn is_swapped(&self) -> bool {
        let points = || self.points.iter().flatten();
        let impossible = points().filter(|point| point.y.abs() > 91.0).count();
        matches!(self.position.crs, Crs::LonLat)
            && 2 * impossible > self.filled()
            && points().all(|point| point.x.abs() <= 91.0 && point.y.abs() <= 360.0)
    }
}

/// The columns of `E` or `W` and of `N` or `S`. One of them alone may be a heading, unless its name tells.
fn hemispheres(sample: &Sample, columns: &Columns<'_>) -> [Option<usize>; 2] {
    let sides = [
        (["east", "west"], ["ew", "eorw", "eastwest"], "lon"),
        (["north", "south"], ["ns", "nors", "northsouth"], "lat"),
    ];
    let found = sides.map(|(words, names, axis)| {
        let is_side = |text: &str| {
            words.iter().any(|word| text.eq_ignore_ascii_case(word) || text.eq_ignore_ascii_case(&word[..1]))
        };
        let is_named = |column: usize| {
            let name = columns.leaf(column);
            names.iter().any(|start| name.starts_with(start)) || name.contains(axis) || name.contains("hemi")
        };
        let fitting = (0..columns.names.len()).filter(|&column| sample.all(column, is_side));
        fitting.min_by_key(|&column| !is_named(column)).map(|column| (column, is_named(column)))
    });
    let are_both = found.iter().all(Option::is_some);
    found.map(|found| found.filter(|&(_, is_named)| is_named || are_both).map(|(column, _)| column))
}

/// The unit that the name states, or else the only one in which the numbers are degrees.
fn unit<'a>(pair: &Pair, numbers: impl Iterator<Item = &'a [f64; 2]> + Clone, columns: &Columns<'_>) -> Unit {
    if let Some((_, exponent)) = split_exponent(columns.leaf(pair.y)) {
        return Unit::Parts(10_f64.powi(exponent));
    }
    let [east, north] = [0, 1].map(|axis| numbers.clone().map(|both| both[axis].abs()).fold(0.0, f64::max));
    let fits = |per_degree: f64| east <= 181.0 * per_degree && north <= 91.0 * per_degree;
    let beyond = numbers.clone().filter(|[x, y]| x.abs().max(y.abs()) > 360.0).count();
    let are_whole = numbers.clone().flatten().all(|number| number.fract() == 0.0);
    let have_minutes = numbers.clone().flatten().all(|number| number.abs() % 100.0 < 60.0);
    if 2 * beyond <= numbers.filter(|both| **both != [0.0; 2]).count() {
        Unit::AsWritten
    } else if are_whole && columns.answers_to(pair.y, "positionlat") {
        Unit::Parts(SEMICIRCLES_PER_DEGREE)
    } else if are_whole && fits(1e7) && !fits(1e6) {
        Unit::Parts(1e7)
    } else if pair.hemispheres[1].is_some() && have_minutes && fits(100.0) {
        Unit::DegreesAndMinutes
    } else {
        Unit::AsWritten
    }
}

/// The message for positions that were taken for metres, but could be degrees.
pub(in crate::read) fn may_be_degrees(position: &Position, names: &[String]) -> Message {
    let as_metres = message![" if they are degrees, or ", setting("crs", "planar"), " if they are metres"];
    match position.coordinates {
        Coordinates::Pair(pair) => {
            let [x, y] = [pair.x, pair.y].map(|column| &names[column]);
            message![
                "`{x}` and `{y}` fit the range of degrees; pass ",
                setting("lon", x),
                " ",
                setting("lat", y),
                as_metres
            ]
        }
        Coordinates::Field { .. } => message![
            "the coordinate system is marked as unknown, and the positions fit the range of degrees; pass ",
            setting("crs", "EPSG:4326"),
            as_metres,
        ],
    }
}

/// Whether most geometries in a column of the sample cannot be degrees.
pub(in crate::read) fn is_beyond_degrees(sample: &Sample, column: usize) -> bool {
    let mut geometry = Geometry::default();
    let is_beyond = |text: &&str| {
        geometry.parse(Cell::of(text), LatitudeFirst { in_pairs: false, in_lists: false });
        geometry.points().iter().any(|&point| Space::Geographic.checked(point).is_none())
    };
    2 * sample.values(column).filter(is_beyond).count() > sample.values(column).count()
}
