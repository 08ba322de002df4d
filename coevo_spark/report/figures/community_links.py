"""A picture of one community's links in each relation."""

import numpy as np
import pyarrow as pa

from coevo_spark.report.charts import Spec, amount, by_relation, hover, layer, panels
from coevo_spark.report.columns import stacked, with_columns
from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.declarations import CLOSE_UP, declare
from coevo_spark.report.featured import KEY, featured_in
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_COMMUNITY, empty_sets, nothing_for
from coevo_spark.report.palette import INK
from coevo_spark.report.pictures import MOST_DRAWN, Pictures, pictures
from coevo_spark.report.words import shown_texts

_UNCROWDED = 110


@declare(CLOSE_UP, place=520, tables=["sets", "communities", "members", "internal_links"])
def community_links(data: ReportData) -> FigureSpec:
    featured, found = featured_in(data), pictures(data)
    communities = data.renamed(featured.drawn.select(KEY))
    return FigureSpec(
        title="Who is linked to whom in this community",
        how_to_read="Each member has the same place in every picture. A state shows the ties that "
        "are live at the end. An activity shows all of its links, darker where there are more.",
        controls=KEY,
        chart=_ring(data),
        rows=_rows(data, communities.select(KEY), found),
        if_empty=nothing_for(data, NO_COMMUNITY),
        notes=[*empty_sets(data), *_notes(data, communities, found)],
        only_drawn=["place", "to"],
        labels=featured.labels,
    )


def _rows(data: ReportData, communities: pa.Table, found: Pictures) -> pa.Table:
    """A member has a `place` around a circle, and a link also the place that it goes `to`."""
    members, links = found.members, found.links
    if data.member_ids:
        names = shown_texts(found.ids.take(members["node"]))
    else:
        names = pa.array([f"member {n + 1}" for n in range(MOST_DRAWN)]).take(members["place"])
    dots = with_columns(communities.take(members["picture"]), member=names, place=members["place"])
    lines = with_columns(
        dots.take(links["one"]),
        relation=pa.array(list(data.relations)).take(links["relation"]),
        partner=names.take(links["other"]),
        to=members["place"][links["other"]],
        links=links["links"],
    )
    rows = stacked(*(with_columns(dots, relation=name) for name in data.relations), lines)
    return with_columns(rows, panel=rows["relation"])


def _notes(data: ReportData, communities: pa.Table, found: Pictures) -> list[Row]:
    dated = [
        picked(row, "basis", "method")
        | {"text": "Its members change, so the picture is of all who ever belonged to it."}
        for row in data.dated_sets
    ]
    large = np.flatnonzero(found.sizes > MOST_DRAWN)
    return dated + [
        row
        | {"text": f"Of {size:,} members, the {MOST_DRAWN} with the most links inside are drawn."}
        for row, size in zip(
            communities.take(large).select(KEY).to_pylist(), found.sizes[large], strict=True
        )
    ]


def _ring(data: ReportData) -> Spec:
    def along(field: str) -> Spec:
        return amount(field, domain=[-1.08, 1.08], nice=False) | {"axis": None}

    place = {"x": along("x"), "y": along("y")}
    faded = {"domain": [0, 1], "range": [0.1, 0.75]}
    lines = layer(
        {"type": "rule", "strokeWidth": 1.3},
        "isValid(datum.to)",
        **place,
        x2={"field": "x2"},
        y2={"field": "y2"},
        color=by_relation(data, legend=False),
        opacity={"field": "strength", "type": "quantitative", "scale": faded, "legend": None},
        tooltip=hover("member", "partner", "links:,.4~r"),
    )
    dot = {"type": "circle", "size": 60, "color": INK, "opacity": 1, "stroke": "white"}
    dots = layer(dot, "!isValid(datum.to)", **place, tooltip=hover("member"))
    of_panel = [
        {"op": "max", "field": "place", "as": "last"},
        {"op": "max", "field": "links", "as": "heaviest"},
        {"op": "valid", "field": "links", "as": "pairs"},
    ]
    # A crowded picture is paler, or it would be one blot.
    strength = f"sqrt(datum.links / datum.heaviest) * min(1, {_UNCROWDED} / datum.pairs)"
    transform: list[Spec] = [
        {"joinaggregate": of_panel, "groupby": ["panel"]},
        {"calculate": strength, "as": "strength"},
        *(
            {"calculate": f"{wave}(2 * PI * datum.{field} / (datum.last + 1))", "as": axis + suffix}
            for axis, wave in (("x", "sin"), ("y", "cos"))
            for field, suffix in (("place", ""), ("to", "2"))
        ),
    ]
    spec = panels([lines, dots], 240, gutter=10, transform=transform)
    spec["usermeta"]["square"] = True
    return spec
