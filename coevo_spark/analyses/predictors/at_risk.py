"""The cases and controls of `end`, `quit` and `leave`: who or what was at risk in each stratum.

A run is at risk in the strata `first` to `last`. If it `ends`, it is a case in the last of them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.predictors.history import NEVER, History
from coevo_spark.analyses.predictors.models import Model, position_sql
from coevo_spark.analyses.predictors.population import with_draw
from coevo_spark.engine.frames import histories, look_up, union
from coevo_spark.engine.hints import in_many_groups
from coevo_spark.store.workspace import Rows

STRATA = "model int, stratum int, time long, known long"
SILENCES = "node int, stratum int, latest long, next long, back long"
STAYS = "model int, node int, community long, first int, last int, ends boolean"

_NO_COMMUNITY = "CAST(NULL AS LONG) AS community"


@dataclass(frozen=True)
class Totals:
    """By stratum, before any sampling."""

    cases: np.ndarray
    controls: np.ndarray


def strata_rows(models: Sequence[Model]) -> Rows:
    return [
        {"model": model.index, "stratum": stratum, "known": known}
        | {"time": model.starts[stratum] - model.lag}
        for model in models
        for stratum, known in model.known.items()
    ]


def tie_runs(ties: DataFrame, model: Model) -> DataFrame:
    runs = ties.selectExpr(
        *("src AS node", "dst AS other", _NO_COMMUNITY),
        f"{model.stratum_sql('since')} + 1 AS first",
        f"least({model.stratum_sql('until')}, {model.next_stratum - 1}) AS last",
        f"until < {model.starts[-1]}L AS ends",
    )
    return runs.where("first <= last")


def sendings(history: History) -> DataFrame:
    """node, time, known: each link of any activity. An undirected one is sent by both ends."""
    return union(
        history.rows[index].selectExpr(
            f"{end} AS node", "time", f"{history.known_sql(index, 'time')} AS known"
        )
        for index in history.timeline.activities
        for end in ("src", "dst")[: 2 - history.timeline.relations[index].directed]
    )


def silences(sendings: DataFrame, model: Model) -> DataFrame:
    """For each person and stratum after one in which they sent: their `latest` link before it,
    their `next` link, and the instant from which they are known to be `back`."""
    stratum = F.expr(f"{model.stratum_sql('time')} + 1")
    periods = in_many_groups(sendings.withColumn("stratum", stratum), "node", "stratum").agg(
        F.max("time").alias("latest"), F.min("time").alias("next"), F.min("known").alias("back")
    )
    history = histories("node", by="stratum")
    goes_on = F.lead("node").over(history) == F.col("node")
    later = (
        F.when(goes_on, F.lead(name).over(history)).otherwise(F.lit(NEVER)).alias(name)
        for name in ("next", "back")
    )
    return periods.select("node", "stratum", "latest", *later)


def quit_runs(silences: DataFrame, strata: DataFrame) -> DataFrame:
    """`strata` are those of `quit`."""
    return look_up(silences, strata, "stratum").selectExpr(
        *("node", "node AS other", _NO_COMMUNITY),
        *("stratum AS first", "stratum AS last", "next >= known AS ends"),
    )


def absences(silences: DataFrame, strata: DataFrame) -> DataFrame:
    """partner, since, until: while someone is known to have quit."""
    quits = look_up(silences, strata, "stratum").where("next >= known")
    return quits.selectExpr("node AS partner", "known AS since", "back AS until")


def last_senders(silences: DataFrame, model: Model, complete: Sequence[bool]) -> DataFrame:
    """node, community: those who sent a link in the log's last period, or in that much time."""
    starts = model.starts
    since = starts[-2] if complete[-1] else starts[-1] - (starts[-2] - starts[-3])
    recent = silences.where(f"next = {NEVER}L AND latest >= {since}L")
    return recent.selectExpr("node", _NO_COMMUNITY)


def stays(members: DataFrame, steps: DataFrame, nodes: DataFrame, model: Model) -> DataFrame:
    """Each stay, with the strata that follow its steps. It `ends` if that is a leaving."""
    assert model.dated
    firsts = [since for since, _ in model.dated.steps]
    keyed = members.join(nodes, "node").selectExpr(
        *("key AS node", "community"),
        f"{position_sql('since', firsts)} + 1 AS first",
        f"{position_sql('until - 1', firsts)} + 1 AS last",
    )
    steps = steps.withColumn("last", F.expr(position_sql("period", firsts)))
    going_on = steps.where("origin = 'continues'").selectExpr("community", "last", "1 AS goes_on")
    splits = steps.where("origin = 'split'").selectExpr(
        "community", "last + 1 AS first", "predecessor"
    )
    with_split = look_up(keyed, splits, ["community", "first"]).selectExpr(
        "node", "predecessor AS community", "first - 1 AS last", "1 AS splits"
    )
    marked = going_on.join(keyed, ["community", "last"], "right")
    marked = with_split.distinct().join(marked, ["node", "community", "last"], "right")
    return marked.selectExpr(
        *(f"{model.index} AS model", "node", "community", "first", "last"),
        "goes_on IS NOT NULL AND splits IS NULL AS ends",
    )


def leave_runs(stays: DataFrame) -> DataFrame:
    """Whoever goes with a split, or whose community ends, is neither a case nor a control."""
    last = "last - CAST(NOT ends AS INT) AS last"
    runs = stays.selectExpr("node", "node AS other", "community", "first", last, "ends")
    return runs.where("first <= last")


def edge_counts(runs: DataFrame) -> DataFrame:
    """stratum, edge, count: the runs that enter (0), that last through (1) or end (2) there."""
    edges = (("first", "0"), ("last", "1 + CAST(ends AS INT)"))
    structs = ", ".join(f"named_struct('stratum', {one}, 'edge', {edge})" for one, edge in edges)
    return runs.selectExpr(f"inline(array({structs}))").groupBy("stratum", "edge").count()


def totals(edge_counts: Iterable[Any], model: Model) -> Totals:
    counts = np.zeros((3, len(model.starts) + 1), np.int64)
    for row in edge_counts:
        counts[row["edge"], row["stratum"]] = row["count"]
    gone = counts[1] + counts[2]
    at_risk = np.cumsum(counts[0] - gone) + gone
    is_usable = np.isin(np.arange(len(gone)), list(model.known))
    return Totals(counts[2] * is_usable, (at_risk - counts[2]) * is_usable)


def sample(
    runs: DataFrame,
    people: DataFrame,
    strata: DataFrame,
    model: Model,
    totals: Totals,
    most: tuple[int, int],
) -> DataFrame:
    """Every so-manieth case and control, from a random start in each run."""
    case_stride, stride = (
        max(1, -(-int(counts.sum()) // limit))
        for counts, limit in zip((totals.cases, totals.controls), most, strict=True)
    )
    drawn, ends = with_draw(runs, people, "node"), "node_draw"
    if model.outcome == "end":
        drawn, ends = with_draw(drawn, people, "other"), "node_draw, other_draw"
        ends = f"least({ends}), greatest({ends})" if model.is_undirected else ends
    drawn = drawn.selectExpr(
        "*",
        f"first + CAST(pmod(xxhash64({ends}, first), {stride}) AS INT) AS pick",
        "last - CAST(ends AS INT) AS last_control",
        f"ends AND pmod(xxhash64(last, {ends}), {case_stride}) = 0 AS is_drawn",
    )
    who = ("node", "other", "community")
    cases = drawn.where("is_drawn").selectExpr(*who, "last AS stratum", "true AS is_case")
    controls = drawn.where("pick <= last_control").selectExpr(
        *who, f"explode(sequence(pick, last_control, {stride})) AS stratum", "false AS is_case"
    )
    rows = union([cases, controls])
    if model.is_undirected:
        rows = union([rows, rows.toDF("other", "node", *rows.columns[2:])])
    return look_up(rows, strata, "stratum").drop("known").withColumn("offset", F.lit(0.0))


def to_score(people: DataFrame, model: Model) -> DataFrame:
    """Rows like those of `sample`, in the stratum after the log."""
    return people.selectExpr(
        *(f"{model.index} AS model", f"{model.next_stratum} AS stratum", "node", "node AS other"),
        *("community", f"{model.starts[-1] - model.lag}L AS time"),
        *("CAST(NULL AS BOOLEAN) AS is_case", "0.0D AS offset"),
    )
