"""One community's signals over time, with its events marked."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report.charts import Spec, amount, hover, layer, over_time, time_axis_note, time_x
from coevo_spark.report.columns import codes_of, with_breaks, with_columns
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.declarations import CLOSE_UP, declare
from coevo_spark.report.featured import KEY, featured_in, rows_among
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import (
    NO_COMMUNITY,
    empty_sets,
    nothing_for,
    only_for_fixed_sets,
    unanswered,
)
from coevo_spark.report.palette import INK


@declare(
    CLOSE_UP,
    place=510,
    tables=["periods", "sets", "communities", "series", "events", "event_counts"],
)
def community_series(data: ReportData) -> FigureSpec:
    by_change = data.study["events"]["state_signal"] == "change"
    return FigureSpec(
        title="This community's links, with their jumps and drops",
        how_to_read="The links inside the community in each period"
        + (", and for a state their change" if by_change else "")
        + ". A triangle marks a period that lies more than λ standard deviations from the mean."
        + time_axis_note(data),
        controls=["basis", "threshold", "method", "community"],
        chart=_chart(data),
        rows=_rows(data),
        if_empty=nothing_for(data, NO_COMMUNITY),
        notes=_notes(data),
        labels=featured_in(data).labels,
    )


def _rows(data: ReportData) -> pa.Table:
    """A point that stands for several periods is marked with their strongest event."""
    featured, keys = featured_in(data), [*KEY, "relation", "period"]
    points = featured.curves("series", ["relation"], ["signal", "internal"])
    points = points.filter(~ds.field("relation").isin(pa.array(list(data.static), pa.string())))
    points = with_breaks(points, keys[:-1])
    events = data.renamed(data.run.read("events", None, featured.numbers))
    events = with_columns(events, period=pc.divide(events["period"], data.selection.stride))
    events = events.take(np.lexsort((-(z := events["z"].to_numpy()), -abs(z))))
    communities, relations = data.renamed(featured.drawn), pa.array(list(data.relations))

    def numbered(rows: pa.Table) -> pa.Array:
        curve = rows_among(rows, communities) * len(relations)
        curve += codes_of(rows["relation"], relations)
        return pa.array(curve * len(data.time_axis) + rows["period"].to_numpy())

    # Of equal values, index_in finds the first.
    marks = events.take(pc.index_in(numbered(points), numbered(events)))
    return with_columns(
        points.select([*keys, "signal", "internal"]),
        panel=points["relation"],
        event=marks["kind"],
        z=marks["z"],
        passed=marks["threshold"],
    )


def _notes(data: ReportData) -> list[Row]:
    static = [{"text": f"Since {why}, it is not drawn."} for why in data.static.values()]
    counts = [row for row in data.rows("event_counts") if row["relation"] not in data.static]
    refused = unanswered(counts, "basis", "method", "threshold")
    return [*empty_sets(data), *only_for_fixed_sets(data, "Jumps and drops are"), *static, *refused]


def _chart(data: ReportData) -> Spec:
    y = amount("signal", "links")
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
