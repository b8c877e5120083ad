"""Writes the fixture of the Rust detectors' tests: features of simulated trips, and PyOD's scores.

Run it by hand with PyOD installed, after a release build. The stored file is from PyOD 3.6.
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from pyod.models import abod, copod, iforest, knn, lof, mcd, ocsvm, pca, rod

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "trodden"

with tempfile.TemporaryDirectory() as folder:
    for command in (
        "simulate --trips 170 --objects 5 --stands 2 --unusual 0.1 -o fleet.csv",
        "features fleet.csv --either-direction --features standard --bins 5 --scaled -o table.csv",
    ):
        subprocess.run([BINARY, *command.split()], cwd=folder, check=True)
    rows = pd.read_csv(Path(folder) / "table.csv").iloc[:, 3:].to_numpy().round(5)

table, new = rows[:150], rows[150:]
lines = {"columns": [table.shape[1]], "table": table.ravel(), "new": new.ravel()}
for name, detector in {
    "knn": knn.KNN(n_neighbors=15),
    "lof": lof.LOF(n_neighbors=15),
    "abod": abod.ABOD(n_neighbors=15),
    "pca": pca.PCA(),
    "copod": copod.COPOD(),
    "rod": rod.ROD(),
    "svm": ocsvm.OCSVM(),
}.items():
    lines[name] = detector.fit(table).decision_scores_
    if name not in ("copod", "rod"):
        lines[f"{name}-new"] = detector.decision_function(new)
for seed in range(4):
    lines[f"iforest-{seed}"] = iforest.IForest(random_state=seed).fit(table).decision_scores_
    lines[f"mcd-{seed}"] = mcd.MCD(random_state=seed).fit(table).decision_scores_

text = "".join(f"{name} {' '.join(f'{value:.11g}' for value in values)}\n" for name, values in lines.items())
(ROOT / "crates/trodden/src/mipo/tabular/pyod_fixture.txt").write_text(text)
