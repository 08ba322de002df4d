"""Who is in which network, and how large the communities are."""

from coevo_spark.report.charts import amount, category, hover, layer, panels
from coevo_spark.report.data import ReportData, grouped, picked
from coevo_spark.report.figure_spec import FigureSpec, empty_sets, nothing_for
from coevo_spark.report.palette import INK
from coevo_spark.report.scan import totals
from coevo_spark.report.words import count_and_share, number, percent, quotient
from coevo_spark.store.schemas import SET

_MOST_LABELLED = 14


def node_overlap(data: ReportData) -> FigureSpec:
    pairs = data.rows("node_overlap")
    sizes = {row[it]: row[f"nodes_{it}"] for row in pairs for it in "ab"}
    shared = {(name, name): count for name, count in sizes.items()}
    shared |= {(row[a], row[b]): row["shared"] for row in pairs for a, b in ("ab", "ba")}
    cells = [
        {"panel": "", "of": a, "also_in": b, "nodes": shared[a, b], "share": share}
        | {"text": percent(share)}
        for a in sizes
        for b in sizes
        for share in [quotient(shared[a, b], sizes[a])]
    ]
    is_labelled = len(sizes) <= _MOST_LABELLED
    slant = {"labelAngle": -40 if is_labelled else -90, "labelOverlap": False, "labelLimit": 110}
    place = {
        "x": category("also_in", domain=False, ticks=False, **slant),
        "y": category("of", labelLimit=110),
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
    return FigureSpec(
        "Who is in which network",
        "Each cell is the share of the row's nodes that are also in the column's network. "
        "A “reduced” network keeps only the pairs with at least min_links links.",
        [],
        panels(layers, len(sizes) * (28 if is_labelled else 14), gutter=120)
        | {"resolve": {}, "facet": {"field": "panel", "header": None}},
        cells,
        "The study has one network only, so there is nothing to compare.",
        [
            "Networks",
            "Nodes in the first",
            "Nodes in the second",
            "In both",
            "Of first",
            "Of second",
        ],
        [
            {
                "cells": [
                    f"{row['a']} and {row['b']}",
                    *(number(row[it]) for it in ("nodes_a", "nodes_b", "shared")),
                    *(percent(quotient(row["shared"], row[f"nodes_{it}"])) for it in "ab"),
                ]
            }
            for row in pairs
        ],
    )


def sizes(data: ReportData) -> FigureSpec:
    counts = totals(data.run, "communities", [*SET, "size"], [], data.selected("communities"))
    rows = [
        picked(row, "basis", "panel", "size") | {"communities": row["rows"]}
        for row in data.shown(counts)
    ]
    dots = layer(
        {"type": "circle", "size": 36, "color": "#3d4a5c", "opacity": 0.75},
        x=_logarithmic("size", "members"),
        y=_logarithmic("communities", "communities"),
        tooltip=hover("communities:,", members="size:,"),
    )
    groups = data.selection.size_groups[1:]
    by_set = grouped(data.rows("sizes"), *SET)
    lines = []
    for it in data.sets:
        if it["communities"]:
            found = {row["size_group"]: row for row in by_set.get((it["basis"], it["method"]), [])}
            cells = [
                count_and_share(found[group]["communities"], found[group]["share"])
                if group in found
                else "0"
                for group in groups
            ]
            lines.append(
                {"basis": it["basis"], "cells": [it["panel"], number(it["communities"]), *cells]}
            )
    return FigureSpec(
        "How large the communities are",
        "Each dot counts the communities of one size. Both axes are logarithmic; a lone dot far "
        "to the right is a giant community.",
        ["basis"],
        panels([dots], 190),
        rows,
        nothing_for(data, "There are no communities to count."),
        ["Method", "Communities", *(f"Size {group}" for group in groups)],
        lines,
        empty_sets(data),
    )


def _logarithmic(field: str, title: str) -> dict[str, object]:
    ticks = [step * 10**power for power in range(10) for step in (1, 3)]
    axis = {"values": ticks, "format": ",d"}
    return amount(field, title, type="log", nice=False, padding=12) | {"axis": axis}
