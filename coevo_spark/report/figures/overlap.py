"""The share of an activity's inside links that follow a state's links, over time."""

from itertools import product

import pyarrow as pa

from coevo_spark.report.charts import amount, dashes, hover, over_time, time_axis_note
from coevo_spark.report.columns import rows_in, stacked, with_breaks, with_columns
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import INSIDE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import (
    NO_TIES,
    empty_sets,
    found_late,
    missing_panels,
    nothing_for,
    why_not_compared,
)
from coevo_spark.report.scan import any_of
from coevo_spark.report.words import percent, tie_name
from coevo_spark.store.schemas import SET

_GROUP = ["basis", "size_group"]
_WAYS = ("undirected", "directed")
_FORMS = {"pooled": "pooled over communities", "mean": "mean of communities"}
_COLUMNS = {f"{way}_{form}": (way, form) for way, form in product(_WAYS, _FORMS)}
_STATISTICS = list(product(_WAYS, ("mean", "maximum")))


@declare(INSIDE, place=220, tables=["periods", "sets", "overlap_trends", "trend_summary"])
def overlap(data: ReportData) -> FigureSpec:
    rows = _rows(data)
    y = amount("value", "share of inside links", ".0%", domain=[0, 1])
    tips = hover("way", overlap="value:.1%")
    not_compared = [
        {"tie": tie_name(*tie), "measure": form, "text": f"No answer: {reason}."}
        for tie, form in product(data.ties, _FORMS)
        if (reason := why_not_compared(data, *tie))
    ]
    no_links = nothing_for(data, "These communities have no such links inside.")
    missing = [
        note | {"tie": tie_name(*tie)}
        for note in missing_panels(data, "has no community of this size with such links inside")
        for tie in data.ties
        if not why_not_compared(data, *tie)
    ]
    return FigureSpec(
        title="How far activity inside communities follows lasting ties",
        how_to_read="Of an activity's links inside communities, the share between members who "
        "have a live tie: in either direction, or in the same one. The curves coincide if "
        "one of the relations is undirected." + time_axis_note(data),
        controls=[*_GROUP, "tie", "measure"],
        chart=over_time(data, y, tips, legend=False, dash=dashes("way", *_WAYS)),
        rows=rows,
        if_empty=no_links if data.ties else NO_TIES,
        header=["Over complete periods", *(f"{name.title()} {way}" for way, name in _STATISTICS)],
        lines=_lines(data, set(rows["tie"].unique().to_pylist())),
        notes=[*empty_sets(data), *found_late(data), *not_compared, *missing],
        labels=_FORMS,
    )


def _rows(data: ReportData) -> pa.Table:
    keys = [*SET, "size_group", "activity", "state"]
    ties = [tie for tie in data.ties if not why_not_compared(data, *tie)]
    points = data.curve_table("overlap_trends", keys, list(_COLUMNS))
    points = points.filter(any_of({"activity": a, "state": b} for a, b in ties))
    points = with_breaks(points, [*keys, "panel"])
    names = [tie_name(row["activity"], row["state"]) for row in rows_in(points.select(keys[-2:]))]
    shared = with_columns(
        points.select([*_GROUP, "panel", "period"]),
        relation=points["activity"],
        tie=pa.array(names, pa.string()),
    )
    return stacked(
        *(
            with_columns(shared, measure=form, way=way, value=points[f"{way}_{form}"])
            for form, way in product(_FORMS, _WAYS)
        )
    )


def _lines(data: ReportData, drawn_ties: set[str]) -> list[Row]:
    summaries = data.trend_summaries(_COLUMNS)
    for row in summaries:
        way, form = _COLUMNS[row["measure"]]
        row.update(way=way, measure=form, tie=tie_name(row["relation"], row["state"]))
    keys, lines = [*_GROUP, "tie", "measure"], []
    for rows in grouped(summaries, *keys, "panel").values():
        if rows[0]["tie"] in drawn_ties:
            by_way = {row["way"]: row for row in rows}
            shares = (percent(by_way[way][statistic]) for way, statistic in _STATISTICS)
            lines.append(picked(rows[0], *keys) | {"cells": [rows[0]["panel"], *shares]})
    return lines
