"""The tables of the MiPo paper (Yang, Tan and Rahardja 2022), ours beside theirs."""

import itertools
import math
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from .harness import DATA, ROOT, WORK, best_seconds, output, print_table, table_of, trodden

BINS = {"AiSq": 25, "StSt": 14, "UnCh": 10}
# ROC AUC in hundredths, as published, in the order of SETS.
SETS = "AiSq5D AiSq10D AiSq5P AiSq10P AiSq5DP AiSq10DP StSt5R StSt10R StSt5M StSt10M UnCh5M UnCh10M"
TABLE_2 = {
    "lof": "100 98 100 100 100 99 99 99 100 99 97 98",
    "ibat": "100 99 98 98 98 99 90 92 100 99 85 92",
    "iboat": "98 97 99 98 98 97 80 70 85 74 69 73",
    "rapidlof": "85 78 67 69 80 68 79 61 87 82 95 85",
    "atdc": "90 80 90 82 92 83 56 59 43 24 84 67",
}
TABLE_3 = {
    "dod+": "97 96 76 75 82 86 89 87 88 88 95 95",
    "mod+": "98 97 77 77 85 89 89 86 88 88 96 95",
    "lof": "99 98 97 97 98 97 77 85 86 82 94 80",
    "odin": "81 80 99 97 96 90 89 88 97 87 66 64",
    "nc": "60 55 67 66 65 52 70 52 71 62 49 53",
    "knn": "100 99 93 92 95 95 89 88 96 93 96 96",
    "mcd": "96 92 94 93 93 89 90 87 89 92 95 97",
    "iforest": "95 93 93 92 92 89 92 89 99 97 95 97",
    "svm": "94 86 63 63 72 71 35 29 47 58 95 94",
    "pca": "96 89 89 86 79 80 45 36 52 62 94 96",
    "copod": "93 89 90 90 88 86 60 43 64 70 95 96",
    "abod": "100 99 98 98 98 98 97 92 100 96 94 96",
    "rod": "91 88 90 89 87 88 53 46 61 61 93 93",
}
Figures = dict[str, dict[str, float]]


def evaluated(name: str, methods: list[str], *options: object) -> pl.DataFrame:
    chosen = [word for method in methods for word in ("--method", method)]
    settings = ["--single-group", "--features", "paper", "--bins", BINS[name[:4]], *chosen, *options]
    return table_of(trodden("evaluate", DATA / "labelled-routes" / f"{name}.csv.gz", *settings))


def aucs(methods: list[str], *options: object) -> Figures:
    return {
        name: dict(evaluated(name, methods, *options).select("method", "roc_auc").rows())
        for name in SETS.split()
    }


def print_beside(ours: Figures, published: dict[str, str]) -> None:
    columns = {}
    for method in next(iter(ours.values())):
        own = [figures[method] for figures in ours.values()]
        theirs = [int(number) / 100 for number in published.get(method, "").split()]
        cells = [f"{auc:.2f}" for auc in own] + [f"**{np.mean(own):.3f}**"]
        quoted = [f" ({auc:.2f})" for auc in [*theirs, float(np.mean(theirs))]] if theirs else []
        columns[method] = [a + b for a, b in itertools.zip_longest(cells, quoted, fillvalue="")]
    print_table(["Set", *columns], zip([*ours, "Mean"], *columns.values(), strict=True))
    print()


def tables() -> None:
    ours, grids = aucs(["default", *TABLE_2]), {}
    for name in ours:
        ours[name]["lof"] = evaluated(name, ["lof"], "--grid", "--cells", WORK / "cells.csv")["roc_auc"][-1]
        grids[name] = pl.read_csv(WORK / "cells.csv")["roc_auc"].to_numpy().reshape(58, 28)
    print_beside(ours, TABLE_2)
    print_beside(aucs(list(TABLE_3)), TABLE_3)
    plot(grids)

    rows = []
    for method, smoothing in [
        *(("lof", how) for how in ("average-fixed", "average", "representative")),
        ("lof,knn,abod", "average"),
        ("mod", ""),
        ("dod", ""),
    ]:
        found = aucs([method], *(["--smoothing", smoothing] if smoothing else []))
        rows.append([method, smoothing, float(np.mean([figures[method] for figures in found.values()]))])
    print_table(["Detector", "Smoothing", "Mean ROC AUC"], rows)


def plot(grids: dict[str, np.ndarray]) -> None:
    figure, axes = plt.subplots(3, 4, figsize=(11, 5.5), sharex=True, sharey=True, layout="constrained")
    for axis, (name, grid) in zip(axes.flat, grids.items(), strict=True):
        image = axis.imshow(
            grid.T, origin="lower", extent=(2.5, 60.5, 2.5, 30.5), vmin=0.6, vmax=1, aspect="auto"
        )
        axis.set_title(name, fontsize=10)
    figure.supxlabel("Bins", fontsize=10)
    figure.supylabel("Neighbours", fontsize=10)
    figure.colorbar(image, ax=axes, label="ROC AUC of MiPo + LOF", extend="min")
    figure.savefig(ROOT / "docs" / "grid.png", dpi=80)


def made_routes(path: Path, trips: int, points: int, seed: int = 1) -> pl.DataFrame:
    """Trips of 10 km on five winding routes of unequal share, with uneven speeds and 15 m of noise."""
    random = np.random.default_rng(seed)
    routes = random.choice(5, trips, p=[0.45, 0.25, 0.15, 0.1, 0.05])
    along = np.cumsum(random.uniform(0.2, 1.8, (trips, points)), axis=1)
    along = (along - along[:, :1]) / (along[:, -1:] - along[:, :1])
    waves = np.sin(np.pi * along[..., None] * [1, 2, 3])
    y = (waves * random.normal(0, 600, (5, 3))[routes, None]).sum(axis=2)
    noise = random.normal(0, 15, (2, trips * points))
    fixes = pl.DataFrame({"trip": np.repeat(np.arange(trips), points), "route": np.repeat(routes, points)})
    fixes = fixes.with_columns(x=10_000 * along.ravel() - 5000 + noise[0], y=y.ravel() + noise[1])
    fixes.with_columns(label=pl.when(pl.col("trip") % 10 == 0).then("route")).drop("route").write_parquet(
        path
    )
    return fixes


def plain_python(trips: list[list[tuple[float, float]]], bins: int = 25) -> list[list[float]]:
    """MiPo as a plain loop, for trips whose middle is the origin."""
    table = []
    for trip in trips:
        sums, counts, sides = [0.0] * bins, [0] * bins, [0.0, 0.0]
        for x, y in trip:
            place = min(bins - 1, int(abs(math.atan2(y, -x)) / math.pi * bins))
            sums[place] += math.hypot(x, y)
            counts[place] += 1
            sides[y < 0] += 1
        for place in range(bins):
            sums[place] = sums[place] / counts[place] if counts[place] else sums[place - 1]
        table.append(sums + sides)
    return table


def times() -> None:
    path, rows = WORK / "routes.parquet", []
    for trips, points in itertools.product((100, 1000, 10_000), (30, 60, 90)):
        lines = [
            part.rows() for part in made_routes(path, trips, points).select("x", "y").iter_slices(points)
        ]
        python = best_seconds(partial(plain_python, lines), 3)
        ours = [
            float(line)
            for line in output([str(ROOT / "target/release/examples/time_mipo"), str(path)]).split()
        ]
        rows.append([f"{trips:,} by {points}", *(f"{seconds * 1e3:.2f}" for seconds in [python, *ours])])
    print_table(
        ["Milliseconds", "Python loop", "MiPo-", "MiPo", "MiPo + LOF", "iBAT", "iBOAT", "RapidLOF", "ATDC"],
        rows,
    )


def uses() -> None:
    path, members, rows = WORK / "routes.parquet", WORK / "members.csv", []
    for seed in (1, 2, 3):
        truth = made_routes(path, 1000, 40, seed).unique("trip", maintain_order=True)["route"]
        output(trodden("routes", path, "--members", members))
        routes = pl.read_csv(members, infer_schema_length=None)["route"].fill_null(0)
        labels = table_of(trodden("classify", path))
        rows.append(
            [
                seed,
                adjusted_rand_score(truth, routes),
                (labels["label"] == truth).filter(~labels["example"]).mean(),
            ]
        )
    print_table(["Seed", "Adjusted Rand index of `routes`", "Accuracy of `classify`"], rows)
