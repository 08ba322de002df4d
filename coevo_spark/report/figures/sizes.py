"""How large the communities are."""

from coevo_spark.report.charts import Spec, amount, hover, layer, panels
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import empty_sets, nothing_for
from coevo_spark.report.scan import totals
from coevo_spark.report.words import count_and_share, number, set_name
from coevo_spark.store.schemas import SET


@declare(STRUCTURE, place=120, tables=["sets", "communities", "sizes"])
def sizes(data: ReportData) -> FigureSpec:
    counts = totals(data.run, "communities", [*SET, "size"], [], data.selected("communities"))
    dots = layer(
        {"type": "circle", "size": 36, "color": "#3d4a5c", "opacity": 0.75},
        x=_logarithmic("size", "members", [3, 10]),
        y=_logarithmic("communities", "communities", [1, 3]),
        tooltip=hover("communities:,", members="size:,"),
    )
    groups = data.selection.size_groups[1:]
    dated = [
        picked(row, *SET) | {"text": f"A community of {set_name(row)} counts at its largest size."}
        for row in data.dated_sets
    ]
    return FigureSpec(
        title="How large the communities are",
        how_to_read="Each dot counts the communities of one size. Both axes are logarithmic; a "
        "lone dot far to the right is a giant community.",
        controls=["basis"],
        chart=panels([dots], 190),
        rows=[
            picked(row, "basis", "panel", "size") | {"communities": row["rows"]}
            for row in data.shown(counts)
        ],
        if_empty=nothing_for(data, "There are no communities to count."),
        header=["Method", "Communities", *(f"Size {group}" for group in groups)],
        lines=_lines(data, groups),
        notes=[*empty_sets(data), *dated],
    )


def _lines(data: ReportData, groups: list[str]) -> list[Row]:
    by_set = grouped(data.rows("sizes"), *SET)
    lines = []
    for of_set in data.sets:
        if of_set["communities"]:
            counts = {
                row["size_group"]: count_and_share(row["communities"], row["share"])
                for row in by_set.get((of_set["basis"], of_set["method"]), [])
            }
            cells = [of_set["panel"], number(of_set["communities"])]
            cells += [counts.get(group, "0") for group in groups]
            lines.append({"basis": of_set["basis"], "cells": cells})
    return lines


def _logarithmic(field: str, title: str, least_span: list[int]) -> Spec:
    """An axis that spans a single value would put all its ticks on one spot."""
    ticks = [step * 10**power for power in range(10) for step in (1, 3)]
    axis = {"values": ticks, "format": ",d"}
    domain = {"unionWith": least_span}
    return amount(field, title, type="log", domain=domain, nice=False, padding=12) | {"axis": axis}
