"""The table `internal_links`: who is linked to whom inside each community."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.relations import RelationInfo


def internal_links(relation: RelationInfo, inside: DataFrame) -> DataFrame:
    """id, relation, period, src, dst, links, with the ends as text ids."""
    src, dst = "src_id", "dst_id"
    if not relation.directed:
        src, dst = "least(src_id, dst_id)", "greatest(src_id, dst_id)"
    named = inside.selectExpr("id", "period", f"{src} AS src", f"{dst} AS dst", "links")
    return named.withColumn("relation", F.lit(relation.name))


def net_changes(inside: DataFrame, periods: int) -> DataFrame:
    """A tie that started and ended before its two people were members leaves no row."""
    by_pair = in_many_groups(
        inside.where(f"period < {periods}"), "id", "period", "src_id", "dst_id"
    )
    return by_pair.agg(F.sum("links").alias("links")).where("links != 0")
