"""The tabular detectors against PyOD's, on real features."""

import io
import itertools
import subprocess
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pyod.models import abod, copod, iforest, knn, lof, mcd, ocsvm, pca, rod
from scipy.stats import spearmanr

from .harness import DATA, ROOT, SAN_FRANCISCO, print_table, table_of, trodden

PYOD: dict[str, Callable[[], Any]] = {
    "knn": partial(knn.KNN, n_neighbors=15, n_jobs=-1),
    "lof": partial(lof.LOF, n_neighbors=15, n_jobs=-1),
    "abod": partial(abod.ABOD, n_neighbors=15),
    "iforest": iforest.IForest,
    "mcd": mcd.MCD,
    "svm": ocsvm.OCSVM,
    "pca": pca.PCA,
    "copod": copod.COPOD,
    "rod": rod.ROD,
}
RANDOM = ("iforest", "mcd")
FITS = 5
# A fit that takes this long is steady enough to time once.
ENOUGH_S = 3.0


def table(*input_options: object) -> np.ndarray:
    features = table_of(trodden("features", *input_options, "--features", "paper", "--bins", 25, "--scaled"))
    return features.drop("trip", "object", "group").unique(maintain_order=True).to_numpy()


def compared(name: str, rows: np.ndarray) -> list[object]:
    text = io.BytesIO()
    np.savetxt(text, rows)
    command = [str(ROOT / "target/release/examples/time_detector"), name]
    seconds, *ours = map(
        float, subprocess.run(command, input=text.getvalue(), capture_output=True, check=True).stdout.split()
    )
    PYOD[name]().fit(rows[:100, :5])
    times: list[float] = []
    fits = []
    while len(times) < FITS and (name in RANDOM or sum(times) < ENOUGH_S):
        started = time.perf_counter()
        fits.append(PYOD[name]().fit(rows).decision_scores_)
        times.append(time.perf_counter() - started)
    theirs, ratio = fits[0], min(times) / seconds
    if name in RANDOM:
        with_us = np.mean([spearmanr(ours, fit)[0] for fit in fits])
        with_itself = np.mean([spearmanr(*pair)[0] for pair in itertools.combinations(fits, 2)])
        agreement = f"rank correlation {with_us:.3f} (PyOD with itself: {with_itself:.3f})"
    else:
        agreement = f"within {np.max(np.abs(ours - theirs) / np.maximum(1, np.abs(theirs))):.0e}"
    return [name, f"{len(rows):,}", f"{seconds * 1e3:,.1f} ms", f"{ratio:.1f}", agreement]


def against_pyod() -> None:
    warnings.simplefilter("ignore")
    small = table(DATA / "labelled-routes" / "AiSq10DP.csv.gz", "--single-group")[:1000]
    large = table(
        SAN_FRANCISCO,
        "--source",
        "-122.387,37.616",
        "--destination",
        "-122.41,37.785",
        "--radius",
        "6km",
        "--either-direction",
    )[:20_000]
    runs = [(name, rows) for rows in (small, large) for name in PYOD if name != "rod" or rows is small]
    print_table(
        ["Detector", "Rows", "Time", "Times as fast as PyOD", "Scores"], (compared(*run) for run in runs)
    )
