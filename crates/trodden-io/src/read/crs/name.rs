//! Systems given by name: `EPSG:32633`, `OGC:CRS84`, and the URNs and URLs for them.

use super::{Crs, Reason, epsg};

pub(super) fn read(text: &str) -> Result<Crs, Reason> {
    let text = text.to_ascii_lowercase();
    // A compound system names its horizontal part first.
    let text = text.trim_prefix("+init=").trim_prefix("urn:ogc:def:crs,");
    let horizontal = text.split(['+', ',', '&']).next().unwrap_or(text).trim().trim_suffix("/");
    let (authority, code) = horizontal.rsplit_once([':', '/', '#', '=']).unwrap_or(("epsg", horizontal));
    let is_by = |wanted| authority.split([':', '/', '.']).any(|word| word == wanted);
    match code.replace([' ', '_', '-'], "").as_str() {
        "planar" => Ok(Crs::Planar),
        "crs84" | "crs84h" | "crs83" | "wgs84" | "wgs1984" | "gcswgs1984" => Ok(Crs::LonLat),
        "84" if authority == "crs" => Ok(Crs::LonLat),
        _ => match code.trim().parse() {
            // ESRI shares EPSG's codes, and its own lie beyond them.
            Ok(code) if is_by("epsg") || is_by("esri") || is_by("srid") => epsg::read(code),
            _ => Err("is no known EPSG code".into()),
        },
    }
}

/// Whether a datum of this name lies within about two metres of WGS 84.
pub(super) fn is_like_wgs84(datum: &str) -> bool {
    let letters = datum.to_ascii_lowercase().trim_prefix("d_").replace([' ', '_'], "");
    matches!(
        letters.trim_suffix("ensemble"),
        "wgs84"
            | "wgs1984"
            | "worldgeodeticsystem1984"
            | "etrs89"
            | "etrs1989"
            | "europeanterrestrialreferencesystem1989"
            | "nad83"
            | "northamerican1983"
            | "northamericandatum1983"
    )
}
