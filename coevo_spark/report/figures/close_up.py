"""Single communities: their series with events marked, and a picture of their links."""

import math
from collections import Counter

import pyarrow.compute as pc

from coevo_spark.report.charts import (
    Spec,
    amount,
    by_relation,
    hover,
    layer,
    over_time,
    panels,
    shading_note,
    time_x,
)
from coevo_spark.report.data import ReportData, Row, grouped
from coevo_spark.report.featured import KEY, MOST_DRAWN, featured_in, key_of
from coevo_spark.report.figure_spec import FigureSpec, empty_sets, nothing_for
from coevo_spark.report.figures.events import out_of_reach
from coevo_spark.report.palette import INK
from coevo_spark.report.words import shortened

_UNCROWDED = 110
_NO_COMMUNITY = "There is no community to show."


def community_series(data: ReportData) -> FigureSpec:
    featured = featured_in(data)
    point = [*KEY, "relation", "period"]
    series = data.curves("series", point[:-1], ["signal", "internal"], featured.where)
    events = data.run.read("events", None, featured.where)
    at = events.column_names.index("period")
    events = events.set_column(at, "period", pc.divide(events["period"], data.selection.stride))
    by_point = grouped(data.shown(events), *point)

    rows = []
    for it in series:
        row = it | {"panel": it["relation"]}
        if found := by_point.get(tuple(it[key] for key in point)):
            strongest = max(found, key=lambda event: (abs(event["z"]), event["z"]))
            row |= {"event": strongest["kind"], "z": strongest["z"]}
            row["passed"] = strongest["threshold"]
        rows.append(row)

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
    spec = over_time(data, y, tips, legend=False, on_top=[marks], height=150, own_y=True)
    by_change = data.study["events"]["state_signal"] == "change"
    return FigureSpec(
        "One community over time",
        f"The signal is the links inside{' (for a state, their change)' if by_change else ''}; "
        "triangles mark the events at the chosen λ. The list holds the largest communities and "
        "the most eventful, where an event weighs as much as the highest λ that it passes."
        + shading_note(data),
        ["basis", "threshold", "method", "community"],
        spec | {"params": [{"name": "threshold"}]},
        rows,
        nothing_for(data, _NO_COMMUNITY),
        notes=[
            *empty_sets(data),
            *out_of_reach(data.rows("event_counts"), "basis", "threshold"),
        ],
        community_labels=featured.labels,
    )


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
    ranks = {it: at for at, it in enumerate((row["basis"], row["method"]) for row in data.sets)}
    for part in (rows, notes):
        part.sort(key=lambda row: (ranks[key_of(row)[:2]], row["community"]))
    return FigureSpec(
        "Its links, by relation",
        "Members keep their places from one picture to the next. A state shows the links that "
        "are live at the end; an activity shows all of its links, stronger where there are more.",
        ["basis", "method", "community"],
        _ring(data),
        rows,
        nothing_for(data, _NO_COMMUNITY),
        notes=[*empty_sets(data), *notes],
        community_labels=featured.labels,
    )


def _picture(data: ReportData, nodes: list[str], links: list[Row]) -> list[Row]:
    """Members have a `turn` around a circle, and links a `turn` and a `to`."""
    ring = _neighbours_together(nodes, links)
    turn = {node: at / len(ring) for at, node in enumerate(ring)}
    weights: Counter[tuple[str, float, float]] = Counter()
    for it in links:
        low, high = sorted((turn[it["src"]], turn[it["dst"]]))
        weights[it["relation"], low, high] += it["links"]
    heaviest: dict[str, float] = {}
    for (relation, *_), weight in weights.items():
        heaviest[relation] = max(weight, heaviest.get(relation, 0))
    # A crowded picture is paler, or it would be one blot.
    pairs = Counter(relation for relation, *_ in weights)
    ink = {relation: min(1, _UNCROWDED / count) for relation, count in pairs.items()}
    dots = [
        {"relation": relation, "turn": turn[node]}
        | {"member": shortened(node, 80) if data.member_ids else f"member {at + 1}"}
        for relation in data.relations
        for at, node in enumerate(ring)
    ]
    lines = [
        {"relation": relation, "turn": low, "to": high, "links": weight}
        | {"strength": round(math.sqrt(weight / heaviest[relation]) * ink[relation], 2)}
        for (relation, low, high), weight in sorted(weights.items())
    ]
    return [row | {"panel": row["relation"]} for row in (*dots, *lines)]


def _neighbours_together(nodes: list[str], links: list[Row]) -> list[str]:
    """Each member is followed by the one that shares the most neighbours with it."""
    near = {node: {node} for node in nodes}
    for it in links:
        near[it["src"]].add(it["dst"])
        near[it["dst"]].add(it["src"])
    rest = sorted(nodes, key=lambda node: -len(near[node]))
    ring = rest[:1]
    for _ in rest[1:]:
        last = near[ring[-1]]
        rest.remove(ring[-1])
        ring.append(max(rest, key=lambda it: len(near[it] & last) / len(near[it] | last)))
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
