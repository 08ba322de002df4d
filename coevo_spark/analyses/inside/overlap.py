"""The table `overlap`: the share of a community's activity that runs along a live state."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.inside.series import community_keys
from coevo_spark.engine.frames import look_up, pick, quotient
from coevo_spark.model.timeline import Timeline


def live_columns(state: int) -> list[str]:
    """Of the links that the state runs along in the same direction, and in either."""
    return [f"same{state}", f"either{state}"]


def with_live(
    timeline: Timeline, pairs: DataFrame, activity: int, state: int, spells: DataFrame
) -> DataFrame:
    """Adds `live_columns` to an activity's src, dst, period, links."""
    for tail, head in (("src", "dst"), ("dst", "src")):
        # A pair's spells never overlap, so no row is repeated.
        during = f"{tail} = tail AND {head} = head AND period >= since AND period < until"
        joined = spells.toDF("tail", "head", "since", "until").join(pairs, F.expr(during), "right")
        pairs = joined.withColumn(f"from_{tail}", F.col("since").isNotNull())
        pairs = pairs.drop("tail", "head", "since", "until")
    either = "from_src OR from_dst"
    is_directed = timeline.relations[activity].directed and timeline.relations[state].directed
    marks = zip(("from_src" if is_directed else either, either), live_columns(state), strict=True)
    live = (f"if({mark}, links, 0) AS {name}" for mark, name in marks)
    return pairs.selectExpr("*", *live).drop("from_src", "from_dst")


def overlap(
    timeline: Timeline,
    activity: int,
    communities: DataFrame,
    sums: DataFrame,
    is_dated: bool = False,
) -> DataFrame:
    """With every state. `sums` has id, period, and the sums of links and of `live_columns`."""

    def with_state(state: int) -> str:
        same, either = (quotient(name, "links") for name in live_columns(state))
        if timeline.why_apart(activity, state):
            same = either = "CAST(NULL AS DOUBLE)"
        observed = timeline.observed[activity] & timeline.observed[state]
        return (
            f"named_struct('state_id', {state}, 'is_observed', {observed.contains_sql()}, "
            f"'directed', {same}, 'undirected', {either})"
        )

    states = f"inline(array({', '.join(map(with_state, timeline.states))}))"
    shares = sums.selectExpr("id", "period", "links", states).where("is_observed")
    names = {"activity": F.lit(timeline.names[activity]), "state": pick("state_id", timeline.names)}
    return look_up(shares, communities, community_keys(is_dated)).withColumns(names)
