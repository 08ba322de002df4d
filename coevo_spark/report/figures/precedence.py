"""In which relation a community's first sudden change comes."""

from coevo_spark.report.charts import Spec, amount, by_relation, category, hover, layer, panels
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.declarations import CHANGES, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import (
    NOTHING,
    ONE_RELATION,
    empty_sets,
    nothing_for,
    only_for_fixed_sets,
    unanswered,
)
from coevo_spark.report.palette import INK
from coevo_spark.report.words import NO_ANSWER, number, pair_name, percent, quotient, set_name
from coevo_spark.store.schemas import SET

_ORDERS = ("a_first", "same_period", "b_first")
_CASE = ["basis", "pair", "kind"]


@declare(CHANGES, place=320, tables=["sets", "precedence"])
def precedence(data: ReportData) -> FigureSpec:
    counts = [row | {"pair": pair_name(row["a"], row["b"])} for row in data.rows("precedence")]
    return FigureSpec(
        title="Whose first event comes first, beside chance",
        how_to_read="The bars count the communities that have the event in both relations. The "
        "black marks show what series paired at random would give: the relation with more events "
        "tends to have the first. Only a bar's distance from its mark is telling, and it shows no "
        "cause.",
        controls=["basis", "threshold", "pair", "kind"],
        chart=_chart(data),
        rows=[bar for row in counts for bar in _bars(row)],
        if_empty=nothing_for(data, NOTHING) if data.selection.pairs else ONE_RELATION,
        header=[
            "Communities",
            "First relation earlier",
            "Same period",
            "Second earlier",
            "With both",
        ],
        lines=[
            picked(row, *_CASE)
            | {"cells": [f"{row['panel']}, λ = {row['threshold']:g}", *_cells(row)]}
            for row in counts
        ],
        notes=[
            *empty_sets(data),
            *only_for_fixed_sets(data),
            *unanswered(counts, "basis", "threshold", "pair"),
            *_without_both(counts),
        ],
        labels={"jump": "jumps", "drop": "drops"},
    )


def _with_both(row: Row) -> int:
    return 0 if row["reason"] else sum(row[order] for order in _ORDERS)


def _bars(row: Row) -> list[Row]:
    total = _with_both(row)
    return [
        picked(row, *_CASE, "threshold", "panel")
        | {"order": f"{first} first" if first else "same period", "relation": first}
        | {"communities": row[order], "share": row[order] / total}
        | {"chance": row[f"expected_{order}"] / total}
        for order, first in zip(_ORDERS, (row["a"], None, row["b"]), strict=True)
        if total
    ]


def _cells(row: Row) -> list[str]:
    total = _with_both(row)
    if not total:
        return [NO_ANSWER if row["reason"] else "0"] * 4
    beside_chance = (
        f"{number(row[order])} ({percent(row[order] / total)}; "
        f"chance {percent(quotient(row[f'expected_{order}'], total))})"
        for order in _ORDERS
    )
    return [*beside_chance, number(total)]


def _without_both(counts: list[Row]) -> list[Row]:
    return [
        picked(row, *SET, "threshold", "pair", "kind")
        | {"text": f"No community of {set_name(row)} has such a {row['kind']} in both relations."}
        for row in counts
        if not row["reason"] and not _with_both(row)
    ]


def _chart(data: ReportData) -> Spec:
    shared = {
        "y": category("order"),
        "tooltip": hover("order", "communities:,", "share:.1%", by_chance="chance:.1%"),
    }
    share = amount("share", "share of communities with both events", ".0%")
    bar = {"type": "bar", "size": 22}
    layers = [
        layer(bar, "datum.relation", **shared, x=share, color=by_relation(data, legend=False)),
        layer(bar | {"color": "#aab2bd"}, "!datum.relation", **shared, x=share),
        layer(
            {"type": "tick", "color": INK, "thickness": 2.5, "size": 32, "opacity": 1},
            **shared,
            x=share | {"field": "chance"},
        ),
    ]
    return panels(layers, 130, gutter=120)
