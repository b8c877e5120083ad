"""A call for each command. Each signature only says which keywords there are."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, Unpack, overload

import numpy as np
import pyarrow as pa

from . import _options
from ._details import Details
from ._run import Run
from ._values import Path, check_keywords

Options = ParamSpec("Options")
Frame = TypeVar("Frame")
NotAFrame = Path | Sequence[Path] | Sequence[np.ndarray[Any, Any]]

# The further outputs that `details` has unless the user sends them to a file. All are cheap.
_EXTRAS = {
    "outliers": ("report", "stretches", "by_object"),
    "corridors": ("report",),
    "routes": ("report", "members"),
    "simulate": ("labels", "roads"),
}


def _with_outputs(command: str, options: dict[str, Any], *, for_details: bool) -> dict[str, Any]:
    keywords = getattr(_options, command.title())
    check_keywords(options, keywords)
    for name, value in options.items():
        if value is True and keywords.__annotations__[name] is not bool and not for_details:
            raise TypeError(f"{name}=True is only for the further tables of trodden.{command}.details")
    extras = [name for name in _EXTRAS.get(command, ()) if for_details and options.get(name) is None]
    return options | dict.fromkeys(extras, True)


class Command(Generic[Options]):
    """Calling it gives the main table, and `details` gives all that the run has made."""

    def __init__(self, signature: Callable[Concatenate[Any, Options], None]) -> None:
        self._name = signature.__name__
        functools.update_wrapper(self, signature)

    @overload
    def __call__(self, data: NotAFrame, *_: Options.args, **options: Options.kwargs) -> pa.Table: ...
    @overload
    def __call__(self, data: Frame, *_: Options.args, **options: Options.kwargs) -> Frame: ...
    def __call__(self, data: Any, **options: Any) -> Any:  # type: ignore[misc]
        return Run.of(self._name, data, _with_outputs(self._name, options, for_details=False)).table()

    @overload
    def details(self, data: NotAFrame, *_: Options.args, **options: Options.kwargs) -> Details[pa.Table]: ...
    @overload
    def details(self, data: Frame, *_: Options.args, **options: Options.kwargs) -> Details[Frame]: ...
    def details(self, data: Any, **options: Any) -> Details[Any]:  # type: ignore[misc]
        """The same run, with the account of every row, the map and the other tables."""
        return Run.of(self._name, data, _with_outputs(self._name, options, for_details=True)).details()

    def __reduce__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<trodden.{self._name}>"


@Command
def trips(data: Any, **options: Unpack[_options.Trips]) -> None:
    """Cleans the fixes and cuts them into trips. There is a row for each trip."""


@Command
def outliers(data: Any, **options: Unpack[_options.Outliers]) -> None:
    """Ranks the trips by how unusual they are, and says why. There is a row for each trip."""


@Command
def corridors(data: Any, **options: Unpack[_options.Corridors]) -> None:
    """Finds the corridors that many objects travel. There is a row for each, the busiest first."""


@Command
def features(data: Any, **options: Unpack[_options.Features]) -> None:
    """MiPo's table: a row of numbers for each trip that has a group."""


@Command
def routes(data: Any, **options: Unpack[_options.Routes]) -> None:
    """The distinct routes of each group, with their shares and a typical trip."""


@Command
def classify(data: Any, **options: Unpack[_options.Classify]) -> None:
    """Labels trips from the examples among them: those with a value in the column `label`."""


@Command
def similar(data: Any, **options: Unpack[_options.Similar]) -> None:
    """The trips of its group that are nearest to the trip `to`."""


@Command
def inject(data: Any, **options: Unpack[_options.Inject]) -> None:
    """The fixes of all trips, of which some are altered into labelled outliers."""


@Command
def evaluate(data: Any, **options: Unpack[_options.Evaluate]) -> None:
    """Measures methods on trips whose `label` is 1 for an outlier. Each input is a set of its own."""


class Simulate:
    """The fixes of an invented taxi fleet, as a PyArrow table."""

    def __call__(self, **options: Unpack[_options.Simulate]) -> pa.Table:
        return Run.of_simulation(_with_outputs("simulate", {**options}, for_details=False)).table()

    def details(self, **options: Unpack[_options.Simulate]) -> Details[pa.Table]:
        """The same, with the truth about each fare and the busy roads in `tables`."""
        return Run.of_simulation(_with_outputs("simulate", {**options}, for_details=True)).details()


simulate = Simulate()
