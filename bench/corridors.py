"""The quality and speed of `trodden corridors`."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from .harness import (
    DATA,
    METRES_PER_DEGREE,
    WORK,
    baseline,
    output,
    print_race,
    print_table,
    san_francisco_csv,
    trodden,
)

NEW_YORK = DATA / "ships" / "new-york-week.csv.gz"
BASELINE_SETTINGS = ["--partition", "steps", "--radius", "200m", "--life", "1d", "--gap", "10min"]
LINES, SUMMARY = WORK / "corridors.geojson", WORK / "summary.json"
# A place on a line matches another this near; heading 40 degrees off counts as much.
MATCH_M = 50.0


def judgement(lines: Path, radius_m: float) -> dict[str, float]:
    return dict(json.loads(output(baseline("judge_corridors.py", NEW_YORK, lines, radius_m))))


def judged(*options: object) -> dict[str, float]:
    output(trodden("corridors", NEW_YORK, *options, "-o", LINES, "--summary", SUMMARY))
    summary = json.loads(SUMMARY.read_text())
    radius = summary["parameters"]["radius_m"]
    counts: dict[str, float] = {"radius": round(radius), "micro-clusters": summary["micro_clusters"]}
    return counts | judgement(LINES, radius) | {"corridors": summary["corridors"]}


def harbour() -> None:
    runs = {"Derived radius": judged(), "`--radius 200m`": judged("--radius", "200m")}
    cap = int(runs["`--radius 200m`"]["micro-clusters"]) // 10
    runs["The same, capped at a tenth"] = judged("--radius", "200m", "--max-clusters", cap)
    print_table(["Run", *runs["Derived radius"]], ([name, *run.values()] for name, run in runs.items()))


def places(path: Path, latitude: float) -> NDArray[np.float64]:
    """Rows of x, y and a weighted heading, every 10 m along the lines of a file."""
    rows = []
    for feature in json.loads(path.read_text())["features"]:
        line = (
            np.array(feature["geometry"]["coordinates"])
            * [np.cos(np.radians(latitude)), 1]
            * METRES_PER_DEGREE
        )
        along = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
        points = np.column_stack([np.interp(np.arange(0, along[-1], 10), along, axis) for axis in line.T])
        rows.append(np.c_[points[1:], np.diff(points, axis=0) / 10 * 1.5 * MATCH_M])
    return np.vstack(rows)


def simulated_roads() -> None:
    fleet, roads, rows = WORK / "fleet.parquet", WORK / "roads.geojson", []
    for seed in (1, 2, 3):
        output(trodden("simulate", "--seed", seed, "-o", fleet, "--roads", roads))
        output(trodden("corridors", fleet, "-o", LINES))
        latitude = json.loads(roads.read_text())["features"][0]["geometry"]["coordinates"][0][1]
        truth, found = places(roads, latitude), places(LINES, latitude)
        shares = [
            float(np.mean(cKDTree(b).query(a)[0] <= MATCH_M)) for a, b in ((found, truth), (truth, found))
        ]
        rows.append([seed, *shares])
    print_table(["Seed", "Precision", "Recall"], rows)


def speed() -> None:
    fixes = san_francisco_csv()
    print_race(
        {
            "Baseline, with no offline phase": baseline("micro_clusters.py", fixes, 200, 86_400),
            "Trodden, the same settings": trodden("corridors", fixes, *BASELINE_SETTINGS, "-o", LINES),
            "Trodden, default settings": trodden("corridors", fixes, "-o", LINES),
        }
    )
