"""Coordinate systems against PROJ. After an upgrade, `write_crs_corrections.py` mends the table of codes."""

import json

import numpy as np
import pyproj
import pytest
from crs_reference import LIMIT_M, Sample, epsg_codes, epsg_sample

REMEDY = "convert the positions to EPSG:4326"


def sample_near(system: str | pyproj.CRS, lon: float, lat: float) -> Sample:
    lons, lats = np.array([lon, lon + 0.3]), np.array([lat, lat + 0.2])
    return Sample(
        lons, lats, *pyproj.Transformer.from_crs(4326, system, always_xy=True).transform(lons, lats)
    )


def is_refused(crs: str) -> bool:
    metres = np.array([1000.0, 2000.0])
    try:
        Sample(metres, metres, metres, metres).error_m(crs)
    except ValueError as error:
        return REMEDY in str(error)
    return False


def test_every_epsg_code_agrees_with_proj_or_is_refused() -> None:
    errors_m = {}
    for code in epsg_codes():
        if not is_refused(f"EPSG:{code}"):
            errors_m[code] = epsg_sample(code).error_m(f"EPSG:{code}")
    assert {code: error_m for code, error_m in errors_m.items() if not error_m <= LIMIT_M} == {}
    assert len(errors_m) > 5800
    assert np.quantile(list(errors_m.values()), 0.9) < 5
    assert {5513, 2065, 4807, 3167, 5174, 9518, 5498, 7415, 23030, 27700} <= errors_m.keys()


@pytest.mark.parametrize(
    "definition",
    [
        "proj=utm zone=33 datum=WGS84",
        "+proj=utm +zone=33 south +ellps=intl +towgs84=-87,-98,-121",
        "+proj=utm +zone=33 +datum=WGS84 +axis=neu",
        "+proj=utm +zone=33 +datum=WGS84 +axis=wsu +units=km",
        "+proj=utm +zone=33 +ellps=bessel +datum=hermannskogel",
        "+proj=tmerc +lon_0=31d30'E +pm=ferro +ellps=bessel +towgs84=577,90,463,5.1,1.4,5.2,2.4",
        "+proj=tmerc +lon_0=15 +k=0.9 +R=6371000",
        "+proj=longlat +ellps=clrk80ign +pm=paris +towgs84=-168,-60,320",
        "+proj=krovak +czech +ellps=bessel +towgs84=589,76,480",
        "+proj=merc +a=6378137 +b=6378137 +nadgrids=@null +wktext",
        "+proj=merc +a=6378137 +b=6378137",
        "+proj=omerc +lat_0=47 +lonc=13 +alpha=30 +gamma=20 +datum=WGS84",
        *(
            f"+proj={name} +lat_0=45 +lon_0=12 +lat_1=40 +lat_2=50 +lat_ts=30 +x_0=900 +y_0=700 {earth}"
            for name in [
                *("aea", "aeqd", "cass", "cea", "eqc", "eqdc", "eqearth", "etmerc", "gnom", "laea", "lcc"),
                *("leac", "merc", "mill", "moll", "ortho", "poly", "robin", "sinu", "somerc", "stere"),
                *("sterea", "tmerc", "wag4", "wag5", "webmerc"),
            ]
            for earth in ["+datum=WGS84", "+R=6371000"]
            if (name, earth) != ("etmerc", "+R=6371000")
        ),
    ],
)
def test_a_proj_string_agrees_with_proj(definition: str) -> None:
    assert sample_near(definition, 14.4, 48.2).error_m(definition) < 1


@pytest.mark.parametrize(
    "definition",
    [
        "+proj=merc +a=6378137 +b=6378137 +datum=WGS84",
        "+proj=merc +a=6378137 +b=6378137 +towgs84=0,0,0",
        "+proj=utm +zone=33 +ellps=intl +datum=WGS84",
        "+proj=eqc +R=6371000 +datum=WGS84",
        "+proj=tmerc +lon_0=15 +R_A +datum=WGS84",
        "+proj=tmerc +lon_0=15 +R_A +ellps=WGS84",
        "+proj=tmerc +lon_0=15 +a=6378000",
        "+proj=tmerc +lon_0=15 +k=0.9 +k_0=0.8 +datum=WGS84",
        "+proj=tmerc +lon_0=15 +k0=0.9 +datum=WGS84",
        "+proj=utm +zone=33 +datum=WGS84 +units=m +to_meter=0.3048",
        "+proj=longlat +datum=WGS84 +lon_0=10",
        "+proj=longlat +datum=WGS84 +geoc",
    ],
)
def test_a_doubtful_proj_string_agrees_with_proj_or_is_refused(definition: str) -> None:
    assert is_refused(definition) or sample_near(definition, 14.4, 48.2).error_m(definition) < 1


@pytest.mark.parametrize("code", [4326, 32633, 32756, 25832, 2263, 3857, 3035, 5070, 27700, 28992, 27572])
def test_projjson_from_a_prj_file_needs_no_code(code: int) -> None:
    system = pyproj.CRS(pyproj.CRS(code).to_wkt("WKT1_ESRI")).to_json_dict()
    system.pop("id", None)
    assert epsg_sample(code).error_m(json.dumps(system)) < 10


@pytest.mark.parametrize("version", ["WKT1_GDAL", "WKT2_2015", "WKT2_2019"])
@pytest.mark.parametrize("code", [4326, 4807, 32633, 7415])
def test_wkt_is_read_by_its_code(code: int, version: str) -> None:
    assert epsg_sample(code).error_m(pyproj.CRS(code).to_wkt(version, pretty=True)) < 10


def test_a_bound_system_brings_its_own_shift() -> None:
    system = pyproj.CRS("+proj=utm +zone=33 +ellps=bessel +towgs84=577,90,463,5.1,1.4,5.2,2.4")
    assert sample_near(system, 14.4, 48.2).error_m(system.to_json()) < 0.1


@pytest.mark.parametrize("name", ["EPSG:7415", "EPSG:28992+5709", "EPSG:28992+5773"])
def test_compound_projjson_is_read_by_its_horizontal_part(name: str) -> None:
    assert epsg_sample(28992).error_m(pyproj.CRS(name).to_json()) < 1
