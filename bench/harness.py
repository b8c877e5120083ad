"""Runs programs, times them side by side, and prints Markdown tables."""

import io
import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("TRODDEN_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
WORK = ROOT / "bench" / ".work"
SAN_FRANCISCO = DATA / "taxis" / "san-francisco.parquet"
METRES_PER_DEGREE = 111_195.0

Command = list[str]

WORK.mkdir(exist_ok=True)
os.environ |= {"NUMBA_CACHE_DIR": str(WORK / "numba"), "PYTHONDONTWRITEBYTECODE": "1"}


def best_seconds(work: Callable[[], object], repeat: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeat))


def trodden(*arguments: object) -> Command:
    return [str(ROOT / "target" / "release" / "trodden"), "--quiet", *map(str, arguments)]


def baseline(script: str, *arguments: object) -> Command:
    return [sys.executable, str(SHARED / "baselines" / script), *map(str, arguments)]


def output(command: Command, stdin: IO[bytes] | None = None) -> bytes:
    return subprocess.run(command, check=True, stdin=stdin, stdout=subprocess.PIPE).stdout


def table_of(command: Command) -> pl.DataFrame:
    return pl.read_csv(io.BytesIO(output(command)), infer_schema_length=None)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """A work file that is made only once."""
    path = WORK / name
    if not path.exists():
        make(WORK / f"new-{name}")
        (WORK / f"new-{name}").rename(path)
    return path


def san_francisco_csv() -> Path:
    return cached("san-francisco.csv", lambda path: pl.read_parquet(SAN_FRANCISCO).write_csv(path))


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f} s", f"{self.peak_mib:,.0f} MiB"]


def cost_of(command: Command, stdin: IO[bytes] | None = None) -> Cost:
    # A child's own peak would start from that of this process, so GNU time stands between them.
    report = WORK / "peak-kib"
    started = time.perf_counter()
    output(["/usr/bin/time", "--format=%M", f"--output={report}", *command], stdin)
    return Cost(time.perf_counter() - started, int(report.read_text()) / 1024)


def side_by_side(commands: Sequence[Command], rounds: int = 3) -> list[Cost]:
    """The median cost of each command, taking turns, after a round that warms the caches."""
    turns = [[cost_of(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cost(statistics.median(c.seconds for c in costs), statistics.median(c.peak_mib for c in costs))
        for costs in zip(*turns, strict=True)
    ]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def print_race(contenders: dict[str, Command], rounds: int = 3) -> None:
    """Costs, and their ratios to those of the first contender."""
    costs = side_by_side(list(contenders.values()), rounds)
    first = costs[0]
    rows = (
        [name, *cost.cells(), f"{cost.seconds / first.seconds:.2f}", f"{cost.peak_mib / first.peak_mib:.2f}"]
        for name, cost in zip(contenders, costs, strict=True)
    )
    print_table(["Program", "Time", "Peak memory", "Time ratio", "Memory ratio"], rows)
