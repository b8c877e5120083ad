"""All that a run has made, besides its main table."""

import html
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

Frame = TypeVar("Frame")


@dataclass(frozen=True)
class Report:
    """The map page. A notebook shows it, and it needs no network."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replaces the file at once."""
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".trodden-") as folder:
            scratch = Path(folder, "report.html")
            scratch.write_text(self.html, encoding="utf-8")
            scratch.replace(target)

    def _repr_html_(self) -> str:
        frame = 'title="Trodden" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


@dataclass(frozen=True)
class Details(Generic[Frame]):
    table: Frame = field(repr=False)
    """What the plain call returns."""
    summary: dict[str, Any]
    """Where every row went, and every parameter that was used."""
    tables: Mapping[str, Frame] = field(repr=False)
    """The other tables, by the names of their options, such as `by_object`."""
    notes: list[str] = field(repr=False)
    """What the command line would have printed."""

    _page: str | None = field(repr=False)

    @property
    def report(self) -> Report:
        """The map of `outliers`, `corridors` and `routes`."""
        if not self._page:
            raise AttributeError("only outliers, corridors and routes have a report")
        return Report(self._page)

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self._page else None
