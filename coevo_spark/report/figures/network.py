"""Connectivity of the whole network, over time."""

from coevo_spark.report.charts import amount, hover, over_time, time_axis_note
from coevo_spark.report.columns import melted, with_columns
from coevo_spark.report.data import ReportData
from coevo_spark.report.declarations import STRUCTURE, declare
from coevo_spark.report.figure_spec import FigureSpec

_MEASURES = {
    "active_connectivity": "among nodes active in the period",
    "connectivity": "among all nodes",
}


@declare(STRUCTURE, place=130, tables=["periods", "network"])
def network(data: ReportData) -> FigureSpec:
    points = data.curve_table("network", ["relation"], [*_MEASURES, "links", "active_nodes"])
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
        rows=with_columns(rows, panel=rows["relation"]),
        if_empty="There are no links.",
        labels=_MEASURES,
    )
