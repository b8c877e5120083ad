"""A stand-in for ConTraClu, whose details are not published: DBSCAN in each time bin, and the groups
of objects that stay in one cluster from bin to bin."""

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import DBSCAN

# Rows of time, x and y.
Track = NDArray[np.float64]
Points = NDArray[np.complex128]

MIN_LINES = 3
MIN_BINS = 3


def distances(starts: Points, ends: Points) -> NDArray[np.float64]:
    """The directed TRACLUS distance between all segments, whose ends are complex numbers."""
    lengths = np.abs(ends - starts)
    unturn = (np.conj(ends - starts) / np.maximum(lengths, 1e-9))[:, None]
    # Row i holds the ends of every segment as seen along segment i.
    a, b = (starts - starts[:, None]) * unturn, (ends - starts[:, None]) * unturn
    perpendicular = (a.imag**2 + b.imag**2) / np.maximum(np.abs(a.imag) + np.abs(b.imag), 1e-9)
    parallel = np.abs([a.real, b.real, a.real - lengths[:, None], b.real - lengths[:, None]]).min(axis=0)
    total = perpendicular + parallel + np.where((b - a).real > 0, np.abs((b - a).imag), lengths)
    return np.asarray(np.where(lengths[:, None] >= lengths, total, total.T))


def closed_groups(tracks: list[Track], bins: int, reach: float) -> list[tuple[frozenset[int], range]]:
    """Each group of objects that moved together, and its bins."""
    times = np.vstack(tracks)[:, 0]
    edges = np.linspace(times.min(), times.max(), bins + 1)
    at = np.array(
        [np.interp(edges, t[:, 0], t[:, 1] + 1j * t[:, 2], left=np.nan, right=np.nan) for t in tracks]
    )
    since: dict[frozenset[int], int] = {}
    closed = []
    for now in range(bins + 1):
        clusters = []
        present = np.flatnonzero(np.isfinite(at[:, now : now + 2]).sum(axis=1) == 2)
        if len(present) >= MIN_LINES:
            matrix = distances(at[present, now], at[present, now + 1])
            labels = DBSCAN(reach, min_samples=MIN_LINES, metric="precomputed").fit_predict(matrix)
            clusters = [frozenset(present[labels == label].tolist()) for label in range(labels.max() + 1)]
        following = dict.fromkeys(clusters, now)
        for group, first in since.items():
            if now - first >= MIN_BINS and not any(group <= cluster for cluster in clusters):
                closed.append((group, range(first, now)))
            for common in (group & cluster for cluster in clusters):
                if len(common) >= MIN_LINES:
                    following[common] = min(first, following.get(common, now))
        since = following
    return closed
