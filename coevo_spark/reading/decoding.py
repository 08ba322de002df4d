"""Decodes files with pyarrow into Parquet that every engine reads alike.

Engines' own text readers differ on ragged rows, encodings and quotes. So one decoder serves them
all: on the driver, or on the executors where the files are on shared storage.
"""

import errno
import json
import lzma
import pickle
import sqlite3
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from coevo_spark.engine.threads import stop_if_interrupted
from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats import excel, feather, json_records, sqlite, stata, text, typed
from coevo_spark.reading.formats.names import FILE, Wanted, plain
from coevo_spark.store.locations import Location
from coevo_spark.study import Source

if TYPE_CHECKING:
    from coevo_spark.engine.engine import Engine

_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_UNREADABLE = (
    OSError,
    EOFError,
    pa.ArrowException,
    zipfile.BadZipFile,
    lzma.LZMAError,
    sqlite3.Error,
)
_FORMATS = {
    "text": text,
    "json": json_records,
    "excel": excel,
    "parquet": typed,
    "stata": stata,
    "feather": feather,
    "sqlite": sqlite,
}


@dataclass(frozen=True)
class Part:
    """A Parquet file that the engine can read."""

    place: Location
    columns: dict[str, tuple[str, str]]
    """Name and Spark type, by key."""
    delimiter: str | None = None
    file: int | None = None
    """The index of the source's file, unless the part has it in the column FILE."""


def decode_file(
    file: File, wanted: Wanted, source: Source, target: Location, index: int | None = None
) -> Part | None:
    """`index` is the file's among several, and goes into the column FILE."""
    tables = _blamed(file, decoded(file, wanted, source))
    if index is not None:
        number = pa.scalar(index, pa.int32())
        tables = (table.append_column(FILE, pa.repeat(number, len(table))) for table in tables)
    return write_decoded(tables, target)


def write_decoded(tables: Iterable[pa.Table], target: Location) -> Part | None:
    """None if there are no rows. One block is written while the next is decoded."""
    with ExitStack() as stack:
        writer: Any = None
        writing: Future[None] | None = None
        for table in filter(len, tables):
            stop_if_interrupted()
            if writer is None:
                writer = stack.enter_context(_writer(table.schema, target))
                pool = stack.enter_context(ThreadPoolExecutor(1))
            if writing:
                writing.result()
            writing = pool.submit(writer.write_table, table)
        if not writing:
            return None
        writing.result()
    columns = {field.name: (field.name, typed.SPARK_TYPES[field.type]) for field in writer.schema}
    delimiter = (writer.schema.metadata or {}).get(b"delimiter")
    return Part(target, columns, delimiter and delimiter.decode())


def decode_on_executors(
    engine: "Engine", jobs: Sequence[Callable[[], Part | None]]
) -> list[Part | None] | None:
    """The outcomes of `decode_file` jobs; None if the executors do not have this package."""

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for index in (index for batch in batches for index in batch["id"].to_pylist()):
            try:
                outcome: Any = jobs[index]()
            except CoevoError as error:
                outcome = error
            yield pa.RecordBatch.from_pydict({"outcome": [pickle.dumps(outcome)]})

    tasks = engine.spark.range(0, len(jobs), 1, min(len(jobs), 10_000))
    try:
        rows = engine.collect(tasks.mapInArrow(run, "outcome binary"))
    except Exception as error:
        if "ModuleNotFoundError" in str(error):
            return None
        raise
    outcomes = [pickle.loads(row.outcome) for row in rows]
    for failure in (outcome for outcome in outcomes if isinstance(outcome, CoevoError)):
        raise failure
    return outcomes


@contextmanager
def naming_source(name: object) -> Iterator[None]:
    """Turns whatever goes wrong in reading a source into a message that names it."""
    try:
        yield
    except CoevoError as error:
        raise CoevoError(f"{name}: {error}") from None
    except UnicodeError as error:
        raise CoevoError(f"{name}: {_undecodable(error)}") from None
    except _UNREADABLE as error:
        if getattr(error, "errno", None) in _DISK_IS_FULL:
            raise  # from writing our own files, so the source is not to blame
        cause = json.dumps(str(error).partition("\n")[0][:300], ensure_ascii=False)
        raise CoevoError(f"{name} cannot be read: {cause}. Is it whole, and named right?") from None


def _blamed(file: File, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    with naming_source(file):
        yield from tables


def column_names(file: File, source: Source) -> list[str]:
    """Those of the file's likeliest header."""
    return source.given_names() or _FORMATS[file.format].column_names(file, source)


def decoded(file: File, wanted: Wanted, source: Source) -> Iterator[pa.Table]:
    folders = {plain(name): value for name, value in file.partitions.items()}
    inside = {key: name for key, name in wanted.items() if plain(name) not in folders}
    for table in _FORMATS[file.format].decode(file, inside, source):
        for key in sorted(wanted.keys() - inside.keys()):
            value = pa.scalar(folders[plain(wanted[key])], pa.string())
            table = table.append_column(key, pa.repeat(value, len(table)))
        yield table


def _writer(schema: pa.Schema, target: Location) -> pq.ParquetWriter:
    target.parent.make_folder()
    return pq.ParquetWriter(
        target.path,
        schema,
        target.filesystem,
        compression="none",
        use_dictionary=False,
        write_statistics=False,
    )


def _undecodable(error: UnicodeError) -> str:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" near {bytes(error.object[max(0, error.start - 15) : error.end + 15])!r}"
    return (
        f"its bytes do not decode as {getattr(error, 'encoding', 'text')}{near}. "
        "If the rest of the file is UTF-8, mend that place. If not, set the key encoding to the "
        'one that it was saved in, such as encoding = "cp1252" for Excel in Western Europe.'
    )
