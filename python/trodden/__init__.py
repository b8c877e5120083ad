"""Finds the beaten paths in GPS data, and the trips that leave them."""

import importlib
from typing import TYPE_CHECKING, Any

from ._commands import (
    classify,
    corridors,
    evaluate,
    features,
    inject,
    outliers,
    routes,
    similar,
    simulate,
    trips,
)
from ._details import Details, Report
from ._native import VERSION, InputError
from ._stream import StreamClusterer

if TYPE_CHECKING:
    from ._detector import Detector as Detector
    from ._mipo import MiPo as MiPo
    from ._trip_detector import TripDetector as TripDetector

__version__ = VERSION
__all__ = [
    "Details",
    "InputError",
    "Report",
    "StreamClusterer",
    "classify",
    "corridors",
    "evaluate",
    "features",
    "inject",
    "outliers",
    "routes",
    "similar",
    "simulate",
    "trips",
]

# These build on scikit-learn, which is optional and takes a second to import.
_ESTIMATORS = {"Detector": "._detector", "MiPo": "._mipo", "TripDetector": "._trip_detector"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ESTIMATORS:
            raise AttributeError(f"module 'trodden' has no attribute {name!r}")
        try:
            return getattr(importlib.import_module(_ESTIMATORS[name], __name__), name)
        except ModuleNotFoundError as error:
            raise ImportError(f"trodden.{name} needs scikit-learn: pip install scikit-learn") from error
