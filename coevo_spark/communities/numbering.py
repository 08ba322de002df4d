"""Numbers communities that are not in the driver's memory."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up


def numbered(members: DataFrame, least_size: int) -> DataFrame:
    """From distinct (label, node) to (community, label, node).

    Communities count from 0 by falling size, then by their sorted lists of ids.
    """
    groups = members.groupBy("label").agg(F.count("*").alias("size"), F.min("node").alias("first"))
    groups = groups.where(F.col("size") >= least_size)
    # Whole lists are needed only to break ties, which spares the giant community one.
    alike = F.count("*").over(Window.partitionBy("size", "first"))
    tied = groups.withColumn("alike", alike).where("alike > 1").select("label")
    lists = (
        members.join(tied, "label", "left_semi")
        .groupBy("label")
        .agg(F.array_join(F.sort_array(F.collect_list("node")), "\0").alias("ids"))
    )
    order = Window.partitionBy(F.lit(0)).orderBy(F.desc("size"), "first", "ids", "label")
    numbers = groups.join(lists, "label", "left").select(
        "label", (F.row_number().over(order) - 1).alias("community")
    )
    return look_up(members, numbers, "label")
