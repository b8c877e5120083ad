"""The keywords of each call, as `write_keywords.py` writes them. `--help` describes each."""

from typing import Literal, TypedDict

from ._values import Crs, Duration, Length, Moment, Names, Output, Path, Values, Zone


class _Threads(TypedDict, total=False):
    threads: int


class _TableOutputs(TypedDict, total=False):
    output: Output
    summary: Output


class _Cutting(TypedDict, total=False):
    max_speed: str
    gap: Duration
    stop: Duration
    stop_radius: Length
    keep: Names


class _Columns(TypedDict, total=False):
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


class _Reading(TypedDict, total=False):
    columns: Names
    crs: Crs
    timezone: Zone
    time_format: str
    interval: Duration
    encoding: str
    where: Names
    bbox: Values


class _MapOutput(TypedDict, total=False):
    report: Output
    tiles: str


class _Outliers(TypedDict, total=False):
    stretches: Output
    by_object: Output
    save_model: Output
    model: Path
    detector: Values


class _Flags(TypedDict, total=False):
    top: int
    threshold: Literal["mad", "sd", "iqr"]


class _Published(TypedDict, total=False):
    neighbours: int
    smoothing: Literal["average-fixed", "average", "representative"]
    cell: Length
    seed: int


class _Featuring(TypedDict, total=False):
    features: Literal["default", "paper", "standard", "general", "quadrants"]
    bins: int
    medians: bool
    shares: bool


class _Groups(TypedDict, total=False):
    source: Values
    destination: Values
    radius: Length
    single_group: bool
    either_direction: bool
    within: str


class _Corridors(TypedDict, total=False):
    micro: Output
    usage: Output
    directed: bool
    within: str


class _Drawing(TypedDict, total=False):
    from_: Moment
    until: Moment
    min_objects: int
    min_traffic: int
    method: Literal["ridges", "paper", "traclus"]


class _Clustering(TypedDict, total=False):
    radius: Length
    life: Duration
    gap: Duration
    max_speed: str
    partition: Literal["mdl", "steps"]
    resolution: Length
    policy: Literal["life", "window", "forever"]
    max_clusters: int
    merge: Literal["place", "time"]


class _Features(TypedDict, total=False):
    scaled: bool


class _Routes(TypedDict, total=False):
    members: Output


class _Classify(TypedDict, total=False):
    label: str


class _Similar(TypedDict, total=False):
    to: str | int
    of: str | int
    top: int


class _Inject(TypedDict, total=False):
    kinds: Names
    share: float | str
    seed: int


class _Evaluate(TypedDict, total=False):
    method: Names
    label: str
    at: int
    grid: bool
    grid_bins: str | range
    grid_neighbours: str | range
    cells: Output


class _Simulate(TypedDict, total=False):
    output: Output
    labels: Output
    roads: Output
    trips: int
    objects: int
    shift: int
    pace: float | str
    stands: int
    unusual: float | str
    interval: Duration
    seed: int


class _Streaming(TypedDict, total=False):
    lateness: Duration
    warm_up: Duration


class _Scoring(TypedDict, total=False):
    model: Path


class Trips(_TableOutputs, _Cutting, _Columns, _Reading, _Threads): ...


class Outliers(
    _TableOutputs,
    _MapOutput,
    _Outliers,
    _Flags,
    _Published,
    _Featuring,
    _Groups,
    _Cutting,
    _Columns,
    _Reading,
    _Threads,
): ...


class Corridors(
    _TableOutputs, _MapOutput, _Corridors, _Drawing, _Clustering, _Columns, _Reading, _Threads
): ...


class Features(_TableOutputs, _Features, _Featuring, _Groups, _Cutting, _Columns, _Reading, _Threads): ...


class Routes(_TableOutputs, _MapOutput, _Routes, _Groups, _Cutting, _Columns, _Reading, _Threads): ...


class Classify(_Classify, _TableOutputs, _Groups, _Cutting, _Columns, _Reading, _Threads): ...


class Similar(_Similar, _TableOutputs, _Groups, _Cutting, _Columns, _Reading, _Threads): ...


class Inject(_Inject, _TableOutputs, _Groups, _Cutting, _Columns, _Reading, _Threads): ...


class Evaluate(
    _Evaluate, _TableOutputs, _Published, _Featuring, _Groups, _Cutting, _Columns, _Reading, _Threads
): ...


class Simulate(_Simulate, _Threads): ...


class Cutting(_Cutting, _Columns, _Reading): ...


class GroupedInput(_Groups, _Cutting, _Columns, _Reading): ...


class Featuring(_Featuring): ...


class Streaming(_Streaming, _Clustering, _Columns, _Reading): ...


class Drawing(_Drawing): ...


class Scoring(_Scoring, _Flags, _Groups, _Cutting, _Columns, _Reading): ...


class Summing(_Drawing, _Clustering, _Columns, _Reading): ...
