"""The share of all an activity's links that follow a state's links, beside chance."""

from itertools import product

import pyarrow.dataset as ds

from coevo_spark.report.charts import amount, dashes, hover, over_time, time_axis_note
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_TIES, why_not_compared
from coevo_spark.report.scan import parts, summed
from coevo_spark.report.words import number, percent, tie_name

_TIE = ["activity", "state"]
_CURVES = {"undirected": "observed", "expected": "by chance"}
_SHARES = {"directed": "Same direction", "undirected": "Either direction", "expected": "By chance"}


@declare(STRUCTURE, place=135, tables=["periods", "network_overlap"])
def network_overlap(data: ReportData) -> FigureSpec:
    reasons = {tie: reason for tie in data.ties if (reason := why_not_compared(data, *tie))}
    points = grouped(data.curves("network_overlap", _TIE, list(_CURVES)), *_TIE)
    y = amount("share", "share of all links", "~%")
    tips = hover("curve", "share:.2%")
    return FigureSpec(
        title="How far all activity follows lasting ties",
        how_to_read="The share of an activity's links that run between two people with a live "
        "tie, in either direction. The dashed line is that share if each period's "
        "senders and receivers were matched at random." + time_axis_note(data),
        controls=["tie"],
        chart=over_time(data, y, tips, legend=False, dash=dashes("curve", *_CURVES.values())),
        rows=[row for tie, own in points.items() if tie not in reasons for row in _rows(data, own)],
        if_empty="The activity has no link in a period in which the state was recorded."
        if data.ties
        else NO_TIES,
        header=["Over all periods", "Links", *_SHARES.values()],
        lines=_lines(data),
        notes=[
            {"tie": tie_name(*tie), "text": f"No answer: {reason}."}
            for tie, reason in reasons.items()
        ],
    )


def _rows(data: ReportData, points: list[Row]) -> list[Row]:
    activity, state = (points[0][key] for key in _TIE)
    by_period = {point["period"]: point for point in points}
    # Periods without a row get null, which breaks the line.
    return [
        {"tie": tie_name(activity, state), "relation": activity, "panel": "", "curve": curve}
        | {"period": period, "share": by_period.get(period, {}).get(column)}
        for (column, curve), period in product(_CURVES.items(), range(len(data.time_axis)))
    ]


def _lines(data: ReportData) -> list[Row]:
    """Each link counts once, whatever its period."""
    links = ds.field("links").cast("double", safe=False)
    columns = {key: ds.field(key) for key in (*_TIE, "links")}
    columns |= {share: ds.field(share) * links for share in _SHARES}
    where = data.selected("network_overlap") & ds.field("reason").is_null()
    lines = []
    for row in data.shown(summed(parts(data.run, "network_overlap", columns, where), _TIE)):
        name = tie_name(row["activity"], row["state"])
        shares = (percent(row[share] / row["links"]) for share in _SHARES)
        lines.append({"tie": name, "cells": [name, number(row["links"]), *shares]})
    return lines
