"""The table `internal_links`: who is linked to whom inside each community."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up
from coevo_spark.model.relations import RelationInfo


def internal_links(relation: RelationInfo, pairs: DataFrame, shared: DataFrame) -> DataFrame:
    """id, relation, period, src, dst, links, with the ends as text ids."""
    src, dst = "src_id", "dst_id"
    if not relation.directed:
        src, dst = "least(src_id, dst_id)", "greatest(src_id, dst_id)"
    # Of the two, only `pairs` shrinks with a slice by period.
    rows = look_up(shared, pairs, ["src", "dst"])
    named = rows.selectExpr("id", "period", f"{src} AS src", f"{dst} AS dst", "links")
    return named.withColumn("relation", F.lit(relation.name))
