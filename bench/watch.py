"""The speed, memory, restarts and alerts of `trodden watch`."""

import io
import json
import random
import shutil
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

import polars as pl

from .corridors import BASELINE_SETTINGS, NEW_YORK
from .harness import (
    SAN_FRANCISCO,
    WORK,
    Command,
    baseline,
    cached,
    cost_of,
    output,
    print_table,
    san_francisco_csv,
    side_by_side,
    table_of,
    trodden,
)

STATE = WORK / "state"


def in_time_order() -> Path:
    return cached("san-francisco-feed.csv", pl.scan_parquet(SAN_FRANCISCO).sort("time").sink_csv)


def simulation(fares: int) -> Command:
    return trodden("simulate", "--trips", fares, "--objects", 1000, "--shift", 20)


def simulated_feed() -> Path:
    return cached("feed.csv", lambda path: output([*simulation(110_000), "-o", str(path)]))


def from_scratch(*arguments: object) -> Command:
    """A watch with checkpoints, and none to start from."""
    script = 'rm -rf "$0" && exec "$@" --state "$0"'
    return ["sh", "-c", script, str(STATE), *trodden("watch", *arguments)]


def speed() -> None:
    feed, fleet = in_time_order(), simulated_feed()
    runs = {
        "San Francisco, baseline": (feed, baseline("micro_clusters.py", san_francisco_csv(), 200, 86_400)),
        "The same settings, no alerts": (
            feed,
            from_scratch(feed, *BASELINE_SETTINGS, "--no-corridor-alerts"),
        ),
        "The same settings": (feed, from_scratch(feed, *BASELINE_SETTINGS)),
        "Default settings": (feed, from_scratch(feed)),
        "Simulated, default settings": (fleet, from_scratch(fleet)),
    }
    costs, rows = side_by_side([command for _, command in runs.values()], rounds=1), []
    rates = [
        pl.scan_csv(path).select(pl.len()).collect().item() / cost.seconds
        for (path, _), cost in zip(runs.values(), costs, strict=True)
    ]
    for name, cost, rate in zip(runs, costs, rates, strict=True):
        rows.append([name, *cost.cells(), f"{rate:,.0f}", f"{rate / rates[0]:.1f}"])
    print_table(["Run", "Time", "Peak memory", "Fixes a second", "Times the baseline's"], rows)


def memory() -> None:
    rows, summary = [], WORK / "summary.json"
    for fares in (110_000, 1_100_000):
        with subprocess.Popen(simulation(fares), stdout=subprocess.PIPE) as source:
            cost = cost_of(from_scratch("-", "--summary", summary), source.stdout)
        counts = json.loads(summary.read_text())
        rows.append(
            [
                f"{counts['rows_read']:,}",
                f"{counts['merged']:,}",
                *cost.cells(),
                f"{counts['rows_read'] / cost.seconds:,.0f}",
            ]
        )
    print_table(["Fixes", "Merged for the cap", "Time", "Peak memory", "Fixes a second"], rows)


def queries() -> None:
    rows = []
    for name, feed in {"Simulated": simulated_feed(), "San Francisco": in_time_order()}.items():
        command = [word for word in trodden("watch", feed, "--serve", 0) if word != "--quiet"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:
            assert watch.stderr
            address, seconds = watch.stderr.readline().split()[-1], []
            try:
                while True:
                    metrics = urllib.request.urlopen(f"{address}metrics").read().decode()
                    if float(metrics.split("\ntrodden_micro_clusters ")[1].split()[0]) > 87_000:
                        started = time.perf_counter()
                        urllib.request.urlopen(f"{address}corridors").read()
                        seconds.append(time.perf_counter() - started)
                    time.sleep(1 if seconds else 0.1)
            except OSError:
                rows.append(
                    [name, len(seconds), f"{statistics.median(seconds):.2f} s", f"{max(seconds):.2f} s"]
                )
    print_table(["Feed", "Queries", "Median", "Slowest"], rows)


def kills() -> None:
    def run(name: str, *more: object) -> Command:
        return trodden(
            "watch",
            simulated_feed(),
            "-o",
            WORK / f"{name}.geojson",
            "--summary",
            WORK / f"{name}.json",
            *more,
        )

    shutil.rmtree(STATE, ignore_errors=True)
    whole, broken = output(run("whole")), run("broken", "--state", STATE, "--checkpoint-every", "0.05s")
    alerts, killed, moments = b"", 0, random.Random(1)
    while killed < 50:
        with subprocess.Popen(broken, stdout=subprocess.PIPE) as watch:
            time.sleep(moments.uniform(0, 0.4))
            killed += watch.poll() is None
            watch.kill()
            alerts += watch.communicate()[0]
    progress = subprocess.run([word for word in broken if word != "--quiet"], capture_output=True, check=True)
    same = [
        (WORK / f"whole.{kind}").read_bytes() == (WORK / f"broken.{kind}").read_bytes()
        for kind in ("geojson", "json")
    ]
    same.append(set((alerts + progress.stdout).splitlines()) == set(whole.splitlines()))
    print_table(["Kills", "Same corridors", "Same counts", "Same alerts"], [[killed, *same]])
    print(f"\n{progress.stderr.decode().splitlines()[0]}")


def alerted_trips(feed: Path, *options: object) -> pl.DataFrame:
    """Each trip, and whether an alert was out before it ended. An alert waits for the lateness."""
    summary = WORK / "summary.json"
    alerts = pl.read_ndjson(io.BytesIO(output(trodden("watch", feed, "--summary", summary, *options))))
    lateness = pl.duration(seconds=json.loads(summary.read_text())["parameters"]["lateness_s"])
    start, end, at = (
        pl.col(name).str.to_datetime(time_zone="UTC") for name in ("start_time", "end_time", "time")
    )
    trips = table_of(trodden("trips", feed)).with_columns(pl.col("object").cast(str), start, end)
    raised = trips.join(alerts.select("object", at), on="object").filter(
        pl.col("time").is_between("start_time", "end_time")
    )
    in_time = raised.filter(pl.col("time") + lateness < pl.col("end_time"))
    return trips.with_columns(
        alerted=pl.col("trip").is_in(raised["trip"].implode()),
        in_time=pl.col("trip").is_in(in_time["trip"].implode()),
    )


def alerts() -> None:
    feed, labels, rows = WORK / "alerts.csv", WORK / "labels.csv", []
    for seed in (1, 2, 3):
        output(trodden("simulate", "--seed", seed, "-o", feed, "--labels", labels))
        trips = alerted_trips(feed).join(pl.read_csv(labels), on="trip")
        rows.append(
            [
                f"Simulated, seed {seed}",
                len(trips),
                trips.filter(kind="detour")["in_time"].mean(),
                trips.filter(kind="plain")["alerted"].mean(),
            ]
        )
    ships = pl.read_csv(NEW_YORK)
    ships.sort(ships.columns[1], maintain_order=True).write_csv(feed)
    for name, path in {"New York": feed, "San Francisco": in_time_order()}.items():
        trips = alerted_trips(path)
        rows.append([name, len(trips), "", trips["alerted"].mean()])
    print_table(
        ["Feed", "Trips", "Detours with an alert before their end", "Other trips with an alert"], rows
    )
