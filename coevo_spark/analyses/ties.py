"""tie_profile: the activity between two people around the start and the end of their tie.

Two people are tied while a state is live between them in either direction. The pairs whose tie
changes in period t, after being steady through all earlier offsets, form a cohort. Its controls are
the pairs that are tied at some time, and that stay as the cohort was before through all offsets.
Only cohorts whose offsets all lie in complete periods count, so every offset has the same pairs.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.tie_estimates import Cohorts, estimate, terms, weigh
from coevo_spark.engine.frames import ends, histories, look_up, rows_sql, union, unordered
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.links import Links
from coevo_spark.store.workspace import Rows, Workspace

_ROLES = "src int, dst int, starts boolean, changed boolean, first int, last int"
_PAIR = ["src", "dst"]


def store_tie_profile(workspace: Workspace, links: Links, spells: dict[int, DataFrame]) -> None:
    complete = [period for period, is_so in enumerate(links.periods.complete) if is_so]
    # A short study gets fewer offsets, so that a third of its periods can hold a cohort.
    reach = min(links.study.tie_profile.max_offset, (len(complete) - 1) // 3)
    if reach < 1 or not links.activities:
        workspace.write_table("tie_profile", [])
        return
    cohorts = range(complete[0] + reach, complete[-1] - reach + 1)
    slots = range(2 * reach + 1)

    def profile(at: int) -> Rows:
        roles = workspace.write_scratch(
            f"roles{at}", _roles(links, at, spells[at], cohorts, reach), _ROLES
        )
        spans = roles.groupBy("starts", "changed", "first", "last").count()
        groups = weigh(workspace.engine.collect(spans), cohorts)
        if not groups:
            return []
        schema = _doubles(["before", "so_far", *(f"weight{slot}" for slot in slots)])
        rows = _weights(groups, cohorts, reach)
        weights = workspace.write_scratch(f"weights{at}", rows, f"role_period int, {schema}")
        sums = map_in_parallel(
            lambda activity: summed(at, activity, roles, weights), links.activities
        )
        return [
            {
                "state": links.names[at],
                "activity": links.names[activity],
                "change": "start" if starts else "end",
                "offset": slot - reach,
            }
            | estimate(levels[starts, False], levels[starts, True], group, slot)
            for activity, levels in zip(links.activities, sums, strict=True)
            for starts, group in groups.items()
            for slot in slots
        ]

    def summed(at: int, activity: int, roles: DataFrame, weights: DataFrame) -> dict[Any, Any]:
        totals = _by_pair(links.activity(activity), roles, weights, reach)
        schema = f"src int, dst int, starts boolean, {_doubles(_totals(reach))}"
        pairs = workspace.write_scratch(f"pairs{at}-{activity}", totals, schema)
        return {row[:2]: row[2:] for row in workspace.engine.collect(_sums(pairs, reach))}

    workspace.write_table(
        "tie_profile", [row for rows in map_in_parallel(profile, spells) for row in rows]
    )


def _roles(links: Links, at: int, spells: DataFrame, cohorts: range, reach: int) -> DataFrame:
    """For each pair, whether it has changed or is a control in the cohorts first to last."""
    never = len(links.periods)
    ties = spells
    if links.relations[at].directed:
        ties = links.merged(at, unordered(spells, "since", "until"), never)
    ties = unordered(ties, "since", "until")
    after = reach + 1
    # Each is: starts, changed, the first and the last cohort, and when it applies.
    roles = [
        ("true", "true", "since", "since", f"since - gone >= {after}"),
        ("true", "false", f"gone + {after}", f"since - {after}", "true"),
    ]
    if links.relations[at].can_end:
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
        roles += [
            ("true", "false", f"until + {after}", f"{never}", "is_last"),
            ("false", "true", "until", "until", f"until - since >= {after}"),
            ("false", "false", f"since + {after}", f"until - {after}", "true"),
        ]
    else:
        ties = ties.withColumn("gone", F.lit(-1))
    rows = rows_sql("starts, changed, low, high, applies", *map(", ".join, roles))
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


def _weights(groups: dict[bool, Cohorts], cohorts: range, reach: int) -> Rows:
    """For each role and period: the weight of the cohort that has the period in each slot, and
    the sum of the cohorts' weights before the period and up to it."""
    periods, rows = range(cohorts[0] - reach, cohorts[-1] + reach + 1), []
    for starts, group in groups.items():
        for changed, weights in ((True, group.own), (False, group.control)):
            sums = list(accumulate((weights.get(it, 0.0) for it in periods), initial=0.0))
            rows += [
                {"role_period": _role_period(period, starts, changed)}
                | {"before": sums[at], "so_far": sums[at + 1]}
                | {
                    f"weight{slot}": weights.get(period + reach - slot, 0.0)
                    for slot in range(2 * reach + 1)
                }
                for at, period in enumerate(periods)
            ]
    return rows


def _totals(reach: int) -> dict[str, str]:
    """What is summed for each pair: its weight on either side, and its part in each offset."""
    totals = {"own": "if(changed, mass, 0D)", "control": "if(changed, 0D, mass)"}
    for slot in range(2 * reach + 1):
        totals[f"rate{slot}"] = f"if(changed, part{slot}, 0D)"
        totals[f"gap{slot}"] = f"if(changed, part{slot}, -part{slot})"
    return totals


def _by_pair(activity: DataFrame, roles: DataFrame, weights: DataFrame, reach: int) -> DataFrame:
    def weighed(rows: DataFrame, period: str, *columns: str) -> DataFrame:
        keyed = rows.selectExpr("*", _role_period_sql(period))
        return look_up(keyed, weights.select("role_period", *columns), "role_period").drop(
            "role_period"
        )

    slots, role = range(2 * reach + 1), [*_PAIR, "starts", "changed"]
    near = look_up(unordered(activity, "period", "CAST(links AS DOUBLE) AS links"), roles, _PAIR)
    near = near.where(f"period BETWEEN first - {reach} AND last + {reach}")
    counts = (f"CAST(period + {reach - slot} BETWEEN first AND last AS INT)" for slot in slots)
    adds = weighed(near, "period", *(f"weight{slot}" for slot in slots)).selectExpr(
        *role,
        "0D AS mass",
        *(f"links * weight{slot} * {it} AS part{slot}" for slot, it in enumerate(counts)),
    )
    masses = weighed(weighed(roles, "first", "before"), "last", "so_far").selectExpr(
        *role, "so_far - before AS mass", *(f"0D AS part{slot}" for slot in slots)
    )
    values = ["mass", *(f"part{slot}" for slot in slots)]
    by_role = union([adds, masses]).groupBy(*role).agg(*(F.sum(it).alias(it) for it in values))
    sums = (F.expr(f"sum({sql}) AS {name}") for name, sql in _totals(reach).items())
    return by_role.groupBy(*_PAIR, "starts").agg(*sums)


def _sums(pairs: DataFrame, reach: int) -> DataFrame:
    """Pairs that share a person are not independent, so the terms are summed by person as well as
    by pair (Aronow, Samii and Assenova 2015)."""
    names = _totals(reach)
    by_person = ends(pairs, "starts", *names).groupBy("key", "starts")
    people = by_person.agg(*(F.sum(it).alias(it) for it in names))
    units = union(
        it.selectExpr("starts", f"{it is people} AS of_people", *names) for it in (pairs, people)
    )
    sums = (F.expr(f"sum({term}) AS sum{at}") for at, term in enumerate(terms(2 * reach + 1)))
    return units.groupBy("starts", "of_people").agg(*sums)


def _doubles(names: Iterable[str]) -> str:
    return ", ".join(f"{name} double" for name in names)
