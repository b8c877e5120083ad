"""The native tabular detectors, in the manner of PyOD."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native


def check_contamination(contamination: float | None) -> None:
    if contamination is not None and not 0 < contamination <= 0.5:
        raise ValueError(f"contamination={contamination} is not a share above 0 and up to 0.5")


def threshold_of(scores: NDArray[np.float64], contamination: float | None) -> float:
    if contamination is None:
        return _native.threshold(scores)
    return float(np.quantile(scores, 1 - contamination))


class Detector(BaseEstimator):  # type: ignore[misc]
    """Scores the rows of any table of numbers. Higher is more unusual.

    Parameters:
        name: knn, lof, abod, odin, nc, mod, mod+, dod, dod+, iforest, mcd, svm, pca, copod or rod.
        neighbours: The k of the detectors that have one.
        contamination: The share of rows to flag. By default, the threshold is drawn from the scores.
        seed: Fixes the choices of the random detectors.

    Attributes:
        decision_scores_: The scores of the rows that it learned from.
        threshold_: The score that an outlier exceeds.
        labels_: 1 for each of those rows that is an outlier, and else 0.
    """

    def __init__(
        self, name: str = "knn", *, neighbours: int = 15, contamination: float | None = None, seed: int = 1
    ) -> None:
        self.name = name
        self.neighbours = neighbours
        self.contamination = contamination
        self.seed = seed

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        check_contamination(self.contamination)
        rows = _as_rows(X).copy()
        if len(rows) == 0 or self.neighbours < 1:
            raise ValueError("it takes at least one row, and one neighbour")
        # Fitting is seeded and quick, so a pickle holds what to fit again.
        self._recipe = (self.name, rows, self.neighbours, self.seed)
        self._fitted = _native.Detector(*self._recipe)
        self.n_features_in_ = rows.shape[1]
        self.decision_scores_ = self._fitted.own_scores()
        self.threshold_ = threshold_of(self.decision_scores_, self.contamination)
        self.labels_ = (self.decision_scores_ > self.threshold_).astype(np.int64)
        return self

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """The scores of new rows, on the same scale."""
        check_is_fitted(self)
        return self._fitted.scores(_as_rows(X))

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        return (self.decision_function(X) > self.threshold_).astype(np.int64)

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.int64]:
        return self.fit(X).labels_

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_fitted"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_recipe" in state:
            self._fitted = _native.Detector(*self._recipe)


def _as_rows(X: ArrayLike) -> NDArray[np.float64]:
    rows = np.asarray(X, dtype=np.float64)
    if rows.ndim != 2:
        raise ValueError(f"expected a table with a row for each sample, and got the shape {rows.shape}")
    return rows
