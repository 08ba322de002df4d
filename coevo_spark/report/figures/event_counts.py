"""How many communities have sudden changes."""

from coevo_spark.report.charts import Spec, amount, by_relation, curve, dashes, hover, panels
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import CHANGES, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import (
    NOTHING,
    empty_sets,
    nothing_for,
    only_for_fixed_sets,
    unanswered,
)
from coevo_spark.report.words import NO_ANSWER, count_and_share


@declare(CHANGES, place=310, tables=["sets", "event_counts"])
def event_counts(data: ReportData) -> FigureSpec:
    counts, thresholds = data.rows("event_counts"), data.selection.thresholds
    by_curve = grouped(counts, "basis", "panel", "relation", "kind")
    signal = data.study["events"]["state_signal"]
    return FigureSpec(
        title="How many communities have a jump or a drop",
        how_to_read="A jump or a drop is a period more than λ standard deviations above or below "
        "the community's own mean. An activity is judged by its inside links, and a state by "
        + ("their change." if signal == "change" else "their level."),
        controls=["basis"],
        chart=_chart(data, thresholds),
        rows=[
            picked(row, "basis", "panel", "relation", "kind", "communities", "share")
            | {"lambda": row["threshold"]}
            for row in counts
            if not row["reason"]
        ],
        if_empty=nothing_for(data, NOTHING),
        header=["Communities with at least one", *(f"λ = {value:g}" for value in thresholds)],
        lines=[
            {"basis": basis, "cells": [f"{relation} {kind}s, {panel}", *map(_count, rows)]}
            for (basis, panel, relation, kind), rows in by_curve.items()
        ],
        notes=[
            *empty_sets(data),
            *only_for_fixed_sets(data),
            *unanswered(counts, "basis"),
        ],
    )


def _count(row: Row) -> str:
    return NO_ANSWER if row["reason"] else count_and_share(row["communities"], row["share"])


def _chart(data: ReportData, thresholds: list[float]) -> Spec:
    span = [thresholds[0] - 0.1, thresholds[-1] + 0.1]
    x = amount("lambda", "threshold λ", domain=span, zero=False, nice=False)
    layers = curve(
        hover("relation", "kind", "communities:,", "share:.1%", λ="lambda:~g"),
        dashes("kind", "jump", "drop"),
        dot=36,
        x=x | {"axis": {"values": thresholds, "format": ".4~g"}},
        y=amount("share", "share of communities", ".0%", domain=[0, 1]),
        color=by_relation(data),
    )
    return panels(layers, 200)
