"""Border links for each inside link, over time."""

from coevo_spark.report.charts import amount, hover, over_time, time_axis_note
from coevo_spark.report.columns import melted, with_breaks
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.declarations import INSIDE, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import empty_sets, found_late, missing_panels, nothing_for
from coevo_spark.report.words import number
from coevo_spark.store.schemas import SET

_GROUP = ["basis", "size_group"]
_TICKS = [0, *(10.0**power for power in range(-1, 9))]
_MEASURES = {
    "ratio_pooled": "pooled over communities",
    "ratio_mean": "mean of communities",
    "ratio_sum": "sum over communities",
}


@declare(INSIDE, place=230, tables=["periods", "sets", "trends", "trend_summary"])
def ratio(data: ReportData) -> FigureSpec:
    points = data.curve_table("trends", [*SET, "size_group", "relation"], list(_MEASURES))
    points = with_breaks(points, [*SET, "panel", "size_group", "relation"])
    summaries = grouped(data.trend_summaries(_MEASURES), *_GROUP, "panel", "relation")
    y = amount("value", "border links per inside link", type="symlog", constant=0.1, nice=False)
    y["axis"] = {"values": _TICKS, "format": ",.1~f", "labelOverlap": "greedy"}
    return FigureSpec(
        title="How much crosses the communities' borders",
        how_to_read="The links that cross a community's border, for each link inside it. The "
        "lower a curve, the more that relation stays inside. The axis is logarithmic above 0.1, "
        "and a gap is a period with no link inside." + time_axis_note(data),
        controls=[*_GROUP, "measure"],
        chart=over_time(data, y, hover(ratio="value:,.3~r")),
        rows=melted(points, [*_GROUP, "panel", "relation", "period"], _MEASURES),
        if_empty=nothing_for(data),
        header=["Average over complete periods", "Pooled", "Mean", "Sum"],
        lines=[_line(rows) for rows in summaries.values()],
        notes=[*empty_sets(data), *missing_panels(data), *found_late(data)],
        labels=_MEASURES,
    )


def _line(summaries: list[Row]) -> Row:
    first, means = summaries[0], {row["measure"]: row["mean"] for row in summaries}
    numbers = (number(means.get(measure)) for measure in _MEASURES)
    return picked(first, *_GROUP) | {"cells": [f"{first['relation']}, {first['panel']}", *numbers]}
