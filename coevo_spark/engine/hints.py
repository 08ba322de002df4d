"""Plans that suit each engine. They change how fast a result comes, never the result."""

from pyspark.sql import DataFrame, GroupedData
from pyspark.sql import functions as F

from coevo_spark.engine import embedded
from coevo_spark.engine.machine import cores

# Enough that each one's hash table or sort stays in the processor's cache.
_PARTITIONS = 32


def in_many_groups(frame: DataFrame, *keys: str) -> GroupedData:
    """`groupBy` for millions of groups.

    The embedded engine then skips its partial aggregation, which would shrink nothing. No filter
    is pushed below this, so take `Engine.slices` of the input.
    """
    if embedded.is_embedded(frame.sparkSession):
        frame = frame.repartition(max(_PARTITIONS, cores()), *keys)
    return frame.groupBy(*keys)


def arranged(frame: DataFrame, partition: str, order: str) -> DataFrame:
    """For a partitioned write: one file each, in order. Both columns are ints."""
    if not embedded.is_embedded(frame.sparkSession):
        return frame.repartition(partition).sortWithinPartitions(partition, order)
    # One key sorts faster than two, but Spark would sort again by partition.
    key = F.expr(f"{partition} * {2**32}L + {order}")
    return frame.repartition(max(_PARTITIONS, cores()), partition).sortWithinPartitions(key)


def for_short_python_steps(frame: DataFrame) -> DataFrame:
    """Before a `mapInArrow` that works on many small arrays.

    The embedded engine runs Python on threads of one process. These would hand the interpreter's
    lock to one another at every step, and take three times as long as one alone.
    """
    return frame.coalesce(1) if embedded.is_embedded(frame.sparkSession) else frame
