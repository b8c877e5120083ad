"""Files go to and from GeoPandas, GDAL and PROJ."""

import io
import json

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest

import trodden


def table(csv):
    return pd.read_csv(io.StringIO(csv))


@pytest.fixture
def fixes(cli):
    cli("simulate", "--trips", 60, "--objects", 3, "--stands", 2, "-o", "fleet.csv")
    fixes = pd.read_csv("fleet.csv")
    return gpd.GeoDataFrame(fixes, geometry=gpd.points_from_xy(fixes.pop("lon"), fixes.pop("lat")), crs=4326)


@pytest.mark.usefixtures("fixes")
@pytest.mark.parametrize("name", ["out.parquet", "out.geojson", "out.ndjson"])
def test_geopandas_opens_the_output_and_trodden_reads_it_back(cli, name):
    expected = table(cli("outliers", "fleet.csv"))
    cli("outliers", "fleet.csv", "-o", name)
    trips = gpd.read_parquet(name) if name.endswith("parquet") else gpd.read_file(name)

    assert trips.crs.equals(4326, ignore_axis_order=True)
    assert list(trips.columns) == [*expected.columns, "times", "geometry"]
    for column in ["trip", "score", "flagged"]:
        assert list(trips[column]) == list(expected[column])
    assert list(trips["start_time"]) == list(pd.to_datetime(expected["start_time"]))
    lengths_m = [pyproj.Geod(ellps="WGS84").geometry_length(line) for line in trips.geometry]
    np.testing.assert_allclose(lengths_m, expected["length_m"], atol=0.1)
    np.testing.assert_allclose(sorted(table(cli("trips", name))["length_m"]), sorted(lengths_m), atol=0.1)


def test_gdal_finds_the_lines_in_csv(cli):
    cli("simulate", "--trips", 1, "-o", "fleet.csv", "--roads", "roads.csv")
    assert set(pyogrio.read_dataframe("roads.csv").geom_type) == {"LineString"}


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("crs", [4326, 3857])
def test_geoparquet_points_are_read_in_their_own_system(cli, fixes, encoding, crs):
    fixes["time"] = pd.to_datetime(fixes["time"], unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
    fixes.to_crs(crs).to_parquet("in.parquet", geometry_encoding=encoding)
    assert cli("trips", "in.parquet") == cli("trips", "fleet.csv")


@pytest.mark.parametrize(
    ("crs", "lon", "lat"),
    [
        ("EPSG:32633", 16.4, 48.2),
        ("EPSG:32756", 151.2, -33.9),
        ("EPSG:2263", -73.9, 40.7),
        ("EPSG:3035", 13.4, 52.5),
        ("EPSG:27700", -0.1, 51.5),
        ("EPSG:3857", -122.4, 37.8),
        ("+proj=lcc +lat_1=33 +lat_2=45 +lat_0=39 +lon_0=-96 +datum=WGS84 +units=us-ft", -90.2, 38.6),
    ],
)
def test_projected_input_agrees_with_proj(cli, crs, lon, lat):
    line = np.array([[lon, lat], [lon + 0.01, lat + 0.02]])
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(*line.T)
    pd.DataFrame({"trip": 1, "x": x, "y": y}).to_csv("in.csv")
    cli("trips", "in.csv", "--crs", crs, "-o", "out.geojson")
    np.testing.assert_allclose(gpd.read_file("out.geojson").get_coordinates(), line, atol=2e-7, rtol=0)


@pytest.mark.usefixtures("fixes")
def test_geopandas_opens_the_output_after_a_pass_through_pyarrow(cli):
    cli("trips", "fleet.csv", "-o", "out.parquet")
    pq.write_table(pq.read_table("out.parquet").slice(0, 5), "five.parquet")
    assert gpd.read_parquet("five.parquet").geom_type.tolist() == ["LineString"] * 5


@pytest.mark.parametrize("kind", ["geopandas", "pandas", "polars", "pyarrow"])
def test_the_outliers_of_trips_are_those_of_their_fixes(fixes, kind):
    plain = pd.read_csv("fleet.csv")
    data = {"geopandas": fixes, "pandas": plain, "polars": pl.from_pandas(plain), "pyarrow": pa.table(plain)}
    trips = trodden.trips(data[kind])
    of_fixes, of_trips = (trodden.outliers.details(one, single_group=True) for one in (data[kind], trips))
    assert of_trips.summary["flagged"] == of_fixes.summary["flagged"]
    assert sorted(np.asarray(of_trips.table["duration_s"])) == sorted(np.asarray(trips["duration_s"]))


def test_trips_in_geopandas_can_be_written_to_any_file(fixes):
    trips = trodden.trips(fixes)
    trips.to_parquet("out.parquet")
    assert (
        len(gpd.read_parquet("out.parquet")) == len(json.loads(trips.to_json(default=str))["features"]) == 60
    )
    for name in ["out.gpkg", "out.geojson"]:
        trips.to_file(name)
        assert len(gpd.read_file(name)) == 60


def test_geoarrow_lines_are_read(cli, fixes):
    trodden.trips(fixes).to_parquet("lines.parquet", geometry_encoding="geoarrow")
    assert cli("trips", "lines.parquet") == cli("trips", "fleet.csv")
