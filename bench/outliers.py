"""The accuracy, speed and scaling of `trodden outliers`."""

import json
import statistics
from pathlib import Path

import polars as pl
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from .harness import (
    DATA,
    SAN_FRANCISCO,
    WORK,
    baseline,
    cached,
    output,
    print_race,
    print_table,
    san_francisco_csv,
    side_by_side,
    table_of,
    trodden,
)


def route_figures(path: Path) -> list[float]:
    fixes = pl.read_csv(path)
    labels = fixes.group_by("trip").agg(pl.col("label").max())
    trips = table_of(trodden("outliers", path)).join(labels, on="trip")
    scores = trips["score"].fill_null(-1e9)
    fixes.filter(label=0).write_csv(WORK / "normal.csv")
    normal = table_of(trodden("outliers", WORK / "normal.csv"))
    return [
        roc_auc_score(trips["label"], scores),
        average_precision_score(trips["label"], scores),
        f1_score(trips["label"], trips["flagged"]),
        len(normal.filter("flagged")) / len(normal),
    ]


def routes() -> None:
    paths = sorted((DATA / "labelled-routes").iterdir())
    figures = {path.name.removesuffix(".csv.gz"): route_figures(path) for path in paths}
    figures["**Mean**"] = [statistics.mean(column) for column in zip(*figures.values(), strict=True)]
    header = ["Set", "ROC AUC", "Average precision", "F1 of flags", "Flagged with no outliers"]
    print_table(header, ([name, *row] for name, row in figures.items()))


def city() -> None:
    fares, labels, scores = WORK / "fares.parquet", WORK / "labels.csv", WORK / "scores.csv"
    contenders = {
        "Baseline": baseline("outliers.py", fares, scores),
        "Trodden": trodden("outliers", fares, "-o", scores),
    }
    rows = []
    for seed in (1, 2):
        output(baseline("label_fares.py", SAN_FRANCISCO, fares, labels, seed))
        for name, command in contenders.items():
            output(command)
            figures = json.loads(output(baseline("judge_scores.py", scores, labels)))
            rows.append([name, seed, *figures.values()])
    print_table(["Program", "Seed", *figures], rows)


def speed() -> None:
    fixes, scores = san_francisco_csv(), WORK / "scores.csv"
    print_race(
        {
            "Baseline": baseline("outliers.py", fixes, scores),
            "Trodden": trodden("outliers", fixes, "-o", scores),
        }
    )


def simulated(trips: int) -> Path:
    options = ["--trips", trips, "--objects", trips // 200]
    return cached(f"fleet-{trips}.parquet", lambda path: output(trodden("simulate", *options, "-o", path)))


def scaling() -> None:
    rows = []
    for name, options in {"Automatic groups": [], "One group": ["--single-group"]}.items():
        runs = [
            trodden("outliers", simulated(n), *options, "-o", WORK / "scores.csv") for n in (20_000, 200_000)
        ]
        small, large = side_by_side(runs)
        rows.append([name, *small.cells(), *large.cells(), f"{large.seconds / small.seconds:.1f}"])
    print_table(["Run", "20,000 trips", "Memory", "200,000 trips", "Memory", "Time ratio"], rows)
