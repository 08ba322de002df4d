"""From the rows of the relations to events between unordered pairs."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import histories, rows_sql, running_sum, union, unordered
from coevo_spark.reading.rows import NO_TIME

EVENTS = "kind int, src int, dst int, time long, upward double"
"""src is the lower key. `upward` is 1 if src sent the link, 0 if dst did, and 0.5 if both did."""

_NEVER = -NO_TIME
_UPWARD = "CAST(src < dst AS INT) AS upward"


def link_events(rows: DataFrame, kind: int) -> DataFrame:
    """An activity's row is one event, whatever its weight."""
    return unordered(rows, f"{kind} AS kind", "time", "CAST(src < dst AS DOUBLE) AS upward")


def tie_events(states: Sequence[tuple[DataFrame, int]]) -> DataFrame:
    """The starts and ends of ties. A tie is a pair that is live in either direction.

    Each state comes with the kind of its starts; its ends are of the next kind. A tie without a
    time starts at NO_TIME, which lies before every window.
    """
    spans = union(_spans(rows).withColumn("kind", F.lit(kind)) for rows, kind in states)
    edges = unordered(spans.where("until > time"), "kind", "time", "until", _UPWARD).selectExpr(
        "kind", "src", "dst", "upward", rows_sql("time, step", "time, 1", "until, -1")
    )
    instants = edges.groupBy("kind", "src", "dst", "time").agg(
        F.sum("step").alias("step"), F.expr("(min(upward) + max(upward)) / 2 AS upward")
    )
    # Every span closes, if only at _NEVER, so the sum is back at 0 when the next pair begins.
    live = running_sum("step", histories("src", "dst", "kind", by="time"))
    turns = instants.withColumn("live", live).where("(live > 0) != (live > step)")
    return turns.where(f"time > {NO_TIME}L AND time < {_NEVER}L").selectExpr(
        "kind + CAST(live = 0 AS INT) AS kind", "src", "dst", "time", "upward"
    )


def _spans(rows: DataFrame) -> DataFrame:
    """src, dst, time, until: when each row keeps its direction of the pair live."""
    if "revokes" not in rows.columns:
        until = f"coalesce(until, {_NEVER}L)" if "until" in rows.columns else f"{_NEVER}L"
        return rows.selectExpr("src", "dst", "time", f"{until} AS until")
    # A grant holds until the next action. Doubling the time lets a revocation win at equal times.
    actions = rows.selectExpr("*", "time * 2 + CAST(revokes AS INT) AS turn")
    history = histories("src", "dst", by="turn")
    goes_on = (F.lead("src").over(history) == F.col("src")) & (
        F.lead("dst").over(history) == F.col("dst")
    )
    until_next = F.when(goes_on, F.lead("time").over(history)).otherwise(F.lit(_NEVER))
    spans = actions.select("src", "dst", "time", "revokes", until_next.alias("until"))
    return spans.where("NOT revokes").drop("revokes")
