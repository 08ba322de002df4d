"""How many communities have events, and in which relation the first one comes."""

from decimal import Decimal
from itertools import combinations, product
from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from coevo_spark.engine.frames import position, rows_sql
from coevo_spark.engine.threads import in_parallel
from coevo_spark.model.links import Links
from coevo_spark.model.sets import Sets
from coevo_spark.store.workspace import Workspace

_FIRSTS = (
    "set_id int, community long, relation_id int, kind string, threshold double, "
    "first int, events long"
)
_KINDS = ("jump", "drop")
_CASE = ["set_id", "kind", "threshold"]
_ORDERS = ("a_first", "b_first", "same_period")
_PRECEDENCE = (*_ORDERS, *(f"expected_{order}" for order in _ORDERS))


def store_counts_and_precedence(
    workspace: Workspace, links: Links, sets: Sets, events: DataFrame
) -> None:
    firsts = workspace.write_scratch("firsts", _firsts(links, sets, events), _FIRSTS)
    by_relation = firsts.groupBy(*_CASE, "relation_id").agg(F.count("*"), F.sum("events"))
    counted, ordered = in_parallel(
        lambda: {row[:4]: row[4:] for row in workspace.engine.collect(by_relation)},
        lambda: {row[:5]: row[5:] for row in workspace.engine.collect(_precedence(firsts))},
    )

    n, relations = links.periods.complete_count, list(enumerate(links.names))
    counts, precedence = [], []
    for (at, name), kind, exact in product(
        enumerate(sets.names), _KINDS, links.study.events.thresholds
    ):
        case, reason, size = (at, kind, float(exact)), out_of_reach(exact, n), sets.sizes[name]
        shared: dict[str, Any] = {"basis": name[0], "method": name[1], "kind": kind}
        shared |= {"threshold": float(exact), "reason": reason}
        for relation_id, relation in relations:
            communities, total = counted.get((*case, relation_id), (0, 0))
            figures = (
                {}
                if reason
                else {
                    "communities": communities,
                    "share": communities / size,
                    "rate": total / (size * n),
                }
            )
            counts.append(shared | {"relation": relation} | figures)
        for (a_id, a), (b_id, b) in combinations(relations, 2):
            found = ordered.get((*case, a_id, b_id), (0,) * len(_PRECEDENCE))
            figures = {} if reason else dict(zip(_PRECEDENCE, found, strict=True))
            precedence.append(shared | {"a": a, "b": b} | figures)
    workspace.write_table("event_counts", counts)
    workspace.write_table("precedence", precedence)


def out_of_reach(threshold: Decimal, n: int) -> str | None:
    """Among n values, none lies more than √(n - 1) standard deviations from their mean."""
    if threshold**2 < n - 1:
        return None
    return (
        f"z can pass {float(threshold):g} only with {int(threshold**2) + 2} or more complete "
        f"periods, and there are {n}; use a shorter period"
    )


def _firsts(links: Links, sets: Sets, events: DataFrame) -> DataFrame:
    thresholds = F.array(*(F.lit(float(it)) for it in links.study.events.thresholds))
    passed = events.select(
        sets.position().alias("set_id"),
        position("relation", links.names).alias("relation_id"),
        *("community", "kind", "period", F.col("threshold").alias("highest")),
        F.explode(thresholds).alias("threshold"),
    ).where("threshold <= highest")
    return passed.groupBy(*_CASE, "community", "relation_id").agg(
        F.min("period").alias("first"), F.count("*").alias("events")
    )


def _precedence(firsts: DataFrame) -> DataFrame:
    """Counts among the communities with an event in both relations, and what chance would give.

    Were the a and b series of these n communities paired at random, a would be first in
    Σ A(s)·B(t) / n of them, over s < t, where A and B count the first events in each period.
    """
    a, b = (
        firsts.selectExpr(*_CASE, "community", f"relation_id AS {it}", f"first AS {it}_at")
        for it in "ab"
    )
    both = a.join(b, [*_CASE, "community"], "inner").where("a < b")
    pair = [*_CASE, "a", "b"]
    sides = both.selectExpr(
        *pair,
        "signum(a_at - b_at) AS later",
        rows_sql("period, of_a", "a_at, 1", "b_at, 0"),
    )
    by_period = sides.groupBy(*pair, "period").agg(
        F.expr("CAST(sum(of_a) AS DOUBLE) AS in_a"),
        F.expr("CAST(sum(1 - of_a) AS DOUBLE) AS in_b"),
        *(
            F.expr(f"sum(if(later = {sign}, of_a, 0)) AS {it}")
            for it, sign in zip(_ORDERS, (-1, 1, 0), strict=True)
        ),
    )
    so_far = Window.partitionBy(*pair).orderBy("period")
    earlier = {f"{it}_earlier": F.sum(f"in_{it}").over(so_far) - F.col(f"in_{it}") for it in "ab"}
    products = ("a_earlier * in_b", "b_earlier * in_a", "in_a * in_b")
    return (
        by_period.withColumns(earlier)
        .groupBy(*pair)
        .agg(
            *(F.sum(order) for order in _ORDERS),
            *(F.expr(f"sum({it}) / sum(in_a)") for it in products),
        )
    )
