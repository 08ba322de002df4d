"""An alluvial diagram: the largest dated communities, and the members who go between them."""

from collections import Counter, defaultdict

import pyarrow.dataset as ds

from coevo_spark.report.charts import Spec, hover, layer, panels
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.dated import (
    empty_dated_sets,
    is_noise,
    step_axis,
    step_start,
    why_not_followed,
)
from coevo_spark.report.declarations import HISTORY, declare
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import INK, colour_of
from coevo_spark.report.scan import any_of
from coevo_spark.report.words import community_name, method_title
from coevo_spark.store.schemas import SET

_LARGEST, _MOST, _MOST_STEPS = 8, 16, 40
_GAP = 0.03  # between two bars, as a share of the fullest step's members
_NOISE = (
    "These changes cannot be told from noise: links that change at random could give as many. "
    "Do not read single splits or mergers as real."
)


@declare(
    HISTORY, place=450, tables=["periods", "sets", "community_steps", "flows", "change_summary"]
)
def flows(data: ReportData) -> FigureSpec:
    rows, notes = [], empty_dated_sets(data)
    dated = data.selected("sets") & ds.field("steps").is_valid() & (ds.field("communities") > 0)
    for found in data.run.read("sets", None, dated).to_pylist():
        name = {"basis": data.names[found["basis"]], "panel": method_title(found["method"])}
        steps, moves, periods = _read(data, picked(found, *SET))
        rows += [name | row for row in _laid_out(data, steps, moves, periods)]
        shown = len({row["community"] for row in steps})
        text = f"The figure shows {shown} of the {found['communities']:,} communities"
        text += f", in the last {_MOST_STEPS} steps." if found["steps"] > _MOST_STEPS else "."
        notes.append(picked(name, "basis") | {"text": text})
    notes += [
        {"basis": basis, "text": _NOISE}
        for (basis,), changes in grouped(data.rows("change_summary"), "basis").items()
        if is_noise(changes)
    ]
    return FigureSpec(
        title="Where the members of the largest communities go",
        how_to_read="Each bar is a community in one step, as high as it has members. A band "
        "shows the members who stay in it or go on to another. The rest of a bar comes from, or "
        "goes to, somewhere outside the figure. Beside the largest communities stand those that "
        "split off from them or merge with them.",
        controls=["basis"],
        chart=_chart(data),
        rows=rows,
        if_empty=why_not_followed(data),
        notes=notes,
        only_drawn=["start", "end", "top", "end_top", "colour"],
    )


def _read(data: ReportData, name: Row) -> tuple[list[Row], list[Row], list[int]]:
    """The drawn communities' steps, with relatives next to one another; their flows; all steps."""
    steps = data.run.read("community_steps", None, any_of([name]))
    periods = sorted(steps["period"].unique().to_pylist())[-_MOST_STEPS:]
    steps = steps.filter(ds.field("period") >= periods[0])
    totals = steps.group_by("community").aggregate([("size", "sum")])
    order = [("size_sum", "descending"), ("community", "ascending")]
    drawn = totals.sort_by(order)["community"][:_LARGEST].to_pylist()
    kin = any_of({column: drawn} for column in ("community", "predecessor", "successor"))
    changed = steps.filter(kin & any_of([{"origin": "split"}, {"fate": "merges"}]))
    for row in changed.sort_by([("size", "descending"), *order[1:]]).to_pylist():
        for kind, other in (("split", "predecessor"), ("merges", "successor")):
            known, new = sorted((row["community"], row[other]), key=lambda one: one not in drawn)
            if kind in (row["origin"], row["fate"]) and known in drawn and new not in drawn:
                drawn.insert(drawn.index(known) + 1, new)
        if len(drawn) >= _MOST:
            break
    own = steps.filter(any_of([{"community": drawn}])).to_pylist()
    among = any_of([name | {"source": drawn, "target": drawn}]) & (ds.field("period") > periods[0])
    moves = data.run.read("flows", None, among).to_pylist()
    own.sort(key=lambda row: (row["period"], drawn.index(row["community"])))
    moves.sort(key=lambda row: (drawn.index(row["source"]), drawn.index(row["target"])))
    return own, moves, periods


def _laid_out(
    data: ReportData, steps: list[Row], moves: list[Row], periods: list[int]
) -> list[Row]:
    by_step = grouped(steps, "period")
    gap = _GAP * max(sum(row["size"] for row in rows) for rows in by_step.values())
    colours = {number: index for index, (number,) in enumerate(grouped(steps, "community"))}
    bars: dict[tuple[int, int], Row] = {}
    for (period,), rows in by_step.items():
        top = 0.0
        for row in rows:
            bars[period, row["community"]] = step_start(data, period) | {
                "community": community_name(row),
                "members": row["size"],
                "origin": row["origin"],
                "fate": row["fate"],
                "top": round(top, 1),
                "colour": colour_of(colours[row["community"]]),
            }
            top += row["size"] + gap
    before = dict(zip(periods[1:], periods, strict=False))
    used: defaultdict[str, Counter[tuple[int, int]]] = defaultdict(Counter)

    def place(side: str, key: tuple[int, int], members: int) -> float:
        """Bands are stacked inside their bar. Those of overlapping communities may cover others."""
        offset = min(used[side][key], bars[key]["members"] - members)
        used[side][key] += members
        return float(bars[key]["top"] + offset)

    bands = []
    for move in moves:
        source, target = (before[move["period"]], move["source"]), (move["period"], move["target"])
        bands.append(
            picked(bars[source], "start", "step", "community", "colour")
            | {"members": move["nodes"], "to": bars[target]["community"]}
            | {"top": place("out", source, move["nodes"]), "end": bars[target]["start"]}
            | {"end_top": place("in", target, move["nodes"])}
        )
    return [*bars.values(), *bands]


def _chart(data: ReportData) -> Spec:
    colour = {"field": "colour", "type": "nominal", "scale": None, "legend": None}
    y = {"type": "quantitative", "axis": None, "scale": {"reverse": True, "nice": False}}
    bands = layer(
        {"type": "area", "opacity": 0.35, "interpolate": "monotone", "orient": "vertical"},
        "isValid(datum.to)",
        x=step_axis(data, "x"),
        y=y | {"field": "y"},
        y2={"field": "y_end"},
        color=colour,
        detail={"field": "nth", "type": "nominal"},
        tooltip=hover("step", "community", "to", "members:,"),
    )
    eased = "datum.way * datum.way * (3 - 2 * datum.way)"
    bands["transform"] += [
        {"calculate": "[0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]", "as": "way"},
        {"flatten": ["way"]},
        {"calculate": "+datum.start + datum.way * (datum.end - datum.start)", "as": "x"},
        {"calculate": f"datum.top + {eased} * (datum.end_top - datum.top)", "as": "y"},
        {"calculate": "datum.y + datum.members", "as": "y_end"},
    ]
    bars = layer(
        {"type": "rule", "strokeWidth": 5},
        "!isValid(datum.to)",
        x=step_axis(data),
        y=y | {"field": "top"},
        y2={"field": "bottom"},
        color=colour,
        tooltip=hover("step", "community", "members:,", "origin", "fate"),
    )
    names = layer(
        {"type": "text", "align": "left", "dx": 7, "fontSize": 11, "color": INK, "limit": 90},
        "!isValid(datum.to)",
        x=step_axis(data),
        y=y | {"field": "centre"},
        text={"field": "community"},
    )
    first = {"op": "min", "field": "nth", "as": "first"}
    names["transform"] += [
        {"joinaggregate": [first], "groupby": ["community"]},
        {"filter": "datum.nth == datum.first"},
    ]
    halo = names | {"mark": names["mark"] | {"stroke": "white", "strokeWidth": 3, "aria": False}}
    places = [
        {"calculate": "datum.top + datum.members", "as": "bottom"},
        {"calculate": "datum.top + datum.members / 2", "as": "centre"},
    ]
    chart = panels([bands, bars, halo, names], height=360, gutter=60, transform=places)
    chart["spec"]["width"] = 1000
    return chart
