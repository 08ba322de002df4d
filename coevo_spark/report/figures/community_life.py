"""One dated community's size, joins, leaves and links, from its first step to its last."""

from itertools import product

import pyarrow as pa
import pyarrow.dataset as ds

from coevo_spark.report.charts import Spec, amount, hover, over_time, time_axis_note
from coevo_spark.report.columns import stacked, translated, with_columns
from coevo_spark.report.data import ReportData, Row, grouped, picked
from coevo_spark.report.dated import step_start, why_not_followed
from coevo_spark.report.declarations import CLOSE_UP, declare
from coevo_spark.report.featured import KEY, featured_in, key_of
from coevo_spark.report.figure_spec import FigureSpec
from coevo_spark.report.palette import INK
from coevo_spark.report.scan import any_of
from coevo_spark.report.words import community_name
from coevo_spark.store.schemas import SET

_MEMBERS = {"size": "Members", "joined": "Joins", "left": "Leaves"}
_ORIGINS = {
    "initial": "It exists from the first step",
    "born": "It is born in the step {step}",
    "split": "It splits off from {predecessor} in the step {step}",
}
_FATES = {
    None: "it still exists in the last",
    "merges": "it merges into {successor} after the step {step}",
    "dissolves": "it dissolves after the step {step}",
}


@declare(
    CLOSE_UP, place=505, tables=["periods", "sets", "communities", "series", "community_steps"]
)
def community_life(data: ReportData) -> FigureSpec:
    featured = featured_in(data)
    dated = data.run.read("sets", SET, ds.field("steps").is_valid()).to_pylist()
    where = featured.where & any_of(dated) if dated else ds.scalar(False)
    return FigureSpec(
        title="This community's life",
        how_to_read="The panels count its members in each step, those who joined or left since "
        "the step before, and each relation's links among those who were members then."
        + time_axis_note(data),
        controls=["basis", "method", "community"],
        chart=_chart(data),
        rows=_rows(data, where),
        if_empty=why_not_followed(data),
        notes=_lives(data, where),
        labels=featured.labels,
    )


def _rows(data: ReportData, where: ds.Expression) -> pa.Table:
    members = data.curve_table("community_steps", KEY, ["size"], where)
    # A community's first members did not join it from anywhere.
    going_on = where & (ds.field("origin") == "continues")
    moves = data.curve_table("community_steps", KEY, ["joined", "left"], going_on)
    links = data.curve_table("series", [*KEY, "relation"], ["internal"], where)
    keys = [*KEY, "period"]
    return stacked(
        *(
            with_columns(table.select(keys), panel=panel, value=table[column])
            for table, (column, panel) in zip(
                (members, moves, moves), _MEMBERS.items(), strict=True
            )
        ),
        with_columns(
            links.select([*keys, "relation"]),
            panel=translated(
                links["relation"], {name: f"{name}, inside" for name in data.relations}
            ),
            value=links["internal"],
        ),
    )


def _lives(data: ReportData, where: ds.Expression) -> list[Row]:
    """For each community, how it began and how it ended."""
    is_first = ds.field("origin") != "continues"
    is_last = ds.field("fate").is_null() | (ds.field("fate") != "continues")
    ends = data.shown(data.run.read("community_steps", None, where & (is_first | is_last)))
    labelled = data.run.read("communities", [*KEY, "label"], ds.field("label").is_valid())
    labels = {key_of(row): row["label"] for row in data.shown(labelled)}
    for row, kin in product(ends, ("predecessor", "successor")):
        label = labels.get((row["basis"], row["method"], row[kin]))
        row[kin] = community_name({"label": label, "community": row[kin]})
    notes = []
    for rows in grouped(ends, *KEY).values():
        first, last = (row | step_start(data, row["period"]) for row in (rows[0], rows[-1]))
        start, end = _ORIGINS[first["origin"]].format(**first), _FATES[last["fate"]].format(**last)
        notes.append(picked(first, *KEY) | {"text": f"{start}, and {end}."})
    return notes


def _chart(data: ReportData) -> Spec:
    chart = over_time(data, amount("value"), hover("value:,.4~r"), False, height=110, own_y=True)
    for part in chart["spec"]["layer"]:
        if colour := part["encoding"].get("color"):
            colour["condition"] = {"test": "!isValid(datum.relation)", "value": INK}
    return chart
