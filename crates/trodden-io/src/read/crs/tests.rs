use serde_json::json;

use super::*;

fn declared(value: &Value) -> Crs {
    Crs::from_declared(value).unwrap().unwrap()
}

fn geographic(datum: &str, unit: &Value) -> Value {
    let axes = json!([{"direction": "east", "unit": unit}, {"direction": "north", "unit": unit}]);
    json!({
        "type": "GeographicCRS",
        "name": "WGS 84",
        "datum": {"name": datum},
        "coordinate_system": {"subtype": "ellipsoidal", "axis": axes},
    })
}

#[test]
fn codes_give_the_places_that_pyproj_does() {
    for (code, (x, y), (lon, lat)) in [
        ("EPSG:5513", (1_043_823.2, 743_011.7), (14.42, 50.08)),
        ("EPSG:2065", (1_043_823.2, 743_011.7), (14.42, 50.08)),
        ("EPSG:4807", (0.01499, 54.27785), (2.35, 48.85)),
        ("EPSG:3167", (20_466.8, 17_328.7), (101.7, 3.15)),
        ("EPSG:5174", (199_930.4, 449_748.3), (127.0, 37.55)),
        ("EPSG:7415", (121_819.4, 487_013.8), (4.9, 52.37)),
        ("EPSG:32633", (604_028.3, 5_339_477.3), (16.4, 48.2)),
    ] {
        let Ok(Crs::Projected(projection)) = code.parse() else { panic!("{code} is not projected") };
        let place = projection.to_lon_lat(Point::new(x, y));
        assert!((place.x - lon).hypot(place.y - lat) < 1e-4, "{code} gives {place:?}");
    }
}

#[test]
fn every_spelling_of_a_code_is_one_system() {
    let utm = Crs::from_srid(32633).unwrap();
    assert_ne!(utm, Crs::from_srid(32632).unwrap());
    let projjson = json!({"type": "ProjectedCRS", "id": {"authority": "EPSG", "code": 32633}});
    for spelling in [
        json!(32633),
        json!("epsg:32633+5773"),
        json!("+init=epsg:32633"),
        json!("urn:ogc:def:crs:EPSG:6.6:32633"),
        json!("urn:ogc:def:crs,crs:EPSG::32633,crs:EPSG::5773"),
        json!("http://www.opengis.net/def/crs/EPSG/0/32633"),
        json!("http://www.opengis.net/gml/srs/epsg.xml#32633"),
        json!("proj=utm zone = 33 datum=WGS84 units=m"),
        json!(r#"PROJCS["a [b]",GEOGCS["c",AUTHORITY["EPSG","4326"]],AUTHORITY["EPSG","32633"]]"#),
        json!(r#"COMPOUNDCRS["a",PROJCRS["b",ID["EPSG",32633]],VERTCRS["c",ID["EPSG",5773]]]"#),
        json!({"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}),
        json!({"type": "EPSG", "properties": {"code": 32633}}),
        json!({"type": "CompoundCRS", "components": [projjson, {"type": "VerticalCRS"}]}),
        json!({"type": "BoundCRS", "source_crs": projjson}),
        json!(projjson.to_string()),
    ] {
        assert_eq!(declared(&spelling), utm, "{spelling}");
    }
}

#[test]
fn wgs84_needs_no_code() {
    let degree = json!({"type": "AngularUnit", "conversion_factor": 0.017_453_292_519_943_3});
    for spelling in [
        json!("OGC:CRS84"),
        json!("urn:ogc:def:crs:OGC:1.3:CRS84"),
        json!("EPSG:4326+5773"),
        json!("EPSG:9518"),
        json!("EPSG:5498"),
        json!("+proj=longlat +datum=WGS84 +no_defs"),
        json!(
            r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984"],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#
        ),
        geographic("World Geodetic System 1984", &degree),
    ] {
        assert_eq!(declared(&spelling), Crs::LonLat, "{spelling}");
    }
}

#[test]
fn null_is_unknown_and_local_metres_are_planar() {
    assert_eq!(Crs::from_declared(&Value::Null), Ok(None));
    let axes = json!([{"unit": "metre"}, {"unit": "metre"}]);
    assert_eq!(
        declared(&json!({"type": "EngineeringCRS", "coordinate_system": {"axis": axes}})),
        Crs::Planar
    );
    assert_eq!(declared(&json!(r#"LOCAL_CS["site",UNIT["metre",1]]"#)), Crs::Planar);
}

#[test]
fn what_could_be_misread_is_refused_with_a_remedy() {
    for system in [
        json!("EPSG:4978"),
        json!("EPSG:0"),
        json!("IAU:4326"),
        json!("+proj=utm +datum=WGS84"),
        json!("+proj=utm +zone=33 +suoth +datum=WGS84"),
        json!("+proj=tmerc +zone=33 +datum=WGS84"),
        json!("+proj=utm +zone=33 +ellps=bessel +nadgrids=@missing.gsb,null"),
        json!("+proj=utm +zone=15 +datum=NAD27"),
        json!(
            r#"PROJCS["a",GEOGCS["WGS 84",AUTHORITY["EPSG","4326"]],UNIT["metre",1,AUTHORITY["EPSG","9001"]]]"#
        ),
        json!(r#"GEOGCS["a",DATUM["WGS_1984"],PRIMEM["Paris",2.337],UNIT["degree",0.0174532925199433]]"#),
        json!(r#"LOCAL_CS["site",UNIT["foot",0.3048]]"#),
        json!("A[\"a\",".repeat(100_000)),
        json!({"type": "CompoundCRS", "components": []}),
        geographic("Tokyo", &json!("degree")),
    ] {
        let refusal = Crs::from_declared(&system).unwrap_err().to_string();
        assert!(refusal.contains("--crs") && refusal.len() < 500, "{refusal}");
    }
}
