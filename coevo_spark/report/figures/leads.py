"""The lag profile behind the lead-lag verdict, and activity around the start and end of a tie."""

from coevo_spark.analyses.lead_lag.verdict import verdict
from coevo_spark.report.charts import (
    Spec,
    amount,
    by_relation,
    curve,
    dashes,
    hover,
    layer,
    panels,
    steps,
)
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.figure_spec import FigureSpec, empty_sets, nothing_for, pair_name, tie_name
from coevo_spark.report.figures.curves import NO_TIES
from coevo_spark.report.figures.events import ONE_RELATION
from coevo_spark.report.palette import GREY
from coevo_spark.report.words import MISSING, number

_CHANGED, _CONTROLS = "pairs whose tie changes", "pairs whose tie does not"


def lag_profile(data: ReportData) -> FigureSpec:
    reach = data.study["lead_lag"]["max_lag"]
    rows = []
    for it in data.rows("lag_profile"):
        earlier = it["a"] if it["lag"] > 0 else it["b"] if it["lag"] else None
        rows.append(
            picked(it, "basis", "panel", "lag", "correlation", "low", "high")
            | {"pair": pair_name(it["a"], it["b"]), "relation": earlier}
            | {"order": f"{earlier} earlier" if earlier else "same period"}
        )
    x, y = steps("lag", "lag in periods"), amount("correlation", "correlation")
    colour = by_relation(data, legend=False)
    tips = hover("order", "lag:d", "correlation:.3f", "low:.3f", "high:.3f")
    interval = {"x": x, "y": y | {"field": "low"}, "y2": {"field": "high"}, "tooltip": tips}
    rule, dot = {"type": "rule", "strokeWidth": 2}, {"type": "circle", "size": 70, "opacity": 1}
    layers = [layer({"type": "rule", "color": "#b8bfc9"}, "datum.lag == 0", y={"datum": 0})]
    for mark, where in ((rule, interval), (dot, {"x": x, "y": y, "tooltip": tips})):
        layers.append(layer(mark, "datum.lag != 0", **where, color=colour))
        layers.append(layer(mark | {"color": GREY}, "datum.lag == 0", **where))
    for lag, side in ((-reach, "left"), (reach, "right")):
        text = {"type": "text", "align": side, "y": -8, "fontSize": 12, "limit": 130}
        layers.append(
            layer(text, f"datum.lag == {lag}", x=x, text={"field": "order"}, color=colour)
        )

    tests = [it | {"pair": pair_name(it["a"], it["b"])} for it in data.rows("lead_lag")]
    verdicts = [
        picked(it, "basis", "pair")
        | {"text": f"{it['panel']}: {verdict(it, data.study['period'])}"}
        for it in tests
    ]
    return FigureSpec(
        "Do bursts in one relation precede bursts in the other?",
        "The correlation of the two relations' bursts within communities when one is shifted in "
        f"time, with {100 - 100 * data.study['lead_lag']['alpha']:g}% intervals. A lead shows as "
        "a peak on one side that the other side lacks. That is order in time, not cause.",
        ["basis", "pair"],
        panels(layers, 200),
        rows,
        nothing_for(data, "There is nothing to draw.") if data.selection.pairs else ONE_RELATION,
        ["Test", "Communities", "Leader", "Lag", "Effect", "Interval", "Adjusted p", "Detectable"],
        [{"basis": it["basis"], "cells": _test_cells(it)} for it in tests],
        [*empty_sets(data), *verdicts],
    )


def _test_cells(test: Row) -> list[str]:
    start = [f"{test['pair']}, {test['panel']}", number(test["communities"])]
    if test["reason"]:
        return [*start, "no verdict", *[MISSING] * 5]
    return [
        *start,
        test["leader"] or "none found",
        *(number(test[it]) for it in ("lag", "effect")),
        f"{number(test['low'])} to {number(test['high'])}",
        "< 0.001" if test["p_adjusted"] < 0.001 else number(test["p_adjusted"]),
        number(test["detectable"]),
    ]


def tie_profile(data: ReportData) -> FigureSpec:
    rows = []
    for it in data.rows("tie_profile"):
        shared = picked(it, "offset") | {"relation": it["activity"]}
        shared |= {"tie": tie_name(it["activity"], it["state"])}
        shared["panel"] = f"A tie {it['change']}s ({number(it['pairs'])} pairs)"
        control = it["control_rate"]
        band = {end: None if it[end] is None else control + it[end] for end in ("low", "high")}
        rows.append(shared | {"who": _CHANGED, "rate": it["rate"]} | band)
        if control is not None:
            rows.append(shared | {"who": _CONTROLS, "rate": control})
    x, y = steps("offset", "periods since the change"), amount("rate", "links per pair")
    colour = by_relation(data, legend=False)
    layers: list[Spec] = [
        layer(
            {"type": "area", "opacity": 0.18},
            "isValid(datum.low)",
            x=x,
            y=y | {"field": "low"},
            y2={"field": "high"},
            color=colour,
        ),
        layer({"type": "rule", "color": "#b8bfc9"}, "datum.offset == 0", x=x),
        *curve(
            hover("who", "offset:d", links_per_pair="rate:.3~g"),
            dashes("who", _CHANGED, _CONTROLS),
            dot=30,
            x=x,
            y=y,
            color=colour,
        ),
    ]
    return FigureSpec(
        "Activity around the start and the end of a tie",
        "Activity between two people around the period in which their state link starts or ends, "
        "over the whole network. Where the dashed line of comparable pairs leaves the band, the "
        "95% interval of the difference excludes zero.",
        ["tie"],
        panels(layers, 200),
        rows,
        "No tie starts or ends with enough complete periods on both sides."
        if data.selection.ties
        else NO_TIES,
    )
