"""Runs a command of the command line on paths or tables."""

import json
import logging
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._details import Details
from ._inputs import Shape, as_input, is_lines, is_path, is_records
from ._options import as_arguments
from ._results import Restorer

# A path that starts with this names something in memory.
MEMORY = "\0"
NO_INPUT = object()
_LOG = logging.getLogger("trodden")


@dataclass(frozen=True)
class Run:
    products: _native.Products
    restorer: Restorer

    @classmethod
    def of(
        cls, command: str, data: Any, options: Mapping[str, Any], model: _native.Model | None = None
    ) -> "Run":
        """An option that is `MEMORY` gets its own name there."""
        options = {name: value for name, value in options.items() if value is not None}
        named = _named(data)
        if all(is_path(one) for one in named.values()):
            paths, tables, shape = [os.fspath(Path(one).expanduser()) for one in named.values()], [], Shape()
        else:
            inputs = {name: as_input(one, options) for name, one in named.items()}
            first = next(iter(inputs.values()))
            paths, tables = (
                [MEMORY + name for name in inputs],
                [(name, one.table) for name, one in inputs.items()],
            )
            options, shape = first.options | options, first.shape
        if model is None and not is_path(options.get("model", "")):
            raise TypeError("model= takes the path of a model file; a TripDetector has explain()")

        def call(zone: str | None) -> _native.Products:
            spelled = {name: MEMORY + name if value is MEMORY else value for name, value in options.items()}
            return _native.call(
                [command, *as_arguments({"timezone": zone} | spelled), "--", *paths], tables, model
            )

        # Hours, and times with no offset, are meant in the zone of the fixes.
        # Only the run shows which column that is.
        zones = (shape.zone(name) for name in [options.get("time"), *shape.table.column_names])
        zone = next(filter(None, zones), None)
        products = call(zone)
        if "timezone" not in options and shape.zone(products.roles.get("time")) != zone:
            products = call(shape.zone(products.roles.get("time")))
        for note in products.notes:
            _LOG.info(note)
        for warning in products.warnings:
            warnings.warn(warning, stacklevel=3)
        return cls(products, Restorer(shape, products.roles, options, products.is_planar))

    def table(self) -> Any:
        return self.restorer.frame(self.products.tables["output"])

    def details(self) -> Details[Any]:
        tables = {name: self.restorer.frame(batches) for name, batches in self.products.tables.items()}
        texts, path = self.products.texts, self.restorer.options.get("report")
        page = texts.get("report") or (path and Path(path).read_text(encoding="utf-8"))
        summary = json.loads(texts.get("summary", "{}"))
        return Details(tables.pop("output"), summary, tables, self.products.notes, page)


def _named(data: Any) -> dict[str, Any]:
    """The inputs, of which there may be a list."""
    if data is NO_INPUT:
        return {}
    if isinstance(data, list | tuple) and not is_lines(data) and not is_records(data):
        return {f"table {number}": one for number, one in enumerate(data, 1)}
    return {"the table": data}
