"""The two neural detectors of the MiPo paper's Table 3, from PyOD. They need torch."""

import contextlib
import io
from collections.abc import Callable
from typing import Any

import polars as pl
from sklearn.metrics import roc_auc_score

import trodden

from .harness import DATA
from .mipo import BINS, SETS, print_beside

PUBLISHED = {
    "so-gaal": "26 30 35 44 48 33 44 36 28 42 12 10",
    "β-vae": "97 84 87 83 78 77 63 66 63 72 94 93",
}


def table() -> None:
    import torch
    from pyod.models.so_gaal import SO_GAAL
    from pyod.models.vae import VAE

    detectors: dict[str, Callable[[], Any]] = {
        "so-gaal": SO_GAAL,
        "β-vae": lambda: VAE(verbose=0, random_state=1),
    }
    figures = {}
    for name in SETS.split():
        fixes = pl.read_csv(DATA / "labelled-routes" / f"{name}.csv.gz")
        labels, own = trodden.trips(fixes, keep="label")["label"], {}
        for method, make in detectors.items():
            torch.manual_seed(1)
            detector = trodden.TripDetector(make(), single_group=True, features="paper", bins=BINS[name[:4]])
            with contextlib.redirect_stdout(io.StringIO()):
                own[method] = roc_auc_score(labels, detector.fit(fixes).decision_scores_)
        figures[name] = own
    print_beside(figures, PUBLISHED)
