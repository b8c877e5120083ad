"""Moves the parcels of the native workers through Spark. What is in them is none of its business."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import NumericType, TimestampNTZType, TimestampType

from .. import _native
from .._inputs import HEAD_ROWS
from .._results import sources_of
from .._values import as_settings, as_text

_PARCELS = "key long, order long, sequence long, content binary"


def column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def _head_of(fixes: DataFrame) -> pa.Table:
    """The first rows, with their times in the session's zone. Spark hands them over in UTC."""
    head = fixes.limit(HEAD_ROWS).toArrow()
    session_zone = fixes.sparkSession.conf.get("spark.sql.session.timeZone") or "UTC"
    for place, field in enumerate(head.schema):
        if pa.types.is_timestamp(field.type) and field.type.tz:
            zoned = pa.timestamp(field.type.unit, _native.zone_name(session_zone))
            head = head.set_column(place, field.name, head.column(place).cast(zoned))
    return head


class Run:
    """One call. When it ends, all that it has kept is let go, but for its result."""

    def __init__(
        self, fixes: DataFrame, options: Mapping[str, Any], *, wants_corridors: bool = False
    ) -> None:
        if not isinstance(fixes, DataFrame):
            raise TypeError(f"expected a Spark DataFrame, and got {type(fixes).__name__}")
        self._fixes, self._options = (
            fixes,
            {name: value for name, value in options.items() if value is not None},
        )
        self._kept: list[DataFrame] = []
        self._broadcasts: list[Any] = []
        # Executors cannot read the driver's files.
        if "model" in self._options:
            self._options["model"] = _native.Model.load(self._options["model"])
        self.job = _native.Job(as_settings(self._options), wants_corridors, _head_of(fixes))

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        for shared in (*self._kept, *self._broadcasts):
            shared.unpersist()

    def fixes_by_object(self) -> DataFrame:
        """Also derives the parameters."""
        # Spark cannot hand a column with a dot in its name to Python.
        plain = [column(name).alias(f"_{place}") for place, name in enumerate(self.job.columns)]
        parcels = self.keep(self.shuffled(self.step(None, self._fixes.select(*plain))))
        self.conclude(parcels, "CountFixes", "SampleFixes")
        return parcels

    def keep(self, frame: DataFrame) -> DataFrame:
        self._kept.append(frame.persist(StorageLevel.DISK_ONLY))
        return frame

    def shuffled(self, parcels: DataFrame) -> DataFrame:
        return parcels.repartition("key").sortWithinPartitions("key", "order", "sequence")

    def step(self, name: str | None, source: DataFrame, *, concludes: bool = False) -> DataFrame:
        """With no name, it scatters rows."""
        job = source.sparkSession.sparkContext.broadcast(self.job)
        self._broadcasts.append(job)

        def work(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            context = TaskContext.get()
            assert context is not None
            task = job.value.task(name, context.partitionId(), int(context.cpus()))
            names = job.value.columns if name is None else None
            for batch in batches:
                yield from task.push(batch.rename_columns(names) if names else batch)
            yield from [pa.record_batch({"plan": [task.conclude()]})] if concludes else task.finish()

        if name in ("List", "Score"):
            return source.mapInArrow(work, from_arrow_schema(self.job.result_columns(name)[0].schema))
        return source.mapInArrow(work, "plan binary" if concludes else _PARCELS)

    def conclude(self, parcels: DataFrame, *steps: str) -> None:
        """Tallies are rows like any other, so a task that is retried is not counted twice."""
        for name in steps:
            [row] = self.step(name, self.step(name, parcels).repartition(1), concludes=True).collect()
            self.job = self.job.with_plan(bytes(row.plan))

    def summary(self) -> dict[str, Any]:
        return dict(json.loads(self.job.summary()))

    def result(self, frame: DataFrame) -> DataFrame:
        """With ids and times of the types that they had."""
        sources, types = (
            sources_of(self.job.roles, self._options),
            {field.name: field.dataType for field in self._fixes.schema},
        )
        columns = []
        for field in frame.schema:
            values, like = column(field.name), types.get(sources.get(field.name, ""))
            if isinstance(field.dataType, TimestampType) and isinstance(
                self._type_of("time"), TimestampNTZType
            ):
                zone = F.lit(_native.zone_name(as_text(self._options.get("timezone", "UTC"))))
                values = F.convert_timezone(F.current_timezone(), zone, values.cast("timestamp_ntz"))
            elif (
                like is not None
                and field.dataType.typeName() == "string"
                and (isinstance(like, NumericType) or like.typeName() == "boolean")
            ):
                # A trip id that returns gets its start, and is then no number.
                lost = frame.where(values.isNotNull() & values.try_cast(like).isNull())
                values = values.try_cast(like) if field.name != "trip" or lost.isEmpty() else values
            columns.append(values.alias(field.name))
        result = frame.select(*columns).persist(StorageLevel.DISK_ONLY)
        result.count()
        return result

    def _type_of(self, role: str) -> object:
        name = self.job.roles.get(role)
        return name in self._fixes.columns and self._fixes.schema[name or ""].dataType
