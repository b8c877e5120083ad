//! Systems in PROJJSON: by their code, or else from their parts if every one of those is understood.

use serde_json::Value;

use super::{Crs, Reason, epsg, name, plain_text, proj_string::Definition};

pub(super) fn read(system: &Value) -> Result<Crs, Reason> {
    read_shifted(system, None)
}

/// `shift` is the `+towgs84` of an enclosing bound system.
fn read_shifted(system: &Value, shift: Option<&str>) -> Result<Crs, Reason> {
    match system["type"].as_str() {
        // The parts have no codes if the whole has one.
        Some("CompoundCRS")
            if !epsg_code(system).is_some_and(epsg::is_known) && system["components"].is_array() =>
        {
            read_shifted(&system["components"][0], shift)
        }
        Some("BoundCRS") => read_shifted(&system["source_crs"], bound_shift(system).as_deref()),
        Some("EngineeringCRS") if axis_unit(system) == Some(1.0) => Ok(Crs::Planar),
        Some("EngineeringCRS") => Err("is local, and not in metres".into()),
        _ => {
            let from_parts = || from_parts(system, shift);
            let Some(id) = id(system) else {
                let reason = "has no EPSG code, and a datum or projection that is not supported without one";
                return from_parts().unwrap_or_else(|| Err(reason.into()));
            };
            name::read(&format!("{}:{}", plain_text(&id["authority"]), plain_text(&id["code"]))).or_else(
                |reason| {
                    // A code that is known and refused would be just as wrong from its parts.
                    let is_refused = epsg_code(system).is_some_and(epsg::is_known);
                    from_parts().filter(|_| !is_refused).unwrap_or(Err(reason))
                },
            )
        }
    }
}

fn id(object: &Value) -> Option<&Value> {
    let ids = object["ids"].as_array().map_or(&[][..], Vec::as_slice);
    object.get("id").or_else(|| ids.iter().find(|id| id["authority"] == "EPSG")).or(ids.first())
}

fn epsg_code(object: &Value) -> Option<u32> {
    plain_text(&id(object).filter(|id| id["authority"] == "EPSG")?["code"]).parse().ok()
}

fn from_parts(system: &Value, shift: Option<&str>) -> Option<Result<Crs, Reason>> {
    let unit = axis_unit(system)?;
    let (text, degrees_per_unit) = match system["type"].as_str()? {
        "GeographicCRS" | "GeodeticCRS" if system["coordinate_system"]["subtype"] == "ellipsoidal" => {
            (format!("+proj=longlat {}", datum(system, shift)?), unit)
        }
        "ProjectedCRS" => {
            let conversion = conversion(&system["conversion"])?;
            (format!("{conversion} +to_meter={unit} {}", datum(&system["base_crs"], shift)?), 1.0)
        }
        _ => return None,
    };
    Some(Definition::parse(&text).into_crs(degrees_per_unit))
}

/// The unit that an east and a north axis share, in metres or degrees.
fn axis_unit(system: &Value) -> Option<f64> {
    let axes = system["coordinate_system"]["axis"].as_array()?.get(..2)?;
    let unit = unit_size(&axes[0]["unit"])?;
    let has_axis = |direction| axes.iter().any(|axis| axis["direction"] == direction);
    let is_upright = system["type"] == "EngineeringCRS" || (has_axis("east") && has_axis("north"));
    (is_upright && unit_size(&axes[1]["unit"])? == unit).then_some(unit)
}

/// In metres, degrees, or as a plain ratio.
fn unit_size(unit: &Value) -> Option<f64> {
    if matches!(unit.as_str(), Some("metre" | "degree" | "unity")) {
        return Some(1.0);
    }
    let factor = unit["conversion_factor"].as_f64()?;
    let size = if unit["type"] == "AngularUnit" { factor.to_degrees() } else { factor };
    // The degree is written in radians, to a varying number of digits.
    Some(if (size - 1.0).abs() < 1e-8 { 1.0 } else { size })
}

fn measure(parameter: &Value) -> Option<f64> {
    Some(parameter["value"].as_f64()? * unit_size(&parameter["unit"])?)
}

/// None if the way to WGS 84 is unknown, since a guess could be hundreds of metres off.
fn datum(geographic: &Value, shift: Option<&str>) -> Option<String> {
    let datum = geographic.get("datum").or(geographic.get("datum_ensemble"))?;
    let meridian = &datum["prime_meridian"]["longitude"];
    let meridian_deg =
        if meridian.is_null() { 0.0 } else { meridian.as_f64().or_else(|| measure(meridian))? };
    if name::is_like_wgs84(datum["name"].as_str()?) {
        return Some(format!("+datum=WGS84 +pm={meridian_deg}"));
    }
    if let Some(shift) = shift {
        let ellipsoid = &datum["ellipsoid"];
        let flattening = ellipsoid["inverse_flattening"].as_f64().map(|inverse| format!("+rf={inverse}"));
        let shape = flattening.or_else(|| Some(format!("+b={}", ellipsoid["semi_minor_axis"].as_f64()?)))?;
        return Some(format!(
            "+a={} {shape} +pm={meridian_deg} {shift}",
            ellipsoid["semi_major_axis"].as_f64()?
        ));
    }
    // EPSG numbers the classic datums 2,000 above their geographic systems.
    let of_datum = || epsg_code(datum).filter(|code| (6120..=6904).contains(code)).map(|code| code - 2000);
    let definition = epsg::definition(epsg_code(geographic).or_else(of_datum)?).ok()?;
    (definition.get("proj") == Some("longlat")).then(|| definition.datum())
}

fn bound_shift(bound: &Value) -> Option<String> {
    let transformation = &bound["transformation"];
    let method = transformation["method"]["name"].as_str()?;
    let turn = match method.split(" (").next()? {
        "Geocentric translations" | "Position Vector transformation" => 1.0,
        "Coordinate Frame rotation" => -1.0,
        _ => return None,
    };
    let mut terms = [0.0; 7];
    for parameter in transformation["parameters"].as_array()? {
        let (index, scale) = match epsg_code(parameter)? {
            translation @ 8605..=8607 => (translation - 8605, 1.0),
            rotation @ 8608..=8610 => (rotation - 8605, turn * 3600.0),
            8611 => (6, 1e6),
            _ => return None,
        };
        terms[index as usize] = measure(parameter)? * scale;
    }
    name::is_like_wgs84(bound["target_crs"]["name"].as_str()?)
        .then(|| format!("+towgs84={}", terms.map(|term| term.to_string()).join(",")))
}

fn conversion(conversion: &Value) -> Option<String> {
    let method = conversion["method"]["name"].as_str()?;
    let projection = match method {
        "Transverse Mercator" => "tmerc",
        "Lambert Conic Conformal (1SP)" | "Lambert Conic Conformal (2SP)" => "lcc",
        "Albers Equal Area" => "aea",
        "Lambert Azimuthal Equal Area" => "laea",
        "Azimuthal Equidistant" => "aeqd",
        "Oblique Stereographic" => "sterea",
        "Popular Visualisation Pseudo Mercator" => "webmerc",
        _ => return None,
    };
    let mut words = vec![format!("+proj={projection}")];
    for parameter in conversion["parameters"].as_array()? {
        let names: &[&str] = match parameter["name"].as_str()? {
            "Latitude of natural origin" if method.ends_with("(1SP)") => &["lat_0", "lat_1"],
            "Latitude of natural origin" | "Latitude of false origin" => &["lat_0"],
            "Longitude of natural origin" | "Longitude of false origin" => &["lon_0"],
            "Latitude of 1st standard parallel" => &["lat_1"],
            "Latitude of 2nd standard parallel" => &["lat_2"],
            "Scale factor at natural origin" => &["k_0"],
            "False easting" | "Easting at false origin" => &["x_0"],
            "False northing" | "Northing at false origin" => &["y_0"],
            _ => return None,
        };
        let value = measure(parameter)?;
        words.extend(names.iter().map(|name| format!("+{name}={value}")));
    }
    Some(words.join(" "))
}
