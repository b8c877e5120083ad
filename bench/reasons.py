"""How often a flagged trip gets the right kind, and how well its odd stretch is placed."""

from pathlib import Path

import numpy as np
import polars as pl

from .harness import (
    METRES_PER_DEGREE,
    SAN_FRANCISCO,
    WORK,
    output,
    print_race,
    print_table,
    san_francisco_csv,
    table_of,
    trodden,
)
from .windowed_dbscan import Track

METRES = METRES_PER_DEGREE * np.array([np.cos(np.radians(37.77)), 1])


def along_m(trip: Track) -> Track:
    return np.cumsum(np.hypot(*np.diff(trip[:, 1:], axis=0, prepend=trip[:1, 1:]).T))


def altered(trip: Track, kind: str, random: np.random.Generator) -> tuple[Track, float, float]:
    """A real fare with its middle third changed, and the start and the end of the change."""
    first, last = len(trip) // 3, 2 * len(trip) // 3
    middle = trip[first : last + 1]
    if kind == "detour":
        east, north = middle[-1, 1:] - middle[0, 1:]
        share = np.linspace(0, 1, 3 * len(middle))[:, None]
        bulge = np.array([0, -north, east]) * random.choice([-1, 1]) * random.uniform(1, 2)
        instead = middle[0] + share * (middle[-1] - middle[0]) + np.sin(np.pi * share) * bulge
    elif kind == "doubling back":
        instead = np.vstack([middle, middle[-2:0:-1], middle])
    elif kind == "long stop":
        instead, last = np.repeat(middle[:1], 150, axis=0), first
    else:
        instead = middle.copy()
        instead[1:-1:2, 1:] += random.normal(0, 1500, (len(instead[1:-1:2]), 2))
    changed = np.vstack([trip[:first], instead, trip[last + 1 :]])
    changed[:, 0] = trip[0, 0] + np.arange(len(changed)) * np.diff(trip[:, 0]).mean()
    return changed, along_m(changed)[first], along_m(changed)[first + len(instead) - 1]


def injected(path: Path) -> pl.DataFrame:
    """Writes San Francisco's sound fares, with one in 200 of the longer ones altered. Returns the truth."""
    is_new = (pl.col("occupied") != pl.col("occupied").shift()) | (
        pl.col("object") != pl.col("object").shift()
    )
    fixes = (
        pl.read_parquet(SAN_FRANCISCO).with_columns(trip=is_new.fill_null(True).cum_sum()).filter(occupied=1)
    )
    rows = fixes.select("time", "lon", "lat").to_numpy() * [1, *METRES]
    trips = np.split(rows, np.flatnonzero(np.diff(fixes["trip"].to_numpy())) + 1)
    trips = [
        t
        for t in trips
        if len(t) > 2 and np.diff(t[:, 0]).max() < 180 and (np.diff(along_m(t)) < 40 * np.diff(t[:, 0])).all()
    ]
    random, truth = np.random.default_rng(1), []
    for index, trip in enumerate(trips):
        is_direct = len(trip) >= 12 and along_m(trip)[-1] < 1.5 * np.hypot(*(trip[-1, 1:] - trip[0, 1:]))
        if is_direct and random.random() < 1 / 200:
            kind = str(random.choice(["detour", "doubling back", "long stop", "data fault"]))
            trips[index], start_m, end_m = altered(trip, kind, random)
            truth.append(
                {"trip": index, "kind": kind, "odd_start_m": start_m, "odd_length_m": end_m - start_m}
            )
    ids = np.repeat(np.arange(len(trips)), [len(trip) for trip in trips])
    pl.DataFrame(np.vstack(trips) / [1, *METRES], ["time", "lon", "lat"]).with_columns(
        trip=ids
    ).write_parquet(path)
    return pl.DataFrame(truth)


def figures(name: str, fixes: Path, truth: pl.DataFrame) -> list[list[object]]:
    start, true_start = pl.col("odd_start_m"), pl.col("odd_start_m_true")
    end, true_end = start + pl.col("odd_length_m"), true_start + pl.col("odd_length_m_true")
    inside = pl.min_horizontal(end, true_end) - pl.max_horizontal(start, true_start)
    overlap = inside.clip(0) / (pl.max_horizontal(end, true_end) - pl.min_horizontal(start, true_start))
    trips = table_of(trodden("outliers", fixes)).join(
        truth.filter(pl.col("kind") != "plain"), on="trip", suffix="_true"
    )
    measures = [
        pl.len(),
        pl.col("flagged").sum(),
        (pl.col("kind") == pl.col("kind_true")).filter("flagged").mean(),
        # A stop has no length to overlap with.
        overlap.filter(pl.col("flagged"), pl.col("kind_true") != "long stop").median(),
    ]
    by_kind = trips.group_by("kind_true").agg(measures).sort("kind_true").rows()
    return [
        [name, *(cell if cell is not None else "" for cell in row)]
        for row in [*by_kind, ("**all**", *trips.select(measures).row(0))]
    ]


def accuracy() -> None:
    fixes, labels = WORK / "fleet.parquet", WORK / "labels.csv"
    output(trodden("simulate", "--seed", 7, "-o", fixes, "--labels", labels))
    rows = figures("Simulated", fixes, pl.read_csv(labels, infer_schema_length=None))
    rows += figures("Injected", fixes, injected(fixes))
    print_table(["Trips", "Kind", "Planted", "Flagged", "Right kind", "Median overlap"], rows)


def report_cost() -> None:
    plain, page = trodden("outliers", san_francisco_csv(), "-o", WORK / "scores.csv"), WORK / "report.html"
    print_race({"Without a report": plain, "With one": [*plain, "--report", str(page)]})
    print(f"\nThe report has {page.stat().st_size / 1e6:.1f} MB.")
