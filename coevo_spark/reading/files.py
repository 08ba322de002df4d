"""Finds the files behind a path, and opens them."""

import bz2
import glob
import lzma
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Literal
from urllib.parse import unquote

import pyarrow as pa

from coevo_spark.errors import CoevoError, examples
from coevo_spark.store.folder import LEDGER
from coevo_spark.store.locations import Location
from coevo_spark.store.parquet import uncommitted
from coevo_spark.study.sources import DATABASE_SUFFIXES

Format = Literal["text", "json", "parquet", "excel", "stata", "feather", "sqlite"]

_CODECS = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "lz4": "lz4"}
_PACKED = (*_CODECS, "bz2", "xz", "zip")
_FORMATS: dict[str, Format] = {
    **dict.fromkeys(("parquet", "parq", "pq"), "parquet"),
    **dict.fromkeys(("jsonl", "ndjson", "json"), "json"),
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "excel"),
    **dict.fromkeys(("feather", "arrow", "ipc"), "feather"),
    **dict.fromkeys(DATABASE_SUFFIXES, "sqlite"),
    "dta": "stata",
}
# Markers, checksums and lock files that engines, systems and spreadsheets leave in a folder.
_LITTER = re.compile(
    r"[.]|~[$]|_[^=]*$|thumbs[.]db$|desktop[.]ini$|.*[.](?:db|sqlite)3?-(?:wal|shm|journal)$", re.I
)
_DELTA_LOG = "_delta_log"
_TABLE_LOG = re.compile(
    rf"((?:.*/)?)(?:(?P<Delta>{_DELTA_LOG})|(?P<Hudi>[.]hoodie)"
    r"|(?P<Iceberg>metadata/[^/]*[.]metadata[.]json))(?:/|$)"
)


@dataclass(frozen=True)
class File:
    place: Location
    size: int
    changed: int
    partitions: dict[str, str | None]
    """The name=value folders between the source's path and the file."""
    range: tuple[int, int] | None = None
    """Only the lines from the first line end after one byte to the first after the other."""

    def __str__(self) -> str:
        return str(self.place)

    @property
    def suffix(self) -> str:
        """The last one that names no packing, in lower case."""
        suffixes = [part for part in self.place.name.lower().split(".")[1:] if part not in _PACKED]
        return suffixes[-1] if suffixes else ""

    @property
    def is_packed(self) -> bool:
        return self.place.name.lower().rpartition(".")[2] in _PACKED

    @property
    def format(self) -> Format:
        if not self.suffix:  # Hive and Athena give their files none
            with self.open() as stream:
                return "parquet" if stream.read(4) == b"PAR1" else "text"
        return _FORMATS.get(self.suffix, "text")

    def open_seekable(self) -> Any:
        return self.place.filesystem.open_input_file(self.place.path)

    def open(self) -> Any:
        """A stream of the file's bytes, unpacked."""
        filesystem, path = self.place.filesystem, self.place.path
        suffix = path.lower().rpartition(".")[2]
        if suffix == "zip":
            return pa.input_stream(self._only_member(), compression=None)
        stream = filesystem.open_input_stream(path, compression=_CODECS.get(suffix))
        if suffix in ("bz2", "xz"):
            return pa.input_stream((bz2 if suffix == "bz2" else lzma).open(stream), None)
        return stream

    def _only_member(self) -> Any:
        archive = zipfile.ZipFile(self.open_seekable())
        names = [name for name in archive.namelist() if name[-1] != "/" and not _is_litter(name)]
        if len(names) != 1:
            raise CoevoError(f"{self} holds {len(names)} files ({examples(names)}). Unpack it.")
        return archive.open(names[0])


def find(place: Location) -> list[File]:
    """The files that a file, a folder or a glob stands for, in the order of their names."""
    if place.is_file():
        info = place.filesystem.get_file_info(place.path)
        return [File(place, info.size, info.mtime_ns, {})]
    root = place
    # A folder that is there is taken by its name, even if that has brackets or stars in it.
    while not root.is_folder() and glob.has_magic(root.path):
        root = root.parent
    pattern = [part for part in place.path[len(root.path) :].split("/") if part]
    entries = root.entries(recursive=True) if root.is_folder() else {}
    # A result folder that was put among the logs holds no logs.
    results = tuple(name.removesuffix(LEDGER) for name in entries if name.endswith(f"/{LEDGER}"))
    dead = uncommitted(root, entries)
    files = [
        File(root / name, info.size, info.mtime_ns, _partitions(name))
        for name, info in entries.items()
        if info.is_file
        and not (_is_litter(name) or name.startswith(results) or name in dead)
        and _matches(name.split("/"), pattern)
    ]
    if not files:
        raise CoevoError(f"There is no file at {place}. Check path; it starts at the study file.")
    if not (is_delta_table(place) or place.name == _DELTA_LOG):
        _refuse_parts_of_tables(root, list(entries), files)
    return files


def is_delta_table(place: Location) -> bool:
    return place.is_folder() and (place / _DELTA_LOG).is_folder()


def _refuse_parts_of_tables(root: Location, entries: list[str], files: list[File]) -> None:
    """Only a table's log knows which of the Parquet files in its folder are deleted."""
    logs = (found for name in entries if (found := _TABLE_LOG.match(name)))
    tables = {(root / found[1]).path.rstrip("/"): found.lastgroup for found in logs}
    # A link can lead into a table.
    folder = real = root if root.uri else Location.of(os.path.realpath(root.path))
    while folder.parent.path not in (folder.path, ""):
        folder = folder.parent
        with suppress(OSError):  # one may read a folder, and not those above it
            if is_delta_table(folder):
                tables[folder.path] = "Delta"
    for table, kind in tables.items():
        holds_root = real.path.startswith(f"{table}/")
        inside = (file for file in files if holds_root or file.place.path.startswith(f"{table}/"))
        if any(file.format == "parquet" for file in inside):
            remedy = "path to the table's own folder" if kind == "Delta" else "table to its name"
            raise CoevoError(
                f"its files are part of the {kind} table {table}, whose folder also holds deleted "
                f"rows. Set {remedy}, and choose rows with where."
            )


def _is_litter(name: str) -> bool:
    return any(_LITTER.match(part) for part in name.split("/"))


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """A pattern that names a folder takes all that is in it."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _partitions(name: str) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if "=" in folder)
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, value in pairs
    }
