"""The tables `lead_lag` and `lag_profile`, from two Spark queries."""

from itertools import combinations

import numpy as np
from pyspark import cloudpickle
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from coevo_spark.analyses.lead_lag import batches, limits, sums
from coevo_spark.analyses.lead_lag.batches import SCHEMA, Key, decode, merge, sum_communities
from coevo_spark.analyses.lead_lag.design import Design
from coevo_spark.analyses.lead_lag.inference import Row, infer
from coevo_spark.engine.frames import look_up

# Executors need not have this package installed.
cloudpickle.register_pickle_by_value(batches)
cloudpickle.register_pickle_by_value(sums)


def lead_lag_tables(signals: DataFrame, design: Design) -> tuple[list[Row], list[Row]]:
    """The rows of `lead_lag` and of `lag_profile`.

    `signals` has (set_id, community, relation_id, period, value) for the positive values in
    complete periods, which are numbered from 0. It is read more than once.
    """
    pairs = pairs_to_test(design)
    return infer(_sums(signals, design, pairs) if pairs else {}, design)


def pairs_to_test(design: Design) -> list[tuple[int, int]]:
    """Where there is none, the signals are never read."""
    pairs = combinations(range(len(design.relations)), 2) if design.sets else ()
    return [(a, b) for a, b in pairs if not limits.obstacle(design, a, b)]


def _calendars(signals: DataFrame, design: Design) -> np.ndarray:
    # Shares, not counts: a giant community must not impose its own bursts on all the others.
    curve = f"(community * {len(design.sets)} + set_id) * {len(design.relations)} + relation_id"
    signals = signals.selectExpr("*", f"{curve} AS curve")
    totals = signals.groupBy("curve").agg(F.sum("value").alias("total"))
    shares = look_up(signals, totals, "curve").selectExpr("*", "value / total AS x")
    calendars = np.zeros((len(design.sets), len(design.relations), design.periods))
    for *cell, share in shares.groupBy("set_id", "relation_id", "period").sum("x").collect():
        calendars[tuple(cell)] = share
    return calendars


def _sums(signals: DataFrame, design: Design, pairs: list[tuple[int, int]]) -> dict[Key, sums.Sums]:
    calendars = _calendars(signals, design)
    tests = [
        (a, b, limits.reach(design, a, b), design.shared_periods(a, b).tolist()) for a, b in pairs
    ]
    cells = F.collect_list(F.struct("relation_id", "period", "value")).alias("cells")
    communities = signals.groupBy("set_id", "community").agg(cells).select("set_id", "cells")
    parts = communities.mapInArrow(lambda rows: sum_communities(rows, calendars, tests), SCHEMA)
    totals = parts.repartition("set_id", "a", "b").mapInArrow(merge, SCHEMA)
    return dict(decode(row.asDict()) for row in totals.collect())
