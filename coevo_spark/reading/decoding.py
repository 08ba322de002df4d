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
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coevo_spark.engine.machine import cores
from coevo_spark.engine.threads import map_in_parallel, stop_if_interrupted
from coevo_spark.errors import CoevoError
from coevo_spark.reading.files import File
from coevo_spark.reading.formats import excel, feather, json_records, sqlite, stata, text, typed
from coevo_spark.reading.formats.names import FILE, Wanted, plain
from coevo_spark.reading.formats.streams import ranges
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


@dataclass(frozen=True)
class Decoder:
    """Writes the wanted columns of one source to Parquet files in `folder`."""

    wanted: Wanted
    source: Source
    folder: Location
    integers: Collection[str] = ()
    """The keys whose text is stored as integers, in the blocks where that loses nothing."""
    several_files: bool = False

    def files(self, engine: "Engine", files: Mapping[int, File]) -> list[Part]:
        """They are given by their index among the source's. Large ones are decoded in ranges."""
        jobs = []
        for index, file in files.items():
            with naming_source(file):
                jobs += [(index, piece) for piece in ranges(file, self.source.encoding)]
        found = list(zip(jobs, self._run(engine, jobs), strict=True))
        # A range starts outside a quote only if those before it have ended so.
        unsure = {index for (index, _), parts in found if parts is None}
        kept = [parts for (index, _), parts in found if index not in unsure]
        kept += self._run(engine, [(index, files[index]) for index in sorted(unsure)])
        return [part for parts in kept for part in parts or ()]

    def file(self, index: int, file: File) -> list[Part] | None:
        """None for a range that cannot be read by itself."""
        name = f"{index}-{file.range[0] if file.range else 'all'}"
        try:
            return self.write(self._tables(index, file), name)
        except CoevoError:
            if file.range:
                return None
            raise

    def write(self, tables: Iterable[pa.Table], name: str) -> list[Part]:
        """A part for each choice of types. One block is written while the next is decoded."""
        writers: dict[tuple[pa.DataType, ...], pq.ParquetWriter] = {}
        parts: list[Part] = []
        writing = None
        with ExitStack() as files, ThreadPoolExecutor(1) as pool:
            for table in map(self._with_integers, filter(len, tables)):
                stop_if_interrupted()
                if (types := tuple(table.schema.types)) not in writers:
                    target = self.folder / f"{name}-{len(parts)}.parquet"
                    writers[types] = files.enter_context(_writer(table.schema, target))
                    parts.append(_part(table.schema, target))
                if writing:
                    writing.result()
                writing = pool.submit(writers[types].write_table, table)
            if writing:
                writing.result()
        return parts

    def _tables(self, index: int, file: File) -> Iterator[pa.Table]:
        with naming_source(file):
            for table in decoded(file, self.wanted, self.source):
                if self.several_files:
                    table = table.append_column(FILE, pa.repeat(pa.scalar(index, "i4"), len(table)))
                yield table

    def _with_integers(self, table: pa.Table) -> pa.Table:
        for place, (key, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            if key in self.integers and column.type == pa.string() and _are_integers(column):
                with suppress(pa.ArrowInvalid):  # past 64 bits
                    table = table.set_column(place, key, column.cast(pa.int64()))
        return table

    def _run(self, engine: "Engine", jobs: list[tuple[int, File]]) -> list[list[Part] | None]:
        if _suits_executors(engine, jobs):
            try:
                return self._on_executors(engine, jobs)
            except Exception as error:
                if "ModuleNotFoundError" not in str(error):  # they need not have this package
                    raise
        return map_in_parallel(lambda job: self.file(*job), jobs, most=cores())

    def _on_executors(self, engine: "Engine", jobs: list[tuple[int, File]]) -> list[Any]:
        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for number in (number for batch in batches for number in batch["id"].to_pylist()):
                try:
                    outcome: Any = self.file(*jobs[number])
                except CoevoError as error:
                    outcome = error
                yield pa.RecordBatch.from_pydict({"outcome": [pickle.dumps((number, outcome))]})

        tasks = engine.spark.range(0, len(jobs), 1, min(len(jobs), 10_000))
        rows = engine.collect(tasks.mapInArrow(run, "outcome binary"))
        outcomes = [outcome for _, outcome in sorted(pickle.loads(row.outcome) for row in rows)]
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


def _suits_executors(engine: "Engine", jobs: list[tuple[int, File]]) -> bool:
    return len(jobs) > cores() and jobs[0][1].place.is_shared and not engine.shares_our_disk


def _are_integers(texts: pa.ChunkedArray) -> bool:
    """Whether they are written as an integer would be: in digits, with no zero in front."""
    if not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return False
    is_padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(pc.binary_length(texts), 1))
    return not pc.any(is_padded).as_py()


def _part(schema: pa.Schema, place: Location) -> Part:
    columns = {field.name: (field.name, typed.SPARK_TYPES[field.type]) for field in schema}
    delimiter = (schema.metadata or {}).get(b"delimiter")
    return Part(place, columns, delimiter and delimiter.decode())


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
