//! GPX tracks and routes. Each segment is a trip, since GPX starts a new one where reception was
//! lost. Waypoints are no movement, and are not read.

use std::{collections::HashMap, io::BufRead};

use quick_xml::{
    encoding::DecodingReader,
    events::{BytesStart, Event},
};
use trodden::{Point, Space};

use super::blocks::Blocks;
use crate::{
    Error, Result,
    read::{
        layout::{Layout, header::Header},
        options::ReadOptions,
        origin::Origin,
        rows::{
            file::{FileRows, Numbering},
            parser::RowParser,
        },
        values::{cell::Cell, time::reader::TimeReader},
    },
};

const COLUMNS: [&str; 5] = ["trip", "time", "lon", "lat", "ele"];
const TRIP: usize = 0;
const TIME: usize = 1;
const LON: usize = 2;
const LAT: usize = 3;
const ELEVATION: usize = 4;
const NESTING_LIMIT: usize = 64;
/// A route whose times need a higher speed has those at which its points were drawn.
const FASTEST_PLAN_MPS: f64 = 350.0;

type Row = [String; COLUMNS.len()];

/// `is_decoded` says that the text has been turned into UTF-8, whatever encoding it declares.
pub(super) fn read(
    blocks: Blocks<'_>,
    is_decoded: bool,
    origin: &Origin,
    options: &ReadOptions,
) -> Result<FileRows> {
    let object = if origin.object.is_empty() && origin.stem != "-" { &origin.stem } else { &origin.object };
    let origin = &Origin { object: object.clone(), ..origin.clone() };
    let layout = Layout::new(Header::of_names(&COLUMNS), origin, options)?;
    let parser = RowParser::new(&layout, 0, 0);
    let mut document =
        Document { parser, layout: &layout, state: State::default(), held: Vec::new(), is_timed: false };
    document.read(blocks.into_reader(), is_decoded).map_err(|problem| {
        Error::input(format!("{}, point {}", origin.name, document.state.points + 1), problem)
    })?;
    if document.state.points == 0 && document.state.has_waypoints {
        return Err(Error::input(
            &origin.name,
            "it has only waypoints, which are no movement; export a track or a route",
        ));
    }
    let chunk = document.parser.finish(document.state.points);
    FileRows::join(vec![chunk], layout, Numbering { format: "GPX", unit: "point", skipped: 0 })
}

/// The elements that matter, each known by its name and its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Element {
    Root,
    Track,
    Route,
    Segment,
    Point,
    Name,
    Field(usize),
    Other,
}

#[derive(Default)]
struct State {
    open: Vec<Element>,
    row: Row,
    track_name: String,
    tracks: usize,
    /// How often each name has been given out.
    names: HashMap<String, usize>,
    points: u64,
    has_waypoints: bool,
}

struct Document<'a> {
    parser: RowParser<'a>,
    layout: &'a Layout,
    state: State,
    /// The points of a segment or a route, until it is known whether their times are those of travel.
    held: Vec<Row>,
    is_timed: bool,
}

impl Document<'_> {
    fn read(&mut self, text: impl BufRead, is_decoded: bool) -> std::result::Result<(), String> {
        let mut reader = quick_xml::Reader::from_reader(DecodingReader::new(text));
        let mut buffer = Vec::new();
        // The encoding can change only before anything else is read.
        let mut takes_encoding = !is_decoded;
        let invalid = |error: &dyn std::fmt::Display| format!("the XML is not valid: {error}");
        loop {
            buffer.clear();
            let is_first = std::mem::take(&mut takes_encoding);
            match reader.read_event_into(&mut buffer).map_err(|error| invalid(&error))? {
                Event::Decl(declaration) if is_first => {
                    if let Some(encoding) =
                        declaration.encoder().filter(|encoding| encoding.is_ascii_compatible())
                    {
                        reader.get_mut().set_encoding(encoding);
                    }
                }
                Event::Start(tag) => self.state.open(&tag)?,
                Event::Empty(tag) => {
                    self.state.open(&tag)?;
                    self.close();
                }
                Event::End(_) => self.close(),
                Event::Text(text) => self.state.add_text(&text),
                Event::CData(text) => self.state.add_text(&text),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    self.state.add_text(
                        &quick_xml::escape::unescape(&reference).unwrap_or(reference.as_str().into()),
                    );
                }
                Event::Eof if self.state.open.is_empty() => return Ok(()),
                Event::Eof => return Err("the XML ends too soon; the file may be cut off".into()),
                _ => {}
            }
        }
    }

    fn close(&mut self) {
        match self.state.open.pop() {
            Some(Element::Point) => {
                self.state.points += 1;
                if self.is_timed {
                    let State { row, points, .. } = &self.state;
                    return self.parser.push(|column| Cell::of(&row[column]), || points - 1);
                }
                self.held.push(self.state.row.clone());
                let is_in_route = self.state.open.last() == Some(&Element::Route);
                if !is_in_route && self.state.row[TIME] != self.held[0][TIME] {
                    self.release(true);
                    self.is_timed = true;
                }
            }
            // Some tools stamp every point of a drawn track with the time of the export.
            Some(Element::Segment) => {
                self.release(self.held.len() == 1);
                self.is_timed = false;
            }
            Some(Element::Route) => self.release(self.is_timetable()),
            _ => {}
        }
    }

    /// Hands the held points over. Without their times, they keep their order.
    fn release(&mut self, with_times: bool) {
        let first = self.state.points - self.held.len() as u64;
        if !with_times && self.held.iter().any(|row| !row[TIME].is_empty()) {
            let words =
                "the times there are not those of travel, so the points are taken in their order, untimed";
            self.parser.warn(|| first, || words.into());
        }
        for (row, offset) in self.held.drain(..).zip(first..) {
            let cell = |column: usize| {
                if column == TIME && !with_times { Cell::Missing } else { Cell::of(&row[column]) }
            };
            self.parser.push(cell, || offset);
        }
    }

    /// Whether the held points have times at which they could be passed, in their order.
    fn is_timetable(&self) -> bool {
        let mut times = TimeReader::new(&self.layout.timing.style);
        let passing = |row: &Row| {
            let [x, y] = [LON, LAT].map(|column| Cell::of(&row[column]).number(false));
            let time = times.read(None, Cell::of(&row[TIME])).ok()?.time;
            time.is_known().then_some((Space::Geographic.checked(Point::new(x?, y?))?, time))
        };
        self.held.iter().map(passing).collect::<Option<Vec<_>>>().is_some_and(|passings| {
            passings.array_windows().all(|[from, to]| {
                Space::Geographic.distance_m(from.0, to.0) < FASTEST_PLAN_MPS * to.1.seconds_since(from.1)
            })
        })
    }
}

impl State {
    fn open(&mut self, tag: &BytesStart<'_>) -> std::result::Result<(), String> {
        let element = match (self.open.last(), tag.local_name().into_inner()) {
            (None, "gpx") => Element::Root,
            (None, _) => return Err("it is XML, but not GPX; convert it to GPX, GeoJSON or CSV".into()),
            (Some(Element::Root), "trk") => Element::Track,
            (Some(Element::Root), "rte") => Element::Route,
            (Some(Element::Track), "trkseg") => Element::Segment,
            (Some(Element::Track | Element::Route), "name") => Element::Name,
            (Some(Element::Segment), "trkpt") | (Some(Element::Route), "rtept") => Element::Point,
            (Some(Element::Point), "time") => Element::Field(TIME),
            (Some(Element::Point), "ele") => Element::Field(ELEVATION),
            _ if self.open.len() == NESTING_LIMIT => {
                return Err(format!("the XML is nested deeper than the limit of {NESTING_LIMIT}"));
            }
            _ => Element::Other,
        };
        self.has_waypoints |= tag.local_name().into_inner() == "wpt";
        match element {
            Element::Track | Element::Route => {
                self.tracks += 1;
                self.track_name.clear();
                self.row[TRIP].clear();
            }
            Element::Segment => self.row[TRIP].clear(),
            Element::Point => self.start_point(tag),
            _ => {}
        }
        self.open.push(element);
        Ok(())
    }

    fn start_point(&mut self, tag: &BytesStart<'_>) {
        if self.row[TRIP].is_empty() {
            let name = self.track_name.trim();
            let name = if name.is_empty() { format!("track {}", self.tracks) } else { name.to_owned() };
            let uses = self.names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            self.row[TRIP] = if *uses == 1 { name } else { format!("{name} #{uses}") };
        }
        self.row[TIME..].iter_mut().for_each(String::clear);
        for attribute in tag.attributes().with_checks(false).flatten() {
            match attribute.key.into_inner() {
                "lon" => self.row[LON].push_str(&attribute.value),
                "lat" => self.row[LAT].push_str(&attribute.value),
                _ => {}
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        match self.open.last() {
            Some(Element::Name) => self.track_name.push_str(text),
            Some(&Element::Field(column)) => self.row[column].push_str(text),
            _ => {}
        }
    }
}
