"""A figure with its table and notes, for every setting of its controls."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from coevo_spark.report.columns import Row, rows_in
from coevo_spark.report.words import method_title

PAGE_WIDE = {"basis": "Communities of ", "size_group": "sizes: ", "threshold": "λ = "}
"""The controls at the top of the page, and what precedes their value under a figure's title."""
_CONTROL_TITLES = {
    "basis": "Communities of",
    "size_group": "Size",
    "threshold": "λ",
    "pair": "Relations",
    "tie": "Relations",
    "kind": "Event",
}


@dataclass
class FigureSpec:
    """A row, line or note is shown where the controls agree with those that it has values for."""

    title: str
    how_to_read: str
    controls: list[str]
    """Keys of the rows. Each is a menu on the page and an option of `result.plot`."""
    chart: dict[str, Any]
    """Vega-Lite. It draws the data set "rows", with one facet for each `panel`."""
    rows: list[Row] | pa.Table
    """Many rows are far quicker as a table."""
    if_empty: str
    header: list[str] = field(default_factory=list)
    lines: list[Row] = field(default_factory=list)
    """The table's rows, each with its `cells`."""
    notes: list[Row] = field(default_factory=list)
    """Each with its `text`."""
    labels: dict[Any, str] = field(default_factory=dict)
    """What the menus call a value. A community's key is its basis, method and number."""

    @property
    def listed_rows(self) -> list[Row]:
        return self.rows if isinstance(self.rows, list) else rows_in(self.rows)

    def choices(self) -> list[Row]:
        """Each setting of all the controls for which there is something to show."""
        seen = dict.fromkeys(
            tuple(map(row.get, self.controls))
            for row in (*self.listed_rows, *self.lines, *self.notes)
        )
        return [dict(zip(self.controls, values, strict=True)) for values in seen]

    def label(self, control: str, choice: Row) -> str:
        if control == "community":
            return self.labels[choice["basis"], choice["method"], choice["community"]]
        if control in PAGE_WIDE:
            return page_wide_label(control, choice[control])
        value = choice[control]
        return method_title(value) if control == "method" else self.labels.get(value, str(value))


def control_title(control: str) -> str:
    return _CONTROL_TITLES.get(control, control.replace("_", " ").capitalize())


def page_wide_label(control: str, value: Any) -> str:
    return f"{value:g}" if control == "threshold" else str(value)


def matching(rows: list[Row], choice: Row) -> list[Row]:
    return [
        row for row in rows if all(row.get(key) in (None, value) for key, value in choice.items())
    ]


def usual_threshold(thresholds: list[float]) -> float:
    return min(thresholds, key=lambda threshold: abs(threshold - 2))
