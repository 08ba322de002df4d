"""Mean connectivity inside the communities, over time."""

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.report.charts import Spec, amount, hover, layer, over_time, time_axis_note
from coevo_spark.report.columns import translated, with_breaks, with_columns
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import INSIDE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import empty_sets, found_late, missing_panels, nothing_for
from coevo_spark.report.words import method_title, number, quotient
from coevo_spark.store.schemas import SET

_CONTROLS = ["basis", "size_group"]
_KINDS = {"state": "states", "activity": "activities"}


@declare(INSIDE, place=210, tables=["periods", "sets", "trends", "trend_summary"])
def connectivity(data: ReportData) -> FigureSpec:
    points = data.curve_table("trends", [*SET, "size_group", "relation"], ["connectivity"])
    points = with_breaks(points, [*SET, "panel", "size_group", "relation"])
    summaries = data.trend_summaries(["connectivity"])
    header, lines = _table(data, summaries)
    return FigureSpec(
        title="How tightly the members are linked",
        how_to_read="Links inside a community for each possible pair of members, averaged over "
        "communities. A state's ties add up over time, while an activity is counted anew in each "
        "period and can exceed 1, so each kind has its own scale. The table covers complete "
        "periods, and its slopes are per period." + time_axis_note(data),
        controls=_CONTROLS,
        chart=_chart(data),
        rows=_by_kind(data, points),
        if_empty=nothing_for(data),
        only_drawn=["heading"],
        header=header,
        lines=lines,
        notes=[
            *empty_sets(data),
            *missing_panels(data),
            *found_late(data),
            *_without_slope(summaries),
        ],
    )


def _by_kind(data: ReportData, points: pa.Table) -> pa.Table:
    """On a state's scale, most activities would lie flat on zero."""
    kinds = {name: _KINDS[settings["kind"]] for name, settings in data.relations.items()}
    kind, heading = translated(points["relation"], kinds), points["panel"]
    if len(set(kinds.values())) > 1:
        heading = pc.binary_join_element_wise(heading, kind, ", ")
    points = points.select([*_CONTROLS, "panel", "relation", "period", "connectivity"])
    return with_columns(points, kind=kind, heading=heading).sort_by([("kind", "descending")])


def _chart(data: ReportData) -> Spec:
    y = amount("connectivity", "mean connectivity")
    # An unseen point gives all panels of one kind the same scale.
    top = layer({"type": "point", "opacity": 0, "aria": False}, y=y | {"field": "top"})
    top["transform"] = [{"aggregate": [{"op": "max", "field": "top", "as": "top"}]}]
    chart = over_time(data, y, hover("connectivity:.3~g"), on_top=[top], height=150, own_y=True)
    highest = [{"op": "max", "field": "connectivity", "as": "top"}]
    chart["transform"].append({"joinaggregate": highest, "groupby": ["kind"]})
    chart["facet"]["field"] = "heading"
    return chart


def _table(data: ReportData, summaries: list[Row]) -> tuple[list[str], list[Row]]:
    """A column for each method. The paper compares CPM with CNM by their quotient."""
    methods = [method for method in data.methods if (method,) in grouped(data.sets, "method")]
    compares = {"cnm", "cpm"} <= set(methods)
    lines = []
    for rows in grouped(summaries, *_CONTROLS, "relation").values():
        by_method = {row["method"]: row for row in rows}
        for statistic in ("mean", "maximum", "slope"):
            values = {method: by_method.get(method, {}).get(statistic) for method in methods}
            ratio = [quotient(values["cpm"], values["cnm"])] if compares else []
            numbers = map(number, [*values.values(), *ratio])
            cells = [f"{rows[0]['relation']}, {statistic}", *numbers]
            lines.append(picked(rows[0], *_CONTROLS) | {"cells": cells})
    comparison = [f"{method_title('cpm')} ÷ {method_title('cnm')}"] if compares else []
    return ["Connectivity", *map(method_title, methods), *comparison], lines


def _without_slope(summaries: list[Row]) -> list[Row]:
    explained = (row for row in summaries if row.get("reason"))
    return [
        picked(row, *_CONTROLS) | {"text": f"No slope for {row['relation']}: {row['reason']}."}
        for row, *_ in grouped(explained, *_CONTROLS, "relation", "reason").values()
    ]
