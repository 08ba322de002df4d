"""A run's tables as the figures need them: within a selection, in order, and under shown names."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from coevo_spark.report.palette import colour_of
from coevo_spark.report.scan import any_of, totals
from coevo_spark.report.selection import Selection
from coevo_spark.report.words import METHODS, shortened, shown_names
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import SET, columns

Row = dict[str, Any]

_NAMES = ("basis", "relation", "a", "b", "activity", "state", "leader")
_ORDER = (*SET, "size_group", "community", *_NAMES[1:-1], "change", "kind", "threshold")
_POSITIONS = ("size", "period", "lag", "offset")
_LONGEST_REASON = 300


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def picked(row: Row, *keys: str) -> Row:
    return {key: row[key] for key in keys}


class ReportData:
    def __init__(self, run: StoredRun, selection: Selection, member_ids: bool = False) -> None:
        self.run, self.selection, self.member_ids = run, selection, member_ids
        self.study = run.info["study"]
        relations = self.study["relations"]
        reduced = [[name, f"{name}:reduced"] for name in relations]
        self.names = shown_names([*(it for two in reduced for it in two), *self.study["groups"]])
        self.relations = {self.names[name]: it for name, it in relations.items()}
        """Each relation's settings, by its shown name."""
        self.colours = {name: colour_of(at) for at, name in enumerate(self.relations)}
        self._ranks = {key: list(self.names) for key in _NAMES}
        self._ranks |= {"method": list(METHODS), "size_group": selection.size_groups}
        self._ranks |= {"kind": ["jump", "drop"], "change": ["start", "end"]}

    @cached_property
    def sets(self) -> list[Row]:
        return self.rows("sets")

    def rows(self, name: str, where: ds.Expression | None = None) -> list[Row]:
        """The rows in selection of a small table."""
        selected = self.selected(name)
        return self.shown(
            self.run.read(name, None, selected if where is None else selected & where)
        )

    def curves(
        self, name: str, keys: list[str], values: list[str], where: ds.Expression | None = None
    ) -> list[Row]:
        """The mean of each value for each key and point of the time axis, numbered `period`."""
        point = {"period": pc.divide(ds.field("period"), self.selection.stride)}
        selected = self.selected(name) if where is None else where
        sums = totals(self.run, name, {it: ds.field(it) for it in keys} | point, values, selected)
        means = {it: pc.divide(sums[it].cast(pa.float64()), sums[f"{it}_count"]) for it in values}
        return self.shown(pa.table({it: sums[it] for it in (*keys, "period")} | means))

    def selected(self, name: str) -> ds.Expression:
        selection, present = self.selection, columns(self.run.info["tables"][name])
        allowed: dict[str, list[Any]] = {"basis": selection.bases}
        if name != "communities":
            allowed |= {"size_group": selection.size_groups, "threshold": selection.thresholds}
        where = ds.scalar(True)
        for key in allowed.keys() & present.keys():
            where &= any_of([{key: allowed[key]}] if allowed[key] else [])
        if {"basis", "a"} <= present.keys():
            where &= any_of({"a": a, "b": b} for a, b in selection.pairs)
        if "activity" in present:
            where &= any_of({"activity": a, "state": b} for a, b in selection.ties)
        return where

    def shown(self, table: pa.Table) -> list[Row]:
        """In the study's order. A row of a community set gets its method as `panel`."""
        keys = {
            key: pc.index_in(table[key], pa.array(self._ranks[key]))
            if key in self._ranks
            else table[key]
            for key in (*_ORDER, *_POSITIONS)
            if key in table.column_names
        }
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
        rows: list[Row] = table.take(order).to_pylist()
        names = [key for key in _NAMES if key in table.column_names]
        for row in rows:
            for key in names:
                row[key] = self.names.get(row[key])
            if row.get("reason"):
                row["reason"] = shortened(row["reason"], _LONGEST_REASON)
            if "method" in row:
                row["panel"] = METHODS[row["method"]]
        return rows

    @cached_property
    def periods(self) -> list[Row]:
        return self.shown(self.run.read("periods"))

    @property
    def has_dates(self) -> bool:
        return self.periods[0]["start"] is not None

    @cached_property
    def time_axis(self) -> list[Row]:
        """For each point of a curve: where it lies, what it is called, whether it is complete."""
        stride = self.selection.stride
        spans = (self.periods[at : at + stride] for at in range(0, len(self.periods), stride))
        return [{"period": at} | _point(span) for at, span in enumerate(spans)]


def moment(time: datetime) -> str:
    return time.isoformat(" ", "minutes").removesuffix(" 00:00")


def _point(span: list[Row]) -> Row:
    first, last = span[0], span[-1]
    if first["start"] is None:
        start, end = first["period"] - 0.5, last["period"] + 0.5
        when = " to ".join(dict.fromkeys(str(it["period"]) for it in (first, last)))
    else:
        # Wall-clock times are drawn as if in UTC, so the reader's own zone cannot shift them.
        start, end = (
            (it - datetime(1970, 1, 1)) / timedelta(milliseconds=1)
            for it in (first["start"], last["end"])
        )
        when = f"from {moment(first['start'])} until {moment(last['end'])}"
    complete = all(it["complete"] for it in span)
    when += "" if complete else " (incomplete)"
    return {"start": start, "end": end, "at": (start + end) / 2, "when": when, "complete": complete}
