"""A figure with its table and notes, for every setting of its controls."""

from dataclasses import dataclass, field
from typing import Any

from coevo_spark.report.data import ReportData, Row, picked
from coevo_spark.report.words import METHODS, set_name

CONTROLS = {
    "basis": "Communities of",
    "size_group": "Size",
    "threshold": "λ",
    "pair": "Relations",
    "tie": "Relations",
    "kind": "Event",
    "measure": "Measure",
    "method": "Method",
    "community": "Community",
}
PAGE_WIDE = {"basis": "Communities of ", "size_group": "sizes: ", "threshold": "λ = "}
"""The controls at the top of the page, and what precedes their value under a figure's title."""
_LABELS = {
    "method": METHODS,
    "kind": {"jump": "jumps", "drop": "drops"},
    "measure": {
        "active_connectivity": "among nodes active in the period",
        "connectivity": "among all nodes",
        "ratio_pooled": "pooled over communities",
        "ratio_mean": "mean of communities",
        "ratio_sum": "sum over communities",
        "pooled": "pooled over communities",
        "mean": "mean of communities",
    },
}


@dataclass
class FigureSpec:
    """A row, line or note is shown where the controls agree with those that it has values for."""

    title: str
    how_to_read: str
    controls: list[str]
    spec: dict[str, Any]
    """Vega-Lite. It draws the data set "rows", with one facet for each `panel`."""
    rows: list[Row]
    if_empty: str
    header: list[str] = field(default_factory=list)
    lines: list[Row] = field(default_factory=list)
    """The table's rows, each with its `cells`."""
    notes: list[Row] = field(default_factory=list)
    """Each with its `text`."""
    community_labels: dict[tuple[Any, ...], str] = field(default_factory=dict)

    def choices(self) -> list[Row]:
        """Each setting of all the controls for which there is something to show."""
        seen = dict.fromkeys(
            tuple(map(row.get, self.controls)) for row in (*self.rows, *self.lines, *self.notes)
        )
        return [dict(zip(self.controls, it, strict=True)) for it in seen]

    def label(self, control: str, choice: Row) -> str:
        if control == "community":
            return self.community_labels[choice["basis"], choice["method"], choice["community"]]
        return label(control, choice[control])


def label(control: str, value: Any) -> str:
    return f"{value:g}" if control == "threshold" else _LABELS.get(control, {}).get(value, value)


def matching(rows: list[Row], choice: Row) -> list[Row]:
    return [row for row in rows if all(row.get(key) in (None, it) for key, it in choice.items())]


def usual_threshold(thresholds: list[float]) -> float:
    return min(thresholds, key=lambda it: abs(it - 2))


def melted(rows: list[Row], keys: list[str], measures: list[str]) -> list[Row]:
    return [
        picked(row, *keys) | {"measure": measure, "value": row[measure]}
        for measure in measures
        for row in rows
    ]


def pair_name(a: str, b: str) -> str:
    return f"{a} and {b}"


def tie_name(activity: str, state: str) -> str:
    return f"{activity} on {state}"


def empty_sets(data: ReportData) -> list[Row]:
    return [
        picked(it, "basis", "method")
        | {"text": f"The set {set_name(it)} is empty, since {it['reason']}."}
        for it in data.sets
        if it["reason"]
    ]


def nothing_for(
    data: ReportData, otherwise: str = "This set has no community of this size."
) -> str:
    return otherwise if data.sets else "The study has no community set."
