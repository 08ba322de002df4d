"""Which pairs are hidden together."""

from pyspark.sql import Column
from pyspark.sql import functions as F


def tenth_of_pair(seed: int) -> Column:
    """From 0 to 9, by the text in `src_id` and `dst_id`, in either order, and the seed alone.

    So a pair is hidden in all relations at once. Otherwise a trade along a trust link would lie
    inside a community of trust by construction.

    >>> edges.withColumn("tenth", tenth_of_pair(study.seed))
    """
    ends = "src_id", "dst_id"
    text = F.concat_ws(" ", F.lit(str(seed)), F.least(*ends), F.greatest(*ends))
    number = F.conv(F.substring(F.md5(text.cast("binary")), 1, 8), 16, 10).cast("long")
    return (number % 10).cast("int")
