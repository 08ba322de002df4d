"""Each community's first event in each relation, and in which relation it comes earlier."""

from collections.abc import Sequence
from decimal import Decimal

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import pick, position, rows_sql, running_sum
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.engine.packed import Packed
from coevo_spark.model.sets import Sets
from coevo_spark.model.timeline import Timeline

FIRSTS = (
    "set_id int, community long, relation_id int, kind string, threshold double, seen_by int, "
    "first int, events long"
)
_CASE = ["set_id", "kind", "threshold"]
_ORDERS = ("a_first", "b_first", "same_period")
PRECEDENCE = (*_ORDERS, *(f"expected_{order}" for order in _ORDERS))


def first_events(
    timeline: Timeline, sets: Sets, events: DataFrame, thresholds: Sequence[Decimal]
) -> DataFrame:
    """The period of the first event, and the count of events, for each curve, kind and λ.

    Two relations are compared in the periods that both were observed in. So there is a row for the
    periods of each relation, `seen_by`; of relations observed alike, the first stands for all.
    """
    views = (
        f"if({timeline.observed[index].contains_sql()}, {index}, NULL)"
        for index in sorted(set(_first_alike(timeline)))
    )
    levels = F.array(*(F.lit(float(threshold)) for threshold in thresholds))
    passed = (
        events.select(
            sets.position().alias("set_id"),
            position("relation", timeline.names).alias("relation_id"),
            *("community", "kind", "period", F.col("threshold").alias("highest")),
            F.explode(levels).alias("threshold"),
        )
        .where("threshold <= highest")
        .selectExpr("*", f"explode(array({', '.join(views)})) AS seen_by")
        .where("seen_by IS NOT NULL")
    )
    return passed.groupBy(*_CASE, "community", "relation_id", "seen_by").agg(
        F.min("period").alias("first"), F.count("*").alias("events")
    )


def event_counts(timeline: Timeline, firsts: DataFrame) -> DataFrame:
    """For each set, kind, λ and relation: the communities that have an event, and the events."""
    own = firsts.where(F.col("seen_by") == pick("relation_id", _first_alike(timeline)))
    return own.groupBy(*_CASE, "relation_id").agg(F.count("*"), F.sum("events"))


def precedence(timeline: Timeline, firsts: DataFrame, thresholds: Sequence[Decimal]) -> DataFrame:
    """For each set, kind, λ, a and b: the counts among the communities with an event in both
    relations, and what chance would give."""
    levels, relations = list(map(float, thresholds)), len(timeline.names)
    # A community gets a row for each pair of relations, so all their keys become one number.
    keys = Packed(set_id=0, is_jump=2, level=len(levels), a=relations, b=relations)
    firsts = firsts.withColumns(
        {
            "own_view": pick("relation_id", _first_alike(timeline)),
            "is_jump": F.expr("CAST(kind = 'jump' AS INT)"),
            "level": position("threshold", levels),
        }
    )
    case = ["set_id", "is_jump", "level", "community"]
    a, b = (
        firsts.selectExpr(
            *(*case, f"relation_id AS {own}", f"first AS {own}_at"),
            *(f"own_view AS {own}_view", f"seen_by AS {other}_view"),
        )
        for own, other in ("ab", "ba")
    )
    both = a.join(b, [*case, "a_view", "b_view"], "inner").where("a < b")
    both = both.selectExpr(f"{keys.number} AS pair", "a_at", "b_at")
    found = _orders(both, len(timeline.periods)).selectExpr("*", *keys.unpacked("pair"))
    kind, threshold = pick("is_jump", ["drop", "jump"]), pick("level", levels)
    return found.select(
        "set_id", kind.alias("kind"), threshold.alias("level"), "a", "b", *PRECEDENCE
    )


def _orders(both: DataFrame, periods: int) -> DataFrame:
    """PRECEDENCE for each `pair`, from its communities' first periods a_at and b_at.

    Were the a and b series of these n communities paired at random, a would be first in
    Σ A(s)·B(t) / n of them, over s < t, where A and B count the first events in each period.
    """
    cell = Packed(pair=0, period=periods)
    sides = both.selectExpr(
        "pair", "signum(a_at - b_at) AS later", rows_sql("period, of_a", "a_at, 1", "b_at, 0")
    ).selectExpr(f"{cell.number} AS cell", "later", "of_a")
    by_period = in_many_groups(sides, "cell").agg(
        F.expr("CAST(sum(of_a) AS DOUBLE) AS in_a"),
        F.expr("CAST(sum(1 - of_a) AS DOUBLE) AS in_b"),
        *(
            F.expr(f"sum(if(later = {sign}, of_a, 0)) AS {order}")
            for order, sign in zip(_ORDERS, (-1, 1, 0), strict=True)
        ),
    )
    a_so_far = running_sum("in_a", Window.partitionBy("pair").orderBy("period"))
    totals = (
        by_period.selectExpr("*", *cell.unpacked("cell"))
        .withColumn("a_earlier", a_so_far - F.col("in_a"))
        .groupBy("pair")
        .agg(
            *(F.sum(order).alias(order) for order in _ORDERS),
            F.expr("sum(in_a) AS n"),
            F.expr("sum(a_earlier * in_b) AS before"),
            F.expr("sum(in_a * in_b) AS together"),
        )
    )
    # Of the n² ways to pair them, the rest have b first.
    ways = ("before", "n * n - before - together", "together")
    expected = (
        f"({way}) / n AS expected_{order}" for way, order in zip(ways, _ORDERS, strict=True)
    )
    return totals.selectExpr("*", *expected)


def _first_alike(timeline: Timeline) -> list[int]:
    return [timeline.observed.index(periods) for periods in timeline.observed]
