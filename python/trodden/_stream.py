"""Corridors from fixes that come one at a time, or a table at a time."""

import json
import warnings
from collections.abc import Mapping
from typing import Any, Unpack

import pyarrow as pa

from . import _native, _options
from ._inputs import HEAD_ROWS, Shape, as_input, copy_of_head, table_of_records
from ._results import Restorer
from ._values import as_settings, check_keywords

# Single fixes are handed over in batches, which changes no result.
_BATCH_ROWS = 4096


class StreamClusterer:
    """A bounded summary of movement, in the manner of river. It pickles.

    It is the engine of `trodden watch`, and takes its options. Parameters that are not given are derived
    from the first fixes.
    """

    _warned_of: frozenset[str] = frozenset()

    def __init__(self, **options: Unpack[_options.Streaming]) -> None:
        check_keywords(options, _options.Streaming)
        _native.Clusterer.check(as_settings(options))
        self.options = options
        self._engine: _native.Clusterer | None = None
        self._shape = Shape()
        self._rows: list[dict[str, Any]] = []

    def learn_one(self, x: Mapping[str, Any]) -> None:
        """Takes one fix, such as `{"object": "a", "time": 1700000000, "lon": 9.1, "lat": 48.7}`."""
        self._rows.append(dict(x))
        if len(self._rows) >= (_BATCH_ROWS if self._engine else HEAD_ROWS):
            self._flush()

    def learn_many(self, X: Any) -> None:
        """Takes a table of any kind, with its rows in any order."""
        self._flush()
        rows = as_input(X, self.options)
        if rows.table.num_rows:
            self._learn(rows.table, rows.options, sort=True)
            self._shape = rows.shape.without_rows()

    def corridors(self, **options: Unpack[_options.Drawing]) -> Any:
        """The corridors of all fixes so far, as the kind of table that it last learned from."""
        engine, (batches, is_planar, _) = self._draw(options)
        return Restorer(self._shape, engine.roles, self.options, is_planar).frame(batches)

    def summary(self) -> dict[str, Any]:
        """Where every row went, and every parameter."""
        return dict(json.loads(self._draw({})[1][2]))

    def _draw(
        self, options: _options.Drawing
    ) -> tuple[_native.Clusterer, tuple[list[pa.RecordBatch], bool, str]]:
        check_keywords(options, _options.Drawing)
        self._flush()
        if self._engine is None:
            raise ValueError("it has learned no fix yet")
        return self._engine, self._engine.corridors(as_settings(options))

    def _learn(self, rows: pa.Table, told: Mapping[str, object], *, sort: bool) -> None:
        if self._engine is None:
            self._engine = _native.Clusterer(as_settings({**told, **self.options}), copy_of_head(rows))
        for topic, warning in self._engine.learn(rows, sort):
            if topic not in self._warned_of:
                self._warned_of |= {topic}
                warnings.warn(warning, stacklevel=3)

    def _flush(self) -> None:
        rows, self._rows = self._rows, []
        if rows:
            names = self._engine.columns if self._engine else {name: None for row in rows for name in row}
            table = table_of_records(rows, names)
            if self._engine is None:
                self._shape = Shape("pyarrow", table).without_rows()
            self._learn(table, {}, sort=False)

    def __repr__(self) -> str:
        return f"StreamClusterer({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"
