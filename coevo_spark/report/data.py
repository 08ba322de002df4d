"""A run's tables as the figures need them: selected, in order, and under shown names."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from itertools import product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report import input_notes
from coevo_spark.report.columns import Row as Row
from coevo_spark.report.columns import rows_in, translated, with_columns
from coevo_spark.report.palette import colour_of
from coevo_spark.report.scan import any_of, totals
from coevo_spark.report.selection import Pair, Selection, is_dated, ties_of
from coevo_spark.report.small_tables import periods_of, rows_of
from coevo_spark.report.words import (
    method_title,
    methods_in_order,
    moment,
    shown_names,
    shown_reason,
)
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import SET, columns

_NAMES = ("basis", "relation", "a", "b", "activity", "state", "leader")
_ORDER = (
    *SET,
    "size_group",
    "community",
    *_NAMES[1:-1],
    "change",
    "a_change",
    "b_change",
    "kind",
    "threshold",
)
_POSITIONS = ("period", "size", "lag", "offset", "within_seconds")


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def picked(row: Row, *keys: str) -> Row:
    return {key: row[key] for key in keys}


class ReportData:
    """Rows have the columns that their folder has, so read a later addition with `row.get`."""

    def __init__(self, run: StoredRun, selection: Selection, member_ids: bool = False) -> None:
        self.run, self.selection, self.member_ids = run, selection, member_ids
        self._tables: dict[str, pa.Table] = {}
        self.study = run.info["study"]
        relations = self.study["relations"]
        shown = shown_names([*relations, *self.study["groups"]])
        networks = product(relations, ("", ":reduced"))
        self.names = {name + end: shown[name] + end for name, end in networks} | shown
        """The shown form of each name. All below is keyed by that form."""
        self.relations = {self.names[name]: settings for name, settings in relations.items()}
        self.colours = {name: colour_of(index) for index, name in enumerate(self.relations)}
        self.static = {
            self.names[name]: shown_reason(reason)
            for name, reason in input_notes.static(run.info).items()
        }
        """For each relation without changes, the reason."""
        self.unobserved = {
            self.names[name]: {period for first, last in runs for period in range(first, last + 1)}
            for name, runs in input_notes.unobserved(run.info).items()
        }
        self.separate = [self.names[name] for name in input_notes.separate(run.info)]
        self.ties = self._shown_pairs(selection.ties)
        self.all_ties = self._shown_pairs(ties_of(relations))
        self.methods = methods_in_order(row["method"] for row in rows_of(run, "sets"))
        self._ranks = {key: list(self.names) for key in _NAMES}
        self._ranks |= {"method": self.methods, "size_group": selection.size_groups}
        self._ranks |= {"kind": ["jump", "drop"]}
        self._ranks |= {key: ["start", "end"] for key in ("change", "a_change", "b_change")}

    @cached_property
    def sets(self) -> list[Row]:
        return self.rows("sets")

    @cached_property
    def all_sets(self) -> list[Row]:
        """Selected or not."""
        return self.shown(self.table("sets")) if "sets" in self.run.folders else []

    @cached_property
    def dated_sets(self) -> list[Row]:
        """Those whose members change from step to step."""
        return [row for row in self.sets if is_dated(row)]

    def rows(self, name: str, where: ds.Expression | None = None) -> list[Row]:
        """The selected rows of a small table."""
        selected = self.selected(name)
        return self.shown(self.table(name).filter(selected if where is None else selected & where))

    def table(self, name: str) -> pa.Table:
        """A small table as it is stored. It is read once."""
        if name not in self._tables:
            self._tables[name] = self.run.read(name)
        return self._tables[name]

    def trend_summaries(self, measures: Iterable[str]) -> list[Row]:
        return self.rows("trend_summary", ds.field("measure").isin(list(measures)))

    def curves(
        self, name: str, keys: list[str], values: list[str], where: ds.Expression | None = None
    ) -> list[Row]:
        return rows_in(self.curve_table(name, keys, values, where))

    def curve_table(
        self, name: str, keys: list[str], values: list[str], where: ds.Expression | None = None
    ) -> pa.Table:
        """The mean of each value for each key and point of the time axis, numbered `period`.

        Nulls count in no mean, and a point with nothing else is null.
        """
        fields = {key: ds.field(key) for key in keys}
        fields["period"] = pc.divide(ds.field("period"), self.selection.stride)
        where = self.selected(name) if where is None else where
        sums = totals(self.run, name, fields, values, where)
        means = {
            value: pc.divide(sums[value].cast(pa.float64()), sums[f"{value}_count"])
            for value in values
        }
        return self.shown_table(pa.table({key: sums[key] for key in fields} | means))

    def selected(self, name: str) -> ds.Expression:
        """The filter for the rows of a table that are in the selection."""
        selection, present = self.selection, columns(self.run.info["tables"][name])
        allowed: dict[str, list[Any]] = {"basis": selection.bases}
        if name != "communities":
            allowed |= {"size_group": selection.size_groups, "threshold": selection.thresholds}
        where = ds.scalar(True)
        for key in allowed.keys() & present.keys():
            where &= any_of([{key: allowed[key]}] if allowed[key] else [])
        if {"basis", "a"} <= present.keys() or "a_change" in present:
            where &= any_of({"a": a, "b": b} for a, b in selection.pairs)
        if "activity" in present:
            where &= any_of({"activity": a, "state": b} for a, b in selection.ties)
        return where

    def shown(self, table: pa.Table) -> list[Row]:
        rows = rows_in(self.shown_table(table))
        for row in rows if "reason" in table.column_names else ():
            row["reason"] = shown_reason(row["reason"])
        return rows

    def shown_table(self, table: pa.Table) -> pa.Table:
        """In the study's order. A row of a community set gets its method as `panel`."""
        keys = {
            key: pc.index_in(table[key], pa.array(self._ranks[key], pa.string()))
            if key in self._ranks
            else table[key]
            for key in (*_ORDER, *_POSITIONS)
            if key in table.column_names
        }
        if keys:
            table = table.take(
                pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
            )
        return self.renamed(table)

    def renamed(self, table: pa.Table) -> pa.Table:
        """`shown_table`, with the rows left in their order."""
        changed = {
            key: translated(table[key], self.names) for key in _NAMES if key in table.column_names
        }
        if "method" in table.column_names:
            titles = {method: method_title(method) for method in self.methods}
            changed["panel"] = translated(table["method"], titles)
        return with_columns(table, **changed)

    @cached_property
    def periods(self) -> list[Row]:
        return periods_of(self.run)

    @property
    def has_dates(self) -> bool:
        return self.periods[0]["start"] is not None

    @property
    def alpha(self) -> float:
        """It holds for every verdict, though the key is under [lead_lag]."""
        return float(self.study["lead_lag"]["alpha"])

    @property
    def confidence(self) -> str:
        return f"{100 * (1 - self.alpha):g}%"

    @cached_property
    def time_axis(self) -> list[Row]:
        """For each point of a curve: where it lies, what it is called, whether it is complete."""
        periods, stride = self.periods, self.selection.stride
        spans = (periods[first : first + stride] for first in range(0, len(periods), stride))
        return [{"period": index} | _point(span) for index, span in enumerate(spans)]

    def _shown_pairs(self, pairs: list[Pair]) -> list[Pair]:
        return [(self.names[a], self.names[b]) for a, b in pairs]


def on_axis(time: datetime) -> float:
    """Wall-clock times are drawn as if in UTC, so the reader's own zone cannot shift them."""
    return (time - datetime(1970, 1, 1)) / timedelta(milliseconds=1)


def _point(span: list[Row]) -> Row:
    first, last = span[0], span[-1]
    if first["start"] is None:
        start, end = first["period"] - 0.5, last["period"] + 0.5
        when = " to ".join(dict.fromkeys(str(row["period"]) for row in (first, last)))
    else:
        start, end = on_axis(first["start"]), on_axis(last["end"])
        when = f"from {moment(first['start'])} until {moment(last['end'])}"
    complete = all(row["complete"] for row in span)
    when += "" if complete else " (incomplete)"
    middle = (start + end) / 2
    return {"start": start, "end": end, "middle": middle, "when": when, "complete": complete}
