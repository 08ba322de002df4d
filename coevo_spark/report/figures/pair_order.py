"""Which of two kinds of event comes first between the same two people."""

from coevo_spark.analyses.pair_order.verdict import events_of, leader_first, strength, verdict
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
from coevo_spark.report.words import MISSING, NO_ANSWER, excess, number, p_value, pair_name, percent
from coevo_spark.timeline.duration import duration

_KINDS = ("a", "a_change", "b", "b_change")
_MOST_DRAWN = 15
_NONE_COMPARED = "No two kinds of event could be compared. The next figure says why."


@declare(ORDER, place=90, tables=["pair_lead", "pair_order"])
def pair_lead(data: ReportData) -> FigureSpec:
    tests = sorted(data.shown(data.table("pair_lead")), key=_leads_first)
    windows = grouped(data.shown(data.table("pair_order")), *_KINDS, "within_seconds")
    rows = []
    for test in tests:
        for window in windows.get((*picked(test, *_KINDS).values(), test["within_seconds"]), ()):
            if window["low"] is not None and not test["reason"]:
                rows.append(_lead_point(test, window))
    tips = hover("order", "within", "steps:,", first="share:.1%", by_chance="chance:.1%")
    layers = beside_chance(data, "label", "share of steps in that order", tips, lines=3)
    return FigureSpec(
        title="Between the same two people, which comes first?",
        how_to_read="A step is an event of one kind followed by one of the other, between the same "
        "two people. Each dot is the share of steps in the named order, at the time scale where it "
        f"is furthest from chance (the black mark), with its {data.confidence} interval. A grey "
        "dot could be chance, given how many time scales and orders were tried. The next figure "
        "says why some orders could not be tested. This is order in time, not cause."
        + f" Only the first {_MOST_DRAWN} rows are drawn."
        * (len(rows) > _MOST_DRAWN),
        controls=[],
        chart=panels(layers, 10 + 54 * min(len(rows), _MOST_DRAWN), gutter=280),
        rows=rows[:_MOST_DRAWN],
        if_empty=_NONE_COMPARED if tests else ONE_RELATION,
        only_drawn=["label"],
        header=["Order", "Pairs", "Lead", "Within", "Steps", "Share", "By chance", "Adjusted p"],
        lines=[{"cells": _lead_cells(test)} for test in tests],
    )


@declare(ORDER, place=95, tables=["pair_lead", "pair_order"])
def pair_order(data: ReportData) -> FigureSpec:
    tests = sorted(data.rows("pair_lead"), key=_leads_first)
    by_kinds = grouped(data.rows("pair_order"), *_KINDS)
    points = [
        _point(window, leader_first(test))
        for test in tests
        for window in by_kinds.get(tuple(picked(test, *_KINDS).values()), ())
    ]
    return FigureSpec(
        title="The order between two people, by time scale",
        how_to_read="Of the steps that take at most this long, the share that are in the named "
        f"order, with {data.confidence} intervals. Hollow dots rest on too few steps or people for "
        "an interval. The dashed line is what the calendar alone would give. A pair's steps "
        "alternate, so every lead fades at long time scales.",
        controls=["pair"],
        chart=_by_window(data),
        rows=[point for point in points if point["share"] is not None],
        if_empty=NOTHING if tests else ONE_RELATION,
        header=["Order", "Within", "Steps", "Share", "By chance", "Above chance"],
        lines=[{"pair": point["pair"], "cells": _window_cells(point)} for point in points],
        notes=[{"pair": pair_name(test["a"], test["b"]), "text": verdict(test)} for test in tests],
    )


def _leads_first(test: Row) -> tuple[bool, bool, float]:
    return not test["leader"], bool(test["reason"]), -strength(test) if test["leader"] else 0


def _named_order(row: Row, sides: str, between: str = " before ") -> str:
    return between.join(events_of(row[side], row[f"{side}_change"]) for side in sides)


def _point(window: Row, sides: str) -> Row:
    """A row of `pair_order` as the share of steps in the order of `sides`."""
    share, chance, low, high = (window[key] for key in ("a_first", "expected", "low", "high"))
    if sides == "ba" and share is not None:
        share, chance = 1 - share, 1 - chance
        low, high = (None, None) if low is None else (-high, -low)
    return {
        "pair": pair_name(window["a"], window["b"]),
        "panel": _named_order(window, sides),
        "relation": window[sides[0]],
        "within": duration(window["within_seconds"]),
        "steps": window["steps"],
        "share": share,
        "chance": chance,
        "low": None if low is None else max(0.0, chance + low),
        "high": None if high is None else min(1.0, chance + high),
    }


def _ahead_first(test: Row) -> str:
    return "ba" if test["a_first"] < test["expected"] else "ab"


def _lead_point(test: Row, window: Row) -> Row:
    sides = _ahead_first(test)
    point = _point(window, sides)
    label = _named_order(test, sides, "\nbefore ") + f"\nwithin {point['within']}"
    return point | {
        "order": point["panel"],
        "label": label,
        "panel": "",
        "relation": test["leader"],
    }


def _lead_cells(test: Row) -> list[str]:
    if test["reason"]:
        return [_named_order(test, "ab", " and "), number(test["pairs"]), NO_ANSWER, *[MISSING] * 5]
    sides = _ahead_first(test)
    shares = (test[key] if sides == "ab" else 1 - test[key] for key in ("a_first", "expected"))
    return [
        *(
            _named_order(test, sides),
            number(test["pairs"]),
            "yes" if test["leader"] else "none found",
        ),
        *(duration(test["within_seconds"]), number(test["steps"]), *map(percent, shares)),
        p_value(test["p_adjusted"]),
    ]


def _window_cells(point: Row) -> list[str]:
    edges = (
        None if point[key] is None else point[key] - point["chance"] for key in ("low", "high")
    )
    return [
        *(point["panel"], point["within"], number(point["steps"])),
        *(percent(point["share"]), percent(point["chance"]), excess(*edges)),
    ]


def _by_window(data: ReportData) -> Spec:
    x = category("within", labelAngle=-40, labelOverlap=False) | {"title": "steps within"}
    y = amount("share", "share of steps", ".0%", domain=[0, 1])
    tips = hover("within", "steps:,", first="share:.1%", by_chance="chance:.1%")
    shared = {"x": x, "color": by_relation(data, legend=False), "tooltip": tips}
    chance = {"type": "line", "color": INK, "strokeWidth": 1.2, "strokeDash": [4, 3]}
    interval = {"y": y | {"field": "low"}, "y2": {"field": "high"}}
    layers = [
        layer(chance, x=x, y=y | {"field": "chance"}),
        layer({"type": "rule", "strokeWidth": 2}, "isValid(datum.low)", **shared, **interval),
        layer({"type": "circle", "size": 60, "opacity": 1}, "isValid(datum.low)", **shared, y=y),
        layer({"type": "point", "size": 30, "opacity": 0.6}, "!isValid(datum.low)", **shared, y=y),
    ]
    return panels(layers, 200)
