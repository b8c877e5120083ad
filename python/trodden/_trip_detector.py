"""Trip outliers in the manner of PyOD."""

from typing import Any, Self, Unpack

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _native, _options
from ._detector import Detector, check_contamination, threshold_of
from ._inputs import is_lines
from ._per_group import PerGroup
from ._run import Run
from ._values import Path, check_keywords


class Detecting(_options.GroupedInput, _options.Featuring): ...


_FEATURE_KEYWORDS = _options.Featuring.__annotations__.keys()
# A model brings its own groups.
_KEYWORDS_FOR_NEW_TRIPS = _options.Cutting.__annotations__.keys()


class TripDetector(BaseEstimator):  # type: ignore[misc]
    """Learns what is usual from some trips, and scores others. Higher is more unusual.

    `X` is a list of (n, 2) arrays, or anything that `trodden.outliers` takes. Scores are in the order of
    the list, or else of the rows of `trodden.trips(X)`. A trip with no peers has NaN, and is no outlier.

    Parameters:
        detector: By default Trodden's own. Else any PyOD detector, or the name of a `trodden.Detector`,
            which then gets MiPo's features of each group.
        contamination: The share of trips to flag. By default, the threshold is drawn from the scores.
        options: Keywords of `trodden.outliers` on reading, cutting, grouping and features.

    Attributes:
        decision_scores_: The scores of the trips that it learned from.
        threshold_: The score that an outlier exceeds.
        labels_: 1 for each of those trips that is an outlier, and else 0.
    """

    def __init__(
        self,
        detector: Any = None,
        *,
        contamination: float | None = None,
        **options: Unpack[Detecting],
    ) -> None:
        check_keywords(options, Detecting)
        self.detector = detector
        self.contamination = contamination
        self._options: dict[str, Any] = dict(options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(super().get_params(deep)) | self._options

    def set_params(self, **params: Any) -> Self:
        self._options |= {name: params.pop(name) for name in Detecting.__annotations__.keys() & params}
        super().set_params(**params)
        return self

    def fit(self, X: Any, y: object = None) -> Self:
        check_contamination(self.contamination)
        featuring = {name: value for name, value in self._options.items() if name in _FEATURE_KEYWORDS}
        if featuring and self.detector is None:
            raise ValueError(f"{next(iter(featuring))}= is for another detector; choose one, such as 'lof'")
        learning = {name: value for name, value in self._options.items() if name not in featuring}
        run = Run.of("outliers", X, learning | {"save_model": True})
        assert run.products.model is not None
        self.model_: _native.Model = run.products.model
        self._per_group = None
        if self.detector is not None:
            detector = Detector(self.detector) if isinstance(self.detector, str) else self.detector
            self._per_group = PerGroup(detector, run.products, featuring)
        scores = self._per_group.own_scores if self._per_group else run.products.scores
        if self._per_group or self.contamination is not None:
            self.model_ = self.model_.with_threshold(
                threshold_of(scores[~np.isnan(scores)], self.contamination)
            )
        self.threshold_ = self.model_.threshold
        self.decision_scores_ = _in_order_of(X, run, scores)
        self.labels_ = (self.decision_scores_ > self.threshold_).astype(np.int64)
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The scores of new trips, on the same scale."""
        run = self._score(X)
        return _in_order_of(
            X, run, self._per_group.scores(run.products) if self._per_group else run.products.scores
        )

    def predict(self, X: Any) -> NDArray[np.int64]:
        return (self.decision_function(X) > self.threshold_).astype(np.int64)

    def fit_predict(self, X: Any, y: object = None) -> NDArray[np.int64]:
        return self.fit(X).labels_

    def explain(self, X: Any) -> Any:
        """The table of `trodden.outliers` for new trips, with a row for each score of `decision_function`."""
        self._require_default("gives reasons")
        run = self._score(X)
        ranked = pa.Table.from_batches(run.products.tables["output"])
        return run.restorer.frame(ranked.take(np.argsort(run.products.ranking)).combine_chunks().to_batches())

    def save(self, path: Path) -> None:
        """Writes the file of `--save-model`. It holds real locations."""
        self._require_default("has a model file; pickle this one")
        self.model_.save(path)

    @classmethod
    def load(cls, path: Path, **options: Unpack[_options.Cutting]) -> Self:
        """Reads such a file. `options` say how to read the trips to come."""
        check_keywords(options, _options.Cutting)
        loaded = cls(**options)
        loaded.model_, loaded._per_group = _native.Model.load(path), None
        loaded.threshold_ = loaded.model_.threshold
        return loaded

    def _require_default(self, what: str) -> None:
        check_is_fitted(self)
        if self._per_group:
            raise TypeError(f"only the default detector {what}")

    def _score(self, X: Any) -> Run:
        check_is_fitted(self)
        options = {name: value for name, value in self._options.items() if name in _KEYWORDS_FOR_NEW_TRIPS}
        if is_lines(X):
            options.setdefault("crs", "planar" if self.model_.is_planar else "EPSG:4326")
        return Run.of("outliers", X, options | {"model": self.model_})


def _in_order_of(X: Any, run: Run, scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """A line with no usable position makes no trip, but keeps its place in a list."""
    if not is_lines(X):
        return scores
    places = pa.Table.from_batches(run.products.tables["output"])["trip"].cast(pa.int64()).to_numpy()
    ordered = np.full(len(X), np.nan)
    ordered[np.sort(places)] = scores
    return ordered
