"""MiPo as a scikit-learn transformer."""

from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._lines import LineList, Lines
from ._values import as_settings


class MiPo(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns trips between one source and one destination into a row of numbers each.

    It takes a list of (n, 2) arrays. Fitting learns where the source and the destination lie. The columns
    are in metres and counts, so put a scaler between it and a detector.

    Parameters:
        features: The form of the table. "paper" is the recipe of the MiPo paper's authors.
        bins: Bins of angle. By default 16, or for the paper's forms half the mean number of fixes.
        medians: Whether each bin has the median distance, and not the mean.
        shares: Whether there are shares of the fixes, and not counts.
        coordinates: "auto" takes them for longitude and latitude if all fit that range, and else for metres.
    """

    def __init__(
        self,
        bins: int | None = None,
        *,
        features: Literal["default", "paper", "standard", "general", "quadrants"] = "default",
        medians: bool = False,
        shares: bool = False,
        coordinates: Literal["auto", "lon/lat", "planar"] = "auto",
    ) -> None:
        self.bins = bins
        self.features = features
        self.medians = medians
        self.shares = shares
        self.coordinates = coordinates

    def fit(self, X: LineList, y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: LineList, y: object = None) -> NDArray[np.float64]:
        lines = self._fit(X)
        return self.model_.line_rows(lines)

    def transform(self, X: LineList) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.model_.line_rows(self._native_lines(Lines.of(X)))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.model_.names, dtype=object)

    def _fit(self, X: LineList) -> _native.Lines:
        if self.coordinates not in ("auto", "lon/lat", "planar"):
            raise ValueError(f"coordinates={self.coordinates!r} is not 'auto', 'lon/lat' or 'planar'")
        lines = Lines.of(X)
        guess = "lon/lat" if self.coordinates == "auto" and lines.fit_degrees() else "planar"
        self.coordinates_ = guess if self.coordinates == "auto" else self.coordinates
        options = {
            "features": self.features,
            "bins": self.bins,
            "medians": self.medians,
            "shares": self.shares,
        }
        native = self._native_lines(lines)
        self.model_ = _native.FeatureModel.of_lines(native, as_settings(options))
        return native

    def _native_lines(self, lines: Lines) -> _native.Lines:
        return _native.Lines(lines.points, lines.lengths, self.coordinates_ == "planar")
