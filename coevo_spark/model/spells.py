"""A state's spells: the runs of periods at whose close a pair is live."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import histories, running_sum, union
from coevo_spark.model.relations import RelationInfo
from coevo_spark.timeline.periods import Periods

SPELLS = "src int, dst int, since int, until int"


def spells(rows: DataFrame, state: RelationInfo, periods: Periods) -> DataFrame:
    """src, dst, since, until: the pair is live at the close of periods since to until - 1.

    `rows` has src, dst and time; and until or revokes if the state has them.
    """
    rows = rows.withColumn("period", F.expr(periods.index_sql("time")))
    rows = rows.where(f"period < {len(periods)}")
    if state.has_actions:
        return _spells(_turns_by_actions(rows, len(periods)))
    until = F.expr(periods.index_sql("until")) if state.has_until else F.lit(len(periods))
    spans = rows.select("src", "dst", F.col("period").alias("since"), until.alias("until"))
    return merged(spans, state, len(periods))


def merged(spans: DataFrame, state: RelationInfo, never: int) -> DataFrame:
    """The spans, with those of a pair joined where they touch or overlap."""
    if state.can_end:
        return _spells(_turns_by_spans(spans))
    first = spans.groupBy("src", "dst").agg(F.min("since").alias("since"))
    return first.withColumn("until", F.lit(never))


def changes(spans: DataFrame) -> DataFrame:
    """src, dst, period, links: +1 where a pair becomes live, and -1 where it ceases to be."""
    return union(
        spans.selectExpr("src", "dst", f"{edge} AS period", f"{step} AS links")
        for edge, step in (("since", 1), ("until", -1))
    )


def _turns_by_actions(rows: DataFrame, never: int) -> DataFrame:
    # Doubling the time makes room for the rule that a revocation wins at equal times.
    actions = rows.selectExpr("src", "dst", "period", "time * 2 + CAST(revokes AS INT) AS latest")
    last = rows.selectExpr("src", "dst", f"{never} AS period", "1L AS latest")
    states = (
        union([actions, last])
        .groupBy("src", "dst", "period")
        .agg(F.expr("max(latest) % 2 = 0 AS live"))
    )
    before = F.coalesce(F.lag("live").over(histories("src", "dst")), F.lit(False))
    return states.withColumn("before", before).where("live != before")


def _turns_by_spans(spans: DataFrame) -> DataFrame:
    steps = changes(spans.where("until > since")).groupBy("src", "dst", "period")
    net = steps.agg(F.sum("links").alias("links"))
    counted = net.withColumn("open", running_sum("links", histories("src", "dst")))
    return counted.withColumn("live", F.expr("open > 0")).where("live != (open > links)")


def _spells(turns: DataFrame) -> DataFrame:
    """From the periods in which a pair turns `live` or not. Each pair's last turn is to not."""
    until = F.lead("period").over(histories("src", "dst")).alias("until")
    spans = turns.select("src", "dst", "live", F.col("period").alias("since"), until)
    return spans.where("live").drop("live")
