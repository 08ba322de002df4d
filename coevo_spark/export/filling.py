"""Dates beside the numbers of periods, and labels beside the numbers of communities."""

import pyarrow as pa
import pyarrow.compute as pc

from coevo_spark.store.finished import StoredRun
from coevo_spark.store.schemas import SET

# The columns that are added, by the column that they follow.
_STARTS = {"period": "period_start", "since": "since_date", "until": "until_date"}
_LABELS = {"community": "label"} | {
    name: f"{name}_label" for name in ("predecessor", "successor", "source", "target")
}


def labelled_communities(stored: StoredRun) -> pa.Table:
    """basis, method, community and label, of the communities that have a label."""
    has_label = pc.field("label").is_valid()
    return stored.read("communities", [*SET, "community", "label"], has_label)


class Filler:
    def __init__(self, stored: StoredRun) -> None:
        periods = stored.read("periods").sort_by("period").combine_chunks()
        self._ends = periods["end"]
        # A stay that lasts to the end is until the period after the last.
        self._starts = pa.chunked_array([*periods["start"].chunks, *self._ends[-1:].chunks])
        labelled = labelled_communities(stored)
        self._labels, self._label_keys = labelled["label"], _keys(labelled, "community")

    def fill(self, table: pa.Table) -> pa.Table:
        filled, present = {}, set(table.column_names)
        for name, column in zip(table.column_names, table.columns, strict=True):
            filled[name] = column
            if not pa.types.is_integer(column.type):
                continue
            if name in _STARTS and "start" not in present:
                filled[_STARTS[name]] = _of_periods(self._starts, column)
                if name == "period":
                    filled["period_end"] = _of_periods(self._ends, column)
            if name in _LABELS and _LABELS[name] not in present:
                filled[_LABELS[name]] = self._labels_of(table, name)
        return pa.table(filled)

    def _labels_of(self, table: pa.Table, column: str) -> pa.ChunkedArray:
        if not len(self._labels):
            return pa.nulls(len(table), pa.string())
        return self._labels.take(pc.index_in(_keys(table, column), self._label_keys))


def _of_periods(dates: pa.ChunkedArray, periods: pa.ChunkedArray) -> pa.ChunkedArray:
    """The initial stock, in period -1, has no date."""
    has_date = pc.and_(pc.greater_equal(periods, 0), pc.less(periods, len(dates)))
    return dates.take(pc.if_else(has_date, periods, None))


def _keys(table: pa.Table, column: str) -> pa.ChunkedArray:
    """Only given groups have labels, and their name alone tells their set. Models call it `of`."""
    basis = table["basis" if "basis" in table.column_names else "of"]
    return pc.binary_join_element_wise(table[column].cast(pa.string()), basis, " ")
