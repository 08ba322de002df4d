"""How many of the later cases are among those that a model ranks highest."""

from coevo_spark.report.charts import amount, curve, hover, panels
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import PREDICTION, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import GREY, colour_of
from coevo_spark.report.predictions import NO_MODELS, model_rows, model_titles
from coevo_spark.report.words import MISSING, number, percent

_CURVES = {"found": "all terms", "found_own": "own activity alone", "share": "by chance"}
_START = {"share": 0.0, "found": 0.0, "found_own": 0.0}


@declare(PREDICTION, place=490, tables=["predictors", "model_checks", "lift"])
def lift(data: ReportData) -> FigureSpec:
    checks, curves = model_rows(data, "model_checks"), grouped(model_rows(data, "lift"), "model")
    names = {"domain": list(_CURVES.values())}
    legend = {"symbolType": "stroke", "symbolSize": 300}
    by_curve = {"field": "curve", "type": "nominal", "legend": legend}
    layers = curve(
        hover("curve", "top:.0%", "found:.1%"),
        by_curve | {"scale": names | {"range": [[1, 0], [1, 0], [4, 3]]}},
        x=amount("top", "the top share by the model's score", ".0%", domain=[0, 1]),
        y=amount("found", "share of the later cases", ".0%", domain=[0, 1]),
        color=by_curve | {"scale": names | {"range": [colour_of(0), colour_of(1), GREY]}},
    )
    return FigureSpec(
        title="Does it hold for later cases?",
        how_to_read="The model is fitted on the first two thirds of the time, and ranks everyone "
        "in the last third. The curve shows how many of the cases are among those ranked highest. "
        "Own activity is what a person sent, or for a pair the model's own relation. The AUC is "
        "the chance that a case ranks above a control; 0.5 is chance.",
        controls=["model"],
        chart=panels(layers, 260),
        rows=[point for own in curves.values() for point in _points(own)],
        if_empty=NO_MODELS,
        header=["Later cases", "AUC", "Own activity alone", "Mean risk", "Observed"],
        lines=[
            {"model": row["model"], "cells": _cells(row)} for row in checks if not row["reason"]
        ],
        notes=[
            {"model": row["model"], "text": f"No answer: {row['reason']}."}
            for row in checks
            if row["reason"]
        ],
        labels=model_titles(checks),
    )


def _points(rows: list[Row]) -> list[Row]:
    return [
        {"model": rows[0]["model"], "panel": "", "curve": name}
        | {"top": row["share"], "found": row[column]}
        for column, name in _CURVES.items()
        if rows[0][column] is not None
        for row in (_START, *rows)
    ]


def _cells(row: Row) -> list[str]:
    scores = (MISSING if row[key] is None else f"{row[key]:.2f}" for key in ("auc", "auc_own"))
    return [
        number(row["later_cases"]),
        *scores,
        percent(row["predicted"]),
        percent(row["observed"]),
    ]
