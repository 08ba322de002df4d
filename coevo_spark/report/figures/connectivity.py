"""Mean connectivity inside the communities, over time."""

from coevo_spark.report.charts import amount, hover, over_time, time_axis_note
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import INSIDE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import empty_sets, found_late, nothing_for
from coevo_spark.report.words import method_title, number, quotient
from coevo_spark.store.schemas import SET

_CONTROLS = ["basis", "size_group"]


@declare(INSIDE, place=210, tables=["periods", "sets", "trends", "trend_summary"])
def connectivity(data: ReportData) -> FigureSpec:
    points = data.curves("trends", [*SET, "size_group", "relation"], ["connectivity"])
    summaries = data.trend_summaries(["connectivity"])
    header, lines = _table(data, summaries)
    y = amount("connectivity", "mean connectivity")
    return FigureSpec(
        title="How tightly the members are linked",
        how_to_read="Links inside a community for each possible pair of members (Q), averaged over "
        "communities. A state accumulates; an activity counts each period anew and can exceed 1. "
        "The table covers complete periods, with slopes per period." + time_axis_note(data),
        controls=_CONTROLS,
        chart=over_time(data, y, hover("connectivity:.3~g")),
        rows=[
            picked(row, *_CONTROLS, "panel", "relation", "period", "connectivity") for row in points
        ],
        if_empty=nothing_for(data),
        header=header,
        lines=lines,
        notes=[*empty_sets(data), *found_late(data), *_without_slope(summaries)],
    )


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
