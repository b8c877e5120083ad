//! Joins the files of one input, and settles what only all of them can show.

use std::collections::HashMap;

use indexmap::IndexSet;
use trodden::{Fixes, tracks::DropReason};

use super::{
    layout::Layout,
    roles::Role,
    rows::{
        chunk::Clues,
        file::{FileRows, ParsedFile},
    },
    values::time::format::TimeFormat,
};
use crate::{Error, Message, Result, message, option, setting};

/// Faster than a satellite. If most steps need more, the times or the units are wrong.
const IMPOSSIBLE_MPS: f64 = 12_000.0;

/// What was read.
#[derive(Debug)]
pub struct Input {
    /// The fixes, and the count of rows that gave none.
    pub fixes: Fixes,
    /// How the files were understood: one line for each different layout.
    pub recognised: Vec<String>,
    /// Rows, columns and files that were not used as their names suggest.
    pub warnings: Vec<Message>,
    /// The column that plays each role, in the first file.
    pub roles: Vec<(Role, String)>,
}

impl Input {
    /// All rows, whether they gave a fix or not. A line in one row counts once for each position.
    pub fn rows_read(&self) -> u64 {
        self.fixes.rows_read()
    }

    /// `everything` names all the files in a message.
    pub(super) fn of(all: Vec<FileRows>, everything: &str) -> Result<Self> {
        let mut files = Vec::new();
        let mut passed_over = Vec::new();
        for file in all {
            match file {
                FileRows::Read(file) => files.push(*file),
                FileRows::PassedOver(why) => passed_over.push(why),
                FileRows::Empty => {}
            }
        }
        if let ([], [why, ..]) = (&*files, &*passed_over) {
            return Err(Error::input(everything, message!["no file could be read, such as ", why.clone()]));
        }
        settle_dates(&mut files)?;
        settle_meter(&mut files);
        settle_names(&mut files);

        let with_fixes = || files.iter().filter(|file| file.fixes() > 0);
        let has_meter = with_fixes().any(|file| file.layout.active.is_some());
        if has_meter && let Some(file) = with_fixes().find(|file| file.layout.active.is_none()) {
            return Err(file.error(message![
                "it has no meter flag, but other files have; read it apart, or pass ",
                setting("active", "none"),
            ]));
        }
        let recognised: IndexSet<String> = files.iter().map(ParsedFile::recognised).collect();
        let first_unreadable =
            files.iter().find_map(|file| file.first_problem(|chunk| &chunk.first_unreadable));
        let of_layouts: IndexSet<Message> =
            files.iter().flat_map(|file| file.layout.warnings.clone()).collect();
        let of_rows = files.iter().find_map(|file| file.first_problem(|chunk| &chunk.warning));
        let mut warnings: Vec<Message> =
            of_layouts.into_iter().chain(of_rows.map(|first| first.message())).collect();
        let roles = files.first().map_or_default(|file| file.layout.named_roles());
        let doubtful = with_fixes()
            .min_by_key(|file| file.layout.possible_ids.is_empty())
            .map(|file| file.layout.clone());

        let batches = files.into_iter().flat_map(|file| file.chunks).map(|chunk| chunk.batch).collect();
        let fixes = Fixes::new(batches, has_meter).map_err(|_| {
            Error::input(everything, "some files are in lon/lat and some in metres; read them apart")
        })?;
        check_usable(&fixes, doubtful.as_ref()).map_err(|problem| Error::input(everything, problem))?;
        let unreadable = fixes.dropped().count(DropReason::Unreadable);
        warnings.extend(first_unreadable.map(|first| {
            message!["{unreadable} of the rows could not be read, the first at ", first.message()]
        }));
        let unread = passed_over.len();
        warnings.extend(
            passed_over
                .into_iter()
                .next()
                .map(|why| message!["{unread} of the files were not read, such as ", why]),
        );
        Ok(Self { fixes, recognised: recognised.into_iter().collect(), warnings, roles })
    }
}

/// A file of one day cannot show whether its year comes first, so all files are asked together.
pub(super) fn settle_dates(files: &mut [ParsedFile]) -> Result<()> {
    let dates = files.iter().map(ParsedFile::clues).sum::<Clues>().times.dates;
    let have_year_first = dates.have_year_first().map_err(|doubt| files[0].doubt(doubt))?;
    for file in files {
        if let Some(order) = file.date_order(have_year_first)? {
            file.chunks.iter_mut().for_each(|chunk| chunk.settle_dates(order, &file.layout));
            file.layout.timing.style.format = order.into();
        }
    }
    Ok(())
}

/// A column with the name of a meter may count passengers. An empty bus is still on its trip.
pub(super) fn settle_meter(files: &mut [ParsedFile]) {
    if !files.iter().map(ParsedFile::clues).sum::<Clues>().meter_is_a_count() {
        return;
    }
    for ParsedFile { chunks, layout, .. } in files {
        let is_given = layout.options.roles.iter().any(|(role, _)| *role == Role::Active);
        if let Some(column) = layout.active.take_if(|_| !is_given) {
            let name = &layout.names[column];
            layout.warnings.push(message![
                "`{name}` holds counts, so it is not taken for a meter; ",
                setting("active", name),
                " makes each run of fixes above 0 a trip",
            ]);
            for chunk in chunks {
                chunk.batch.forget_meter();
            }
        }
    }
}

/// An object keeps its study in its name only if another study has one of that name.
fn settle_names(files: &mut [ParsedFile]) {
    let mut namesakes = HashMap::<String, IndexSet<String>>::new();
    for (name, own_name) in files.iter().flat_map(|file| &file.chunks).flat_map(|chunk| &chunk.own_names) {
        namesakes.entry(own_name.clone()).or_default().insert(name.clone());
    }
    for chunk in files.iter_mut().flat_map(|file| &mut file.chunks) {
        chunk.use_own_names(|own_name, _| namesakes[own_name].len() == 1);
    }
}

/// Refuses fixes that no objects can have made. `layout` is how they were read.
pub(super) fn check_usable(fixes: &Fixes, layout: Option<&Layout>) -> std::result::Result<(), Message> {
    let dropped = fixes.dropped();
    let Some(layout) = layout.filter(|_| !fixes.is_empty()) else {
        return Err(match (dropped.total(), dropped.count(DropReason::Filtered)) {
            (0, _) => "there are no rows of data".into(),
            (_, 0) => message!["no usable row is left (dropped: {dropped})"],
            _ => message![
                "no row is left (dropped: {dropped}); check ",
                option("where"),
                ", and that ",
                option("bbox"),
                " is in degrees with longitudes first",
            ],
        });
    };
    if !layout.possible_ids.is_empty() && fixes.mixes_objects() {
        let names = layout.possible_ids.join("`, `");
        return Err(message![
            "the fixes jump to and fro as those of several objects would; name the object's column (`{names}`) with ",
            option("object"),
            ", or pass ",
            setting("object", "none"),
            " if they are of one",
        ]);
    }
    let is_vouched_for = layout.options.crs.is_some() || layout.options.time_format != TimeFormat::Auto;
    if let Some(speed_mps) = fixes.median_speed_mps().filter(|&mps| mps > IMPOSSIBLE_MPS && !is_vouched_for) {
        let speed_kmps = speed_mps / 1000.0;
        return Err(message![
            "the objects would travel at {speed_kmps:.0} km/s; pass ",
            setting("crs", "planar"),
            " if the positions are metres, or else check ",
            option("time"),
            " and ",
            option("time-format"),
        ]);
    }
    Ok(())
}
