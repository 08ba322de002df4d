"""Sums over a stored table, which is read in batches and never held whole."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import and_, or_
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from coevo_spark.store.finished import StoredRun
from coevo_spark.store.parquet import data_files
from coevo_spark.store.schemas import arrow_schema

_ROWS_AT_A_TIME = 500_000
_NO_VALUE = pa.scalar(None, pa.float64())


def any_of(cases: Iterable[Mapping[str, Any]]) -> ds.Expression:
    """Selects the rows that have all the values of some case. A list allows each of its items."""

    def has(column: str, value: Any) -> ds.Expression:
        field = ds.field(column)
        return field.isin(value) if isinstance(value, list | pa.Array) else field == value

    tests = [reduce(and_, (has(*item) for item in case.items())) for case in cases]
    return reduce(or_, tests) if tests else ds.scalar(False)


def totals(
    run: StoredRun,
    name: str,
    keys: Mapping[str, ds.Expression] | list[str],
    values: list[str],
    where: ds.Expression,
) -> pa.Table:
    """For each key: `rows`, and for each value NAME its sum NAME and its count `NAME_count`.

    A value that the folder's table has no column for is null throughout.
    """
    columns = {key: ds.field(key) for key in keys} if isinstance(keys, list) else dict(keys)
    columns["rows"] = ds.scalar(1)
    stored = arrow_schema(run.info["tables"][name]).names
    for value in values:
        columns[value] = ds.field(value) if value in stored else ds.scalar(_NO_VALUE)
        columns[f"{value}_count"] = columns[value].is_valid().cast(pa.int64())
    return summed(parts(run, name, columns, where), list(keys))


def summed(tables: Iterable[pa.Table], keys: list[str]) -> pa.Table:
    """The sums of all other columns, by key."""
    total: list[pa.Table] = []
    for table in tables:
        sums = [name for name in table.column_names if name not in keys]
        grouped = pa.concat_tables([*total, table]).group_by(keys, use_threads=False)
        found = grouped.aggregate([(name, "sum") for name in sums])
        total = [
            found.select([*keys, *(f"{name}_sum" for name in sums)]).rename_columns(keys + sums)
        ]
    return total[0]


def parts(
    run: StoredRun, name: str, columns: Mapping[str, ds.Expression], where: ds.Expression
) -> Iterator[pa.Table]:
    """The selected rows in pieces of bounded size. There is at least one."""
    return _in_pieces(_dataset(run, name, []), columns, where)


def coded_parts(
    run: StoredRun, name: str, columns: list[str], where: ds.Expression
) -> Iterator[pa.Table]:
    """`parts` with texts left as dictionaries, which is quicker where they are only looked up."""
    schema = arrow_schema(run.info["tables"][name])
    texts = [column for column in columns if schema.field(column).type == pa.string()]
    return _in_pieces(_dataset(run, name, texts), columns, where)


def _in_pieces(dataset: ds.Dataset, columns: Any, where: ds.Expression) -> Iterator[pa.Table]:
    scanner = dataset.scanner(columns, where, batch_readahead=2, fragment_readahead=4)
    batches, rows = [], 0
    for batch in scanner.to_batches():
        if batch.num_rows:
            batches.append(batch)
            rows += batch.num_rows
        if rows >= _ROWS_AT_A_TIME:
            yield pa.Table.from_batches(batches)
            batches, rows = [], 0
    yield pa.Table.from_batches(batches, scanner.projected_schema)


def _dataset(run: StoredRun, name: str, coded: list[str]) -> ds.Dataset:
    """A partition column is not read."""
    folder = run.folder_of(name)
    files = [(folder / file).path for file in data_files(folder)]
    schema = pa.schema(
        field.with_type(pa.dictionary(pa.int32(), field.type)) if field.name in coded else field
        for field in arrow_schema(run.info["tables"][name])
    )
    form = ds.ParquetFileFormat(dictionary_columns=coded)
    return ds.dataset(files, schema, form, folder.filesystem)
