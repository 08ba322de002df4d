"""The share of hidden pairs that fall inside a community, beside chance."""

from coevo_spark.analyses.cohesion.verdict import beats_chance
from coevo_spark.report.charts import beside_chance, hover, panels
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NOTHING, empty_sets, nothing_for, only_for_fixed_sets
from coevo_spark.report.words import excess, number, percent, set_name


@declare(STRUCTURE, place=125, tables=["sets", "cohesion"])
def cohesion(data: ReportData) -> FigureSpec:
    filled = {set_name(row) for row in data.sets if row["communities"]}
    found = [row for row in data.rows("cohesion") if set_name(row) in filled]
    tips = hover("relation", "pairs:,", inside="share:.1%", by_chance="chance:.1%")
    layers = beside_chance(data, "relation", "share of pairs inside a community", tips)
    return FigureSpec(
        title="Do the communities hold pairs that they never saw?",
        how_to_read="A tenth of all pairs was hidden, and the communities were found again without "
        "them. Each dot is the share of a relation's hidden pairs that fall inside one, with its "
        "95% interval. The black mark is the share for the same ends matched at random. Given "
        "groups are judged by all pairs. Only pairs with at least min_links links count.",
        controls=["basis"],
        chart=panels(layers, 30 + 26 * len(data.relations), gutter=120),
        rows=[_point(row) for row in found if row["low"] is not None],
        if_empty=nothing_for(data, NOTHING),
        header=["Relation, method", "Pairs", "Inside", "By chance", "Above chance"],
        lines=[{"basis": row["basis"], "cells": _cells(row)} for row in found],
        notes=[
            *empty_sets(data),
            *only_for_fixed_sets(data),
            *filter(None, map(_note, found)),
        ],
    )


def _point(row: Row) -> Row:
    chance = row["expected"]
    return picked(row, "basis", "panel", "relation", "pairs") | {
        "share": row["inside"],
        "chance": chance,
        "low": max(0.0, chance + row["low"]),
        "high": min(1.0, chance + row["high"]),
    }


def _cells(row: Row) -> list[str]:
    interval = excess(row["low"], row["high"])
    shares = (percent(row[column]) for column in ("inside", "expected"))
    return [f"{row['relation']}, {row['panel']}", number(row["pairs"]), *shares, interval]


def _note(row: Row) -> Row | None:
    if row["low"] is None:
        text = f"The set {set_name(row)} was not judged by {row['relation']}: {row['reason']}."
    elif row["relation"] == row["basis"] and not beats_chance(row):
        because = f"; {row['reason']}" if row["reason"] else ""
        text = f"The set {set_name(row)} is not shown to beat chance{because}."
    else:
        return None
    return picked(row, "basis", "method") | {"text": text}
