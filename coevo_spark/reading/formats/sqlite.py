"""A table or view of an SQLite database. Values become the text that a CSV file would hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from coevo_spark.errors import CoevoError, examples
from coevo_spark.reading.files import File
from coevo_spark.reading.formats.names import Wanted, positions
from coevo_spark.reading.ids import value_text
from coevo_spark.study import Source

_BATCH_ROWS = 1 << 16


def decode(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    names = column_names(file, source)
    columns = (_quoted(names[index]) for index in positions(names, wanted).values())
    # SQLite's own text of a float has only 15 digits.
    values = (
        f"CASE typeof({name}) WHEN 'real' THEN {name} ELSE CAST({name} AS TEXT) END"
        for name in columns
    )
    with closing(_connect(file)) as database:
        cursor = database.execute(f"SELECT {', '.join(values)} FROM {_table(file, source)}")
        while rows := cursor.fetchmany(_BATCH_ROWS):
            texts = (
                [value_text(cell) if type(cell) is float else cell for cell in cells]
                for cells in zip(*rows, strict=True)
            )
            yield pa.table([pa.array(cells, pa.string()) for cells in texts], list(wanted))


def column_names(file: File, source: Source) -> list[str]:
    with closing(_connect(file)) as database:
        cursor = database.execute(f"SELECT * FROM {_table(file, source)} LIMIT 0")
        return [column[0] for column in cursor.description]


def table_names(file: File) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name"
    with closing(_connect(file)) as database:
        return [name for (name,) in database.execute(query) if not name.startswith("sqlite_")]


def _table(file: File, source: Source) -> str:
    tables = table_names(file)
    fitting = [name for name in tables if (source.table or name).lower() == name.lower()]
    if len(fitting) != 1:
        raise CoevoError(
            f"set table to one of its tables: {examples(tables, 30) or 'it has none'}."
        )
    return _quoted(fitting[0])


def _connect(file: File) -> sqlite3.Connection:
    if file.place.uri or not file.place.name.lower().endswith(file.suffix):
        raise CoevoError("a database must be on this machine's disk, and not packed. Put it there.")
    return sqlite3.connect(f"{Path(file.place.path).as_uri()}?mode=ro", uri=True)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
