"""Any tabular detector on MiPo's features: a copy of it for each group of trips."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from . import _native
from ._values import as_settings


class PerGroup:
    def __init__(self, detector: Any, scored: _native.Products, options: Mapping[str, object]) -> None:
        self._features = _native.FeatureModel.of_groups(scored, as_settings(options))
        self._fitted: dict[int, tuple[Any, float, float]] = {}
        self.own_scores = np.full(len(scored.scores), np.nan)
        groups, refusals = list(self._groups(scored)), []
        for group, trips, rows in groups:
            fitted = clone(detector, safe=False)
            try:
                fitted.fit(rows)
            except ValueError as refusal:
                refusals.append(refusal)
                continue
            if not hasattr(fitted, "decision_scores_"):
                raise TypeError(
                    "detector= takes a PyOD detector, which has decision_scores_ once it is fitted"
                )
            scores = np.asarray(fitted.decision_scores_, dtype=np.float64).ravel()
            # A single group keeps the detector's own scores.
            centre, unit = _native.centre_and_unit(scores) if len(groups) > 1 else (0.0, 1.0)
            self._fitted[group] = (fitted, centre, unit)
            self.own_scores[trips] = (scores - centre) / unit
        if refusals and not self._fitted:
            raise refusals[0]
        if refusals:
            warnings.warn(
                f"the detector refused {len(refusals)} groups, which get no scores: {refusals[0]}",
                stacklevel=3,
            )

    def scores(self, scored: _native.Products) -> NDArray[np.float64]:
        scores = np.full(len(scored.scores), np.nan)
        for group, trips, rows in self._groups(scored):
            if group in self._fitted:
                fitted, centre, unit = self._fitted[group]
                scores[trips] = (np.ravel(fitted.decision_function(rows)) - centre) / unit
        return scores

    def _groups(
        self, scored: _native.Products
    ) -> Iterator[tuple[int, NDArray[np.uintp], NDArray[np.float64]]]:
        trips, groups, rows = self._features.group_rows(scored)
        for group, start, count in zip(
            *np.unique(groups, return_index=True, return_counts=True), strict=True
        ):
            yield int(group), trips[start : start + count], rows[start : start + count]
