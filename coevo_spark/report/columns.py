"""Rows as dictionaries, and as Arrow tables where there are many."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Row = dict[str, Any]


def rows_in(table: pa.Table) -> list[Row]:
    rows: list[Row] = table.to_pylist()
    return rows


def table_of(rows: list[Row] | pa.Table) -> pa.Table:
    """A key that a row lacks is null."""
    if isinstance(rows, pa.Table):
        return rows
    keys = dict.fromkeys(key for shape in dict.fromkeys(map(tuple, rows)) for key in shape)
    return pa.table({key: [row.get(key) for row in rows] for key in keys})


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """Adds or replaces columns. A text stands for a column that holds it in every row."""
    filled = {
        name: pa.repeat(column, len(table)) if isinstance(column, str) else column
        for name, column in columns.items()
    }
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | filled)


def stacked(*tables: pa.Table) -> pa.Table:
    """One below the other. A column that a table lacks is null."""
    return pa.concat_tables(tables, promote_options="permissive")


def melted(table: pa.Table, keys: list[str], measures: Iterable[str]) -> pa.Table:
    """A row with the `keys`, `measure` and `value` for each row and measure."""
    kept = table.select(keys)
    return stacked(*(with_columns(kept, measure=name, value=table[name]) for name in measures))


def with_breaks(points: pa.Table, keys: list[str]) -> pa.Table:
    """Adds a row of nulls where a curve skips periods, which breaks its line there.

    The `keys` name a curve, whose points must stand together and in order of period.
    """
    periods = points["period"].to_numpy()
    is_before_gap = np.diff(periods) > 1
    for key in keys:
        is_before_gap &= pc.equal(points[key][1:], points[key][:-1]).to_numpy()
    rows = np.flatnonzero(is_before_gap)
    breaks = with_columns(points.select(keys).take(rows), period=periods[rows] + 1)
    order = np.argsort(np.concatenate([np.arange(len(points)), rows]), kind="stable")
    return stacked(points, breaks).take(order)


def translated(column: pa.ChunkedArray, texts: Mapping[str, str]) -> pa.ChunkedArray:
    """Null where `texts` has no entry."""
    places = pc.index_in(column, pa.array(list(texts), pa.string()))
    return pc.take(pa.array(list(texts.values()), pa.string()), places)


def codes_of(column: pa.Array | pa.ChunkedArray, values: pa.Array) -> np.ndarray:
    """Each row's position in `values`, or -1."""
    if pa.types.is_dictionary(column.type):
        # Joining the chunks' dictionaries pays only while they are much shorter than the rows.
        if 4 * sum(len(chunk.dictionary) for chunk in column.chunks) < len(column):
            coded = column.combine_chunks()
            return codes_of(coded.dictionary, values)[coded.indices.to_numpy()]
        column = column.cast(column.type.value_type)
    codes: np.ndarray = pc.index_in(column, values).fill_null(-1).to_numpy().astype(np.int64)
    return codes


def places_in_runs(keys: np.ndarray) -> np.ndarray:
    """For sorted keys: how many equal ones come before each."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)
