"""`trodden.spark` on real PySpark, against the local calls."""

import os
import sys
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from conftest import DATA, needs_real_data
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from test_docs import blocks

import trodden
import trodden.spark


@contextmanager
def session(master):
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "3",
    }
    with SparkSession.builder.master(master).config(map=settings).getOrCreate() as spark:
        yield spark


def assert_same(distributed, local):
    found, keys = distributed.toArrow(), [("object", "ascending"), ("trip", "ascending")]
    assert found.column_names == local.column_names
    assert found.cast(local.schema).sort_by(keys).equals(local.sort_by(keys))


class TestOnThreads:
    @pytest.fixture(scope="class")
    @classmethod
    def spark(cls):
        # A task may fail once.
        with session("local[2,2]") as spark:
            yield spark

    def test_trips_are_the_local_ones_with_their_types_and_a_retry_counts_no_row_twice(
        self, spark, fleet, tmp_path
    ):
        frame = fleet.to_pandas().drop(columns="occupied")
        frame["object"] = frame["object"].str[4:].astype("int32")
        frame["time"] = pd.to_datetime(frame["time"], unit="s").astype("datetime64[us]")
        frame["depot"] = frame["object"] % 2
        frame.loc[::1000, "lat"] = None
        table = pa.Table.from_pandas(frame)
        fixes = spark.createDataFrame(
            table, "object int, time timestamp_ntz, lon double, lat double, depot int"
        )

        def fail_once(batches):
            yield from batches
            if (TaskContext.get().partitionId(), TaskContext.get().attemptNumber()) == (3, 0):
                (tmp_path / "failed").touch()
                raise RuntimeError("this task fails on purpose")

        options = {"stop": "2min", "keep": "my.depot", "timezone": "Asia/Tokyo"}
        found = trodden.spark.trips.details(
            fixes.repartition(5).mapInArrow(fail_once, fixes.schema).withColumnRenamed("depot", "my.depot"),
            **options,
        )
        local = trodden.trips.details(table.rename_columns({"depot": "my.depot"}), **options)
        assert_same(found.table, local.table)
        assert found.table.dtypes[1:3] == [("object", "int"), ("start_time", "timestamp_ntz")]
        assert (tmp_path / "failed").exists()
        assert found.summary == local.summary

    def test_options_and_a_model_give_the_local_verdicts(self, spark, fleet, tmp_path):
        fixes, model = spark.createDataFrame(fleet).repartition(4), tmp_path / "fleet.model"
        options = {"within": "weekday", "either_direction": True, "top": 20}
        local = trodden.outliers.details(fleet, save_model=model, **options)
        found = trodden.spark.outliers.details(fixes, **options)
        assert_same(found.table, local.table)
        assert found.summary == local.summary

        today = trodden.simulate(trips=100, objects=7, stands=3)
        assert_same(
            trodden.spark.outliers(spark.createDataFrame(today), model=model),
            trodden.outliers(today, model=model),
        )

    def test_untimed_rows_keep_their_order(self, spark, fleet):
        lines = trodden.inject(fleet).select(["object", "lon", "lat"])
        assert_same(trodden.spark.trips(spark.createDataFrame(lines)), trodden.trips(lines))

    def test_the_example_of_the_docs(self, spark, fleet, tmp_path):
        pq.write_table(fleet, tmp_path / "fixes.parquet")
        [example] = blocks("docs/scale.md", "python")
        exec(example.replace("s3a://fleet", str(tmp_path)), {})
        assert spark.read.parquet(str(tmp_path / "trips")).count() == 400

    def test_what_cannot_be_used_is_refused_on_the_driver(self, spark, fleet):
        fixes = spark.createDataFrame(fleet.slice(0, 500))
        with pytest.raises(trodden.InputError, match="lon="):
            trodden.spark.trips(fixes.drop("lon"))
        with pytest.raises(TypeError, match="detector="):
            trodden.spark.outliers(fixes, detector="lof")
        with pytest.raises(trodden.InputError, match="inactive"):
            trodden.spark.trips(fixes.withColumn("occupied", F.lit(0)))

    @needs_real_data
    def test_san_francisco_has_the_local_trips_scores_and_flags(self, spark):
        path = DATA / "taxis/san-francisco.parquet"
        found, local = (
            trodden.spark.outliers.details(spark.read.parquet(str(path))),
            trodden.outliers.details(path),
        )
        assert_same(found.table.drop("geometry"), local.table.drop_columns("geometry"))
        assert found.summary == local.summary


def test_both_engines_on_separate_executors(fleet):
    with session("local-cluster[2,1,1024]") as spark:
        fixes = spark.createDataFrame(fleet).repartition(7)
        assert_same(trodden.spark.outliers(fixes), trodden.outliers(fleet))
        found, local = trodden.spark.corridors.details(fixes), trodden.corridors.details(fleet)
        lanes = found.table.toArrow()
    assert lanes.column_names == local.table.column_names
    assert pc.sum(lanes["length_m"]).as_py() == pytest.approx(
        pc.sum(local.table["length_m"]).as_py(), rel=0.02
    )
    for name in ("rows_used", "rows_dropped", "segments", "parameters"):
        assert found.summary[name] == local.summary[name]
