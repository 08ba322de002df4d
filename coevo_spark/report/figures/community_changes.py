"""Births, splits, mergers and deaths by step, beside what noise alone gives."""

from coevo_spark.report.charts import amount, curve, dashes, hover, panels, steps
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.dated import (
    CHANGE_NOUNS,
    empty_dated_sets,
    step_axis,
    step_start,
    why_not_followed,
)
from coevo_spark.report.declarations import HISTORY, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import GREY, colour_of
from coevo_spark.report.words import MISSING, number, p_value

_LINES = {"count": "found", "noise": "noise alone"}


@declare(HISTORY, place=460, tables=["periods", "sets", "change_counts", "change_summary"])
def community_changes(data: ReportData) -> FigureSpec:
    totals = _by_kind(data, "change_summary")
    scale = {"domain": list(_LINES.values()), "range": [colour_of(0), GREY]}
    layers = curve(
        hover("step", "line", "count:,"),
        dashes("line", *_LINES.values()),
        x=step_axis(data),
        y=amount("count", "count") | {"axis": steps("count", "count")["axis"] | {"tickCount": 4}},
        color={"field": "line", "type": "nominal", "scale": scale},
    )
    reasons = {row["basis"]: row["reason"] for row in totals if row["count"] is not None}
    return FigureSpec(
        title="Births, splits, mergers and deaths",
        how_to_read="Each point counts the changes since the step before. The dashed line is what "
        "the same method finds when the links change as much, but at random. Members leaving are "
        "those of communities that go on.",
        controls=["basis"],
        chart=panels(layers, 120, own_y=True),
        rows=[
            picked(row, "basis", "panel")
            | step_start(data, row["period"])
            | {"line": line, "count": row[column]}
            for row in _by_kind(data, "change_counts")
            for column, line in _LINES.items()
            if row[column] is not None
        ],
        if_empty=why_not_followed(data),
        only_drawn=["start"],
        header=["Change", "Found", "Noise alone", "Adjusted p", "Beyond noise"],
        lines=[{"basis": row["basis"], "cells": _cells(row)} for row in totals],
        notes=[
            *empty_dated_sets(data),
            *(
                {"basis": basis, "text": f"There is no test: {reason}."}
                for basis, reason in reasons.items()
                if reason
            ),
        ],
    )


def _by_kind(data: ReportData, table: str) -> list[Row]:
    kinds = list(CHANGE_NOUNS)
    rows = sorted(data.rows(table), key=lambda row: kinds.index(row["change"]))
    return [row | {"panel": CHANGE_NOUNS[row["change"]][1].capitalize()} for row in rows]


def _cells(row: Row) -> list[str]:
    verdict = {True: "yes", False: "not shown", None: MISSING}[row["beyond_noise"]]
    counts = (number(row[name]) for name in ("count", "noise"))
    return [row["panel"], *counts, p_value(row["p_adjusted"]), verdict]
