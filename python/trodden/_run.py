"""Runs a command on paths or tables."""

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
from ._results import Restorer
from ._values import as_settings

_LOG = logging.getLogger("trodden")


@dataclass(frozen=True)
class Run:
    products: _native.Products
    restorer: Restorer

    @classmethod
    def of(cls, command: str, data: Any, options: Mapping[str, Any]) -> "Run":
        options = {name: value for name, value in options.items() if value is not None}
        threads = options.pop("threads", None)
        if not is_path(options.get("model", "")) and not isinstance(options["model"], _native.Model):
            raise TypeError("model= takes the path of a model file; a TripDetector has explain()")
        named = _named(data)
        if all(is_path(one) for one in named.values()):
            paths = [os.fspath(Path(one).expanduser()) for one in named.values()]
            return cls._told(
                _native.call(command, as_settings(options), paths, [], threads), Shape(), options
            )
        inputs = {name: as_input(one, options) for name, one in named.items()}
        first = next(iter(inputs.values()))
        options = first.options | options
        tables = [(name, one.table) for name, one in inputs.items()]
        return cls._told(
            _native.call(command, as_settings(options), [], tables, threads), first.shape, options
        )

    @classmethod
    def of_simulation(cls, options: dict[str, Any]) -> "Run":
        threads = options.pop("threads", None)
        return cls._told(_native.simulate(as_settings(options), threads), Shape(), options)

    @classmethod
    def _told(cls, products: _native.Products, shape: Shape, options: Mapping[str, Any]) -> "Run":
        for note in products.notes:
            _LOG.info(note)
        for warning in products.warnings:
            warnings.warn(warning, stacklevel=4)
        return cls(products, Restorer(shape, products.roles, options, products.is_planar))

    def table(self) -> Any:
        return self.restorer.frame(self.products.tables["output"])

    def details(self) -> Details[Any]:
        tables = {name: self.restorer.frame(batches) for name, batches in self.products.tables.items()}
        summary = json.loads(self.products.summary)
        return Details(tables.pop("output"), summary, tables, self.products.notes, self.products.page)


def _named(data: Any) -> dict[str, Any]:
    """The inputs, of which there may be a list."""
    if isinstance(data, list | tuple) and not is_lines(data) and not is_records(data):
        return {f"table {number}": one for number, one in enumerate(data, 1)}
    return {"the table": data}
