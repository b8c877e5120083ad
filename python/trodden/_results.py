"""Gives a result the kind of table, the types of ids and the time zone that its input had."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from . import _native
from ._inputs import Shape
from ._values import as_text

_ROLE_OF_COLUMN = {"object": "object", "trip": "trip", "typical_trip": "trip"}


@dataclass(frozen=True)
class Restorer:
    shape: Shape
    roles: Mapping[str, str]
    options: Mapping[str, Any]
    is_planar: bool

    def frame(self, batches: list[pa.RecordBatch]) -> Any:
        table = self.arrow(pa.Table.from_batches(batches))
        sources = sources_of(self.roles, self.options).items()
        dtypes = {
            own: self.shape.dtypes[name]
            for own, name in sources
            if own in table.column_names and name in self.shape.dtypes
        }
        match self.shape.kind:
            case "pyarrow":
                return table
            case "polars":
                import polars as pl

                labels = {
                    name: dtype
                    for name, dtype in dtypes.items()
                    if dtype in (pl.Categorical, pl.Enum, pl.Int128)
                }
                return pl.DataFrame(table).cast(labels)  # type: ignore[arg-type]
            case "pandas":
                return _as_pandas(table, dtypes)
            case "geopandas":
                return self._with_geometry(_as_pandas(table, dtypes))

    def arrow(self, table: pa.Table) -> pa.Table:
        sources, schema = sources_of(self.roles, self.options), self.shape.table.schema
        for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            if pa.types.is_timestamp(column.type) and self.roles.get("time") in schema.names:
                table = table.set_column(
                    index, name, self._in_zone(column, schema.field(self.roles["time"]).type)
                )
            elif pa.types.is_string(column.type) and sources.get(name) in schema.names:
                table = table.set_column(index, name, _typed_like(column, self.shape.table[sources[name]]))
        return table

    def _in_zone(self, times: pa.ChunkedArray, like: pa.DataType) -> pa.ChunkedArray:
        if not pa.types.is_timestamp(like):
            return times
        if like.tz is not None:
            return times.cast(pa.timestamp("us", like.tz))
        # Times with no zone were read as wall-clock times, and go back as such.
        zone = _native.zone_name(as_text(self.options.get("timezone") or "UTC"))
        return (
            times.cast(pa.timestamp("us"))
            if zone == "UTC"
            else pc.local_timestamp(times.cast(pa.timestamp("us", zone)))
        )

    def _with_geometry(self, frame: Any) -> Any:
        import geopandas

        if "geometry" not in frame:
            return frame
        lines = geopandas.GeoSeries.from_wkb(
            frame.pop("geometry"), crs=self.shape.crs if self.is_planar else 4326
        )
        is_projected = not self.is_planar and self.shape.crs is not None
        return geopandas.GeoDataFrame(frame, geometry=lines.to_crs(self.shape.crs) if is_projected else lines)


def sources_of(roles: Mapping[str, str], options: Mapping[str, Any]) -> dict[str, str]:
    """The column of the input that each column of a result comes from."""
    keep = options.get("keep") or []
    kept = keep.split(",") if isinstance(keep, str) else keep
    sources = {own: roles[role] for own, role in _ROLE_OF_COLUMN.items() if role in roles}
    named = {own: options[own] for own in ("within", "label") if own in options}
    return {name: name for name in kept} | {f"input_{name}": name for name in kept} | sources | named


def _typed_like(text: pa.ChunkedArray, source: pa.ChunkedArray) -> pa.ChunkedArray:
    values = source.type.value_type if pa.types.is_dictionary(source.type) else source.type
    stored = getattr(values, "storage_type", values)
    if pa.types.is_fixed_size_binary(stored) or stored in (pa.binary(), pa.large_binary(), pa.binary_view()):
        ids = pc.unique(source.cast(stored).cast(pa.large_binary()))
        return (
            ids.take(pc.index_in(text, pa.array(_native.as_text(pa.table({"id": ids})))))
            .cast(stored)
            .cast(values)
        )
    if pa.types.is_string_view(values) or pa.types.is_null(values):
        return text
    # What has no such form, such as a derived id in a column of numbers, stays text.
    with contextlib.suppress(pa.ArrowException):
        is_naive_time = pa.types.is_date(values) or (pa.types.is_timestamp(values) and values.tz is None)
        return (text.cast(pa.timestamp("us", "UTC")) if is_naive_time else text).cast(values)
    return text


def _as_pandas(table: pa.Table, dtypes: Mapping[str, Any]) -> Any:
    import pandas as pd

    frame = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    for name, dtype in dtypes.items():
        if frame[name].dtype != dtype:
            with contextlib.suppress(TypeError, ValueError):
                frame[name] = frame[name].astype(dtype)
    return frame
