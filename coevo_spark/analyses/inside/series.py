"""The table `series`: each community's links in every period."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up, quotient
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.levels import connectivity_sql, every_period, null_outside
from coevo_spark.model.timeline import Timeline

_MEASURES = (
    *("internal", "internal_pairs", "peripheral", "connectivity", "ratio"),
    *("signal", "new_pairs"),
)


def community_keys(is_dated: bool) -> list[str]:
    return ["id", "period"] if is_dated else ["id"]


def internal_sums(inside: DataFrame, more: Sequence[str] = ()) -> DataFrame:
    """id, period, pairs, links, carried, and the sums of `more`: what lies inside each community.

    `inside` has each pair's links by period, once for each `id` of a community that holds it.
    """
    return in_many_groups(inside, "id", "period").agg(
        F.expr("sum(CAST(links > 0 AND NOT is_carried AS INT)) AS pairs"),
        F.expr("sum(if(is_carried, links, 0)) AS carried"),
        *(F.sum(name).alias(name) for name in ("links", *more)),
    )


def series(
    timeline: Timeline,
    relation: int,
    communities: DataFrame,
    internal: DataFrame,
    touching: DataFrame,
    state_signal: str = "change",
    is_dated: bool = False,
) -> DataFrame:
    """One relation's rows of `series`.

    `internal` is from `internal_sums`. `touching` has id, period and links, and counts a link for
    each end that is a member. `communities` has a row for each, or if they are dated, one for each
    period in which it exists.
    """
    info = timeline.relations[relation]
    sums = {"internal": "links", "pairs": "pairs"} | ({"carried": "carried"} if is_dated else {})
    parts = [(internal, sums), (touching, {"ends": "links"})]
    totals = every_period(len(timeline.periods), info, communities, parts, is_dated)
    # Among the members' ends, a peripheral link counts once and an internal one twice.
    peripheral = "ends - internal - internal"
    change = "internal_change - carried_change" if is_dated else "internal_change"
    signal = change if info.is_state and state_signal == "change" else "internal"
    new_pairs = "pairs_change" if info.is_state else "NULL"
    if timeline.recordings[relation].static:
        signal, new_pairs = f"CAST(NULL AS {timeline.exact_amount})", "NULL"
    rows = look_up(totals, communities, community_keys(is_dated)).selectExpr(
        *("id", "basis", "method", "community", "size", "size_group", "period", "internal"),
        f"CAST({'internal' if info.is_state else 'pairs'} AS LONG) AS internal_pairs",
        f"{peripheral} AS peripheral",
        f"{connectivity_sql(info, 'internal', 'size')} AS connectivity",
        f"{quotient(peripheral, 'internal')} AS ratio",
        f"{signal} AS signal",
        f"CAST({new_pairs} AS LONG) AS new_pairs",
    )
    named = rows.withColumn("relation", F.lit(info.name))
    return null_outside(timeline.observed[relation], named, *_MEASURES)
