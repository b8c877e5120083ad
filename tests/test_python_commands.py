"""The commands as Python calls."""

import inspect
import json
import os
import pickle
import runpy
import signal
import threading
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import geopandas as gpd
import movingpandas as mpd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT

import trodden


@pytest.fixture
def frame(fleet):
    """With numbers for ids, and times in a zone."""
    frame = fleet.to_pandas()
    frame["object"] = frame["object"].str.removeprefix("cab-").astype("int32")
    frame["time"] = pd.to_datetime(frame["time"], unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
    return frame


@pytest.mark.parametrize(
    ("command", "options", "words"),
    [
        ("trips", {"active": "none", "stop": timedelta(minutes=2)}, "--active none --stop 2min"),
        ("outliers", {"either_direction": True, "top": 7}, "--either-direction --top 7"),
        (
            "corridors",
            {"radius": 90, "until": datetime(2025, 6, 2, 5, tzinfo=UTC)},
            "--radius 90m --until 2025-06-02T05:00Z",
        ),
        ("features", {"bins": 5, "where": ["lat>0", "lon<0"]}, "--bins 5"),
        ("routes", {}, ""),
        ("inject", {"kinds": ["detour", "thinning"], "share": 0.1}, "--kinds detour,thinning --share 10%"),
    ],
)
def test_python_gives_what_the_command_line_gives(cli, fleet, command, options, words):
    pq.write_table(fleet, "fleet.parquet")
    cli(command, "fleet.parquet", *words.split(), "-o", "result.parquet", "--summary", "summary.json")
    for data in (fleet, Path("fleet.parquet"), fleet.to_pandas(), pl.from_arrow(fleet)):
        run = getattr(trodden, command).details(data, **options)
        assert type(run.table) is (pa.Table if isinstance(data, Path) else type(data))
        expected = pq.read_table("result.parquet")
        assert pa.table(run.table).cast(expected.schema).equals(expected)
        assert run.summary == json.loads(Path("summary.json").read_text())


def test_the_other_uses_of_mipo_are_there(fleet):
    planted = trodden.inject(fleet, kinds="detour")
    assert trodden.evaluate([planted, planted], method=["default", "knn"])["roc_auc"].to_numpy().min() > 0.9
    first = trodden.trips(fleet)["trip"][0].as_py()
    assert trodden.similar(fleet, to=first, top=3)["rank"].to_pylist() == [1, 2, 3]
    examples = pl.from_arrow(fleet).with_columns(label=pl.when(object="cab-1").then(7))
    assert trodden.classify(examples, label="label")["label"].unique().to_list() == [7]


def test_the_typed_keywords_are_those_of_the_options():
    writer = runpy.run_path(str(ROOT / "python" / "write_keywords.py"))
    assert writer["source"]() == writer["TARGET"].read_text(), "run python/write_keywords.py"


def test_messages_spell_options_as_keywords_and_leave_the_data_alone(fleet):
    with pytest.raises(ValueError, match=r"^lon= cannot be used with x=$"):
        trodden.trips(fleet, lon="lon", x="lat")
    with pytest.raises(trodden.InputError, match="no column `--speed` for keep="):
        trodden.trips(fleet, keep="--speed")
    with pytest.raises(trodden.InputError, match='active="none" cuts'):
        trodden.trips(fleet.to_pandas().assign(occupied=0))


def test_ids_and_zones_come_back_as_they_went_in(frame):
    frame["depot"] = pd.Categorical(frame["object"] % 2)
    trips = trodden.trips(frame.set_index("time"), keep="depot")
    assert (trips["object"].dtype, trips["depot"].dtype) == (frame["object"].dtype, frame["depot"].dtype)
    assert str(trips["start_time"].dt.tz) == "Asia/Tokyo"
    assert trips["start_time"].min() == frame.loc[frame["occupied"] == 1, "time"].min()

    naive = trodden.trips(frame.assign(time=frame["time"].dt.tz_localize(None)), timezone="Asia/Tokyo")
    assert naive["trip"].equals(trips["trip"])
    assert naive["start_time"].equals(trips["start_time"].dt.tz_localize(None))

    huge = pl.from_pandas(frame).with_columns(pl.col("object").cast(pl.UInt64) + 2**63)
    found = trodden.outliers.details(huge)
    assert set(found.table["object"]) == set(found.tables["by_object"]["object"]) == set(huge["object"])
    assert found.table.schema["end_time"].time_zone == "Asia/Tokyo"


def test_geopandas_and_movingpandas_keep_their_coordinate_system(frame):
    expected = trodden.trips(frame)
    points = gpd.GeoDataFrame(
        frame.drop(columns=["lon", "lat"]), geometry=gpd.points_from_xy(frame.lon, frame.lat), crs=4326
    ).to_crs(32625)
    trips = trodden.trips(points)
    assert trips.crs == points.crs
    for encoding in ("WKB", "geoarrow"):
        lengths = trodden.trips(pa.table(points.to_arrow(geometry_encoding=encoding)))["length_m"]
        np.testing.assert_allclose(lengths, expected["length_m"], atol=0.2)
    np.testing.assert_allclose(trips["length_m"], expected["length_m"], atol=0.2)
    np.testing.assert_allclose(trips.length, expected["length_m"], rtol=0.002)
    np.testing.assert_allclose(
        trodden.trips(trips[["trip", "geometry"]])["length_m"].sum(), expected["length_m"].sum(), rtol=1e-6
    )

    points = points.assign(time=points["time"].dt.tz_localize(None)).drop(columns="occupied")
    voyages = trodden.trips(
        mpd.TrajectoryCollection(points.rename(columns={"object": "boat"}), "boat", t="time")
    )
    assert isinstance(voyages, gpd.GeoDataFrame)
    assert voyages["trip"].tolist() == sorted(points["object"].unique())
    assert voyages["start_time"].min() == points["time"].min()


def test_a_messy_frame_is_read_and_every_row_counted(frame):
    frame = frame.astype({"lat": object}).assign(notes=[{}, 1, *[None] * (len(frame) - 2)])
    frame.loc[[5, 6], "lat"] = ["north", None]
    with pytest.warns(UserWarning, match="1 of the rows could not be read"):
        dropped = trodden.trips.details(frame).summary["rows_dropped"]
    assert (dropped["unreadable"], dropped["no_position"]) == (1, 1)


def test_errors_are_of_fitting_kinds_and_speak_of_keywords(fleet):
    with pytest.raises(FileNotFoundError):
        trodden.trips("-missing.csv")
    with pytest.raises(TypeError, match="did you mean stop_radius="):
        trodden.trips(fleet, stop_radus="1m")
    with pytest.raises(ValueError, match="a duration above zero"):
        trodden.trips(fleet, gap=30)
    with pytest.raises(trodden.InputError, match="Name them with lon= and lat="):
        trodden.trips(fleet.drop_columns("lon"))
    with pytest.raises(trodden.InputError, match="no rows"):
        trodden.trips(fleet.slice(0, 0))
    with pytest.raises(TypeError, match="expected a path"):
        trodden.trips(42)


@pytest.mark.usefixtures("cli")
def test_ctrl_c_stops_a_call_before_it_writes(fleet):
    planted = trodden.inject(fleet)
    # Another thread can send the signal only if the call has let go of the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        trodden.evaluate(planted, method="abod", grid=True, grid_bins=range(3, 361), output="grid.csv")
    assert not Path("grid.csv").exists()


def test_a_command_is_like_a_function():
    assert pickle.loads(pickle.dumps(trodden.outliers)) is trodden.outliers
    assert list(inspect.signature(trodden.outliers).parameters) == ["data", "options"]


def test_uuids_and_bytes_come_back_as_they_went_in(frame):
    for ids in ([uuid.UUID(int=7**30 * n) for n in range(11)], [bytes([200, n]) for n in range(11)]):
        trips = trodden.trips(frame.assign(object=frame["object"].map(ids.__getitem__)))
        assert set(trips["object"]) == set(ids[1:])


def test_hours_are_those_of_the_zone_of_the_times(frame):
    ranked = trodden.outliers(frame, within="hour")
    assert (ranked["within"].astype(int) == ranked["start_time"].dt.hour).all()
    # Another column's zone says nothing of the times.
    mixed = frame.assign(time=frame["time"].dt.tz_convert(None), loaded=frame["time"])
    assert trodden.trips(mixed)["trip"].equals(trodden.trips(frame)["trip"])


def test_other_forms_of_the_same_fixes_give_the_same_trips(frame):
    expected = trodden.trips(frame)
    forms = [
        [part.drop(columns="object") for _, part in frame.groupby("object")],
        frame.to_dict("records"),
        pl.from_pandas(frame).with_columns(wide=pl.lit(1, pl.Int128)),
        gpd.GeoSeries.from_wkb(expected["geometry"], crs=4326),
    ]
    for form in forms:
        assert sorted(np.asarray(trodden.trips(form)["length_m"])) == sorted(expected["length_m"])
