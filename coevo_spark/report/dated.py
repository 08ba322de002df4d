"""What the figures and the answer about dated sets share."""

from datetime import datetime, timedelta

from coevo_spark.report.charts import Spec, steps
from coevo_spark.report.data import ReportData, Row
from coevo_spark.report.words import moment, set_name

NONE_DATED = (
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


def dated_sets(data: ReportData) -> list[Row]:
    return [row for row in data.sets if row.get("steps") is not None]


def empty_dated_sets(data: ReportData) -> list[Row]:
    return [
        {"basis": row["basis"], "text": f"{set_name(row)} is empty, since {row['reason']}."}
        for row in dated_sets(data)
        if row["reason"]
    ]


def step_start(data: ReportData, period: int) -> Row:
    """`start` is its place on `step_axis`, and `step` what it is called."""
    if (start := data.periods[period]["start"]) is None:
        return {"start": period, "step": f"from period {period}"}
    # Wall-clock times are drawn as if in UTC, so the reader's own zone cannot shift them.
    place = (start - datetime(1970, 1, 1)) / timedelta(milliseconds=1)
    return {"start": place, "step": f"from {moment(start)}"}


def step_axis(data: ReportData, field: str = "start") -> Spec:
    if not data.has_dates:
        return steps(field, "period")
    scale = {"type": "utc", "nice": False, "padding": 14}
    axis = {"tickCount": 5}
    return {"field": field, "type": "temporal", "title": None, "scale": scale, "axis": axis}
