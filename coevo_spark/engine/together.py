"""Several small queries as one, since each has a fixed cost on Apache Spark."""

from collections.abc import Sequence

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.engine.engine import Engine
from coevo_spark.engine.frames import union


def collect_each(engine: Engine, frames: Sequence[DataFrame]) -> list[list[Row]]:
    """The rows of each frame. All have the same columns, and gain a last one, `frame`."""
    numbered = (frame.withColumn("frame", F.lit(index)) for index, frame in enumerate(frames))
    found: list[list[Row]] = [[] for _ in frames]
    for row in engine.collect(union(numbered)):
        found[row.frame].append(row)
    return found
