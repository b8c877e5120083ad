from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

# Scores are ranked in bands of this width, so that no one task sorts them all.
_BAND = 0.01


def ranked(scored: DataFrame) -> DataFrame:
    """Fills `rank` from `exact_score`. Ties go by object and time, as on one machine."""
    banded = scored.withColumn("_band", F.floor(F.col("exact_score") / _BAND))
    has_score = F.col("exact_score").isNotNull()
    bands = sorted(banded.where(has_score).groupBy("_band").count().collect(), reverse=True)
    offsets, before = [], 0
    for band, trips in bands:
        offsets.append((band, before))
        before += trips
    above = scored.sparkSession.createDataFrame(offsets, "_band long, _above long")
    ties = [F.octet_length("object"), F.col("object"), F.octet_length("trip"), F.col("trip")]
    place = F.row_number().over(Window.partitionBy("_band").orderBy(F.desc("exact_score"), *ties))
    with_rank = banded.join(F.broadcast(above), "_band").withColumn("rank", F.col("_above") + place)
    return scored.where(~has_score).unionByName(with_rank.drop("_band", "_above")).drop("exact_score")
