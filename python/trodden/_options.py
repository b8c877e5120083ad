"""The keywords of each call: the command line's options, which `trodden COMMAND --help` describes."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, timedelta, tzinfo
from typing import Literal, TypeAlias, TypedDict

import numpy as np

Path: TypeAlias = str | os.PathLike[str]
Length: TypeAlias = str | float
"""Such as "200m" or "2nm". A number is in metres."""
Duration: TypeAlias = str | timedelta | np.timedelta64
"""Such as "30min"."""
Place: TypeAlias = str | tuple[float, float]
Names: TypeAlias = str | Sequence[str]


class Reading(TypedDict, total=False):
    object: str
    trip: str
    time: str
    date: str
    lon: str
    lat: str
    x: str
    y: str
    position: str
    active: str
    visible: str
    columns: Names
    crs: object
    timezone: str | tzinfo
    time_format: str
    interval: Duration
    encoding: str
    where: Names
    bbox: str | Sequence[float]


class Running(TypedDict, total=False):
    output: Path
    summary: Path
    threads: int


class Cutting(Reading, total=False):
    max_speed: str
    gap: Duration
    stop: Duration
    stop_radius: Length
    keep: Names


class Grouping(Cutting, total=False):
    source: Place
    destination: Place
    radius: Length
    single_group: bool
    either_direction: bool
    within: str


class Flagging(Grouping, total=False):
    top: int
    threshold: Literal["mad", "sd", "iqr"]


class Mapped(TypedDict, total=False):
    report: Path
    tiles: str


Form: TypeAlias = Literal["default", "paper", "standard", "general", "quadrants"]


class Featuring(TypedDict, total=False):
    features: Form
    bins: int
    medians: bool
    shares: bool


class Published(Featuring, total=False):
    neighbours: int
    smoothing: Literal["average-fixed", "average", "representative"]
    cell: Length
    seed: int


class Clustering(Reading, total=False):
    radius: Length
    life: Duration
    gap: Duration
    max_speed: str
    partition: Literal["mdl", "steps"]
    resolution: Length
    policy: Literal["life", "window", "forever"]
    max_clusters: int
    merge: Literal["place", "time"]


class Drawing(TypedDict, total=False):
    from_: str | date
    until: str | date
    min_objects: int
    min_traffic: int
    method: Literal["ridges", "paper", "traclus"]


class Streaming(Clustering, total=False):
    lateness: Duration
    warm_up: Duration


class Detecting(Grouping, Featuring, total=False):
    pass


class Scoring(Flagging, total=False):
    model: Path


class Summing(Clustering, Drawing, total=False):
    pass


class Trips(Cutting, Running, total=False):
    pass


class Outliers(Flagging, Published, Mapped, Running, total=False):
    detector: Names
    model: Path
    save_model: Path
    stretches: Path
    by_object: Path


class Corridors(Clustering, Drawing, Mapped, Running, total=False):
    within: str
    directed: bool
    micro: Path | Literal[True]
    usage: Path | Literal[True]


class Features(Grouping, Featuring, Running, total=False):
    scaled: bool


class Routes(Grouping, Mapped, Running, total=False):
    members: Path


class Classify(Grouping, Running, total=False):
    label: str


class Similar(Grouping, Running, total=False):
    to: str | int
    of: str | int
    top: int


class Inject(Grouping, Running, total=False):
    kinds: Names
    share: float | str
    seed: int


class Evaluate(Grouping, Published, Running, total=False):
    method: Names
    label: str
    at: int
    grid: bool
    grid_bins: str | range
    grid_neighbours: str | range
    cells: Path | Literal[True]


class Simulate(TypedDict, total=False):
    trips: int
    objects: int
    shift: int
    stands: int
    unusual: float
    interval: Duration
    seed: int
    labels: Path
    roads: Path
    threads: int


# Their values may hold commas, so each is given on its own.
_REPEATED = {"where", "method"}


def check_keywords(options: Mapping[str, object], *known: type) -> None:
    """For calls that take only some of a command's options."""
    for name in options:
        if not any(name in kind.__annotations__ for kind in known):
            raise TypeError(f"unexpected keyword {name}=")


def as_arguments(options: Mapping[str, object]) -> list[str]:
    """`gap=timedelta(minutes=5)` becomes `--gap=300.0s`."""
    words = []
    for name, value in options.items():
        option = "--" + name.rstrip("_").replace("_", "-")
        if isinstance(value, bool | np.bool_):
            words += [option] if value else []
        elif isinstance(value, list | tuple | np.ndarray):
            parts = [as_text(part) for part in value]
            words += [
                f"{option}={part}"
                for part in (parts if name in _REPEATED or not parts else [",".join(parts)])
            ]
        elif value is not None:
            words.append(f"{option}={as_text(value)}")
    return words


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
