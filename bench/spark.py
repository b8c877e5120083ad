"""`trodden.spark` beside a local run, on two executors of one core and 1 GiB each."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

import trodden as local
import trodden.spark as spread

from .corridors import NEW_YORK, judgement
from .harness import SAN_FRANCISCO, WORK, cached, cost_of, output, print_table, trodden


@contextmanager
def cluster() -> Iterator[SparkSession]:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.driver.host", "127.0.0.1")
    builder = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
    with builder.config("spark.driver.memory", "2g").getOrCreate() as spark:
        yield spark


def same_results() -> None:
    expected = local.outliers(SAN_FRANCISCO).drop_columns("geometry").sort_by("trip")
    with cluster() as spark:
        rows = []
        for partitions in (1, 13):
            spark.conf.set("spark.sql.shuffle.partitions", partitions)
            found = spread.outliers(spark.read.parquet(str(SAN_FRANCISCO)).repartition(partitions))
            rows.append([partitions, found.drop("geometry").toArrow().sort_by("trip").equals(expected)])
        print_table(["Partitions", "Every cell equals the local run's"], rows)
        lanes = spread.corridors.details(spark.read.csv(str(NEW_YORK), header=True).repartition(5))
        tables = {"Local": local.corridors(NEW_YORK), "Spark": lanes.table.toArrow()}
    figures = {
        name: judgement(as_geojson(table), lanes.summary["parameters"]["radius_m"])
        for name, table in tables.items()
    }
    print()
    print_table(["Run", *figures["Local"]], ([name, *row.values()] for name, row in figures.items()))


def as_geojson(table: pa.Table) -> Path:
    import shapely

    shapes = shapely.to_geojson(shapely.from_wkb(table["geometry"].to_pylist()))
    features = [{"type": "Feature", "properties": {}, "geometry": json.loads(shape)} for shape in shapes]
    (WORK / "corridors.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return WORK / "corridors.geojson"


def simulate(fares: int, path: Path) -> None:
    output(trodden("simulate", "--trips", fares, "--objects", fares // 200, "-o", path))


def shuffled_bytes(spark: SparkSession) -> int:
    executors = spark.sparkContext._jsc.sc().statusStore().executorList(True)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))


def scaling() -> None:
    paths = [cached(f"fleet-{fares}.parquet", partial(simulate, fares)) for fares in (110_000, 1_100_000)]
    rows = []
    with cluster() as spark:
        spark.conf.set("spark.sql.shuffle.partitions", 16)
        spread.trips(spark.read.parquet(str(paths[0])).limit(100_000))
        for command in ("outliers", "corridors"):
            for path in paths:
                started, before = time.perf_counter(), shuffled_bytes(spark)
                run = getattr(spread, command).details(spark.read.parquet(str(path)))
                seconds, fixes = time.perf_counter() - started, run.summary["rows_read"]
                run.table.unpersist()
                alone = cost_of(trodden(command, path, "-o", WORK / "result.parquet"))
                per_fix = [
                    f"{size / fixes:.0f}" for size in (shuffled_bytes(spark) - before, alone.peak_mib * 2**20)
                ]
                rows.append(
                    [
                        f"`{command}`",
                        f"{fixes:,}",
                        f"{seconds:.0f} s",
                        f"{alone.seconds:.1f} s",
                        f"{seconds / alone.seconds:.1f}",
                        *per_fix,
                    ]
                )
    print_table(
        ["Call", "Fixes", "Spark", "Local", "Ratio", "Bytes shuffled a fix", "Local bytes a fix"], rows
    )
