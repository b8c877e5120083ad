import functools
import warnings
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, Unpack

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import _options
from .._details import Details
from .._values import check_keywords
from ._ranks import ranked
from ._run import Run

Options = ParamSpec("Options")
Outcome = tuple[DataFrame, dict[str, Any]]


class Command(Generic[Options]):
    """Calling it gives the table, and `details` also the account of every row."""

    def __init__(self, run: Callable[Concatenate[DataFrame, Options], Outcome]) -> None:
        self._run = run
        functools.update_wrapper(self, run)

    def __call__(self, fixes: DataFrame, *args: Options.args, **options: Options.kwargs) -> DataFrame:
        return self.details(fixes, *args, **options).table

    def details(self, fixes: DataFrame, *args: Options.args, **options: Options.kwargs) -> Details[DataFrame]:
        table, summary = self._run(fixes, *args, **options)
        return Details(table, summary, {}, [], None)


def _checked(run: Run) -> dict[str, Any]:
    """The summary, unless it shows that the rows made no sense."""
    for warning in run.job.review():
        warnings.warn(warning, stacklevel=5)
    return run.summary()


@Command
def trips(fixes: DataFrame, **options: Unpack[_options.Cutting]) -> Outcome:
    """Cleans the fixes and cuts them into trips. There is a row for each trip."""
    check_keywords(options, _options.Cutting)
    with Run(fixes, options) as run:
        cut = run.keep(run.step("Cut", run.fixes_by_object()))
        run.conclude(cut, "CountTrips")
        summary = _checked(run)
        return run.result(run.step("List", cut)), summary


@Command
def outliers(fixes: DataFrame, **options: Unpack[_options.Scoring]) -> Outcome:
    """Ranks the trips by how unusual they are, and says why. There is a row for each trip."""
    check_keywords(options, _options.Scoring)
    has_model, top = options.get("model") is not None, options.get("top")
    with Run(fixes, options) as run:
        parcels = run.keep(run.step("Cut", run.fixes_by_object()))
        run.conclude(parcels, "CountTrips" if has_model else "SampleEnds")
        _checked(run)
        if not has_model:
            run.conclude(parcels, "CountGroups")
            parcels = run.keep(run.shuffled(run.step("Regroup", parcels)))
            run.conclude(parcels, "SampleScores")
        if top is not None:
            scores = run.step("Score", parcels).select("exact_score").dropna()
            first_left = scores.orderBy(F.desc("exact_score")).offset(top).first()
            run.job = run.job.with_threshold(first_left[0] if first_left else float("-inf"))
        result, summary = run.result(ranked(run.keep(run.step("Score", parcels)))), run.summary()
        counts = result.select(F.count("score").alias("scored"), F.count_if("flagged").alias("flagged"))
        summary["parameters"]["top"] = top
        return result, summary | counts.collect()[0].asDict()


@Command
def corridors(fixes: DataFrame, **options: Unpack[_options.Summing]) -> Outcome:
    """Finds the corridors that many objects travel. There is a row for each."""
    check_keywords(options, _options.Summing)
    with Run(fixes, options, wants_corridors=True) as run:
        run.conclude(run.shuffled(run.step("Segment", run.fixes_by_object())), "Cluster")
        summary = _checked(run)
        return run.result(
            fixes.sparkSession.createDataFrame(pa.Table.from_batches(run.job.corridors()))
        ), summary
