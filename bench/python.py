"""The Python package and saved models."""

import json
from functools import partial

import pandas as pd
import polars as pl
import pyarrow.parquet as pq

import trodden as package

from .harness import SAN_FRANCISCO, WORK, baseline, best_seconds, output, print_table, trodden


def calls() -> None:
    small = WORK / "hundred.parquet"
    output(trodden("simulate", "--trips", 100, "--objects", 10, "--stands", 2, "-o", small))
    rows = []
    for name, path, repeat in (("100 trips", small, 30), ("San Francisco", SAN_FRANCISCO, 3)):
        tables = [pq.read_table(path), pl.read_parquet(path), pd.read_parquet(path)]
        for command in ("trips", "outliers", "corridors"):
            runs = [partial(output, trodden(command, path, "-o", WORK / "result.parquet"))]
            runs += [partial(getattr(package, command), table) for table in tables]
            rows.append([name, f"`{command}`", *(f"{1e3 * best_seconds(run, repeat):,.1f}" for run in runs)])
    print_table(["Milliseconds", "Call", "Command line", "PyArrow", "Polars", "pandas"], rows)


def halves() -> None:
    """Half of the fares, picked by hash, are scored by a model of the others, and by themselves."""
    fares, labels, scores = WORK / "fares.parquet", WORK / "labels.csv", WORK / "scores.csv"
    model, rows = WORK / "half.model", []
    for seed in (1, 2):
        output(baseline("label_fares.py", SAN_FRANCISCO, fares, labels, seed))
        fixes, is_past = pl.read_parquet(fares), pl.col("trip").hash(seed) % 2 == 0
        package.outliers(fixes.filter(is_past), save_model=model)
        pl.read_csv(labels).filter(~is_past).write_csv(labels)
        for name, options in (("Fitted on itself", {}), ("A model of the other half", {"model": model})):
            package.outliers(fixes.filter(~is_past), output=scores, **options)  # type: ignore[call-overload]
            figures = json.loads(output(baseline("judge_scores.py", scores, labels)))
            rows.append([name, seed, figures["scored"], figures["auc"]])
    print_table(["Scores", "Seed", "scored", "auc"], rows)
    print(f"\nThe model has {model.stat().st_size / 1e6:.0f} MB.")
