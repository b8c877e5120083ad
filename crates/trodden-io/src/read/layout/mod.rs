//! Decides, once for each file, which column plays which role.
//!
//! Names only propose candidates. Each is then checked against the values of the first rows.

pub(super) mod columns;
pub(super) mod header;
mod identity;
pub(super) mod position;
mod timing;

use trodden::Period;

use self::{
    columns::{Columns, Given},
    header::{Header, Sample},
    identity::Identity,
    position::{Coordinates, Position, Unit},
    timing::{Chooser, Timing},
};
use super::{
    filter::{Condition, Filter},
    options::ReadOptions,
    origin::Origin,
    roles::{PORTO_LINE, Role},
    values::{
        cell::Cell,
        time::{
            format::{TimeFormat, TimeStyle},
            reader::TimeReader,
        },
    },
};
use crate::{Error, Message, Result, message, option};

/// How to turn the rows of one file into fixes. Columns are indices into `names`.
#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub options: ReadOptions,
    pub origin: Origin,
    /// The file's own columns, and then those that stand in its path or nowhere.
    pub names: Vec<String>,
    pub own_columns: usize,
    /// The columns that options name, and that only later rows can have.
    pub awaited: Vec<String>,
    pub position: Position,
    pub identity: Identity,
    pub timing: Timing,
    pub active: Option<usize>,
    pub visible: Option<usize>,
    pub keep: Vec<usize>,
    /// Conditions on the cell of a column.
    pub conditions: Vec<(usize, Condition)>,
    /// Conditions on the time of the fix, which may take two columns and other rows to read.
    pub time_conditions: Vec<Condition>,
    pub interval_s: Option<f64>,
    pub comma_may_group: bool,
    /// If nothing names the object, the columns that might.
    pub possible_ids: Vec<String>,
    /// The study of the first rows. On a feed, only the objects of others get their study in their name.
    pub first_study: String,
    pub warnings: Vec<Message>,
}

impl Layout {
    /// # Errors
    /// With the cause and the remedy, if a needed column is missing or can be read in two ways.
    pub fn new(header: Header, origin: &Origin, options: &ReadOptions) -> Result<Self> {
        Self::settle(header, origin, options).map_err(|problem| Error::input(&origin.name, problem))
    }

    fn settle(
        mut header: Header,
        origin: &Origin,
        options: &ReadOptions,
    ) -> std::result::Result<Self, Message> {
        let awaited = awaited_columns(&header, origin, options);
        header.names.extend(awaited.iter().cloned());
        let own_columns = header.names.len();
        header.names.extend(origin.partitions.iter().map(|(name, _)| name.clone()));
        let is_missing = |name: &&String| Columns::new(&header, options).find(name).is_none();
        let optional = options.optional.as_ref().filter(is_missing).cloned();
        header.names.extend(optional);

        let mut trial = position::choose(&header, &Columns::new(&header, options), options)?;
        // Rows with no position, such as a ship's static reports, say nothing about the fixes.
        if trial.points.iter().any(Option::is_some) {
            let mut has_position = trial.points.iter().map(Option::is_some);
            header.sample.0.retain(|_| has_position.next() == Some(true));
            let mut has_position = trial.points.iter().map(Option::is_some);
            trial.line_sizes.retain(|_| has_position.next() == Some(true));
            trial.points.retain(Option::is_some);
        }
        let sample = &header.sample;
        let columns = Columns::new(&header, options);
        let mut warnings = Vec::new();
        let chooser = Chooser { header: &header, columns: &columns, trial: &trial, options };
        let identity = Identity::choose(sample, &columns, &trial, || chooser.rows_together())?;
        let timing = chooser.choose(&identity, &mut warnings)?;

        let field = if let Coordinates::Field { column, .. } = trial.position.coordinates {
            Some(column)
        } else {
            None
        };
        let is_porto = field.is_some_and(|column| columns.leaf(column) == PORTO_LINE.0);
        let has_lines = trial.has_lines();
        let mut layout = Self {
            active: flag_column(Role::Active, sample, &columns, &mut warnings)?,
            visible: flag_column(Role::Visible, sample, &columns, &mut Vec::new())?,
            keep: options
                .keep
                .iter()
                .map(|name| columns.require(name, "keep"))
                .collect::<std::result::Result<_, _>>()?,
            conditions: Vec::new(),
            time_conditions: Vec::new(),
            interval_s: options.interval.map(Period::seconds).or(is_porto.then_some(PORTO_LINE.1)),
            comma_may_group: header.comma_may_group
                && trial.position.columns().any(|(role, _)| role == Role::X),
            first_study: identity
                .study
                .and_then(|study| sample.values(study).next())
                .unwrap_or_default()
                .to_owned(),
            possible_ids: Vec::new(),
            names: header.names.clone(),
            options: options.clone(),
            origin: origin.clone(),
            position: trial.position,
            own_columns,
            awaited,
            identity,
            timing,
            warnings,
        };
        for filter in &options.filters {
            layout.add_condition(filter, columns.require(filter.column(), "where")?, sample)?;
        }
        if layout.identity.object.is_none() && !has_lines && columns.given(Role::Object)? == Given::Nothing {
            let is_unused = |column| layout.roles().all(|(_, used)| used != column);
            layout.possible_ids = identity::possible_ids(sample, &layout.names, is_unused);
        }
        Ok(layout)
    }

    fn add_condition(
        &mut self,
        filter: &Filter,
        column: usize,
        sample: &Sample,
    ) -> std::result::Result<(), Message> {
        let is_time = [self.timing.time, self.timing.date].contains(&Some(column));
        let mut style = if is_time { self.timing.style.clone() } else { self.options.time_style() };
        let are_numbers = sample.values(column).all(|text| text.parse::<f64>().is_ok());
        if !is_time {
            settle_date_order(&mut style, sample, column);
        }
        let has_dates = is_time && (!are_numbers || matches!(style.format, TimeFormat::Pattern(_)));
        let condition = filter
            .condition(&style, has_dates)
            .map_err(|error| message![option("where"), ": ", error.message()])?;
        if is_time && condition.is_on_times() {
            self.time_conditions.push(condition);
        } else {
            self.conditions.push((column, condition));
        }
        Ok(())
    }

    pub fn roles(&self) -> impl Iterator<Item = (Role, usize)> {
        let filled = |(role, column): (Role, Option<usize>)| Some((role, column?));
        let before = [
            (Role::Object, self.identity.object),
            (Role::Trip, self.identity.trip),
            (Role::Date, self.timing.date),
            (Role::Time, self.timing.time),
        ];
        let after = [(Role::Active, self.active), (Role::Visible, self.visible)];
        before
            .into_iter()
            .filter_map(filled)
            .chain(self.position.columns())
            .chain(after.into_iter().filter_map(filled))
    }

    pub fn named_roles(&self) -> Vec<(Role, String)> {
        self.roles().map(|(role, column)| (role, self.names[column].clone())).collect()
    }

    pub fn is_timed(&self) -> bool {
        self.timing.time.is_some() || self.timing.is_in_geometry
    }

    /// The file's own columns that rows are asked for, in rising order.
    pub fn used_columns(&self) -> Vec<usize> {
        let mut used: Vec<usize> = self.roles().map(|(_, column)| column).collect();
        used.extend(
            [self.identity.stand_in, self.identity.study, self.timing.half_day].into_iter().flatten(),
        );
        used.extend(self.keep.iter().chain(self.conditions.iter().map(|(column, _)| column)));
        if let Coordinates::Pair(pair) = self.position.coordinates {
            used.extend(pair.hemispheres.into_iter().flatten());
        }
        used.retain(|&column| column < self.own_columns);
        used.sort_unstable();
        used.dedup();
        used
    }

    /// The roles in words, such as `object = MMSI, time = BaseDateTime, lon, lat`.
    pub fn describe(&self) -> String {
        let describe = |(role, column): (Role, usize)| match (role.name(), &self.names[column]) {
            (role, name) if role == name => role.to_owned(),
            (role, name) => format!("{role} = {name}"),
        };
        let mut text = self.roles().map(describe).collect::<Vec<_>>().join(", ");
        let mut add = |remark: std::fmt::Arguments<'_>| text.extend(["; ", &remark.to_string()]);
        if self.identity.object.is_none() && !self.origin.object.is_empty() {
            add(format_args!("the object comes from the path"));
        }
        if let Coordinates::Pair(pair) = self.position.coordinates {
            for column in pair.hemispheres.into_iter().flatten() {
                add(format_args!("`{}` gives the hemisphere", self.names[column]));
            }
            match pair.unit {
                Unit::AsWritten => {}
                Unit::Parts(per_degree) => add(format_args!("a degree is {per_degree:.0} units")),
                Unit::DegreesAndMinutes => add(format_args!("positions are in degrees and minutes")),
            }
        }
        if self.timing.is_in_geometry {
            add(format_args!("each position holds its time"));
        }
        if let Some(format) =
            self.timing.style.format.name().filter(|_| self.options.time_format == TimeFormat::Auto)
        {
            add(format_args!("times are read as {format}"));
        }
        if let Some(seconds) = self.interval_s {
            add(format_args!("a line has a position every {seconds} s"));
        }
        text
    }
}

/// The names in the options that are no column yet, if the header may still grow.
fn awaited_columns(header: &Header, origin: &Origin, options: &ReadOptions) -> Vec<String> {
    let columns = Columns::new(header, options);
    let roles = options.roles.iter().map(|(_, name)| name.as_str()).filter(|name| *name != "none");
    let kept =
        options.keep.iter().filter(|name| Some(*name) != options.optional.as_ref()).map(String::as_str);
    let named = roles.chain(kept).chain(options.filters.iter().map(Filter::column));
    let is_in_path = |name: &str| origin.partitions.iter().any(|(own, _)| own == name);
    named
        .filter(|name| header.may_grow && columns.find(name).is_none() && !is_in_path(name))
        .map(str::to_owned)
        .collect()
}

/// The column of a role whose values are yes or no. One with a usual name and other values is not used.
fn flag_column(
    role: Role,
    sample: &Sample,
    columns: &Columns<'_>,
    warnings: &mut Vec<Message>,
) -> std::result::Result<Option<usize>, Message> {
    let candidates = columns.candidates(role)?;
    let holds_flags = |&column: &usize| {
        let balance: i32 =
            sample.values(column).map(|text| if Cell::of(text).flag().is_some() { 1 } else { -1 }).sum();
        balance >= 0 || columns.given(role) == Ok(Given::Column(column))
    };
    let found = candidates.iter().copied().find(holds_flags);
    if let (None, Some(&column)) = (found, candidates.first()) {
        let name = &columns.names[column];
        warnings.push(message!["`{name}` holds no flags such as 1 or true, so it is not taken for a meter"]);
    }
    Ok(found)
}

/// Gives `style` the order that the sample's dates in some column show, if they show one.
fn settle_date_order(style: &mut TimeStyle, sample: &Sample, column: usize) {
    let mut reader = TimeReader::new(style);
    for text in sample.values(column) {
        // Only the clues that it leaves matter.
        let _ = reader.read(None, Cell::of(text));
    }
    if let Ok(Some(order)) = reader.clues.dates.order() {
        style.format = order.into();
    }
}
