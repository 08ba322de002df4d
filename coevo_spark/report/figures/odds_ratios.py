"""A forest plot of each model's odds ratios."""

from coevo_spark.analyses.predictors.terms import OF_ATTRIBUTES
from coevo_spark.report.charts import Spec, amount, category, hover, layer, panels
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import PREDICTION, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import GREY, INK
from coevo_spark.report.predictions import (
    COUNTS,
    NO_MODELS,
    is_entangled,
    is_shown,
    model_rows,
    model_titles,
    ratio,
)
from coevo_spark.report.words import listed, number, p_value

_FURTHEST = 1e4  # a wider interval is cut, so that it does not squeeze the others


@declare(PREDICTION, place=480, tables=["predictors"])
def odds_ratios(data: ReportData) -> FigureSpec:
    rows = model_rows(data, "predictors")
    points = [_point(data, row) for row in rows if row["estimate"] is not None]
    return FigureSpec(
        title="The odds ratio of each term",
        how_to_read="Each dot is an odds ratio with its 95% interval, the other terms being equal. "
        "At 1, a term tells nothing. A count n is marked ×2: its ratio is for a doubling of 1 + n, "
        "as from 0 to 1 or from 3 to 7. A hollow dot is not shown to differ from 1, once all the "
        "study's terms are allowed for. This is prediction, not cause.",
        controls=["model"],
        chart=_chart(data),
        rows=points,
        if_empty=NO_MODELS,
        only_drawn=["dot", "left", "right", "relation"],
        header=["Term", "Odds ratio", "95% interval", "Adjusted p"],
        lines=[{"model": point["model"], "cells": _cells(point)} for point in points],
        notes=[
            *(_note(*key, own, rows) for key, own in _without_estimate(rows).items()),
            *map(_caution, grouped(filter(is_entangled, rows), "model").values()),
        ],
        labels=model_titles(rows),
    )


def _label(row: Row) -> str:
    doubled = " ×2" if row["term"] in COUNTS else ""
    return f"{row['source']}: {row['term'].replace('_', ' ')}{doubled}"


def _point(data: ReportData, row: Row) -> Row:
    ratios = {"ratio": ratio(row), "low": ratio(row, "low"), "high": ratio(row, "high")}
    drawn = (max(1 / _FURTHEST, min(_FURTHEST, value)) for value in ratios.values())
    return (
        {"model": row["model"], "panel": "", "term": _label(row), **ratios}
        | {"p_adjusted": row["p_adjusted"], "beyond_chance": is_shown(data, row)}
        | dict(zip(("dot", "left", "right"), drawn, strict=True))
        | {"relation": "" if row["term"] in OF_ATTRIBUTES else row["source"]}
    )


def _cells(point: Row) -> list[str]:
    interval = f"{number(point['low'])} to {number(point['high'])}"
    return [point["term"], number(point["ratio"]), interval, p_value(point["p_adjusted"])]


def _without_estimate(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    return grouped((row for row in rows if row["reason"]), "model", "reason")


def _note(model: str, reason: str, own: list[Row], rows: list[Row]) -> Row:
    is_whole = len(own) == sum(row["model"] == model for row in rows)
    text = f"No answer: {reason}." if is_whole else f"No ratio for {_names(own)}: {reason}."
    return {"model": model, "text": text}


def _caution(rows: list[Row]) -> Row:
    text = f"Other terms nearly repeat {_names(rows)}. Read such ratios together, never one alone."
    return {"model": rows[0]["model"], "text": text}


def _names(rows: list[Row]) -> str:
    return listed(f"{row['term'].replace('_', ' ')} in {row['source']}" for row in rows)


def _chart(data: ReportData) -> Spec:
    x = amount("dot", "odds ratio", ",~g", type="log", nice=False, padding=14)
    ticks = [1e-4, 1e-3, 0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1e3, 1e4]
    x["axis"] |= {"values": ticks, "labelOverlap": "greedy", "grid": True}
    scale = {"domain": [*data.colours, ""], "range": [*data.colours.values(), GREY]}
    colour = {"field": "relation", "type": "nominal", "scale": scale, "legend": None}
    tips = hover("term", "ratio:.3~g", "low:.3~g", "high:.3~g", "p_adjusted:.2~g")
    row = {"y": category("term"), "tooltip": tips, "stroke": colour}
    dot = {"type": "point", "size": 60, "opacity": 1, "strokeWidth": 2}
    layers = [
        # Unseen points, so that the axis shows at least a halving and a doubling.
        layer({"type": "point", "opacity": 0, "aria": False}, x=x)
        | {"data": {"values": [{"dot": 0.5}, {"dot": 2}]}},
        layer({"type": "rule", "color": INK}, x=x) | {"data": {"values": [{"dot": 1}]}},
        layer(
            {"type": "rule", "strokeWidth": 2},
            x=x | {"field": "left"},
            x2={"field": "right"},
            **row,
        ),
        layer(dot | {"fill": "white"}, "!datum.beyond_chance", x=x, **row),
        layer(dot, "datum.beyond_chance", x=x, fill=colour, **row),
    ]
    chart = panels(layers, gutter=170)
    chart["spec"]["height"] = {"step": 22}
    return chart
