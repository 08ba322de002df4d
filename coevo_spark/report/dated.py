"""What the figures and the answer about dated sets share."""

from coevo_spark.report.charts import Spec, date_labels, steps
from coevo_spark.report.data import ReportData, Row, on_axis
from coevo_spark.report.notes import empty_sets
from coevo_spark.report.selection import is_dated
from coevo_spark.report.words import listed, moment, set_name

_NONE_DATED = (
    "These communities are fixed. To follow them through time, add [tracking] to the study, or "
    "give your groups a time."
)
CHANGE_NOUNS = {
    "born": ("birth", "births"),
    "split": ("split", "splits"),
    "merges": ("merger", "mergers"),
    "dissolves": ("death", "deaths"),
    "left": ("member leaving", "members leaving"),
}


def is_noise(changes: list[Row]) -> bool:
    """For a set's rows of `change_summary`: whether all were tested, and none stood out."""
    return all(row["beyond_noise"] is False for row in changes)


def why_not_followed(data: ReportData) -> str:
    dated = (row for row in data.all_sets if is_dated(row) and row["communities"])
    if names := listed(map(set_name, dated), 4):
        return f"This figure is for communities whose members change: those of {names}."
    return _NONE_DATED


def empty_dated_sets(data: ReportData) -> list[Row]:
    return [note for note in empty_sets(data) if set_name(note) in map(set_name, data.dated_sets)]


def step_start(data: ReportData, period: int) -> Row:
    """`start` is its place on `step_axis`, and `step` what it is called."""
    if (start := data.periods[period]["start"]) is None:
        return {"start": period, "step": f"from period {period}"}
    return {"start": on_axis(start), "step": f"from {moment(start)}"}


def step_axis(data: ReportData, field: str = "start") -> Spec:
    if not data.has_dates:
        return steps(field, "period")
    scale = {"type": "utc", "nice": False, "padding": 14}
    return {"field": field, "type": "temporal", "scale": scale} | date_labels(data)
