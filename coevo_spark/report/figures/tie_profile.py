"""Activity around the start and the end of a tie, as a ratio to that of comparable pairs."""

from coevo_spark.report.charts import Spec, amount, by_relation, hover, layer, panels, steps
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import ORDER, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_TIES, why_no_order
from coevo_spark.report.palette import FAINT, GREY
from coevo_spark.report.words import MISSING, number, quotient, tie_name
from coevo_spark.timeline.length import PeriodLength

_LEAST_PERIODS = 4
# The axis reaches at most this factor beyond the ratios, however wide an interval is.
_ROOM = 10
_UNKNOWN = "order unknown"
_POWERS = [10.0**power for power in range(-6, 7)]
# Left to thin the ticks of a long axis itself, Vega may drop the one at 1.
_TICKS = {
    "expr": f"domain('y')[1] / domain('y')[0] > 300 ? {_POWERS} : "
    f"{[digit * power for power in _POWERS for digit in (1, 2, 5)]}"
}


@declare(ORDER, place=420, tables=["periods", "tie_profile"])
def tie_profile(data: ReportData) -> FigureSpec:
    profiles = grouped(data.rows("tie_profile"), "activity", "state")
    rows: list[Row] = []
    lines: list[Row] = []
    notes: list[Row] = []
    for tie in data.ties:
        shared = {"tie": tie_name(*tie)}
        reason = why_no_order(data, *tie)
        if reason or tie not in profiles:
            notes.append(shared | {"text": f"No answer: {reason or _why_no_rows(data, *tie)}."})
            continue
        points = [shared | _point(row) for row in profiles[tie]]
        rows += _fitted(points)
        lines += [shared | {"cells": _cells(point)} for point in points]
        notes += [shared | {"text": text} for text in _notes(profiles[tie])]
    return FigureSpec(
        title="Activity around the start and the end of a tie",
        how_to_read="Activity between two people around the period in which their tie "
        "starts or ends, divided by that of comparable pairs whose tie does not change, with 95% "
        "intervals. The scale is logarithmic. In the grey band, the timestamps cannot tell whether "
        "activity came before or after the change, so compare the two sides of the band.",
        controls=["tie"],
        chart=_chart(data),
        rows=rows,
        if_empty=NO_TIES,
        header=["Period", "Links per pair", "Comparable pairs", "Ratio", "95% interval", "Order"],
        lines=lines,
        notes=notes,
        only_drawn=["dot", "bottom", "top"],
    )


def _why_no_rows(data: ReportData, activity: str, state: str) -> str:
    complete = {row["period"] for row in data.periods if row["complete"]}
    usable = complete.difference(*(data.unobserved.get(name, ()) for name in (activity, state)))
    recorded = f" in which both {activity} and {state} were recorded" * (usable != complete)
    if len(usable) < _LEAST_PERIODS:
        return (
            f"this needs {_LEAST_PERIODS} complete periods{recorded}, and the study has "
            f"{len(usable)}; use a shorter period or a longer log"
        )
    return (
        f"no tie of {state} starts or ends after a steady time and with enough complete periods"
        f"{recorded} on both sides; a lower max_offset needs fewer"
    )


def _notes(profile: list[Row]) -> list[str]:
    notes = [
        f"No pair is comparable with those whose tie {change}s, so the table gives only their rate."
        for (change,), rows in grouped(profile, "change").items()
        if rows[0]["control_rate"] is None
    ]
    if any(row["control_rate"] == 0 for row in profile):
        notes.append("There is no ratio where the comparable pairs have no links.")
    if any(row["control_rate"] and not row["rate"] for row in profile):
        notes.append("A triangle at the bottom marks a ratio of zero.")
    notes += [
        f"No tie {change}s at a time that can be compared, so that panel is left out."
        for change in ("start", "end")
        if (change,) not in grouped(profile, "change")
    ]
    if "order_unknown" not in profile[0]:
        notes.append(
            "An earlier version wrote this folder. Run the study again for the intervals, and for "
            "the band's true width where timestamps are coarse."
        )
    return notes


def _point(row: Row) -> Row:
    order = "before" if row["offset"] < 0 else "after"
    return (
        picked(row, "change", "offset", "rate", "control_rate")
        | {end: row.get(end) for end in ("ratio_low", "ratio_high")}
        | {
            "ratio": quotient(row["rate"], row["control_rate"]),
            "order": _UNKNOWN if row.get("order_unknown", row["offset"] == 0) else order,
            "relation": row["activity"],
            "panel": f"A tie {row['change']}s ({number(row['pairs'])} pairs)",
        }
    )


def _fitted(points: list[Row]) -> list[Row]:
    """Adds where the dot and its interval's bottom and top are drawn: the axis has no zero."""
    ratios = [1.0, *(point["ratio"] for point in points if point["ratio"])]
    floor, ceiling = min(ratios) / _ROOM, max(ratios) * _ROOM
    fitted = []
    for point in points:
        drawn = {"dot": None if point["ratio"] is None else max(floor, point["ratio"])}
        if point["ratio_low"] is not None:
            drawn["bottom"] = max(floor, point["ratio_low"])
            drawn["top"] = max(floor, min(ceiling, point["ratio_high"] or ceiling))
        fitted.append(point | drawn)
    return fitted


def _cells(point: Row) -> list[str]:
    low, high, interval = point["ratio_low"], point["ratio_high"], MISSING
    if low is not None:
        interval = f"{number(low)} or more" if high is None else f"{number(low)} to {number(high)}"
    return [
        f"{point['change']} {point['offset']:+d}".removesuffix(" +0"),
        *(number(point[name]) for name in ("rate", "control_rate", "ratio")),
        interval,
        point["order"],
    ]


def _chart(data: ReportData) -> Spec:
    x = steps(
        "offset",
        f"periods of {PeriodLength.parse(data.study['period']).in_words()} since the change",
    )
    y = amount("dot", "times the comparable pairs' activity", ",~g", type="log", nice=False)
    y["scale"] |= {"padding": 14}
    y["axis"] |= {"values": _TICKS, "tickCount": 13, "labelOverlap": "greedy", "grid": True}
    colour, is_unknown = by_relation(data, legend=False), f"datum.order == '{_UNKNOWN}'"
    band = layer({"type": "rect", "color": FAINT}, x=x | {"field": "left"}, x2={"field": "right"})
    band["transform"] = [
        {"filter": is_unknown},
        {"aggregate": [{"op": "max", "field": "offset", "as": "last"}]},
        {"calculate": "-datum.last - 0.5", "as": "left"},
        {"calculate": "datum.last + 0.5", "as": "right"},
    ]
    label = {"type": "text", "text": _UNKNOWN, "y": -3, "baseline": "bottom", "color": GREY}
    tips = hover(
        *("offset:d", "order", "ratio:.3~g", "ratio_low:.3~g", "ratio_high:.3~g"),
        links_per_pair="rate:.3~g",
        comparable_pairs="control_rate:.3~g",
    )
    dots = {
        "shape": {
            "condition": {"test": "datum.ratio === 0", "value": "triangle-down"},
            "value": "circle",
        },
        "fillOpacity": {"condition": {"test": is_unknown, "value": 0}, "value": 1},
        "fill": colour,
        "stroke": colour,
    }
    layers = [
        band,
        # Unseen points, so that the axis shows at least a halving and a doubling.
        layer({"type": "point", "opacity": 0, "aria": False}, y=y)
        | {"data": {"values": [{"dot": 0.5}, {"dot": 2}]}},
        layer(label, "datum.offset == 0", x=x),
        layer({"type": "rule", "color": GREY}, "datum.offset == 0", y={"datum": 1}),
        layer(
            {"type": "rule", "strokeWidth": 1.5, "opacity": 0.6},
            "isValid(datum.bottom)",
            x=x,
            y=y | {"field": "bottom"},
            y2={"field": "top"},
            color=colour,
        ),
        layer({"type": "point", "size": 50, "opacity": 1}, x=x, y=y, tooltip=tips, **dots),
    ]
    return panels(layers, 200)
