//! PROJ strings. proj4rs passes over what it does not know, so nothing reaches it unchecked.

use std::{collections::BTreeMap, sync::Arc};

use proj4rs::Proj;

use super::{Crs, Projection, Reason};

/// The parameters that proj4rs reads as PROJ does.
const SUPPORTED: &str = "proj datum ellps towgs84 nadgrids pm axis units to_meter a b rf f es e R R_A R_V R_a R_g R_h \
    lat_0 lat_1 lat_2 lat_ts lon_0 lon_1 lon_2 lonc x_0 y_0 k k_0 zone south alpha gamma azi tilt h h_0 sweep \
    no_off no_uoff no_rot czech guam hyperbolic approx algo over";
/// Parameters that do not move a position on the map.
const IDLE: &str = "no_defs wktext type north vunits vto_meter geoidgrids geoid_crs";
/// proj4rs has more, and some of those are wrong.
const DATUMS: &str = "WGS84 NAD83 NAD27 GGRS87 potsdam carthage hermannskogel ire65 nzgd49 OSGB36";
const OF_DATUM: &str = "datum ellps towgs84 nadgrids pm a b rf R";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// The parameters of a PROJ string. A flag has an empty value.
#[derive(Debug, PartialEq)]
pub(super) struct Definition(BTreeMap<String, String>);

impl Definition {
    pub fn parse(text: &str) -> Self {
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let mut parameters = BTreeMap::new();
        for word in text.split_whitespace() {
            let word = word.trim_prefix("+");
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            // A file's x is its easting, whichever axis the system lists first.
            let is_idle =
                is_among(IDLE, name) || matches!(word, "axis=enu" | "axis=neu" | "pm=greenwich" | "pm=0");
            if !is_idle {
                parameters.entry(name.to_owned()).or_insert_with(|| value.to_owned());
            }
        }
        // Grids are not at hand, and a shift beside one is its stand-in.
        if parameters.contains_key("towgs84")
            && parameters.get("nadgrids").is_some_and(|grid| grid != "@null")
        {
            parameters.remove("nadgrids");
        }
        Self(parameters)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The part that gives the ellipsoid, the prime meridian and the shift to WGS 84.
    pub fn datum(&self) -> String {
        self.spell(|name| is_among(OF_DATUM, name))
    }

    /// `degrees_per_unit` counts only for a system in angles.
    pub fn into_crs(self, degrees_per_unit: f64) -> Result<Crs, Reason> {
        self.check()?;
        let parse =
            |text: &str| Proj::from_proj_string(text).map_err(|cause| format!("is not valid ({cause})"));
        let from = parse(&self.spell(|_| true))?;
        if from.is_geocent() || !from.has_inverse() {
            return Err("does not give a place by two coordinates".into());
        }
        let degrees_per_unit = if from.is_latlong() { degrees_per_unit } else { 1.0 };
        if from.is_latlong() && degrees_per_unit == 1.0 && self.is_unshifted() {
            return Ok(Crs::LonLat);
        }
        let to = parse("+proj=longlat +datum=WGS84")?;
        Ok(Crs::Projected(Arc::new(Projection { definition: self, degrees_per_unit, from, to })))
    }

    fn check(&self) -> Result<(), Reason> {
        let method = self.get("proj").unwrap_or_default();
        let is_in_angles = matches!(method, "longlat" | "latlong");
        for (name, value) in &self.0 {
            let is_supported = match name.as_str() {
                "datum" => DATUMS.split(' ').any(|datum| datum.eq_ignore_ascii_case(value)),
                "nadgrids" => value == "@null",
                "units" if is_in_angles => value == "m" || value == "degrees",
                "units" => value != "degrees" && self.get("to_meter").is_none(),
                "to_meter" => !is_in_angles && value.parse().is_ok_and(|metres: f64| metres > 0.0),
                "lon_0" if is_in_angles => value.parse() == Ok(0.0),
                "zone" => method == "utm",
                "south" => matches!(method, "utm" | "ups" | "leac"),
                _ => is_among(SUPPORTED, name),
            };
            if !is_supported {
                return Err(format!(
                    "has `{}`, which is not supported there",
                    self.spell(|other| other == name)
                ));
            }
        }
        if method == "utm" && self.get("zone").is_none() {
            return Err("lacks +zone".into());
        }
        if self.get("datum") == Some("NAD27") && self.get("towgs84").is_none() {
            return Err("needs a grid file, or +towgs84 in its place".into());
        }
        if self.has_foreign_ellipsoid() {
            return Err("has an ellipsoid that does not fit its datum".into());
        }
        Ok(())
    }

    /// PROJ and proj4rs settle such a clash in different ways, up to 21 km apart.
    fn has_foreign_ellipsoid(&self) -> bool {
        let has_any = |names| self.0.keys().any(|name| is_among(names, name));
        let is_sphere = has_any("R R_A R_V R_a R_g R_h") || (has_any("a") && self.get("a") == self.get("b"));
        match self.get("datum") {
            Some(_) if is_sphere || has_any("a b rf f es e") => true,
            Some("WGS84" | "NAD83") => !matches!(self.get("ellps"), None | Some("WGS84" | "GRS80")),
            _ => is_sphere && has_any("towgs84") && !has_any("nadgrids"),
        }
    }

    fn is_unshifted(&self) -> bool {
        self.0.iter().all(|(name, value)| match name.as_str() {
            "proj" | "units" => true,
            "datum" => value == "WGS84" || value == "NAD83",
            "ellps" => value == "WGS84" || value == "GRS80",
            "towgs84" => value.split(',').all(|term| term.parse() == Ok(0.0)),
            _ => false,
        })
    }

    pub fn spell(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let wanted = self.0.iter().filter(|(name, _)| is_wanted(name));
        let words = wanted.map(|(name, value)| format!("+{name}={value}").trim_suffix("=").to_owned());
        words.collect::<Vec<_>>().join(" ")
    }
}
