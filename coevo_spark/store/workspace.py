"""One stage's outputs: result tables, working files, and facts for the driver."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from coevo_spark.engine.engine import Engine
from coevo_spark.store import parquet
from coevo_spark.store.locations import Location
from coevo_spark.store.schemas import TABLES, arrow_schema, columns
from coevo_spark.store.summaries import as_csv

Rows = list[dict[str, Any]]
# A frame, or its slices from `Engine.slices`.
Frames = DataFrame | tuple[DataFrame, ...]


@dataclass
class Workspace:
    """Everything is written as Parquet and read back, which cuts lineage on every engine."""

    engine: Engine
    public: Location
    """Laid out like a result folder. For a stage of a finished run, it is that folder."""
    working: Location | None
    """None for a stage of a finished run, whose working files are gone."""
    tables: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def place(self, name: str) -> Location:
        """Where the working file of this name is."""
        assert self.working is not None
        return self.working / name

    def write_scratch(self, name: str, content: Frames | pa.Table | Rows, schema: str) -> DataFrame:
        """Write a working file."""
        if isinstance(content, list | pa.Table):
            parquet.write(_as_arrow(content, schema), self.place(name))
        else:
            for part in _conformed(content, schema):
                self.engine.write(part, self.place(name), working=True)
        self.files[name] = schema
        return self.read_scratch(name)

    def read_scratch(self, name: str) -> DataFrame:
        return self.engine.read(self.place(name), self.files[name])

    def read_scratch_on_driver(self, name: str, only: list[str] | None = None) -> pa.Table:
        return parquet.read(self.place(name), self.files[name], only)

    def write_table(self, name: str, content: Frames | Rows, amount: str = "long") -> DataFrame:
        """Write a result table, and its CSV file if it is a summary."""
        table, folder = TABLES[name], self.public / f"tables/{name}"
        schema = self.tables[name] = table.schema(amount)
        if not isinstance(content, list):
            for part in _conformed(content, schema):
                self.engine.write(part, folder, table.partition)
        if isinstance(content, list) or not parquet.data_files(folder):
            # Engines leave no file for an empty table, and then pandas cannot open it.
            parquet.write(_as_arrow(content if isinstance(content, list) else [], schema), folder)
        if table.is_summary:
            text = as_csv(self.read_table_on_driver(name), list(columns(table.keys)))
            (self.public / f"summary/{name}.csv").write_bytes(text)
        return self.read_table(name)

    def read_table(self, name: str) -> DataFrame:
        return self.engine.read(self.public / f"tables/{name}", self.tables[name])

    def read_table_on_driver(self, name: str) -> pa.Table:
        return parquet.read(self.public / f"tables/{name}", self.tables[name])


def _conformed(frames: Frames, schema: str) -> list[DataFrame]:
    casts = [f"CAST(`{name}` AS {kind}) AS `{name}`" for name, kind in columns(schema).items()]
    return [it.selectExpr(*casts) for it in (frames if isinstance(frames, tuple) else [frames])]


def _as_arrow(content: pa.Table | Rows, schema: str) -> pa.Table:
    if isinstance(content, list):
        return pa.Table.from_pylist(content, arrow_schema(schema))
    return content.cast(arrow_schema(schema))
