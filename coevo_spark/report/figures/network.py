"""Connectivity of the whole network, over time."""

from coevo_spark.report.charts import amount, hover, over_time, time_axis_note
from coevo_spark.report.data import ReportData, melted
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec

_MEASURES = {
    "active_connectivity": "among nodes active in the period",
    "connectivity": "among all nodes",
}


@declare(STRUCTURE, place=130, tables=["periods", "network"])
def network(data: ReportData) -> FigureSpec:
    points = data.curves("network", ["relation"], [*_MEASURES, "links", "active_nodes"])
    rows = melted(points, ["relation", "period", "links", "active_nodes"], _MEASURES)
    tips = hover("links:,.0f", "active_nodes:,.0f", connectivity="value:.3~g")
    y = amount("value", "connectivity")
    return FigureSpec(
        title="Connectivity of the whole network",
        how_to_read="Links for each possible pair of nodes, with the whole network taken as one "
        "community. It is the baseline for the connectivity inside communities."
        + time_axis_note(data),
        controls=["measure"],
        chart=over_time(data, y, tips, legend=False, height=150, own_y=True, gutter=85),
        rows=[row | {"panel": row["relation"]} for row in rows],
        if_empty="There are no links.",
        labels=_MEASURES,
    )
