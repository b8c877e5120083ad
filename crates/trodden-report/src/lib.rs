//! Trodden's results on a map, as one HTML file that works offline.
//!
//! This crate picks what the page shows and embeds it as JSON, whose shape `web/data.js` describes.
//! The page itself is the plain JavaScript under `web/`.

mod backdrop;
mod corridors;
mod geometry;
mod outliers;
mod page;
mod routes;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use trodden::{Fixes, Outliers, Space, Trips, mipo::Route};
use trodden_io::{Summary, Table, tables::CorridorSet};

pub use self::page::Tiles;
use self::{
    backdrop::Backdrop, corridors::CorridorsPart, geometry::Quantiser, outliers::OutliersPart,
    routes::RoutesPart,
};

/// A map page. Its size is bounded, and it says what it left out.
#[derive(Debug, Serialize)]
pub struct Report {
    title: String,
    #[serde(skip)]
    space: Space,
    #[serde(flatten)]
    quantiser: Quantiser,
    backdrop: Backdrop,
    tiles: Option<Tiles>,
    live: bool,
    outliers: Option<OutliersPart>,
    corridors: Option<CorridorsPart>,
    routes: Option<RoutesPart>,
}

impl Report {
    /// A page with only its backdrop: the density of `fixes`. Planar data has no use for `tiles`.
    pub fn new(title: &str, fixes: &Fixes, tiles: Option<Tiles>) -> Self {
        Self::on_grid(title, fixes, tiles, None)
    }

    /// A page that asks its server for alerts and for fresh data. It keeps the grid of an `earlier` one.
    pub fn live(title: &str, fixes: &Fixes, tiles: Option<Tiles>, earlier: Option<&Self>) -> Self {
        let grid = earlier.filter(|earlier| !earlier.backdrop.is_empty()).map(|earlier| earlier.quantiser);
        Self { live: true, ..Self::on_grid(title, fixes, tiles, grid) }
    }

    fn on_grid(title: &str, fixes: &Fixes, tiles: Option<Tiles>, grid: Option<Quantiser>) -> Self {
        let (quantiser, backdrop) = Backdrop::of(fixes, grid);
        let space = fixes.space();
        let tiles = tiles.filter(|_| fixes.space() == Space::Geographic);
        Self {
            title: title.to_owned(),
            space,
            quantiser,
            backdrop,
            tiles,
            live: false,
            outliers: None,
            corridors: None,
            routes: None,
        }
    }

    /// Adds the top of the ranking. `table` is the one of [`trodden_io::tables::outliers`].
    pub fn with_outliers(
        self,
        trips: &Trips,
        outliers: &Outliers,
        table: &Table<'_>,
        summary: &Summary,
    ) -> Self {
        Self { outliers: Some(OutliersPart::new(trips, outliers, table, summary, self.quantiser)), ..self }
    }

    /// Adds corridors.
    pub fn with_corridors(self, sets: &[CorridorSet<'_>], summary: &Summary) -> Self {
        Self { corridors: Some(CorridorsPart::new(sets, self.space, summary, self.quantiser)), ..self }
    }

    /// Adds the routes of `trips`.
    pub fn with_routes(self, trips: &Trips, routes: &[Route], summary: &Summary) -> Self {
        Self { routes: Some(RoutesPart::new(trips, routes, summary, self.quantiser)), ..self }
    }

    /// Writes the page.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        page::write(
            &serde_json::to_string(self)?,
            self.backdrop.wants_land,
            self.live,
            self.tiles.as_ref(),
            out,
        )
    }
}

/// One row of a table, as it stands in the result files.
fn record(table: &Table<'_>, row: usize) -> Box<RawValue> {
    RawValue::from_string(table.record(row)).unwrap_or_default()
}
