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


def in_every_period(points: pa.Table, keys: list[str], periods: int) -> pa.Table:
    """Gives each curve a row in every period. A new row has null values, which break its line.

    The points of a curve, which the `keys` name, must stand together.
    """
    is_first = np.arange(len(points)) == 0
    for key in keys:
        is_first[1:] |= pc.not_equal(points[key][1:], points[key][:-1]).to_numpy()
    firsts = np.flatnonzero(is_first)
    rows = np.full((len(firsts), periods), -1)
    rows[np.cumsum(is_first) - 1, points["period"].to_numpy()] = np.arange(len(points))
    curves = points.select(keys).take(np.repeat(firsts, periods))
    return with_columns(
        points.take(pa.array(rows.ravel(), mask=rows.ravel() < 0)),
        period=np.tile(np.arange(periods), len(firsts)),
        **{key: curves[key] for key in keys},
    )


def translated(column: pa.ChunkedArray, texts: Mapping[str, str]) -> pa.ChunkedArray:
    """Null where `texts` has no entry."""
    places = pc.index_in(column, pa.array(list(texts), pa.string()))
    return pc.take(pa.array(list(texts.values()), pa.string()), places)


def codes_of(column: pa.Array | pa.ChunkedArray, values: pa.Array) -> np.ndarray:
    """Each row's position in `values`, or -1."""
    if pa.types.is_dictionary(column.type):
        coded = column.combine_chunks()
        return codes_of(coded.dictionary, values)[coded.indices.to_numpy()]
    codes: np.ndarray = pc.index_in(column, values).fill_null(-1).to_numpy().astype(np.int64)
    return codes


def places_in_runs(keys: np.ndarray) -> np.ndarray:
    """For sorted keys: how many equal ones come before each."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)
