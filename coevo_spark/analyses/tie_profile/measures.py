"""Cohorts of pairs whose tie changes, their controls, and the activity of both.

Two people are tied while a state is live between them in either direction. The pairs whose tie
changes in period t, after being steady through all earlier offsets, form a cohort. Its controls are
the pairs that are tied at some time, and that stay as the cohort was before through all offsets.
Only cohorts whose offsets all lie in usable periods count, so every offset has the same pairs.
"""

from collections.abc import Mapping
from itertools import accumulate

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.tie_profile.estimates import Cohorts, terms
from coevo_spark.engine.frames import ends, histories, look_up, quotient, rows_sql, union, unordered
from coevo_spark.model.relations import RelationInfo
from coevo_spark.model.spells import merged
from coevo_spark.store.workspace import Rows

ROLES = "src int, dst int, starts boolean, changed boolean, first int, last int"
_PAIR = ["src", "dst"]


def roles(
    spells: DataFrame, state: RelationInfo, never: int, cohorts: range, reach: int
) -> DataFrame:
    """For each pair, whether it has changed or is a control in the cohorts first to last."""
    ties = spells
    if state.directed:
        ties = merged(unordered(spells, "since", "until"), state, never)
    ties = unordered(ties, "since", "until")
    after = reach + 1
    # Each is: starts, changed, the first and the last cohort, and when it applies.
    cases = [
        ("true", "true", "since", "since", f"since - gone >= {after}"),
        ("true", "false", f"gone + {after}", f"since - {after}", "true"),
    ]
    if state.can_end:
        history = histories(*_PAIR, by="since")
        same_before, same_after = (
            (step("src").over(history) == F.col("src"))
            & (step("dst").over(history) == F.col("dst"))
            for step in (F.lag, F.lead)
        )
        ties = ties.select(
            "*",
            F.when(same_before, F.lag("until").over(history)).otherwise(-1).alias("gone"),
            F.when(same_after, False).otherwise(True).alias("is_last"),
        )
        cases += [
            ("true", "false", f"until + {after}", f"{never}", "is_last"),
            ("false", "true", "until", "until", f"until - since >= {after}"),
            ("false", "false", f"since + {after}", f"until - {after}", "true"),
        ]
    else:
        ties = ties.withColumn("gone", F.lit(-1))
    rows = rows_sql("starts, changed, low, high, applies", *map(", ".join, cases))
    return (
        ties.selectExpr(*_PAIR, rows)
        .selectExpr(
            "*", f"greatest(low, {cohorts[0]}) AS first", f"least(high, {cohorts[-1]}) AS last"
        )
        .where("applies AND first <= last")
    )


def _role_period(period: int, starts: bool, changed: bool) -> int:
    """One number to look the weights up by."""
    return period * 4 + starts * 2 + changed


def _role_period_sql(period: str) -> str:
    return f"{period} * 4 + if(starts, 2, 0) + if(changed, 1, 0) AS role_period"


def cohort_weights(groups: dict[bool, Cohorts], cohorts: range, reach: int) -> Rows:
    """For each role and period: the weight of the cohort that has the period in each slot, and
    the sum of the cohorts' weights before the period and up to it."""
    periods, rows = range(cohorts[0] - reach, cohorts[-1] + reach + 1), []
    for starts, group in groups.items():
        for changed, weights in ((True, group.own), (False, group.control)):
            sums = list(accumulate((weights.get(period, 0.0) for period in periods), initial=0.0))
            rows += [
                {"role_period": _role_period(period, starts, changed)}
                | {"before": sums[index], "so_far": sums[index + 1]}
                | {
                    f"weight{slot}": weights.get(period + reach - slot, 0.0)
                    for slot in range(2 * reach + 1)
                }
                for index, period in enumerate(periods)
            ]
    return rows


def pair_totals(reach: int) -> dict[str, str]:
    """What is summed for each pair: its weight on either side, and its part in each offset."""
    totals = {"own": "if(changed, mass, 0D)", "control": "if(changed, 0D, mass)"}
    for slot in range(2 * reach + 1):
        totals[f"own_rate{slot}"] = f"if(changed, part{slot}, 0D)"
        totals[f"control_rate{slot}"] = f"if(changed, 0D, part{slot})"
    return totals


def by_pair(
    activities: Mapping[int, DataFrame], pair_roles: DataFrame, weights: DataFrame, reach: int
) -> DataFrame:
    """activity, src, dst, starts and `pair_totals`, from each activity's links by period."""

    def weighed(rows: DataFrame, period: str, *columns: str) -> DataFrame:
        keyed = rows.selectExpr("*", _role_period_sql(period))
        return look_up(keyed, weights.select("role_period", *columns), "role_period").drop(
            "role_period"
        )

    slots, role = range(2 * reach + 1), ["activity", *_PAIR, "starts", "changed"]
    links = union(
        unordered(rows, f"{activity} AS activity", "period", "CAST(links AS DOUBLE) AS links")
        for activity, rows in activities.items()
    )
    near = look_up(links, pair_roles, _PAIR)
    near = near.where(f"period BETWEEN first - {reach} AND last + {reach}")
    counts = (f"CAST(period + {reach - slot} BETWEEN first AND last AS INT)" for slot in slots)
    adds = weighed(near, "period", *(f"weight{slot}" for slot in slots)).selectExpr(
        *role,
        "0D AS mass",
        *(f"links * weight{slot} * {count} AS part{slot}" for slot, count in enumerate(counts)),
    )
    spans = weighed(weighed(pair_roles, "first", "before"), "last", "so_far")
    for_each = f"explode(array({', '.join(map(str, activities))})) AS activity"
    masses = spans.selectExpr("*", for_each).selectExpr(
        *role, "so_far - before AS mass", *(f"0D AS part{slot}" for slot in slots)
    )
    values = ["mass", *(f"part{slot}" for slot in slots)]
    by_role = (
        union([adds, masses]).groupBy(*role).agg(*(F.sum(name).alias(name) for name in values))
    )
    sums = (F.expr(f"sum({sql}) AS {name}") for name, sql in pair_totals(reach).items())
    return by_role.groupBy("activity", *_PAIR, "starts").agg(*sums)


def variance_sums(pairs: DataFrame, reach: int) -> DataFrame:
    """Pairs that share a person are not independent, so the terms are summed by person as well as
    by pair (Aronow, Samii and Assenova 2015)."""
    names = pair_totals(reach)
    by_person = ends(pairs, "activity", "starts", *names).groupBy("key", "activity", "starts")
    people = by_person.agg(*(F.sum(name).alias(name) for name in names))
    units = union(
        unit.selectExpr("activity", "starts", f"{unit is people} AS of_people", *names)
        for unit in (pairs, people)
    )
    products = enumerate(map(" * ".join, terms(2 * reach + 1)))
    sums = (F.expr(f"sum({product}) AS sum{index}") for index, product in products)
    return units.groupBy("activity", "starts", "of_people").agg(*sums)


def usual_weight(activity: DataFrame) -> DataFrame:
    """The weight of a row, averaged by weight."""
    return activity.selectExpr("CAST(links AS DOUBLE) AS links").selectExpr(
        quotient("sum(links * links)", "sum(links)")
    )
