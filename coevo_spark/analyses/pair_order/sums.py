"""Sums over steps. Their size depends on the variants and windows alone."""

from collections.abc import Iterable, Sequence

import numpy as np
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from coevo_spark.analyses.pair_order.estimates import PAIR, PAIR_IN_STRETCH, PERSON, STRETCH, Sums
from coevo_spark.engine.frames import look_up, quotient, rows_sql
from coevo_spark.engine.hints import in_many_groups

Key = tuple[int, bool]
"""A variant, and whether only the steps of flanked changes count."""

LEADS = "variant int, a_first boolean, within long"
_LONG_WAIT = 10


def in_clusters(steps: DataFrame) -> DataFrame:
    """Each step in the groups whose steps may hang together: its pair, people and stretch."""
    pair = "CAST(src AS LONG) * 4294967296L + dst"
    clusters = rows_sql(
        "grouping, cluster, part",
        f"{PAIR}, {pair}, 0",
        f"{PERSON}, CAST(src AS LONG), 0",
        f"{PERSON}, CAST(dst AS LONG), 0",
        f"{STRETCH}, CAST(stretch AS LONG), 0",
        f"{PAIR_IN_STRETCH}, {pair}, stretch",
    )
    # A step that is left out only counts its pair.
    return steps.selectExpr(
        *("variant", "gap", "a_first", "is_flanked"),
        "CAST(a_first AS INT) - expected AS excess",
        clusters,
    ).where(f"gap IS NOT NULL OR grouping = {PAIR}")


def cluster_sums(clustered: DataFrame, windows: Sequence[int]) -> DataFrame:
    """For each window, with n steps and a summed excess of e in a cluster: the sums over
    clusters of n, of the steps with a first, and of e, n², n·e and e²."""
    flanked = "explode(IF(is_flanked, array(false, true), array(false))) AS only_flanked"
    totals, moments = [], []
    for index, window in enumerate(windows):
        n, first, e = (f"{name}{index}" for name in ("n", "first", "e"))
        totals += [
            f"sum(IF(gap <= {window}L, {value}, 0D)) AS {name}"
            for name, value in ((n, "1D"), (first, "CAST(a_first AS DOUBLE)"), (e, "excess"))
        ]
        moments += [f"sum({x})" for x in (n, first, e, f"{n} * {n}", f"{n} * {e}", f"{e} * {e}")]
    keys = ("variant", "only_flanked", "grouping")
    groups = in_many_groups(clustered.selectExpr("*", flanked), *keys, "cluster", "part")
    clusters = groups.agg(*map(F.expr, totals))
    return clusters.groupBy(*keys).agg(
        F.count("*").alias("clusters"), F.expr(f"array({', '.join(moments)}) AS moments")
    )


def head_starts(steps: DataFrame, windows: Sequence[int]) -> DataFrame:
    """For each side and window: the excess that a change gets merely by happening only once.

    If a change comes after m events of the other kind on average, then in a burst that both
    share it is first in up to (m + 1) / (2m + 1) of its steps, which is 1 / (4m + 2) over half.
    Long waits count as unfinished, so that a few busy pairs do not decide m.
    """
    excesses = []
    for window in windows:
        waited = f"sum(IF(gap <= {window}L, least(waited, {_LONG_WAIT}), 0))"
        finished = f"sum(IF(gap <= {window}L AND waited < {_LONG_WAIT}, 1, 0))"
        excesses.append(f"coalesce({quotient(finished, f'(4 * {waited} + 2 * {finished})')}, 0D)")
    return steps.groupBy("variant", "a_first").agg(
        F.expr(f"array({', '.join(excesses)}) AS excesses")
    )


def gathered(rows: Iterable[Row], starts: Iterable[Row], windows: int) -> dict[Key, Sums]:
    """From `cluster_sums`, which may come in slices of the clusters, and from `head_starts`."""
    found: dict[Key, Sums] = {}
    for row in rows:
        key = (row.variant, row.only_flanked)
        sums = found.setdefault(key, Sums(0, np.zeros((windows, 4, 6))))
        sums.pairs += row.clusters if row.grouping == PAIR else 0
        sums.moments[:, row.grouping] += np.reshape(row.moments, (windows, 6))
    for variant, a_first, excesses in starts:
        found[variant, False].head_starts[1 if a_first else -1] = excesses
    return found


def leading_steps(steps: DataFrame, leads: DataFrame) -> DataFrame:
    """The median gap and the share of replies among each leader's steps in its window."""
    chosen = look_up(steps, leads, ["variant", "a_first"]).where("gap <= within")
    return chosen.groupBy("variant").agg(
        F.expr("median(CAST(gap AS DOUBLE)) AS median_gap"), F.avg("reply").alias("replies")
    )
