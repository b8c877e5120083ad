import argparse
from collections.abc import Callable

from . import (
    cc_trs,
    corridors,
    deep,
    detectors,
    mipo,
    others,
    outliers,
    python,
    readers,
    reasons,
    shapes,
    spark,
    watch,
)
from .harness import DATA

BENCHMARKS: dict[str, Callable[[], None]] = {
    "routes": outliers.routes,
    "city": outliers.city,
    "outliers-speed": outliers.speed,
    "outliers-scaling": outliers.scaling,
    "reasons": reasons.accuracy,
    "report": reasons.report_cost,
    "harbour": corridors.harbour,
    "roads": corridors.simulated_roads,
    "corridors-speed": corridors.speed,
    "cc-trs": cc_trs.experiments,
    "mipo-tables": mipo.tables,
    "mipo-times": mipo.times,
    "mipo-uses": mipo.uses,
    "detectors": detectors.against_pyod,
    "readers": readers.speed,
    "watch-speed": watch.speed,
    "watch-memory": watch.memory,
    "watch-queries": watch.queries,
    "watch-kills": watch.kills,
    "watch-alerts": watch.alerts,
    "spark-same": spark.same_results,
    "spark-scaling": spark.scaling,
    "shapes": shapes.times,
    "others": others.race,
    "python": python.calls,
    "models": python.halves,
    "mipo-deep": deep.table,
}
SIMULATED_ONLY = {
    "outliers-scaling",
    "roads",
    "mipo-times",
    "mipo-uses",
    "watch-memory",
    "watch-kills",
    "spark-scaling",
    "shapes",
}

parser = argparse.ArgumentParser(prog="bench/run")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
names = parser.parse_args().names or [name for name in BENCHMARKS if name != "mipo-deep"]
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
for name in names:
    print(f"\n## {name}\n", flush=True)
    if DATA.is_dir() or name in SIMULATED_ONLY:
        BENCHMARKS[name]()
    else:
        print(f"Skipped: there is no {DATA}")
