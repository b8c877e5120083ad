"""What users run today, each as a program of its own: `python -m bench.rivals NAME FILE`."""

import contextlib
import io
import sys
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

GAP = timedelta(minutes=30)


def fixes(path: str) -> Any:
    frame = pd.read_csv(path)
    return frame.assign(time=pd.to_datetime(frame["time"], unit="s"))


def in_metres(frame: Any) -> NDArray[np.float64]:
    return np.asarray(frame[["lon", "lat"]] * [np.cos(np.radians(frame["lat"].median())), 1] * 111_195)


def movingpandas(path: str) -> int:
    import movingpandas as mpd

    tracks = mpd.TrajectoryCollection(fixes(path), "object", t="time", x="lon", y="lat", crs=4326)
    return len(mpd.ObservationGapSplitter(tracks).split(gap=GAP))


def fastmob(path: str) -> int:
    from fastmob import preprocessing

    columns = {"datetime_col": "time", "lat_col": "lat", "lng_col": "lon", "uid_col": "object"}
    cleaned = preprocessing.filter(fixes(path), **columns)
    cut = preprocessing.segment(cleaned, "observation_gap", gap_s=GAP.total_seconds(), **columns)
    return int((cut.groupby(["object", "segment_id"]).size() > 1).sum())


def tracktable_trips(path: str) -> list[Any]:
    from tracktable.applications.assemble_trajectories import AssembleTrajectoryFromPoints
    from tracktable.domain.terrestrial import TrajectoryPoint

    def point(row: Any) -> Any:
        made = TrajectoryPoint(row.lon, row.lat)
        made.object_id, made.timestamp = str(row.object), row.time.to_pydatetime()
        return made

    assembler = AssembleTrajectoryFromPoints()
    assembler.input, assembler.separation_time = map(point, fixes(path).itertuples()), GAP
    return list(assembler.trajectories())


def tracktable_outliers(path: str) -> int:
    from tracktable.applications.anomaly_detection import anomaly_detection

    trips = tracktable_trips(path)
    with contextlib.redirect_stderr(io.StringIO()):
        nearby = anomaly_detection(
            trips, historical_trajectories=trips, nearness_radius=0.2, anomaly_threshold=1
        )
    return sum(len(others) <= 1 for others in nearby)


def pyod(path: str) -> int:
    """Each trip as 16 places, and the distance to its neighbours among all."""
    from pyod.models.knn import KNN

    frame, rows = fixes(path).sort_values(["object", "time"]), []
    starts = (frame["object"] != frame["object"].shift()) | (frame["time"].diff() > GAP)
    for line in np.split(in_metres(frame), np.flatnonzero(starts)[1:]):
        along = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
        rows.append(
            np.concatenate([np.interp(np.linspace(0, along[-1], 16), along, axis) for axis in line.T])
        )
    return int(KNN().fit(np.array(rows)).labels_.sum())


def traclus(path: str) -> int:
    from traclus import traclus

    frame = fixes(path)
    lines = [in_metres(frame)[rows] for rows in frame.groupby("object").indices.values() if len(rows) > 1]
    return len(traclus.traclus(lines, max_eps=200, min_samples=3)[-1])


def river(path: str) -> int:
    """It clusters positions, and knows no direction."""
    from river.cluster import DBSTREAM

    clusterer = DBSTREAM(clustering_threshold=200)
    for x, y in in_metres(fixes(path)).tolist():
        clusterer.learn_one({"x": x, "y": y})
    return int(clusterer.n_clusters)


PROGRAMS: dict[str, Callable[[str], int]] = {
    "movingpandas": movingpandas,
    "fastmob": fastmob,
    "tracktable": lambda path: len(tracktable_trips(path)),
    "tracktable-outliers": tracktable_outliers,
    "pyod": pyod,
    "traclus": traclus,
    "river": river,
}

if __name__ == "__main__":
    print(PROGRAMS[sys.argv[1]](sys.argv[2]))
