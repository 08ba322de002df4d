"""Connectivity, overlap and the inter to intra ratio, over time."""

import pyarrow.dataset as ds

from coevo_spark.report.charts import amount, dashes, hover, over_time, shading_note
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.figure_spec import FigureSpec, empty_sets, melted, nothing_for, tie_name
from coevo_spark.report.words import METHODS, number, percent, quotient
from coevo_spark.store.schemas import SET

_GROUP = ["basis", "size_group"]
_CURVE = [*_GROUP, "panel", "relation", "period"]
_STATISTICS = ("mean", "maximum", "slope")
_RATIOS = ["ratio_pooled", "ratio_mean", "ratio_sum"]
_WAYS = ("undirected", "directed")
NO_TIES = "This needs both an activity and a state relation."


def network(data: ReportData) -> FigureSpec:
    measures = ["active_connectivity", "connectivity"]
    found = data.curves("network", ["relation"], [*measures, "links", "active_nodes"])
    rows = melted(found, ["relation", "period", "links", "active_nodes"], measures)
    tips = hover("links:,.0f", "active_nodes:,.0f", connectivity="value:.3~g")
    y = amount("value", "connectivity")
    return FigureSpec(
        "Connectivity of the whole network",
        "Links for each possible pair of nodes, with the whole network taken as one community. "
        "It is the baseline for the connectivity inside communities." + shading_note(data),
        ["measure"],
        over_time(data, y, tips, legend=False, height=150, own_y=True, gutter=85),
        [row | {"panel": row["relation"]} for row in rows],
        "There are no links.",
    )


def connectivity(data: ReportData) -> FigureSpec:
    found = data.curves("trends", [*SET, "size_group", "relation"], ["connectivity"])
    methods = _methods(data)
    compares = {"cnm", "cpm"} <= set(methods)
    lines = []
    for summaries in grouped(_summaries(data, ["connectivity"]), *_GROUP, "relation").values():
        by_method = {it["method"]: it for it in summaries}
        for statistic in _STATISTICS:
            value = {it: by_method.get(it, {}).get(statistic) for it in methods}
            ratio = [quotient(value["cpm"], value["cnm"])] if compares else []
            numbers = map(number, [*value.values(), *ratio])
            cells = [f"{summaries[0]['relation']}, {statistic}", *numbers]
            lines.append(picked(summaries[0], *_GROUP) | {"cells": cells})
    y = amount("connectivity", "mean connectivity")
    return FigureSpec(
        "How tightly the members are linked",
        "Links inside a community for each possible pair of members (Q), averaged over "
        "communities. A state accumulates; an activity counts each period anew and can exceed 1. "
        "The table covers complete periods, with slopes per period." + shading_note(data),
        _GROUP,
        over_time(data, y, hover("connectivity:.3~g")),
        [picked(row, *_CURVE, "connectivity") for row in found],
        nothing_for(data),
        ["Connectivity", *(METHODS[it] for it in methods), *(["CPM ÷ CNM"] if compares else [])],
        lines,
        empty_sets(data),
    )


def ratio(data: ReportData) -> FigureSpec:
    found = data.curves("trends", [*SET, "size_group", "relation"], _RATIOS)
    lines = [
        picked(summaries[0], *_GROUP)
        | {"cells": [f"{relation}, {panel}", *(number(mean.get(it)) for it in _RATIOS)]}
        for (*_, panel, relation), summaries in grouped(
            _summaries(data, _RATIOS), *_GROUP, "panel", "relation"
        ).items()
        for mean in [{it["measure"]: it["mean"] for it in summaries}]
    ]
    y = amount("value", "border links per inside link", type="sqrt")
    return FigureSpec(
        "How much crosses the communities' borders",
        "Links with one end in a community for each link with both (S), on a square-root axis. "
        "The lower a curve, the more that relation stays inside. A gap is a period with no inside "
        "link." + shading_note(data),
        [*_GROUP, "measure"],
        over_time(data, y, hover(ratio="value:,.3~r")),
        melted(found, _CURVE, _RATIOS),
        nothing_for(data),
        ["Average over complete periods", "Pooled", "Mean", "Sum"],
        lines,
        empty_sets(data),
    )


def overlap(data: ReportData) -> FigureSpec:
    forms = ("pooled", "mean")
    measures = [f"{way}_{form}" for way in _WAYS for form in forms]
    keys = [*SET, "size_group", "activity", "state"]
    rows: list[Row] = []
    for points in grouped(data.curves("overlap_trends", keys, measures), *keys).values():
        first, by_period = points[0], {it["period"]: it for it in points}
        shared = picked(first, *_GROUP, "panel") | {"relation": first["activity"]}
        shared["tie"] = tie_name(first["activity"], first["state"])
        # Periods without links get null, which breaks the line.
        rows += [
            shared
            | {"measure": form, "way": way, "period": period}
            | {"value": by_period.get(period, {}).get(f"{way}_{form}")}
            for form in forms
            for way in _WAYS
            for period in range(len(data.time_axis))
        ]
    y = amount("value", "share of inside links", ".0%", domain=[0, 1])
    tips = hover("way", overlap="value:.1%")
    return FigureSpec(
        "How far activity follows the lasting links",
        "The share of an activity's inside links that run between members with a live link in "
        "the state (O): in either direction, or in the same one. The curves coincide if one of "
        "the relations is undirected." + shading_note(data),
        [*_GROUP, "tie", "measure"],
        over_time(data, y, tips, legend=False, dash=dashes("way", *_WAYS)),
        rows,
        nothing_for(data, "These communities have no such links inside.")
        if data.selection.ties
        else NO_TIES,
        [
            "Over complete periods",
            *(f"{it.title()} {way}" for way in _WAYS for it in _STATISTICS[:2]),
        ],
        _overlap_lines(_summaries(data, measures), {row["tie"] for row in rows}),
        empty_sets(data),
    )


def _overlap_lines(summaries: list[Row], ties: set[str]) -> list[Row]:
    for it in summaries:
        way, form = it["measure"].split("_")
        it.update(way=way, measure=form, tie=tie_name(it["relation"], it["state"]))
    keys = [*_GROUP, "tie", "measure"]
    return [
        picked(rows[0], *keys)
        | {"cells": [panel, *(percent(by_way[way][it]) for way in _WAYS for it in _STATISTICS[:2])]}
        for (*_, panel), rows in grouped(summaries, *keys, "panel").items()
        for by_way in [{it["way"]: it for it in rows}]
        if rows[0]["tie"] in ties
    ]


def _summaries(data: ReportData, measures: list[str]) -> list[Row]:
    return data.rows("trend_summary", ds.field("measure").isin(measures))


def _methods(data: ReportData) -> list[str]:
    return [method for method in METHODS if any(it["method"] == method for it in data.sets)]
