"""What the keywords take, and how that is handed to the native part."""

import difflib
import os
from collections.abc import Mapping, Sequence
from datetime import date, timedelta, tzinfo
from typing import Literal, TypeAlias

import numpy as np

from . import _native

Path: TypeAlias = str | os.PathLike[str]
Output: TypeAlias = Path | Literal[True]
"""A file to write. With `True`, `details` has it instead."""
Length: TypeAlias = str | float
"""Such as "200m" or "2nm". A number is in metres."""
Duration: TypeAlias = str | timedelta | np.timedelta64
"""Such as "30min"."""
Moment: TypeAlias = str | date
Zone: TypeAlias = str | tzinfo
Crs: TypeAlias = object
"""Text such as "EPSG:32633", or a `pyproj.CRS`."""
Names: TypeAlias = str | Sequence[str]
Values: TypeAlias = str | Sequence[str | float]


def check_keywords(options: Mapping[str, object], *known: type) -> None:
    keywords = [name for kind in known for name in kind.__annotations__]
    for name in options:
        if name not in keywords:
            hints = [f"; did you mean {near}=?" for near in difflib.get_close_matches(name, keywords, 1, 0.8)]
            raise TypeError(f"unexpected keyword {name}={''.join(hints)}")


def as_settings(options: Mapping[str, object]) -> "_native.Settings":
    """`gap=timedelta(minutes=5)` becomes `{"gap": ["300.0s"]}`."""
    settings: _native.Settings = {}
    for name, value in options.items():
        if isinstance(value, bool | np.bool_):
            settings[name] = bool(value)
        elif isinstance(value, _native.Model):
            settings[name] = value
        elif isinstance(value, list | tuple | np.ndarray):
            settings[name] = [as_text(part) for part in value] or False
        elif value is not None:
            settings[name] = [as_text(value)]
    return settings


def as_text(value: object) -> str:
    match value:
        case timedelta():
            return f"{value.total_seconds()}s"
        case np.timedelta64():
            return f"{value / np.timedelta64(1, 's')}s"
        case date():
            return value.isoformat()
        case tzinfo():
            return str(value).removeprefix("UTC") or "UTC"
        case range():
            return f"{value.start}..{value.stop - 1}"
        case os.PathLike():
            return os.fsdecode(value)
        case _:
            return str(value)
