"""Each job beside the libraries that users run today, from a CSV file to the result, in one run."""

import sys

import polars as pl

from .corridors import NEW_YORK
from .harness import WORK, print_table, side_by_side, trodden

# The job, Trodden's arguments, the rows of New York's week, and the other programs.
JOBS = [
    ("Trips", "trips --gap 30min --stop off", None, ["fastmob", "tracktable", "movingpandas"]),
    ("Outliers", "outliers --gap 30min --stop off", None, ["pyod", "tracktable-outliers"]),
    ("A stream", "watch --radius 200m", None, ["river"]),
    ("Corridors", "corridors --radius 200m", 1000, ["traclus"]),
]


def race() -> None:
    week, path, rows = pl.read_csv(NEW_YORK).sort("time"), WORK / "week.csv", []
    for job, arguments, fixes, names in JOBS:
        week.head(fixes or len(week)).write_csv(path)
        commands = [[sys.executable, "-W", "ignore", "-m", "bench.rivals", name, str(path)] for name in names]
        ours, *costs = side_by_side([trodden(*arguments.split(), path), *commands], rounds=1)
        for name, cost in zip(names, costs, strict=True):
            ratios = f"{cost.seconds / ours.seconds:,.0f}", f"{cost.peak_mib / ours.peak_mib:.1f}"
            rows.append([job, f"{fixes or len(week):,}", *ours.cells(), name, *cost.cells(), *ratios])
    print_table(
        ["Job", "Fixes", "Trodden", "Memory", "Other", "Time", "Memory", "Times as long", "Times the memory"],
        rows,
    )
