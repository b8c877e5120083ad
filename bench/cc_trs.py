"""The experiments of the CC_TRS paper, on the one engine."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from .harness import DATA, METRES_PER_DEGREE, ROOT, output, print_table
from .windowed_dbscan import Track, closed_groups

PAPER_RADIUS = 600.0
BINS = (100, 200, 300, 400)
HERDS = {
    "Elk": DATA / "animals" / "elk_1993.tra",
    "Deer": DATA / "animals" / "deer_1995.tra",
    "Cattle": DATA / "animals" / "starkey-cattle.csv.gz",
}


@dataclass(frozen=True)
class Run:
    clusters: float
    ssq: float
    seconds: float


def tracks_of(path: Path) -> list[Track]:
    """Untimed tracks get the engine's own clock: a fix a second, from a common start."""
    if path.suffix == ".tra":
        lines = [
            np.array(line.split()[2:], float).reshape(-1, 2)
            for line in path.read_text().splitlines()[2:]
            if line
        ]
        return [np.c_[np.arange(len(line)), line] for line in lines]
    fixes = pl.read_csv(path).sort("time")
    metres = [1, METRES_PER_DEGREE * np.cos(np.radians(fixes["lat"][0])), METRES_PER_DEGREE]
    return [part.select("time", "lon", "lat").to_numpy() * metres for part in fixes.partition_by("object")]


def life_s(path: Path, bins: int) -> float:
    return float(np.ptp(np.vstack(tracks_of(path))[:, 0])) / bins


def run(path: Path, policy: str, radius: float, life: float) -> Run:
    program = ROOT / "target/release/examples/stream_quality"
    return Run(*map(float, output([str(program), str(path), policy, f"{radius}m", f"{life}s"]).split()))


def window_with(clusters: float, path: Path, life: float) -> Run:
    """The run of `window`, at whatever radius, that comes nearest to a count of clusters."""
    low, high, runs = PAPER_RADIUS / 2, PAPER_RADIUS * 2, []
    for _ in range(9):
        radius = (low * high) ** 0.5
        runs.append(run(path, "window", radius, life))
        low, high = (radius, high) if runs[-1].clusters > clusters else (low, radius)
    return min(runs, key=lambda one: abs(one.clusters - clusters))


def change(ours: float, theirs: float) -> str:
    return f"{ours / theirs - 1:+.1%}"


def life_against_window() -> None:
    rows = []
    for name, path in HERDS.items():
        for bins in BINS:
            life = life_s(path, bins)
            ours, window = (run(path, policy, PAPER_RADIUS, life) for policy in ("life", "window"))
            equal = window_with(ours.clusters, path, life)
            changes = [
                (ours.ssq, window.ssq),
                (ours.seconds, window.seconds),
                (ours.clusters, window.clusters),
            ]
            rows.append(
                [
                    name,
                    bins,
                    f"{ours.clusters:,.0f}",
                    *(change(*pair) for pair in changes),
                    change(ours.ssq, equal.ssq),
                ]
            )
    print_table(["Data", "Bins", "Clusters", "SSQ", "Time", "Memory", "SSQ at equal counts"], rows)


def radius_sweep() -> None:
    path, rows = HERDS["Deer"], []
    for radius in (50, 150, 300, 600):
        runs = [run(path, policy, radius, life_s(path, 400)) for policy in ("life", "window", "forever")]
        rows.append(
            [radius, *(f"{one.clusters:,.0f}; {one.ssq:.2e}; {one.seconds * 1e3:.1f} ms" for one in runs)]
        )
    print_table(["Radius", "`life`", "`window`", "`forever`"], rows)


def against_windowed_dbscan() -> None:
    rows = []
    for name, path in HERDS.items():
        tracks, ours = tracks_of(path), run(path, "life", PAPER_RADIUS, life_s(path, 400))
        started = time.perf_counter()
        groups = closed_groups(tracks, bins=400, reach=PAPER_RADIUS)
        rows.append(
            [
                name,
                f"{ours.seconds * 1e3:.0f} ms",
                f"{(time.perf_counter() - started) * 1e3:.0f} ms",
                len(groups),
            ]
        )
    print_table(["Data", "`life`", "Windowed DBSCAN, in Python", "Its groups"], rows)


def experiments() -> None:
    for table in (life_against_window, radius_sweep, against_windowed_dbscan):
        table()
        print()
