"""The lagged correlations behind the lead-lag verdict."""

from coevo_spark.analyses.lead_lag.verdict import verdict
from coevo_spark.report.charts import Spec, amount, by_relation, hover, layer, panels, steps
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import ORDER, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import (
    NOTHING,
    ONE_RELATION,
    empty_sets,
    nothing_for,
    only_for_fixed_sets,
    verdict_in,
    why_no_order,
)
from coevo_spark.report.palette import GREY
from coevo_spark.report.words import MISSING, number, p_value, pair_name, set_name

_HEADER = ["Test", "Communities", "Leader", "Lag", "Effect", "Interval", "Adjusted p", "Detectable"]


@declare(ORDER, place=410, tables=["sets", "lag_profile", "lead_lag"])
def lag_profile(data: ReportData) -> FigureSpec:
    tests = [row | {"pair": pair_name(row["a"], row["b"])} for row in data.rows("lead_lag")]
    # The menu follows this order, and should open on a pair that can have a leader.
    in_order = sorted(tests, key=lambda test: bool(why_no_order(data, test["a"], test["b"])))
    by_text = grouped((_verdict(data, test) for test in in_order), "basis", "pair", "text")
    verdicts = [same[0] for same in by_text.values()]
    return FigureSpec(
        title="Do bursts in one relation precede bursts in the other?",
        how_to_read="The correlation of the two relations' bursts within communities when one is "
        f"shifted in time, with {data.confidence} intervals. A lead shows as a peak on one side "
        "that the other side lacks. That is order in time, not cause.",
        controls=["basis", "pair"],
        chart=_chart(data),
        rows=[_point(row) for row in data.rows("lag_profile")],
        if_empty=nothing_for(data, NOTHING) if data.selection.pairs else ONE_RELATION,
        header=_HEADER,
        lines=[picked(test, "basis", "method") | {"cells": _cells(test)} for test in tests],
        notes=[*verdicts, *empty_sets(data), *only_for_fixed_sets(data)],
    )


def _verdict(data: ReportData, test: Row) -> Row:
    text = verdict(test, data.study["period"])
    # Without a count of communities, the reason holds for every set.
    if test["communities"] is None:
        return picked(test, "basis", "pair") | {"text": text}
    return picked(test, "basis", "method", "pair") | {
        "text": verdict_in(set_name(test), test, text)
    }


def _point(row: Row) -> Row:
    earlier = row["a"] if row["lag"] > 0 else row["b"] if row["lag"] else None
    return picked(row, "basis", "panel", "lag", "correlation", "low", "high") | {
        "pair": pair_name(row["a"], row["b"]),
        "relation": earlier,
        "order": f"{earlier} earlier" if earlier else "same period",
    }


def _cells(test: Row) -> list[str]:
    start = [f"{test['pair']}, {test['panel']}", number(test["communities"])]
    if test["reason"]:
        return [*start, "no verdict", *[MISSING] * 5]
    return [
        *start,
        test["leader"] or "none found",
        number(test["lag"]),
        number(test["effect"]),
        f"{number(test['low'])} to {number(test['high'])}",
        p_value(test["p_adjusted"]),
        number(test["detectable"]),
    ]


def _chart(data: ReportData) -> Spec:
    x, y = steps("lag", "lag in periods"), amount("correlation", "correlation")
    colour = by_relation(data, legend=False)
    tips = hover("order", "lag:d", "correlation:.3f", "low:.3f", "high:.3f")
    interval = {"x": x, "y": y | {"field": "low"}, "y2": {"field": "high"}, "tooltip": tips}
    rule, dot = {"type": "rule", "strokeWidth": 2}, {"type": "circle", "size": 70, "opacity": 1}
    layers = [layer({"type": "rule", "color": "#b8bfc9"}, "datum.lag == 0", y={"datum": 0})]
    for mark, where in ((rule, interval), (dot, {"x": x, "y": y, "tooltip": tips})):
        layers.append(layer(mark, "datum.lag != 0", **where, color=colour))
        layers.append(layer(mark | {"color": GREY}, "datum.lag == 0", **where))
    max_lag = data.study["lead_lag"]["max_lag"]
    # On two lines, so that long names cannot run into each other.
    for lag, side, height in ((-max_lag, "left", -22), (max_lag, "right", -8)):
        text = {"type": "text", "align": side, "y": height, "fontSize": 12}
        layers.append(
            layer(text, f"datum.lag == {lag}", x=x, text={"field": "order"}, color=colour)
        )
    return panels(layers, 200)
