"""How many communities have sudden changes, and in which relation the first one comes."""

from coevo_spark.report.charts import (
    amount,
    by_relation,
    category,
    curve,
    dashes,
    hover,
    layer,
    panels,
)
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.figure_spec import FigureSpec, empty_sets, nothing_for, pair_name
from coevo_spark.report.palette import INK
from coevo_spark.report.words import count_and_share, number, percent, quotient
from coevo_spark.store.schemas import SET

_ORDERS = ("a_first", "same_period", "b_first")
_UNANSWERED = "no answer"
ONE_RELATION = "This needs two relations."


def event_counts(data: ReportData) -> FigureSpec:
    found, thresholds = data.rows("event_counts"), data.selection.thresholds
    span = [thresholds[0] - 0.1, thresholds[-1] + 0.1]
    x = amount("lambda", "threshold λ", domain=span, zero=False, nice=False)
    layers = curve(
        hover("relation", "kind", "communities:,", "share:.1%", λ="lambda:~g"),
        dashes("kind", "jump", "drop"),
        dot=36,
        x=x | {"axis": {"values": thresholds, "format": ".4~g"}},
        y=amount("share", "share of communities", ".0%", domain=[0, 1]),
        color=by_relation(data),
    )
    rows = [
        picked(it, "basis", "panel", "relation", "kind", "communities", "share")
        | {"lambda": it["threshold"]}
        for it in found
        if not it["reason"]
    ]
    lines = [
        {"basis": basis, "cells": [f"{relation} {kind}s, {panel}", *map(_count, counts)]}
        for (basis, panel, relation, kind), counts in grouped(
            found, "basis", "panel", "relation", "kind"
        ).items()
    ]
    signal = data.study["events"]["state_signal"]
    return FigureSpec(
        "How many communities have a jump or a drop",
        "A jump or a drop is a period more than λ standard deviations above or below the "
        "community's own mean. An activity is judged by its inside links, and a state by "
        + ("their change." if signal == "change" else "their level."),
        ["basis"],
        panels(layers, 200),
        rows,
        nothing_for(data, "There is nothing to draw."),
        ["Communities with at least one", *(f"λ = {it:g}" for it in thresholds)],
        lines,
        [*empty_sets(data), *out_of_reach(found, "basis")],
    )


def precedence(data: ReportData) -> FigureSpec:
    found: list[Row] = [
        it | {"pair": pair_name(it["a"], it["b"])} for it in data.rows("precedence")
    ]
    case = ["basis", "pair", "kind"]
    rows, lines = [], []
    for it in found:
        total = 0 if it["reason"] else sum(it[order] for order in _ORDERS)
        cells = [_UNANSWERED] * 4 if it["reason"] else [*_beside_chance(it, total), number(total)]
        name = f"{it['panel']}, λ = {it['threshold']:g}"
        lines.append(picked(it, *case) | {"cells": [name, *cells]})
        rows += [
            picked(it, *case, "threshold", "panel")
            | {"order": f"{first} first" if first else "same period", "relation": first}
            | {"communities": it[order], "share": it[order] / total}
            | {"chance": it[f"expected_{order}"] / total}
            for order, first in zip(_ORDERS, (it["a"], None, it["b"]), strict=True)
            if total
        ]
    shared = {
        "y": category("order", labelLimit=110),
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
    return FigureSpec(
        "Whose first event comes first, beside chance",
        "The bars count the communities that have the event in both relations. The black marks "
        "show what series paired at random would give: the relation with more events tends to "
        "have the first. Only a bar's distance from its mark is telling, and it shows no cause.",
        ["basis", "threshold", "pair", "kind"],
        panels(layers, 130, gutter=120),
        rows,
        nothing_for(data, "There is nothing to draw.") if data.selection.pairs else ONE_RELATION,
        ["Communities", "First relation earlier", "Same period", "Second earlier", "With both"],
        lines,
        [*empty_sets(data), *out_of_reach(found, "basis", "threshold"), *_without_both(found)],
    )


def _count(row: Row) -> str:
    return _UNANSWERED if row["reason"] else count_and_share(row["communities"], row["share"])


def _beside_chance(row: Row, total: int) -> list[str]:
    return [
        f"{number(row[order])} ({percent(row[order] / total)}; "
        f"chance {percent(quotient(row[f'expected_{order}'], total))})"
        if total
        else "0"
        for order in _ORDERS
    ]


def out_of_reach(rows: list[Row], *controls: str) -> list[Row]:
    return [
        picked(row, *controls)
        | {"text": f"No answer at λ = {row['threshold']:g}: {row['reason']}."}
        for row, *_ in grouped(rows, "basis", "threshold").values()
        if row["reason"]
    ]


def _without_both(rows: list[Row]) -> list[Row]:
    return [
        picked(it, *SET, "threshold", "pair", "kind")
        | {"text": f"{it['panel']}: no community has such a {it['kind']} in both relations."}
        for it in rows
        if not it["reason"] and not any(it[order] for order in _ORDERS)
    ]
