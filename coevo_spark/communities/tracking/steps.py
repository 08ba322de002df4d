"""The steps of a tracked relation, and the detection graph of each."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import look_up, unordered
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.sets import Step
from coevo_spark.model.timeline import Timeline
from coevo_spark.timeline.periods import Periods


def whole_steps(timeline: Timeline, relation: int, every: int, window: int) -> list[Step]:
    """Those that have closed, with the relation observed in all periods that they look back on.

    The first period may start late, since no later link can add to it.
    """
    periods, observed = timeline.periods, timeline.observed[relation].flags
    closed = len(periods) if periods.complete[-1] else len(periods) - 1
    steps = ((since, since + every) for since in range(0, closed - every + 1, every))
    reach = every if relation in timeline.states else max(every, window)
    return [step for step in steps if all(observed[max(0, step[1] - reach) : step[1]])]


def activity_edges(links: DataFrame, every: int, window: int, min_links: int) -> DataFrame:
    """src, dst, step: the pairs with enough links in the `window` periods up to a step's close.

    `links` has src, dst, period and links. Steps count from 0, skipped ones too.
    """
    first, last = f"period div {every}", f"(period + {window}) div {every} - 1"
    step = first if window <= every else f"explode(sequence({first}, {last}))"
    if window < every:
        links = links.where(f"{last} >= {first}")
    by_step = in_many_groups(unordered(links, "links", f"{step} AS step"), "src", "dst", "step")
    pairs = by_step.agg(F.sum("links").alias("links"))
    return pairs.where(f"links >= {min_links}").drop("links")


def state_edges(spells: DataFrame, every: int) -> DataFrame:
    """src, dst, step: the pairs that are live at a step's close."""
    first, last = f"greatest(since, 0) div {every}", f"until div {every} - 1"
    lasting = spells.where(f"until > 0 AND {last} >= {first}")
    steps = unordered(lasting, f"explode(sequence({first}, {last})) AS step")
    return in_many_groups(steps, "src", "dst", "step").count().drop("count")


def often_granted(
    edges: DataFrame,
    rows: DataFrame,
    state: RelationInfo,
    periods: Periods,
    every: int,
    min_links: int,
) -> DataFrame:
    """Those of a state's edges whose pair has `min_links` rows by the step's close."""
    period = f"{periods.index_sql('time')} AS period"
    grants = unordered(rows.where("NOT revokes") if state.has_actions else rows, period)
    rank = F.row_number().over(Window.partitionBy("src", "dst").orderBy("period"))
    reached = grants.withColumn("rank", rank).where(f"rank = {min_links}")
    joined = look_up(edges, reached.select("src", "dst", "period"), ["src", "dst"])
    return joined.where(f"period < (step + 1) * {every}").drop("period")
