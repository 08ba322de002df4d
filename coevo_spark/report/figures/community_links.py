"""A picture of one community's links in each relation."""

import math
from collections import Counter

from coevo_spark.report.charts import Spec, amount, by_relation, hover, layer, panels
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.declarations import CLOSE_UP, declare
from coevo_spark.report.featured import KEY, MOST_DRAWN, featured_in, key_of
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.notes import NO_COMMUNITY, empty_sets, nothing_for
from coevo_spark.report.palette import INK
from coevo_spark.report.words import shortened

_UNCROWDED = 110


@declare(CLOSE_UP, place=520, tables=["sets", "communities", "members", "internal_links"])
def community_links(data: ReportData) -> FigureSpec:
    featured = featured_in(data)
    members, links = featured.drawn()
    rows, notes = [], []
    for key, size in featured.sizes.items():
        which, nodes = dict(zip(KEY, key, strict=True)), members.get(key, [])
        rows += [which | row for row in _picture(data, nodes, links.get(key, []))]
        if size > MOST_DRAWN:
            text = f"The picture shows the {len(nodes)} most linked of {size:,} members."
            notes.append(which | {"text": text if nodes else "It has no links inside."})
    ranks = {(row["basis"], row["method"]): rank for rank, row in enumerate(data.sets)}
    for part in (rows, notes):
        part.sort(key=lambda row: (ranks[key_of(row)[:2]], row["community"]))
    return FigureSpec(
        title="Its links, by relation",
        how_to_read="Members keep their places from one picture to the next. A state shows the "
        "links that are live at the end; an activity shows all of its links, stronger where there "
        "are more.",
        controls=["basis", "method", "community"],
        chart=_ring(data),
        rows=rows,
        if_empty=nothing_for(data, NO_COMMUNITY),
        notes=[*empty_sets(data), *notes],
        labels=featured.labels,
    )


def _picture(data: ReportData, nodes: list[str], links: list[Row]) -> list[Row]:
    """Members have a `turn` around a circle, and links a `turn` and a `to`."""
    ring = _neighbours_together(nodes, links)
    turn = {node: index / len(ring) for index, node in enumerate(ring)}
    weights: Counter[tuple[str, float, float]] = Counter()
    for link in links:
        low, high = sorted((turn[link["src"]], turn[link["dst"]]))
        weights[link["relation"], low, high] += link["links"]
    heaviest: dict[str, float] = {}
    for (relation, *_), weight in weights.items():
        heaviest[relation] = max(weight, heaviest.get(relation, 0))
    # A crowded picture is paler, or link would be one blot.
    pairs = Counter(relation for relation, *_ in weights)
    ink = {relation: min(1, _UNCROWDED / count) for relation, count in pairs.items()}
    dots = [
        {"relation": relation, "turn": turn[node]}
        | {"member": shortened(node, 80) if data.member_ids else f"member {index + 1}"}
        for relation in data.relations
        for index, node in enumerate(ring)
    ]
    lines = [
        {"relation": relation, "turn": low, "to": high, "links": weight}
        | {"strength": round(math.sqrt(weight / heaviest[relation]) * ink[relation], 2)}
        for (relation, low, high), weight in sorted(weights.items())
    ]
    return [row | {"panel": row["relation"]} for row in (*dots, *lines)]


def _neighbours_together(nodes: list[str], links: list[Row]) -> list[str]:
    """Each member is followed by the one that shares the most neighbours with link."""
    near = {node: {node} for node in nodes}
    for link in links:
        near[link["src"]].add(link["dst"])
        near[link["dst"]].add(link["src"])
    rest = sorted(nodes, key=lambda node: -len(near[node]))
    ring = rest[:1]
    for _ in rest[1:]:
        last = near[ring[-1]]
        rest.remove(ring[-1])
        ring.append(max(rest, key=lambda node: len(near[node] & last) / len(near[node] | last)))
    return ring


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
        tooltip=hover("relation", "links:,.4~r"),
    )
    dot = {"type": "circle", "size": 60, "color": INK, "opacity": 1, "stroke": "white"}
    dots = layer(dot, "!isValid(datum.to)", **place, tooltip=hover("member"))
    on_circle = [
        {"calculate": f"{wave}(2 * PI * datum.{field})", "as": axis + suffix}
        for axis, wave in (("x", "sin"), ("y", "cos"))
        for field, suffix in (("turn", ""), ("to", "2"))
    ]
    spec = panels([lines, dots], 240, gutter=10, transform=on_circle)
    spec["usermeta"]["square"] = True
    return spec
