"""`trips`, `outliers` and `corridors` on Spark: a DataFrame in, and one out.

Each call runs at once, and returns a DataFrame that is persisted on the executors' disks.
"""

try:
    import pyspark  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError("trodden.spark needs PySpark 4: pip install pyspark") from error

from ._commands import corridors, outliers, trips

__all__ = ["corridors", "outliers", "trips"]
