"""Turns any kind of table into Arrow, with no loop over its rows."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ._lines import Lines

Kind = Literal["pyarrow", "pandas", "polars", "geopandas"]
# The first rows settle which column is which.
HEAD_ROWS = 200
_POSITION_OPTIONS = ("lon", "lat", "x", "y", "position")


@dataclass(frozen=True)
class Shape:
    """What the results are to have in common with an input."""

    kind: Kind = "pyarrow"
    table: pa.Table = field(default_factory=lambda: pa.table({}))
    dtypes: Mapping[str, Any] = field(default_factory=dict)
    crs: Any = None

    def without_rows(self) -> "Shape":
        return replace(self, table=self.table.schema.empty_table())


@dataclass(frozen=True)
class Input:
    table: pa.Table
    shape: Shape
    options: dict[str, object] = field(default_factory=dict)
    """What the table itself says of its columns."""


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def is_records(data: Any) -> bool:
    """Whether it is a list of dicts, each of one fix."""
    is_listed = isinstance(data, list) and data and isinstance(data[0], Mapping)
    return bool(is_listed) and all(np.ndim(value) == 0 for value in data[0].values())


def is_lines(data: Any) -> bool:
    if _is_a(data, "pandas", "Series"):
        return bool(data.dtype == object)
    if isinstance(data, list | tuple):
        return all(isinstance(trip, list | tuple | np.ndarray) for trip in data)
    return isinstance(data, np.ndarray) and data.dtype.names is None


def _is_a(data: object, module: str, name: str) -> bool:
    """A package that was never imported cannot have made the data."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def as_input(data: Any, options: Mapping[str, object]) -> Input:
    if _is_a(data, "movingpandas", "Trajectory"):
        data = sys.modules["movingpandas"].TrajectoryCollection([data])
    if _is_a(data, "geopandas", "GeoSeries"):
        data = data.to_frame("geometry")
    if is_records(data):
        data = table_of_records(data, {name: None for record in data for name in record})
    if _is_a(data, "movingpandas", "TrajectoryCollection"):
        return _of_collection(data, options)
    if _is_a(data, "geopandas", "GeoDataFrame") and data.active_geometry_name is not None:
        return _of_geopandas(data, options)
    if _is_a(data, "pandas", "DataFrame"):
        return _of_pandas(data)
    if _is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if _is_a(data, "polars", "DataFrame"):
        # Arrow has no form for these.
        foreign = [name for name, dtype in data.schema.items() if str(dtype) in ("Int128", "UInt128")]
        table = pa.table(data.cast(dict.fromkeys(foreign, str)) if foreign else data)
        return Input(table, Shape("polars", table, dict(data.schema)))
    if is_lines(data):
        return _of_lines(Lines.of(data), options)
    if isinstance(data, Mapping) or hasattr(data, "__arrow_c_stream__"):
        table = pa.table(data)
        return Input(table, Shape("pyarrow", table))
    raise TypeError(f"expected a path, a table, or a list of (n, 2) arrays, and got {type(data).__name__}")


def table_of_records(records: Sequence[Mapping[str, Any]], names: Iterable[str]) -> pa.Table:
    return pa.table({str(name): _as_column([record.get(name) for record in records]) for name in names})


def _as_column(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Values of mixed types are read as they would be from a text file.
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def copy_of_head(table: pa.Table) -> pa.Table:
    """A slice would keep the whole table in memory, and put it in every pickle."""
    head = table.slice(0, HEAD_ROWS)
    columns = [pa.array(column.to_pylist(), column.type) for column in head.columns]
    return pa.table(columns, schema=table.schema)


def _of_pandas(frame: Any) -> Input:
    columns = {str(name): values for name, values in frame.items()}
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is not None or values.dtype.kind == "M":
            columns.setdefault("time" if name is None else str(name), values)
    table = pa.table({name: _as_column(values) for name, values in columns.items()})
    return Input(table, Shape("pandas", table, {name: values.dtype for name, values in columns.items()}))


def _of_geopandas(frame: Any, options: Mapping[str, object]) -> Input:
    import pyproj
    import shapely

    geometry, crs = frame.geometry, frame.crs
    rest = _of_pandas(frame.drop(columns=geometry.name))
    shape = Shape("geopandas", rest.table, rest.shape.dtypes, None if "crs" in options else crs)
    if any(name in options for name in _POSITION_OPTIONS):
        return Input(rest.table, shape)
    is_placed = shape.crs is not None and not shape.crs.is_engineering
    told: dict[str, object] = {"crs": "planar"} if shape.crs is not None and not is_placed else {}
    shapes, columns = (
        np.asarray(geometry.array),
        dict(zip(rest.table.column_names, rest.table.columns, strict=True)),
    )
    if (shapely.get_type_id(shapes) > shapely.GeometryType.POINT).any():
        lines = pa.array((geometry.to_crs(4326) if is_placed else geometry).to_wkb())
        return Input(pa.table(columns | {"geometry": lines}), shape, told | {"position": "geometry"})
    x, y = np.ascontiguousarray(shapely.bounds(shapes)[:, :2].T)
    if is_placed and shape.crs != "EPSG:4326":
        x, y = pyproj.Transformer.from_crs(shape.crs, 4326, always_xy=True).transform(x, y)
    table = pa.table(columns | {"geometry.x": x, "geometry.y": y})
    return Input(table, shape, told | {"lon": "geometry.x", "lat": "geometry.y"})


def _of_collection(collection: Any, options: Mapping[str, object]) -> Input:
    if not collection.trajectories:
        raise ValueError("the collection holds no trajectory")
    points, name = collection.to_point_gdf(), collection.get_traj_id_col()
    found = _of_geopandas(points, options)
    # A trajectory is a trip, unless the user makes it an object or asks to cut it.
    role = "object" if "gap" in options or "stop" in options else "trip"
    told: dict[str, object] = {"time": points.index.name or "time", "trip": "none"}
    told |= {} if options.get("object") == name else {role: name}
    return Input(found.table, found.shape, found.options | told)


def _of_lines(lines: Lines, options: Mapping[str, object]) -> Input:
    table = lines.table()
    told: dict[str, object] = {"x": "x", "y": "y"}
    if options.get("crs") is None:
        told["crs"] = "EPSG:4326" if lines.fit_degrees() else "planar"
    return Input(table, Shape("pyarrow", table), told)
