"""A figure with its table and notes, for every setting of its controls."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.report.columns import Row, table_of
from coevo_spark.report.words import method_title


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
    """Each with its `text`. One with `unless_panel` shows only while that panel has no rows."""
    labels: dict[Any, str] = field(default_factory=dict)
    """What the menus call a value. A community's key is its basis, method and number."""
    only_drawn: list[str] = field(default_factory=list)
    """Keys of the rows that place or colour a mark. The page's table and CSV leave them out."""

    @property
    def is_blank(self) -> bool:
        """Whether all settings of the controls give `if_empty` alone."""
        return not (len(self.table) or self.lines or self.notes)

    @cached_property
    def table(self) -> pa.Table:
        return table_of(self.rows)

    def rows_for(self, choice: Row) -> pa.Table:
        table = self.table
        for key in choice.keys() & set(table.column_names):
            if table[key].null_count < len(table):
                table = table.filter(pc.equal(table[key], choice[key]).fill_null(True))
        return table

    def values(self, control: str, choice: Row, with_notes: bool = True) -> list[Any]:
        """Those of a control for which there is something to show, in order of appearance."""
        rows = self.rows_for(choice)
        found = rows[control].unique().to_pylist() if control in rows.column_names else []
        others = matching([*self.lines, *(self.notes if with_notes else ())], choice)
        found += [row.get(control) for row in others]
        return [value for value in dict.fromkeys(found) if value is not None]

    def label(self, control: str, choice: Row) -> str:
        value = choice[control]
        if control == "community":
            return self.labels[choice["basis"], choice["method"], value]
        if control == "method":
            return method_title(value)
        return self.labels.get(value, f"{value:g}" if isinstance(value, float) else str(value))


def matching(rows: list[Row], choice: Row) -> list[Row]:
    for key, value in choice.items():
        rows = [row for row in rows if row.get(key) in (None, value)]
    return rows
