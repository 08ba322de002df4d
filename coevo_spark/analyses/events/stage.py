"""The stage `events`."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, product
from typing import Any

from pyspark.sql import DataFrame

from coevo_spark.analyses.events.events import find_events, why_no_events
from coevo_spark.analyses.events.precedence import (
    FIRSTS,
    PRECEDENCE,
    event_counts,
    first_events,
    precedence,
)
from coevo_spark.analyses.inside.stage import SERIES
from coevo_spark.communities.detect import COMMUNITIES, FoundCommunities
from coevo_spark.engine.threads import map_in_parallel
from coevo_spark.model.sets import Sets
from coevo_spark.model.timeline import Timeline
from coevo_spark.pipeline.stage import stage
from coevo_spark.reading.stage import TIMELINE
from coevo_spark.store.schemas import COMMUNITY_KEYS, SET_KEYS, Table, doubles
from coevo_spark.store.workspace import Rows, Workspace

_TABLES = (
    Table(
        "events",
        f"{COMMUNITY_KEYS}, relation string, period int",
        "kind string, z double, threshold double",
    ),
    Table(
        "event_counts",
        f"{SET_KEYS}, relation string, kind string, threshold double",
        "communities long, share double, rate double, reason string",
        is_summary=True,
    ),
    Table(
        "precedence",
        f"{SET_KEYS}, a string, b string, kind string, threshold double",
        f"a_first long, b_first long, same_period long, {doubles(*PRECEDENCE[3:])}, reason string",
        is_summary=True,
    ),
)
_Sums = dict[tuple[Any, ...], tuple[Any, ...]]


@stage(
    "events",
    "finding events",
    inputs=[TIMELINE, COMMUNITIES, SERIES],
    settings=lambda study: study.events.thresholds,
    tables=_TABLES,
)
def events(
    workspace: Workspace,
    thresholds: list[Decimal],
    timeline: Timeline,
    found: FoundCommunities,
    series: DataFrame,
) -> None:
    if not (sets := found.sets).names:
        return
    rows = workspace.write_table("events", find_events(timeline, sets, series, thresholds))
    firsts = workspace.write_scratch(
        "firsts", first_events(timeline, sets, rows, thresholds), FIRSTS
    )
    sums = event_counts(timeline, firsts), precedence(timeline, firsts, thresholds)
    counted, ordered = map_in_parallel(workspace.engine.collect, sums)
    counts = {row[:4]: row[4:] for row in counted}
    orders = {row[:5]: row[5:] for row in ordered}
    workspace.write_table("event_counts", _count_rows(timeline, sets, thresholds, counts))
    workspace.write_table("precedence", _precedence_rows(timeline, sets, thresholds, orders))


def _cases(sets: Sets, threshold: Decimal) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    """Each set and kind: as the sums are keyed, and as the tables name it."""
    for (index, (basis, method)), kind in product(enumerate(sets.names), ("jump", "drop")):
        named = {"basis": basis, "method": method, "kind": kind, "threshold": float(threshold)}
        yield (index, kind, float(threshold)), named


def _count_rows(timeline: Timeline, sets: Sets, thresholds: list[Decimal], sums: _Sums) -> Rows:
    rows = []
    for threshold, (relation, name) in product(thresholds, enumerate(timeline.names)):
        reason, periods = why_no_events(timeline, threshold, relation), timeline.usable(relation)
        for case, named in _cases(sets, threshold):
            rows.append(named | {"relation": name, "reason": reason})
            if not reason:
                (having, total), size = sums.get((*case, relation), (0, 0)), sets.counts[case[0]]
                rate = total / (size * len(periods))
                rows[-1] |= {"communities": having, "share": having / size, "rate": rate}
    return rows


def _precedence_rows(
    timeline: Timeline, sets: Sets, thresholds: list[Decimal], sums: _Sums
) -> Rows:
    names, rows = timeline.names, []
    for threshold, (a, b) in product(thresholds, combinations(range(len(names)), 2)):
        reason = timeline.why_no_order(a, b) or why_no_events(timeline, threshold, a, b)
        if not reason and len(timeline.usable(a, b)) < 2:
            reason = f"{names[a]} and {names[b]} were not recorded in two of the same periods"
        for case, named in _cases(sets, threshold):
            rows.append(named | {"a": names[a], "b": names[b], "reason": reason})
            if not reason:
                figures = sums.get((*case, a, b), (0,) * len(PRECEDENCE))
                rows[-1] |= dict(zip(PRECEDENCE, figures, strict=True))
    return rows
