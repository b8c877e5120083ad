//! GPX tracks and routes. Each segment is a trip, since GPX starts a new one where reception was
//! lost. Waypoints are no movement, and are not read.

use std::{collections::HashMap, io::BufRead};

use quick_xml::events::{BytesStart, Event};

use crate::{
    Error, Result,
    read::{
        ReadOptions,
        blocks::Blocks,
        chunk::{FileRows, Numbering},
        plan::{Header, Plan},
        row::{Cell, RowParser},
        source::Origin,
    },
};

const COLUMNS: [&str; 5] = ["trip", "time", "lon", "lat", "ele"];
const TRIP: usize = 0;
const TIME: usize = 1;
const LON: usize = 2;
const LAT: usize = 3;
const ELEVATION: usize = 4;
const NESTING_LIMIT: usize = 64;

pub(super) fn read(blocks: Blocks<'_>, origin: &Origin, options: &ReadOptions) -> Result<FileRows> {
    let object = if origin.object.is_empty() && origin.stem != "-" { &origin.stem } else { &origin.object };
    let origin = &Origin { object: object.clone(), ..origin.clone() };
    let header = Header { names: COLUMNS.map(String::from).to_vec(), ..Header::default() };
    let plan = Plan::new(header, origin, options).map_err(|problem| Error::input(&origin.name, problem))?;
    let mut document = Document { parser: RowParser::new(&plan, 0, 0), state: State::default() };
    document.read(blocks.into_reader()).map_err(|problem| {
        Error::input(format!("{}, point {}", origin.name, document.state.points + 1), problem)
    })?;
    if document.state.points == 0 && document.state.has_waypoints {
        return Err(Error::input(
            &origin.name,
            "it has only waypoints, which are no movement; export a track or a route",
        ));
    }
    let chunk = document.parser.finish(document.state.points);
    FileRows::join(vec![chunk], &plan, &Numbering { format: "GPX", unit: "point", skipped: 0 })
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
    row: [String; COLUMNS.len()],
    track_name: String,
    tracks: usize,
    /// How often each name has been given out.
    names: HashMap<String, usize>,
    points: u64,
    has_waypoints: bool,
}

struct Document<'a> {
    parser: RowParser<'a>,
    state: State,
}

impl Document<'_> {
    fn read(&mut self, text: impl BufRead) -> std::result::Result<(), String> {
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(text), Vec::new());
        let invalid = |error: &dyn std::fmt::Display| format!("the XML is not valid: {error}");
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(|error| invalid(&error))? {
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
        if self.state.open.pop() == Some(Element::Point) {
            let State { row, points, .. } = &self.state;
            self.parser.push(|column| Cell::Text(row[column].as_bytes()), || *points);
            self.state.points += 1;
        }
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
