"""Which of two kinds of event comes first between the same two people."""

from coevo_spark.analyses.pair_order.verdict import duration, events_of, verdict
from coevo_spark.report.charts import (
    Spec,
    amount,
    beside_chance,
    by_relation,
    category,
    hover,
    layer,
    panels,
)
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import ORDER, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NOTHING, ONE_RELATION
from coevo_spark.report.palette import INK
from coevo_spark.report.words import MISSING, NO_ANSWER, number, pair_name, percent

_KINDS = ("a", "a_change", "b", "b_change")
_MOST_DRAWN = 30


@declare(ORDER, place=90, tables=["pair_lead", "pair_order"])
def pair_lead(data: ReportData) -> FigureSpec:
    tests = data.shown(data.run.read("pair_lead"))
    windows = grouped(data.shown(data.run.read("pair_order")), *_KINDS, "within_seconds")
    rows = []
    for test in tests:
        for window in windows.get((*picked(test, *_KINDS).values(), test["within_seconds"]), ()):
            if window["low"] is not None and not test["reason"]:
                rows.append(_from_leaders_side(test, window))
    rows = sorted(rows, key=lambda row: row["relation"] is None)[:_MOST_DRAWN]
    tips = hover("order", "within", "steps:,", first="share:.1%", by_chance="chance:.1%")
    layers = beside_chance(data, "order", "share of steps in that order", tips)
    return FigureSpec(
        title="Between the same two people, which comes first?",
        how_to_read="A step is an event of one kind followed by one of the other, between the same "
        "two people. Each dot is the share of steps in the named order, within the gap where it "
        "is furthest from chance (the black mark), with its 95% interval. Grey dots are no lead: "
        "a verdict also allows for all the gaps and rows tried. This is order in time, not cause.",
        controls=[],
        chart=panels(layers, 30 + 28 * len(rows), gutter=280),
        rows=rows,
        if_empty="No two kinds of event could be compared." if tests else ONE_RELATION,
        header=[
            "Events",
            "Pairs",
            "Leader",
            "Within",
            "Steps",
            "First is first",
            "By chance",
            "Adjusted p",
        ],
        lines=[{"cells": _lead_cells(test)} for test in tests],
    )


@declare(ORDER, place=95, tables=["pair_lead", "pair_order"])
def pair_order(data: ReportData) -> FigureSpec:
    windows = [row | {"pair": pair_name(row["a"], row["b"])} for row in data.rows("pair_order")]
    tests = sorted(
        data.rows("pair_lead"), key=lambda test: (not test["leader"], bool(test["reason"]))
    )
    order = list(dict.fromkeys(pair_name(test["a"], test["b"]) for test in tests))
    windows.sort(key=lambda row: order.index(row["pair"]))
    return FigureSpec(
        title="The order between two people, by time scale",
        how_to_read="The share of steps in the named order among all that are at most this far "
        "apart, with 95% intervals. The dashed line is what the calendar alone would give. A "
        "pair's steps alternate, so every lead fades as the gaps grow.",
        controls=["pair"],
        chart=_by_window(data),
        rows=[_point(row) for row in windows if row["a_first"] is not None],
        if_empty=NOTHING if tests else ONE_RELATION,
        header=["Order", "Within", "Steps", "Share", "By chance", "Interval of the gap"],
        lines=[{"pair": row["pair"], "cells": _window_cells(row)} for row in windows],
        notes=[{"pair": pair_name(test["a"], test["b"]), "text": verdict(test)} for test in tests],
    )


def _named_order(row: Row, sides: str = "ab") -> str:
    return " before ".join(events_of(row[side], row[f"{side}_change"]) for side in sides)


def _point(row: Row) -> Row:
    chance = row["expected"]
    edges = {
        edge: None if row[edge] is None else min(1.0, max(0.0, chance + row[edge]))
        for edge in ("low", "high")
    }
    return edges | {
        "pair": pair_name(row["a"], row["b"]),
        "panel": _named_order(row),
        "relation": row["a"],
        "within": duration(row["within_seconds"]),
        "steps": row["steps"],
        "share": row["a_first"],
        "chance": chance,
    }


def _from_leaders_side(test: Row, window: Row) -> Row:
    point: Row = _point(window) | {"panel": "", "relation": test["leader"]}
    sides = "ab"
    if point["share"] < point["chance"]:
        mirrored = {"share": "share", "chance": "chance", "low": "high", "high": "low"}
        point, sides = point | {new: 1 - point[old] for new, old in mirrored.items()}, "ba"
    return point | {"order": _named_order(test, sides)}


def _lead_cells(test: Row) -> list[str]:
    events = pair_name(*(events_of(test[side], test[f"{side}_change"]) for side in "ab"))
    if test["reason"]:
        return [events, number(test["pairs"]), f"{NO_ANSWER}: {test['reason']}", *[MISSING] * 5]
    return [
        *(events, number(test["pairs"]), test["leader"] or "none found"),
        *(duration(test["within_seconds"]), number(test["steps"])),
        *(percent(test["a_first"]), percent(test["expected"])),
        "< 0.001" if test["p_adjusted"] < 0.001 else number(test["p_adjusted"]),
    ]


def _window_cells(row: Row) -> list[str]:
    return [
        *(_named_order(row), duration(row["within_seconds"]), number(row["steps"])),
        *(percent(row["a_first"]), percent(row["expected"])),
        MISSING if row["low"] is None else f"{row['low']:+.1%} to {row['high']:+.1%}",
    ]


def _by_window(data: ReportData) -> Spec:
    x = category("within", labelAngle=-40, labelOverlap=False) | {"title": "longest gap"}
    y = amount("share", "share of steps", ".0%", domain=[0, 1])
    tips = hover("within", "steps:,", first="share:.1%", by_chance="chance:.1%")
    shared = {"x": x, "color": by_relation(data, legend=False), "tooltip": tips}
    chance = {"type": "line", "color": INK, "strokeWidth": 1.2, "strokeDash": [4, 3]}
    interval = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
    layers = [
        layer(chance, x=x, y=y | {"field": "chance"}),
        layer({"type": "rule", "strokeWidth": 2}, "isValid(datum.low)", **shared, **interval),
        layer({"type": "circle", "size": 60, "opacity": 1}, **shared, y=y),
    ]
    return panels(layers, 200)
