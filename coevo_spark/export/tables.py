"""One table as one file."""

import os
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from coevo_spark.errors import CoevoError
from coevo_spark.export import workbook
from coevo_spark.export.batches import TableBatches
from coevo_spark.export.filling import Filler
from coevo_spark.export.target import Target
from coevo_spark.store.finished import StoredRun
from coevo_spark.store.summaries import never_a_formula


def export_table(
    stored: StoredRun, name: str, to: str | os.PathLike[str], overwrite: bool = False
) -> int:
    """Gives the count of rows."""
    batches = TableBatches(stored, name)
    target = Target(to, _WRITERS, stored, overwrite)
    if target.ending == ".xlsx" and batches.rows > workbook.MOST_ROWS:
        raise CoevoError(
            f"The table {name} has {batches.rows:,} rows, and a sheet of Excel holds "
            f"{workbook.MOST_ROWS:,}. Export it to .csv or .parquet."
        )
    filler = Filler(stored)
    schema = filler.fill(batches.schema.empty_table()).schema
    with target.written() as file:
        _WRITERS[target.ending](file, schema, map(filler.fill, batches))
    return batches.rows


def _write_parquet(file: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    with file.open("wb") as stream, pq.ParquetWriter(stream, schema) as writer:
        for batch in batches:
            writer.write_table(batch)


def _write_csv(file: Path, schema: pa.Schema, batches: Iterable[pa.Table]) -> None:
    shown = _for_csv(schema.empty_table()).schema
    with file.open("wb") as stream, csv.CSVWriter(stream, shown) as writer:
        for batch in batches:
            writer.write_table(_for_csv(batch))


def _for_csv(table: pa.Table) -> pa.Table:
    def shown(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_timestamp(column.type):
            return column.cast(pa.timestamp("s"), safe=False)
        return never_a_formula(column) if pa.types.is_string(column.type) else column

    return pa.table(list(map(shown, table.columns)), table.column_names)


_WRITERS = {".csv": _write_csv, ".xlsx": workbook.write_xlsx, ".parquet": _write_parquet}
