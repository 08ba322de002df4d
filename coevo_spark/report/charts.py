"""The parts that the Vega-Lite specifications share.

The user's names only ever appear as data, never as field names or in expressions.
"""

from typing import Any

from coevo_spark.report.data import ReportData
from coevo_spark.report.palette import FAINT, GREY, INK

Spec = dict[str, Any]

_AS_LISTED = {"field": "nth", "op": "min"}
_TEXT = {"labelColor": GREY, "titleColor": GREY, "titleFontWeight": "normal"}
_SIZES = {"labelFontSize": 12, "titleFontSize": 12}
# What tells two labels apart often stands at their end.
_UNCUT = {"labelLimit": 0}
THEME = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": _TEXT
    | _SIZES
    | _UNCUT
    | {"gridColor": FAINT, "domainColor": "#b8bfc9", "tickColor": "#b8bfc9"},
    "axisX": {"grid": False, "labelOverlap": "greedy", "labelSeparation": 8},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": _TEXT
    | _SIZES
    | _UNCUT
    | {"orient": "top", "labelColor": INK, "offset": 12, "title": None, "clipHeight": 14},
    "header": {
        "labelFontSize": 13,
        "labelFontWeight": "bold",
        "labelColor": INK,
        "labelPadding": 4,
    },
    "title": {"anchor": "start", "color": INK, "subtitleColor": GREY, "offset": 12},
    "facet": {"spacing": 26},
}


def panels(
    layers: list[Spec],
    height: int = 220,
    own_y: bool = False,
    gutter: int = 70,
    transform: list[Spec] | None = None,
) -> Spec:
    """`gutter` is the room that the y axis takes. The page widens it for long names."""
    y_axes = (part.get("encoding", {}).get("y", {}) for part in layers)
    names = next((y["field"] for y in y_axes if y.get("type") == "nominal"), None)
    # Panels' titles line up only if their marks reach equally high.
    headroom: Spec = layer({"type": "point", "x": 0, "y": -8, "opacity": 0}) | {
        "data": {"values": [{}]}
    }
    return {
        "data": {"name": "rows"},
        "transform": [{"window": [{"op": "row_number", "as": "nth"}]}, *(transform or [])],
        "facet": {"field": "panel", "type": "nominal", "sort": _AS_LISTED, "title": None},
        "spec": {"width": 320, "height": height, "layer": [*layers, headroom]},
        "resolve": {
            "scale": {"y": "independent" if own_y else "shared"},
            "axis": {"x": "independent"},
        },
        "usermeta": {"gutter": gutter, "own_y": own_y, "names": names},
    }


def layer(mark: Spec, only: str | None = None, /, **encoding: Any) -> Spec:
    """`only` is an expression that selects the rows to draw."""
    return {"mark": mark, "encoding": encoding, "transform": [{"filter": only}] if only else []}


def amount(field: str, title: str | None = None, form: str | None = None, **scale: Any) -> Spec:
    axis = {"tickCount": 5} | ({"format": form} if form else {})
    return {"field": field, "type": "quantitative", "title": title, "axis": axis, "scale": scale}


def steps(field: str, title: str) -> Spec:
    """An axis of whole numbers."""
    # Vega still puts ticks between the numbers of a short axis.
    between = {"condition": {"test": "datum.value % 1", "value": 0}, "value": 1}
    axis = {"format": "d", "tickMinStep": 1, "tickOpacity": between}
    axis["labelExpr"] = "datum.value % 1 ? '' : datum.label"
    return amount(field, title, zero=False, nice=False, padding=12) | {"axis": axis}


def category(field: str, **axis: Any) -> Spec:
    axis = {"labelExpr": "split(datum.label, '\\n')"} | axis
    return {"field": field, "type": "nominal", "sort": _AS_LISTED, "title": None, "axis": axis}


def by_relation(data: ReportData, legend: bool = True) -> Spec:
    scale = {"domain": list(data.colours), "range": list(data.colours.values())}
    shown = {"legend": {"symbolType": "circle", "symbolOpacity": 1} if legend else None}
    return {"field": "relation", "type": "nominal", "scale": scale} | shown


def dashes(field: str, solid: str, dashed: str) -> Spec:
    scale = {"domain": [solid, dashed], "range": [[1, 0], [4, 3]]}
    legend = {"symbolType": "stroke", "symbolStrokeColor": GREY, "symbolSize": 300}
    return {"field": field, "type": "nominal", "scale": scale, "legend": legend}


def hover(*fields: str, **titled: str) -> list[Spec]:
    """Each is "FIELD", or "FIELD:FORMAT" for a number."""
    tips = []
    for title, text in ({tip.split(":")[0]: tip for tip in fields} | titled).items():
        field, _, form = text.partition(":")
        kind = {"type": "quantitative", "format": form} if form else {"type": "nominal"}
        tips.append({"field": field, "title": title.replace("_", " ")} | kind)
    return tips


def curve(tooltip: list[Spec], dash: Spec | None = None, dot: int = 14, **both: Any) -> list[Spec]:
    """A line, and on it dots that are easy to point at."""
    line = {"type": "line", "strokeWidth": 1.8, "strokeJoin": "round"}
    dots = {"type": "circle", "size": dot, "opacity": 1, "stroke": "transparent", "strokeWidth": 10}
    return [
        layer(line, **both, **({"strokeDash": dash} if dash else {})),
        layer(dots, **both, tooltip=tooltip),
    ]


def beside_chance(
    data: ReportData, label: str, title: str, tooltip: list[Spec], lines: int = 1
) -> list[Spec]:
    """For each `label`: a dot at `share`, a line from `low` to `high`, and a mark at `chance`.

    Each label has so many `lines`.
    """
    x = amount("share", title, ".0%", domain=[0, 1])
    row = {"y": category(label, labelOffset=-7 * (lines - 1)), "tooltip": tooltip}
    colour = by_relation(data, legend=False)
    interval = {"x": x | {"field": "low"}, "x2": {"field": "high"}}
    rule, dot = {"type": "rule", "strokeWidth": 2}, {"type": "circle", "size": 70, "opacity": 1}
    chance = {"type": "tick", "color": INK, "thickness": 2.5, "size": 18, "opacity": 1}
    layers = [layer(chance, **row, x=x | {"field": "chance"})]
    for mark, place in ((rule, interval), (dot, {"x": x})):
        layers.append(layer(mark, "datum.relation", **row, **place, color=colour))
        layers.append(layer(mark | {"color": GREY}, "!datum.relation", **row, **place))
    return layers


def time_x(data: ReportData) -> Spec:
    """For layers on top of the first, which has set the axis up."""
    return {"field": "middle", "type": "temporal" if data.has_dates else "quantitative"}


def _time_axis(data: ReportData) -> Spec:
    domain = [data.time_axis[0]["start"], data.time_axis[-1]["end"]]
    if not data.has_dates:
        scale = {"domain": domain, "nice": False, "zero": False}
        return steps("start", "period") | {"scale": scale}
    scale = {"type": "utc", "domainRaw": {"expr": str(domain)}}
    return {"field": "start", "type": "temporal", "scale": scale} | date_labels(data)


def date_labels(data: ReportData) -> Spec:
    """The title and the axis of dates that span the study."""
    first, last = data.periods[0], data.periods[-1]
    days = (last["end"] - first["start"]).days
    forms = {4: "%-d %b %H:%M", 150: "%-d %b", 2200: "%b %Y"}
    form = next((pattern for most, pattern in forms.items() if days < most), "%Y")
    years = dict.fromkeys(str(period["start"].year) for period in (first, last))
    return {
        "title": None if "%Y" in form else "–".join(years),
        "axis": {"format": form, "tickCount": 5, "labelFlush": True, "labelOverlap": "parity"},
    }


def over_time(
    data: ReportData,
    y: Spec,
    tooltip: list[Spec],
    legend: bool = True,
    dash: Spec | None = None,
    on_top: list[Spec] | None = None,
    **layout: Any,
) -> Spec:
    """A curve for each relation, with incomplete periods shaded."""
    shade = layer(
        {"type": "rect", "color": FAINT},
        "!datum.complete",
        x=_time_axis(data),
        x2={"field": "end"},
        tooltip=hover(period="when"),
    )
    curves = curve(
        [*hover("relation", period="when"), *tooltip],
        dash,
        dot=14 if len(data.time_axis) <= 80 else 3,
        x=time_x(data),
        y=y,
        color=by_relation(data, legend),
    )
    fields = [field for field in data.time_axis[0] if field != "period"]
    times = {"data": {"name": "periods"}, "key": "period", "fields": fields}
    lookup = {"lookup": "period", "from": times}
    return panels([shade, *curves, *(on_top or [])], transform=[lookup], **layout)


def time_axis_note(data: ReportData) -> str:
    """To end the line under a figure over time."""
    stride, note = data.selection.stride, ""
    if stride > 1:
        note += f" Each point is the mean of {stride} periods."
    if not all(period["complete"] for period in data.periods):
        note += " Grey bands mark incomplete periods."
    if data.unobserved:
        note += " A curve breaks off where its log was not recorded."
    return note
