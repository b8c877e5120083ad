//! Puts the page's files and its data together.

use std::{
    io::{self, Write},
    str::FromStr,
};

use serde::Serialize;

const HTML: &str = include_str!("../web/index.html");
const STYLE: &str = include_str!("../web/style.css");
const DECK: &str = include_str!("../web/vendor/deck.js");
const LAND: &str = include_str!("../web/vendor/land.json");
const SCRIPT: &str = include_str!("../web/vendor/page.js");

/// The address of map tiles, such as `https://tiles.example.org/{z}/{x}/{y}.png`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Tiles(String);

impl Tiles {
    /// The scheme and the host.
    fn origin(&self) -> &str {
        &self.0[..self.0.match_indices('/').nth(2).map_or(self.0.len(), |(at, _)| at)]
    }
}

impl FromStr for Tiles {
    type Err = trodden_io::Error;

    fn from_str(text: &str) -> trodden_io::Result<Self> {
        let tiles = Self(text.to_owned());
        let host = ["https://", "http://"].iter().find_map(|scheme| tiles.origin().strip_prefix(scheme));
        let is_plain = |host: &str| {
            !host.is_empty()
                && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(&byte))
        };
        if host.is_some_and(is_plain) && ["{z}", "{x}", "{y}"].iter().all(|part| text.contains(part)) {
            return Ok(tiles);
        }
        Err(trodden_io::Error::Option(
            format!("`{text}` is not an address like https://HOST/{{z}}/{{x}}/{{y}}.png").into(),
        ))
    }
}

pub(crate) fn write(
    data: &str,
    with_land: bool,
    is_live: bool,
    tiles: Option<&Tiles>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // With no `<` in it, no text can end the element that holds the data.
    let data = data.replace('<', "\\u003c");
    for (index, piece) in HTML.split("%%").enumerate() {
        let text = match piece {
            _ if index % 2 == 0 => piece,
            "style" => STYLE,
            "tile-origin" => tiles.map_or("", Tiles::origin),
            "connect" if is_live => "'self'",
            "connect" => "'none'",
            "data" => &data,
            "land" if with_land => LAND,
            "deck" => DECK,
            "script" => SCRIPT,
            _ => "",
        };
        out.write_all(text.as_bytes())?;
    }
    Ok(())
}
