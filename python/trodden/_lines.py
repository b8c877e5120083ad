"""Trips as a list of (n, 2) arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

LineList: TypeAlias = Iterable[ArrayLike]


@dataclass(frozen=True)
class Lines:
    points: NDArray[np.float64]
    lengths: list[int]

    @classmethod
    def of(cls, trips: LineList) -> "Lines":
        arrays = [np.asarray(trip) for trip in trips]
        for index, array in enumerate(arrays):
            if array.ndim != 2 or array.shape[1] != 2:
                raise ValueError(f"trip {index} has the shape {array.shape}; pass a list of (n, 2) arrays")
        points = np.concatenate([np.empty((0, 2)), *arrays], dtype=np.float64)
        return cls(np.ascontiguousarray(points), [len(array) for array in arrays])

    def fit_degrees(self) -> bool:
        """Whether they can be longitudes and latitudes, in that order."""
        x, y = self.points.T
        return not ((x < -180).any() or (x > 360).any() or (y < -90).any() or (y > 90).any())

    def table(self) -> pa.Table:
        trips = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return pa.table({"trip": trips, "x": self.points[:, 0], "y": self.points[:, 1]})
