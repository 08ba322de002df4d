"""Where a stage writes its result tables and its scratch files, and later stages read them."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from coevo_spark.engine.engine import Engine
from coevo_spark.store import parquet
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import Table, arrow_schema, columns
from coevo_spark.store.summaries import as_csv

Rows = list[dict[str, Any]]
# A frame, or its slices from `Engine.slices`.
Frames = DataFrame | tuple[DataFrame, ...]


class Workspace:
    """Everything is written as Parquet and read back, which cuts lineage on every engine."""

    def __init__(
        self,
        engine: Engine,
        results: Location,
        scratch: Location | None,
        declared: Sequence[Table] = (),
    ) -> None:
        """`results` is laid out like a result folder. For a stage of a finished run it is that
        folder, and the scratch files are gone."""
        self.engine, self.results, self._scratch_folder = engine, results, scratch
        self._declared = {table.name: table for table in declared}
        # The schemas of what was written, by name.
        self.tables: dict[str, str] = {}
        self.scratch: dict[str, str] = {}

    @property
    def has_scratch(self) -> bool:
        return self._scratch_folder is not None

    def place(self, name: str) -> Location:
        """Where the scratch file of this name is."""
        assert self._scratch_folder is not None
        return self._scratch_folder / name

    def write_scratch(self, name: str, content: Frames | pa.Table | Rows, schema: str) -> DataFrame:
        if isinstance(content, list | pa.Table):
            parquet.write(_as_arrow(content, schema), self.place(name))
        else:
            for part in _conformed(content, schema):
                self.engine.write(part, self.place(name), working=True)
        self.scratch[name] = schema
        return self.read_scratch(name)

    def read_scratch(self, name: str) -> DataFrame:
        return self.engine.read(self.place(name), self.scratch[name])

    def read_scratch_on_driver(self, name: str, only: list[str] | None = None) -> pa.Table:
        return parquet.read(self.place(name), self.scratch[name], only)

    def write_table(
        self, name: str, content: Frames | pa.Table | Rows, amount: str = "long"
    ) -> DataFrame:
        """Write a table that the stage has declared, and its CSV file if it is a summary."""
        table, folder = self._declared[name], self.table_folder(name)
        schema = self.tables[name] = table.schema(amount)
        if isinstance(content, list | pa.Table):
            parquet.write(_as_arrow(content, schema), folder)
        else:
            for part in _conformed(content, schema):
                self.engine.write(part, folder, table.partition)
            # Engines leave no file for an empty table, and then pandas cannot open it.
            if not parquet.data_files(folder):
                parquet.write(_as_arrow([], schema), folder)
        if table.is_summary:
            text = as_csv(self.read_table_on_driver(name), list(columns(table.keys)))
            (self.results / f"summary/{name}.csv").write_bytes(text)
        return self.read_table(name)

    def read_table(self, name: str) -> DataFrame:
        return self.engine.read(self.table_folder(name), self.tables[name])

    def read_table_on_driver(self, name: str) -> pa.Table:
        return parquet.read(self.table_folder(name), self.tables[name])

    def table_folder(self, name: str) -> Location:
        return self.results / f"tables/{name}"

    def result_files(self) -> dict[str, int]:
        """The bytes of each file that belongs in the result folder, by its path there."""
        data = {f"tables/{name}" for name in parquet.data_files(self.results / "tables")}
        return {
            name: size
            for name, size in self.results.file_bytes().items()
            if name in data or name.startswith("summary/")
        }


def _conformed(frames: Frames, schema: str) -> list[DataFrame]:
    casts = [f"CAST(`{name}` AS {kind}) AS `{name}`" for name, kind in columns(schema).items()]
    return [part.selectExpr(*casts) for part in (frames if isinstance(frames, tuple) else [frames])]


def _as_arrow(content: pa.Table | Rows, schema: str) -> pa.Table:
    if isinstance(content, list):
        return pa.Table.from_pylist(content, arrow_schema(schema))
    return content.cast(arrow_schema(schema))
