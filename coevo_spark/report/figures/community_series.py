"""One community's signals over time, with its events marked."""

import pyarrow.compute as pc

from coevo_spark.report.charts import Spec, amount, hover, layer, over_time, time_axis_note, time_x
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.declarations import CLOSE_UP, declare
from coevo_spark.report.featured import KEY, featured_in
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_COMMUNITY, empty_sets, nothing_for, unanswered
from coevo_spark.report.palette import INK

_CURVE = [*KEY, "relation"]


@declare(
    CLOSE_UP,
    place=510,
    tables=["periods", "sets", "communities", "series", "events", "event_counts"],
)
def community_series(data: ReportData) -> FigureSpec:
    by_change = data.study["events"]["state_signal"] == "change"
    return FigureSpec(
        title="One community over time",
        how_to_read="The signal is the links inside"
        + (" (for a state, their change)" if by_change else "")
        + "; triangles mark the events at the chosen λ. The list holds the largest communities "
        "and the most eventful, where an event weighs as much as the highest λ that it passes."
        + time_axis_note(data),
        controls=["basis", "threshold", "method", "community"],
        chart=_chart(data),
        rows=_rows(data),
        if_empty=nothing_for(data, NO_COMMUNITY),
        notes=[*empty_sets(data), *unanswered(data.rows("event_counts"), "basis", "threshold")],
        labels=featured_in(data).labels,
    )


def _rows(data: ReportData) -> list[Row]:
    """A point that stands for several periods is marked with their strongest event."""
    where = featured_in(data).where
    events = data.run.read("events", None, where)
    points = pc.divide(events["period"], data.selection.stride)
    events = events.set_column(events.column_names.index("period"), "period", points)
    by_point = grouped(data.shown(events), *_CURVE, "period")

    rows = []
    for point in data.curves("series", _CURVE, ["signal", "internal"], where):
        if point["relation"] in data.static:
            continue
        row = point | {"panel": point["relation"]}
        if found := by_point.get(tuple(point[key] for key in (*_CURVE, "period"))):
            strongest = max(found, key=lambda event: (abs(event["z"]), event["z"]))
            row |= {"event": strongest["kind"], "z": strongest["z"]}
            row["passed"] = strongest["threshold"]
        rows.append(row)
    return rows


def _chart(data: ReportData) -> Spec:
    y = amount("signal", "signal")
    shapes = {"domain": ["jump", "drop"], "range": ["triangle-up", "triangle-down"]}
    marks = layer(
        {"type": "point", "filled": True, "size": 80, "color": INK, "opacity": 1},
        "isValid(datum.passed) && datum.passed >= threshold",
        x=time_x(data),
        y=y,
        shape={"field": "event", "type": "nominal", "scale": shapes},
        tooltip=hover("event", "z:.2f", "signal:,.4~r", period="when"),
    )
    tips = hover("signal:,.4~r", inside_links="internal:,.4~r")
    chart = over_time(data, y, tips, legend=False, on_top=[marks], height=150, own_y=True)
    return chart | {"params": [{"name": "threshold"}]}
