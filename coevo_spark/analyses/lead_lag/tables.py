"""The tables `lead_lag` and `lag_profile`, from two Spark queries for each round of comparisons."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from pyspark import cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.lead_lag import batches, limits, profile, sums
from coevo_spark.analyses.lead_lag.batches import Comparison, Key
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.inference import Row, infer
from coevo_spark.engine.frames import look_up
from coevo_spark.engine.hints import for_short_python_steps
from coevo_spark.engine.packed import Packed

# Executors need not have this package installed.
cloudpickle.register_pickle_by_value(batches)
cloudpickle.register_pickle_by_value(profile)
cloudpickle.register_pickle_by_value(sums)

# The sums grow with sets × pairs × lags × periods, and a task holds those of a whole round.
_BYTES_PER_ROUND = 32 << 20


def lead_lag_tables(signals: DataFrame, design: Design) -> tuple[list[Row], list[Row]]:
    """The rows of `lead_lag` and of `lag_profile`.

    `signals` has (set_id, community, relation_id, period, value) for the positive values in
    complete periods, which are numbered from 0. It is read more than once.
    """
    evidence: dict[Key, profile.Evidence] = {}
    for comparisons in _rounds(design):
        evidence |= _evidence(signals, design, comparisons)
    return infer(evidence, design)


def pairs_to_test(design: Design) -> list[tuple[int, int]]:
    """Where there is none, the signals are never read."""
    pairs = combinations(range(len(design.relations)), 2) if design.sets else ()
    return [(a, b) for a, b in pairs if not limits.obstacle(design, a, b)]


def _rounds(design: Design) -> Iterator[list[Comparison]]:
    pairs = [
        (a, b, limits.reach(design, a, b), limits.shortest_lag(design, a, b), observed.tobytes())
        for a, b in pairs_to_test(design)
        for observed in [design.shared_periods(a, b)]
    ]
    comparisons: list[Comparison] = []
    size = 0
    for set_id in range(len(design.sets)):
        for pair in pairs:
            comparisons.append(Comparison(set_id, *pair))
            size += 8 * sum(height * width for height, width in comparisons[-1].shapes)
            if size > _BYTES_PER_ROUND:
                yield comparisons
                comparisons, size = [], 0
    if comparisons:
        yield comparisons


def _evidence(
    signals: DataFrame, design: Design, comparisons: list[Comparison]
) -> dict[Key, profile.Evidence]:
    curves = {(each.set_id, relation) for each in comparisons for relation in (each.a, each.b)}
    signals = signals.where(
        F.col("set_id").between(comparisons[0].set_id, comparisons[-1].set_id)
        & F.col("relation_id").isin(sorted({relation for _, relation in curves}))
    )
    found, max_lag = _calendars(signals, design), design.max_lag
    calendars = {curve: found.get(curve, bytes(8 * design.periods)) for curve in curves}
    # A small set stays in one task, since each task pays for each of the set's comparisons.
    block = F.expr(f"community div {batches.communities_at_once(design.periods)}")
    communities = (
        signals.withColumn("block", block)
        .repartition("set_id", "block")
        .groupBy("set_id", "block", "community")
        .agg(F.collect_list(F.struct("relation_id", "period", "value")).alias("cells"))
        .select("set_id", "cells")
    )
    parts = for_short_python_steps(communities).mapInArrow(
        lambda rows: batches.sum_communities(rows, comparisons, calendars), batches.SUMS
    )
    weighed = for_short_python_steps(parts.repartition("position")).mapInArrow(
        lambda rows: batches.weigh_totals(rows, comparisons, max_lag), batches.EVIDENCE
    )
    return {
        comparisons[position][:3]: batches.decode_evidence(encoded)
        for position, encoded in weighed.collect()
    }


def _calendars(signals: DataFrame, design: Design) -> dict[tuple[int, int], bytes]:
    # Shares, not counts: a giant community must not impose its own bursts on all the others.
    curve = Packed(community=0, set_id=len(design.sets), relation_id=len(design.relations))
    signals = signals.selectExpr("*", f"{curve.number} AS curve")
    totals = signals.groupBy("curve").agg(F.sum("value").alias("total"))
    shares = look_up(signals, totals, "curve").groupBy("set_id", "relation_id", "period")
    by_period = shares.agg(F.expr("sum(value / total) AS share"))
    # Lists of numbers are collected far faster than rows.
    points = F.expr("flatten(collect_list(array(CAST(period AS DOUBLE), share))) AS points")
    lists = by_period.groupBy("set_id", "relation_id").agg(points)
    calendars = {}
    for set_id, relation, numbers in lists.collect():
        calendar = np.bincount(np.array(numbers[::2], int), numbers[1::2], design.periods)
        calendars[set_id, relation] = calendar.astype("<f8").tobytes()
    return calendars
