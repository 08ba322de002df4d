"""Who is in which network."""

from coevo_spark.report.charts import Spec, amount, category, hover, layer, panels
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import INK
from coevo_spark.report.words import number, pair_name, percent, quotient

_MOST_LABELLED = 14
_HEADER = [
    "Networks",
    "Nodes in the first",
    "Nodes in the second",
    "In both",
    "Of first",
    "Of second",
]


@declare(STRUCTURE, place=110, tables=["node_overlap"])
def node_overlap(data: ReportData) -> FigureSpec:
    pairs = data.rows("node_overlap")
    sizes = {row[side]: row[f"nodes_{side}"] for row in pairs for side in "ab"}
    shared = {(name, name): count for name, count in sizes.items()}
    shared |= {(row[a], row[b]): row["shared"] for row in pairs for a, b in ("ab", "ba")}
    cells = [
        {"panel": "", "of": a, "also_in": b, "nodes": shared[a, b], "share": share}
        | {"text": percent(share)}
        for a in sizes
        for b in sizes
        for share in [quotient(shared[a, b], sizes[a])]
    ]
    return FigureSpec(
        title="Who is in which network",
        how_to_read="Each cell is the share of the row's nodes that are also in the column's "
        "network. A “reduced” network keeps only the pairs with at least min_links links.",
        controls=[],
        chart=_matrix(len(sizes)),
        rows=cells,
        if_empty="The study has one network only, so there is nothing to compare.",
        only_drawn=["text"],
        header=_HEADER,
        lines=[{"cells": _cells(row)} for row in pairs],
    )


def _cells(pair: Row) -> list[str]:
    return [
        pair_name(pair["a"], pair["b"]),
        *(number(pair[column]) for column in ("nodes_a", "nodes_b", "shared")),
        *(percent(quotient(pair["shared"], pair[f"nodes_{side}"])) for side in "ab"),
    ]


def _matrix(networks: int) -> Spec:
    is_labelled = networks <= _MOST_LABELLED
    slant = {"labelAngle": -40 if is_labelled else -90, "labelOverlap": False}
    place = {
        "x": category("also_in", domain=False, ticks=False, **slant),
        "y": category("of"),
        "tooltip": hover("of", "also_in", "nodes:,", "share:.1%"),
    }
    shades = amount("share", domain=[0, 1], range=["#f3f5f8", "#3d4a5c"], interpolate="rgb")
    del shades["axis"]
    shades["legend"] = None if is_labelled else {"format": ".0%"}
    layers = [layer({"type": "rect", "stroke": "white"}, **place, color=shades)]
    if is_labelled:
        ink = {"condition": {"test": "datum.share > 0.6", "value": "white"}, "value": INK}
        if_room = {"type": "text", "opacity": {"expr": "bandwidth('x') > 30 ? 1 : 0"}}
        layers.append(layer(if_room, **place, text={"field": "text"}, color=ink))
    chart = panels(layers, networks * (28 if is_labelled else 14), gutter=120)
    return chart | {"resolve": {}, "facet": {"field": "panel", "header": None}}
