"""Every command on awkward shapes of data, at three sizes. No time should grow faster than its input."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .harness import WORK, cached, print_table, trodden

SIZES = (2000, 200_000, 2_000_000)
LIMIT_S = 60
Columns = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]
Random = np.random.Generator


def long_tracks(fixes: int, random: Random) -> Columns:
    """Up to 100,000 fixes each, one a second, round and round a winding circuit."""
    track, second = np.divmod(np.arange(fixes), min(100_000, fixes // 10))
    angle, noise = second / 700 + track, random.normal(0, 3e-5, (2, fixes))
    reach = 0.05 + 0.01 * np.sin(5 * angle)
    return track, second, 10 + reach * np.cos(angle) + noise[0], 50 + reach * np.sin(angle) + noise[1]


def pairs(fixes: int, random: Random) -> Columns:
    track, step = np.divmod(np.arange(fixes), 2)
    start = random.uniform(0, 0.3, (2, fixes // 2)).repeat(2, axis=1)
    return track, track // 10 + 30 * step, 10 + start[0] + 0.005 * step, 50 + start[1]


def one_group(fixes: int, random: Random) -> Columns:
    track, step = np.divmod(np.arange(fixes), 20)
    bulge = random.normal(0, 0.002, fixes // 20).repeat(20) * np.sin(step / 19 * np.pi)
    return track, track + 30 * step, 10 + step / 200, 50 + bulge


def ocean(fixes: int, random: Random) -> Columns:
    """Crossings of the Pacific between ten ports on each side, with a fix an hour."""
    track, hour = np.divmod(np.arange(fixes), 250)
    west, east = (8.0 * random.integers(-4, 6, (2, fixes // 250))).repeat(250, axis=1)
    drift = random.normal(0, 0.5, fixes // 250).repeat(250) * np.sin(hour / 249 * np.pi)
    return (
        track,
        3600 * (track + hour),
        (320 + 0.4 * hour) % 360 - 180,
        west + (east - west) * hour / 249 + drift,
    )


def one_spot(fixes: int, random: Random) -> Columns:
    track, step = np.divmod(np.arange(fixes), 100)
    noise = random.normal(0, 3e-5, (2, fixes)) * (track % 2)
    return track, 10 * step, 10 + noise[0], 50 + noise[1]


SHAPES = {
    "1 Hz tracks": long_tracks,
    "Two-fix objects": pairs,
    "One group": one_group,
    "An ocean": ocean,
    "One spot": one_spot,
}
RUNS = [
    "trips",
    "trips -o result.geojson",
    "outliers",
    "outliers --report result.html",
    "outliers --detector lof",
    "corridors",
    "corridors --usage usage.csv",
    "watch",
    "features",
    "routes",
    "classify",
    "inject",
]


def write(shape: Callable[[int, Random], Columns], fixes: int, path: Path) -> None:
    track, seconds, lon, lat = shape(fixes, np.random.default_rng(1))
    table = pl.DataFrame({"object": track, "time": 1_700_000_000 + seconds, "lon": lon, "lat": lat})
    table = table.with_columns(label=pl.when(pl.col("object") % 10 == 0).then(pl.col("object") % 3))
    table.sort("time").write_csv(path, float_precision=6)


def seconds(run: str, path: Path) -> str:
    """With a star if the command found nothing to work on, and said so."""
    started = time.perf_counter()
    try:
        done = subprocess.run(
            trodden(*run.split(), path),
            cwd=WORK,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        return f"over {LIMIT_S}"
    assert done.returncode in (0, 1), (run, path)
    return f"{time.perf_counter() - started:.2f}{'*' * done.returncode}"


def times() -> None:
    paths = [
        [cached(f"{shape.__name__}-{size}.csv", partial(write, shape, size)) for size in SIZES]
        for shape in SHAPES.values()
    ]
    rows = (
        [f"`{run}`", *(" / ".join(seconds(run, path) for path in sizes) for sizes in paths)] for run in RUNS
    )
    print_table(["Seconds", *SHAPES], rows)
